"""Says roughly what a few photos show: travel, everyday things, or some kind of occasion."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from eventrec.albums.content import Content
from eventrec.arrays import Floats
from eventrec.recognition.catalogue import load_catalogue
from eventrec.recognition.sampling import FIRST_LOOK, spread_order

SIGHTSEEING = frozenset({"city-trip", "nature-trip", "road-trip", "cruise"})
"""Kinds that can describe a whole trip, but never an occasion within one."""
TRAVEL = SIGHTSEEING | {"hiking", "skiing", "beach", "camping", "diving", "theme-park"}
CLEAR_TRAVEL = 0.2
"""A travel score that photos from home seldom reach."""

_ALSO_ON_TRIPS = frozenset({"zoo", "exhibition", "picnic", "playing-sport"})
_AGAINST_TRAVEL = 0.3
"""Meals and rooms are photographed on trips too, whereas glaciers are not at home. So the former weigh less."""
_SHARPNESS = 100
_LEADING_SHARE = 0.3
_EVERYDAY_SHARE = 0.6
_SCREEN_WORDS = ("screenshot", "meme")

Sets = Sequence[Sequence[int]]


def first_look(photos: Sequence[int], count: int = FIRST_LOOK) -> list[int]:
    """The photos with which recognition would begin, so that looking at them costs nothing more. In their order."""
    return [photos[position] for position in sorted(spread_order(len(photos))[:count])]


def are_akin(first: str | None, second: str | None) -> bool:
    """Whether photos of the two kinds turn up in one album."""
    if first is None or second is None:
        return False
    events = {event.id: event for event in load_catalogue().events if event.id in (first, second)}
    return first == second or any({first, second} & {*each.includes, *each.relatives} for each in events.values())


class Subjects:
    """Each method takes sets of shots, fetches all of them in one call, and answers for each set.

    It shares each photo out among the catalogue's descriptions, which are embedded for recognition anyway. That
    works on a single photo, where the recogniser wants several.
    """

    def __init__(self, content: Content) -> None:
        self.content = content
        catalogue = load_catalogue()
        self._texts = [text for event in catalogue.classes for text in event.descriptions] + list(catalogue.neutral)
        kinds = [event.id for event in catalogue.classes for _ in event.descriptions] + [""] * len(catalogue.neutral)
        self._kinds = np.array(kinds)
        self._everyday = self._kinds == catalogue.classes[-1].id
        self._events = [event.id for event in catalogue.events]

    @cached_property
    def _descriptions(self) -> Floats | None:
        return self.content.texts(self._texts)

    @property
    def knows_text(self) -> bool:
        return self._descriptions is not None

    def tags(self, sets: Sets, confidence: float = 0) -> list[str | None]:
        return [tag if sure >= confidence else None for tag, sure in self.content.events(sets)] if sets else []

    def travel(self, sets: Sets) -> list[float]:
        """Up to 1 for travel, and below 0 for what speaks against it."""
        if (shares := self._shares(sets)) is None:
            return [2 * CLEAR_TRAVEL if tag in TRAVEL else -_AGAINST_TRAVEL * bool(tag) for tag in self.tags(sets)]
        silent = np.isin(self._kinds, ["", *_ALSO_ON_TRIPS])
        weights = np.where(np.isin(self._kinds, list(TRAVEL)), 1, np.where(silent, 0, -_AGAINST_TRAVEL))
        return [float(score) for score in shares @ weights]

    def leading_kinds(self, sets: Sets) -> list[str | None]:
        """The kind that stands out, if any. This is a suspicion, for the recogniser to confirm."""
        if (shares := self._shares(sets)) is None:
            return self.tags(sets)
        by_kind = shares @ (self._kinds[:, None] == np.array(self._events))
        return [self._events[row.argmax()] if row.max() >= _LEADING_SHARE else None for row in by_kind]

    def are_everyday(self, sets: Sets) -> list[bool]:
        return self._mostly(sets, self._everyday)

    def are_screens(self, sets: Sets) -> list[bool]:
        return self._mostly(sets, np.array([any(word in text for word in _SCREEN_WORDS) for text in self._texts]))

    def _mostly(self, sets: Sets, columns: np.ndarray) -> list[bool]:
        if (shares := self._shares(sets)) is None:
            return [False] * len(sets)
        return [bool(share >= _EVERYDAY_SHARE) for share in shares @ columns]

    def _shares(self, sets: Sets) -> Floats | None:
        """(sets, descriptions). None without text, or without sets."""
        if not sets or self._descriptions is None:
            return None
        photos = self.content.embeddings([shot for shots in sets for shot in shots])
        if not photos.any():
            return np.zeros((len(sets), len(self._texts)), np.float32)
        logits = _SHARPNESS * photos @ self._descriptions.T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares = odds / odds.sum(axis=1, keepdims=True) * photos.any(axis=1, keepdims=True)
        bounds = pairwise(accumulate(map(len, sets), initial=0))
        return np.stack([shares[start:stop].mean(axis=0) for start, stop in bounds])
