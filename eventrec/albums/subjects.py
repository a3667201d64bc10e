"""Says roughly what a few photos show: travel, everyday things, or some kind of occasion."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from eventrec.albums.content import Content
from eventrec.arrays import Floats
from eventrec.recognition.catalogue import NO_EVENT, load_catalogue
from eventrec.recognition.sampling import FIRST_ROUND_PHOTOS, spread_order

SIGHTSEEING = frozenset({"city-trip", "nature-trip", "road-trip", "cruise"})
"""Kinds that can describe a whole trip, but never an occasion within one."""
TRAVEL = SIGHTSEEING | {"hiking", "skiing", "beach", "camping", "diving", "theme-park"}
ALSO_ON_TRIPS = frozenset({"zoo", "exhibition", "picnic", "playing-sport"})
CLEAR_TRAVEL = 0.2
"""A travel score that photos from home seldom reach."""

_NEUTRAL = ""
_TRAVEL_WEIGHTS = {NO_EVENT: -0.3, _NEUTRAL: 0} | dict.fromkeys(ALSO_ON_TRIPS, 0) | dict.fromkeys(TRAVEL, 1)
"""Meals and rooms are photographed on trips too, whereas glaciers are not at home. So the former weigh less."""
_OCCASION_WEIGHT = -0.1
_SHARPNESS = 100
_LEADING_SHARE, _FAINT_SHARE = 0.3, 0.12
_MOST_SHARE = 0.6
_SCREEN_WORDS = ("screenshot", "meme")

Sets = Sequence[Sequence[int]]


def first_look(photos: Sequence[int], count: int = FIRST_ROUND_PHOTOS) -> list[int]:
    """The photos with which recognition would begin, so that looking at them costs nothing more. In their order."""
    return [photos[position] for position in _first_positions(len(photos), count)]


@lru_cache(maxsize=4096)
def _first_positions(photos: int, count: int) -> list[int]:
    return sorted(spread_order(photos)[:count])


@cache
def are_akin(first: str | None, second: str | None) -> bool:
    """Whether photos of the two kinds turn up in one album."""
    if first is None or second is None:
        return False
    events = {event.id: event for event in load_catalogue().events if event.id in (first, second)}
    return first == second or any({first, second} & {*each.includes, *each.relatives} for each in events.values())


class _Descriptions:
    """The catalogue's descriptions, and what a photo that fits each one counts towards."""

    def __init__(self) -> None:
        catalogue = load_catalogue()
        described = [(text, event.id) for event in catalogue.classes for text in event.descriptions]
        self.texts, kinds = zip(*described, *((text, _NEUTRAL) for text in catalogue.neutral), strict=True)
        self.events = [event.id for event in catalogue.events]
        self.of_event = np.float32(1) * (np.array(kinds)[:, None] == np.array(self.events))
        self.travel = np.array([_TRAVEL_WEIGHTS.get(kind, _OCCASION_WEIGHT) for kind in kinds])
        self.everyday = np.array(kinds) == NO_EVENT
        self.screen = np.array([any(word in text for word in _SCREEN_WORDS) for text in self.texts])


_descriptions = cache(_Descriptions)


class Subjects:
    """Each method takes sets of shots, fetches all of them in one call, and answers for each set.

    It shares each photo out among the catalogue's descriptions, which are embedded for recognition anyway. That
    works on a single photo, where the recogniser wants several. Without text, the recogniser stands in where it can.
    """

    def __init__(self, content: Content) -> None:
        self.content = content
        self._shares: dict[int, Floats] = {}

    @cached_property
    def _texts(self) -> Floats | None:
        return self.content.texts(_descriptions().texts)

    @property
    def knows_text(self) -> bool:
        return self._texts is not None

    def tags(self, sets: Sets, confidence: float = 0) -> list[str | None]:
        return [tag if sure >= confidence else None for tag, sure in self.content.events(sets)] if sets else []

    def travel(self, sets: Sets) -> list[float]:
        """Up to 1 for travel, and below 0 for what speaks against it."""
        if (shares := self._mean_shares(sets)) is None:
            return [2 * CLEAR_TRAVEL if tag in TRAVEL else _OCCASION_WEIGHT for tag in self.tags(sets)]
        return [float(score) for score in shares @ _descriptions().travel]

    def leading_kinds(self, sets: Sets, faint: bool = False) -> list[str | None]:
        """The kind that stands out, if any. This is a suspicion, for the recogniser to confirm."""
        if (shares := self._mean_shares(sets)) is None:
            return self.tags(sets)
        least, known = _FAINT_SHARE if faint else _LEADING_SHARE, _descriptions()
        return [known.events[row.argmax()] if row.max() >= least else None for row in shares @ known.of_event]

    def are_everyday(self, sets: Sets) -> list[bool]:
        return self._mostly(sets, _descriptions().everyday)

    def are_screens(self, sets: Sets) -> list[bool]:
        return self._mostly(sets, _descriptions().screen)

    def _mostly(self, sets: Sets, columns: NDArray[np.bool_]) -> list[bool]:
        if (shares := self._mean_shares(sets)) is None:
            return [False] * len(sets)
        return [bool(share >= _MOST_SHARE) for share in shares @ columns]

    def _mean_shares(self, sets: Sets) -> Floats | None:
        """(sets, descriptions). None without text, or without sets."""
        if not sets or self._texts is None:
            return None
        if new := sorted({shot for shots in sets for shot in shots if shot not in self._shares}):
            photos = self.content.embeddings(new)
            readable = photos.any(axis=1, keepdims=True)
            logits = _SHARPNESS * photos @ self._texts.T if readable.any() else np.zeros((1, len(self._texts)))
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            self._shares.update(zip(new, odds / odds.sum(axis=1, keepdims=True) * readable, strict=True))
        return np.array([sum(self._shares[shot] for shot in shots) / len(shots) for shots in sets])
