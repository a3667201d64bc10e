"""What kinds are called in each language. Standard library only, because the daemon imports this."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from eventrec.errors import InvalidInput
from eventrec.recognition.catalogue import Catalogue, load_catalogue, plain_words

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "ja", "zh")
TRIP, CELEBRATION = "trip", "celebration"

_PLURAL_ENDINGS = (("", "es"), ("", "en"), ("", "e"), ("e", "en"), ("y", "ies"), ("o", "i"), ("а", "ы"), ("т", "ты"))
_SHORTEST_DECLINED = 5
"""A shorter word only takes an s, since other endings make other words of it: "ski" and "skies"."""


class Phrasebook(NamedTuple):
    """One language's wording. ``data/languages.toml`` explains the fields."""

    in_town: str
    in_area: str
    day: str
    month: str
    everyday: str
    undated: str
    kinds: Mapping[str, str]
    months: Sequence[str]
    months_in_dates: Sequence[str]


@cache
def phrasebook(language: str) -> Phrasebook:
    if language not in LANGUAGES:
        raise InvalidInput(f"There is no language {language!r}. Choose one of: {', '.join(LANGUAGES)}.")
    fields = _data()["languages"][language]
    defaults = {"months_in_dates": fields["months"]}
    return Phrasebook(**defaults | fields | {"kinds": load_catalogue().names | fields["kinds"]})


def kind_name(event_id: str, language: str) -> str | None:
    """None for the user's own events. Their renames of built-in ones are for the caller to prefer."""
    return phrasebook(language).kinds.get(event_id)


def kind_called(text: str, catalogue: Catalogue | None = None) -> str | None:
    """The id of the kind that the whole text names, in any language. The user's catalogue has the first word."""
    return (catalogue or load_catalogue()).event_called(text) or kinds_by_phrase().get(plain_words(text))


@cache
def kinds_by_phrase() -> dict[str, str]:
    """Every phrase for a built-in kind, as `plain_words` spells it, and its regular plurals."""
    phrases = {plain_words(word): kind for kind, words in _data()["words"].items() for word in words}
    phrases |= {plain_words(name): kind for language in LANGUAGES for kind, name in phrasebook(language).kinds.items()}
    phrases |= load_catalogue().event_by_phrase
    return {plural: kind for phrase, kind in phrases.items() for plural in _plurals(phrase)} | phrases


def _plurals(phrase: str) -> list[str]:
    endings = _PLURAL_ENDINGS if len(phrase) >= _SHORTEST_DECLINED else ()
    return [f"{phrase}s", *(phrase.removesuffix(one) + many for one, many in endings if phrase.endswith(one))]


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / "languages.toml").read_text(encoding="utf-8"))
