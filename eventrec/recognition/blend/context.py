"""What the calendar, the duration, the distance and the folder's name add to the pictures.

Each hint adds to an event's log odds. Their sum is capped below the lead that clear pictures give, so skiing on
25 December stays skiing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

from eventrec.arrays import Floats, unit
from eventrec.recognition.catalogue import Catalogue, Event
from eventrec.recognition.evidence import Evidence
from eventrec.vision.space import Space, TextSpace

MOST_BONUS = 3.0
_ON_THE_DAY, _IN_SEASON, _OUT_OF_SEASON = 2.0, 0.5, -1.5
_TOO_LONG, _TOO_FAR, _TOO_NEAR, _FAR_ENOUGH = -1.0, -1.0, -1.0, 0.5
_NAMED, _SUGGESTED = 3.0, 2.0
_LONGEST_DATED_DAYS = 21
"""A longer album is no single occasion, or has a wrong clock in it."""
_FAR_KM, _NEAR_KM = 150, 5
_TROPICS = 20
_SUGGESTS = 0.4
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\x00-\u2fff]{2}")


@dataclass(frozen=True)
class ContextHint:
    column: int
    bonus: float
    phrase: str


class Context:
    def __init__(self, catalogue: Catalogue, space: Space) -> None:
        self._catalogue, self._space = catalogue, space
        if isinstance(space, TextSpace):
            names = space.embed_texts([event.name for event in catalogue.classes])[:-1]
            self._centre = names.mean(axis=0)
            self._names = unit(names - self._centre)
        self._calendar = lru_cache(maxsize=4096)(self._calendar_hints)

    def hints(self, evidence: Evidence) -> list[ContextHint]:
        """Every hint that costs nothing to find."""
        hints = list(self._extent_hints(evidence))
        first, last = _day(evidence.start), _day(evidence.end)
        if first and last and 0 <= (last - first).days <= _LONGEST_DATED_DAYS:
            latitude = evidence.latitude or 0
            hints += self._calendar(first, last, (latitude > _TROPICS) - (latitude < -_TROPICS))
        if evidence.folder_name:
            named = sorted(self._catalogue.mentioned_in(evidence.folder_name))
            hints += [
                ContextHint(self._catalogue.columns[event], _NAMED, "the folder's name says so") for event in named
            ]
        return hints

    def suggested_by_name(self, name: str) -> list[ContextHint]:
        """The event that a folder's name means, in any language. A new name has to pass through the text tower."""
        if not isinstance(self._space, TextSpace) or not _WORD.search(name) or self._catalogue.mentioned_in(name):
            return []
        nearness = self._names @ unit(self._space.embed_texts([name])[0] - self._centre)
        best = int(nearness.argmax())
        return [ContextHint(best, _SUGGESTED, "the folder's name suggests it")] if nearness[best] >= _SUGGESTS else []

    def bonus(self, hints: list[ContextHint]) -> Floats:
        """(classes,): what the hints add to each class's log odds."""
        bonus = np.zeros(len(self._catalogue.classes), dtype=np.float32)
        for hint in hints:
            bonus[hint.column] += hint.bonus
        return np.clip(bonus, -MOST_BONUS / 2, MOST_BONUS)

    def _extent_hints(self, evidence: Evidence) -> Iterator[ContextHint]:
        hours = 0.0 if evidence.start is None or evidence.end is None else (evidence.end - evidence.start) / 3600
        distance = evidence.distance_km
        for column, event in enumerate(self._catalogue.classes):
            if event.hours and event.hours < hours <= 24 * _LONGEST_DATED_DAYS:
                yield ContextHint(column, _TOO_LONG, "lasts longer than usual")
            if distance is not None and event.travel:
                if distance > _FAR_KM:
                    moves = event.travel == "moves"
                    yield ContextHint(column, _FAR_ENOUGH if moves else _TOO_FAR, f"covers {distance:.0f} km")
                elif 0 < distance < _NEAR_KM and event.travel == "moves":
                    yield ContextHint(column, _TOO_NEAR, "stays in one place")

    def _calendar_hints(self, first: date, last: date, hemisphere: int) -> list[ContextHint]:
        days = [first + timedelta(offset) for offset in range((last - first).days + 1)]
        found = (
            _calendar_hint(column, event, days, hemisphere) for column, event in enumerate(self._catalogue.classes)
        )
        return [hint for hint in found if hint]


def _calendar_hint(column: int, event: Event, days: list[date], hemisphere: int) -> ContextHint | None:
    season = event.season
    if season == "winter":
        season = {1: "11-15..04-30", -1: "06-01..10-15"}.get(hemisphere)
    if season is None:
        return None
    if event.days and any(_within(event.days, day) for day in days):
        return ContextHint(column, _ON_THE_DAY, f"taken at {event.name}")
    if any(_within(season, day) for day in days):
        return ContextHint(column, _IN_SEASON, "taken in its season")
    return ContextHint(column, _OUT_OF_SEASON, "taken out of its season")


def _within(span: str, day: date) -> bool:
    first, last = span.split("..")
    if first.startswith("easter"):
        offsets = [(day - easter(day.year, church)).days for church in (EASTER_WESTERN, EASTER_ORTHODOX)]
        return any(int(first.removeprefix("easter")) <= n <= int(last.removeprefix("easter")) for n in offsets)
    today = day.isoformat()[5:]
    return first <= today <= last if first <= last else not last < today < first


def _day(seconds: float | None) -> date | None:
    """The day on the camera's clock, unless that is missing or far from any photograph's."""
    return date(1970, 1, 1) + timedelta(seconds // 86400) if seconds is not None and abs(seconds) < 5e9 else None
