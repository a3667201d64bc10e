"""What is known about albums and trips without looking at them: names, kinds, places and dates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from eventrec.arrays import Floats
from eventrec.naming.languages import TRIP
from eventrec.naming.titles import date_of
from eventrec.naming.whereabouts import NamedPlace
from eventrec.recognition.catalogue import load_catalogue
from eventrec.search.query import Term, kinds_mentioned
from eventrec.search.words import composed, phrase_key, split_words

_OWN, _MAIN, _MINOR = 1.0, 0.9, 0.6
"""How much a fact says: a title or a kind; the album's folder or main place; anything further from it."""
_AS_TYPED = 0.2
"""The part of a match that only the very words can earn: "Disneyland" prefers that title to other theme parks."""
_STRAY = 0.5
_OTHER_DAY = 0.6
_MOST_DAYS = 62

Fact = tuple[str, object]
Item = TypeVar("Item")


class Searchable(NamedTuple):
    """An album or a trip."""

    id: str
    title: str
    photos: int
    folders: Sequence[str] = ()
    """The names of its own folder and then of those above it, within the library."""
    places: Sequence[NamedPlace] = ()
    kind: str | None = None
    """`TRIP` makes it a trip."""
    kind_name: str = ""
    """Needed for the user's own and renamed events."""
    start: float | None = None
    end: float | None = None
    is_stray: bool = False
    trip_id: str | None = None


class KnownFacts:
    """An inverted index of the library. Build it once, and again when an album changes."""

    def __init__(self, records: Iterable[Searchable]) -> None:
        # Newest first, which is how equal matches are listed.
        self.records = sorted(records, key=lambda record: (record.start is None, -(record.start or 0), record.id))
        self.rows = {record.id: row for row, record in enumerate(self.records)}
        self.photos = np.array([record.photos for record in self.records], np.int64)
        self.is_trip = np.array([record.kind == TRIP for record in self.records], np.bool_)
        places = {place for record in self.records for place in record.places}
        self.place_keys = {phrase_key(name) for place in places for name in (place.name, place.region) if name}
        self._standing = np.array([_STRAY if record.is_stray else 1 for record in self.records], np.float32)
        weights: dict[Fact, dict[int, float]] = defaultdict(dict)
        for row, record in enumerate(self.records):
            for facts, weight in sorted(self._facts(record), key=lambda pair: pair[1]):  # the greatest weight stays
                for fact in facts:
                    weights[fact][row] = weight
        self._postings = {
            fact: (np.fromiter(rows, np.int32), np.fromiter(rows.values(), np.float32))
            for fact, rows in weights.items()
        }

    def match(self, term: Term) -> Floats:
        """How well each record matches the term in any of its meanings, from 0 to 1."""
        as_typed = np.minimum.reduce([self._weights(("word", stem)) for stem in term.stems])
        meanings = ("kind", term.kind), ("year", term.year), ("month", term.month), ("country", term.country)
        best = np.maximum.reduce([as_typed, *(self._weights(fact) for fact in meanings if fact[1])])
        if term.month and term.day:
            best = best * (_OTHER_DAY + (1 - _OTHER_DAY) * self._weights(("day", (term.month, term.day))))
        return np.asarray(((1 - _AS_TYPED) * best + _AS_TYPED * as_typed) * self._standing, np.float32)

    def _weights(self, fact: Fact) -> Floats:
        dense = np.zeros(len(self.records), np.float32)
        if fact in self._postings:
            rows, weights = self._postings[fact]
            dense[rows] = weights
        return dense

    def _facts(self, record: Searchable) -> Iterator[tuple[Iterable[Fact], float]]:
        for name, weight in [(record.title, _OWN), (record.kind_name, _OWN), *_by_rank(record.folders)]:
            word_facts, kind_facts = _facts_in(name)
            yield word_facts, weight
            yield kind_facts, min(weight, _MAIN)
        for place, weight in _by_rank(record.places):
            yield (*_facts_in(place.name)[0], *_facts_in(place.region)[0], ("country", place.country_code)), weight
        if record.kind:
            yield [("kind", record.kind)], _OWN
            yield _broader_kinds(record.kind), _MINOR
        if record.trip_id in self.rows:
            yield (("kind", TRIP), *_facts_in(self.records[self.rows[record.trip_id]].title)[0]), _MINOR
        if record.start is not None:
            yield _dates(record.start, record.start if record.end is None else record.end), _OWN


def _by_rank(items: Sequence[Item]) -> list[tuple[Item, float]]:
    return [(item, _MINOR if rank else _MAIN) for rank, item in enumerate(items)]


@lru_cache(maxsize=4096)  # folders and places recur
def _facts_in(name: str) -> tuple[list[Fact], list[Fact]]:
    """Its words, and the kinds that they name."""
    words = split_words(composed(name))
    return [("word", word.stem) for word in words], [("kind", kind) for kind in kinds_mentioned(words)]


@cache
def _broader_kinds(kind: str) -> list[Fact]:
    """Other kinds by which people look for an album of this one."""
    relatives = [relative for event in load_catalogue().events if event.id == kind for relative in event.relatives]
    return [("kind", other) for other in relatives + [TRIP] * kind.endswith("-trip")]


def _dates(start: float, end: float) -> list[Fact]:
    first, last = date_of(start), date_of(end)
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    years: list[Fact] = [("year", year) for year in range(first.year, last.year + 1)]
    days = (first + timedelta(later) for later in range(min((last.date() - first.date()).days + 1, _MOST_DAYS)))
    return [*years, *(("month", month % 12 + 1) for month in months[:12]), *(("day", (d.month, d.day)) for d in days)]
