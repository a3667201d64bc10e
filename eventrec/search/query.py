"""Reads what a person typed into a search box."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from typing import NamedTuple

from eventrec.search import words
from eventrec.search.words import Word

_LONGEST_PHRASE = 10
_YEAR = re.compile(r"(?:18|19|20)[0-9]{2}")
_SMALL_NUMBER = re.compile("[0-9]{1,2}")


class Term(NamedTuple):
    """A word or a phrase with all that it may mean. "May" is a month, and may also be in a title."""

    stems: tuple[str, ...]
    start: int
    end: int
    """Its position in the query's text, with the filler that leads up to it."""
    kind: str | None = None
    year: int | None = None
    month: int | None = None
    day: int | None = None
    """Of the month. It only ranks, since few remember it exactly."""
    country: str | None = None
    is_place: bool = False
    follows_in: bool = False
    """Whether it comes after "in" or a word like it."""

    @property
    def is_date(self) -> bool:
        return bool(self.year or self.month)


class Query(NamedTuple):
    text: str
    terms: tuple[Term, ...]

    def without(self, terms: Collection[Term]) -> str:
        """The rest of the text as it was typed, for the network to read."""
        text = self.text
        for term in terms:
            text = text[: term.start] + " " * (term.end - term.start) + text[term.end :]
        return " ".join(text.split())


def parse(text: str, places: Container[str] = ()) -> Query:
    """`places` holds the `phrase_key` of the towns and regions that the library knows."""
    text = words.composed(re.sub(r"\bU\.?S\b(?!\.?A)", "USA", text))  # in lower case it is the pronoun
    all_words = words.split_words(text)
    terms = list(_terms(all_words, places)) or [Term((word.stem,), word.start, word.end) for word in all_words]
    return Query(text, tuple(_with_dates(terms)))


def kinds_mentioned(all_words: Sequence[Word]) -> set[str]:
    return {term.kind for term in _terms(all_words, ()) if term.kind}


def _terms(rest: Sequence[Word], places: Container[str]) -> Iterator[Term]:
    filler: list[Word] = []
    while rest:
        term = _longest_phrase(rest, places)
        if len(term.stems) == 1 and rest[0].plain in words.FILLER:
            filler.append(rest[0])
        else:
            follows_in = any(word.plain in words.PLACE_PREPOSITIONS for word in filler[-2 if term.country else -1 :])
            yield term._replace(start=(filler or rest)[0].start, follows_in=follows_in)
            filler = []
        rest = rest[len(term.stems) :]


def _longest_phrase(rest: Sequence[Word], places: Container[str]) -> Term:
    kinds, months, countries = words.kinds(), words.months(), words.countries()
    key, meant, length = "", "", 1
    for count, word in enumerate(rest[:_LONGEST_PHRASE], 1):
        key += word.plain
        if key in kinds or key in months or key in countries or key in places:
            meant, length = key, count
    return Term(
        tuple(word.stem for word in rest[:length]),
        rest[0].start,
        rest[length - 1].end,
        kind=kinds.get(meant),
        year=int(rest[0].plain) if _YEAR.fullmatch(rest[0].plain) else None,
        month=months.get(meant),
        country=countries.get(meant),
        is_place=meant in countries or meant in places,
    )


def _with_dates(terms: Sequence[Term]) -> list[Term]:
    """Reads "2022-06" and "Jun 2022" as months. A small number beside a month is its day."""
    dated: list[Term] = []
    day = None
    for before, term, after in zip([None, *terms], terms, [*terms[1:], None], strict=False):
        text = "".join(term.stems)
        if after and after.year and text in words.short_months():
            term = term._replace(month=words.short_months()[text])
        elif _SMALL_NUMBER.fullmatch(text):
            if (dated and dated[-1].month) or (after and after.month):
                day = int(text)
                continue
            if any(other and other.year for other in (before, after)) and len(text) == 2 and 1 <= int(text) <= 12:
                term = term._replace(month=int(text))
        dated.append(term)
    return [term._replace(day=day) if term.month else term for term in dated]
