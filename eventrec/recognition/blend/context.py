"""What the calendar, the duration, the place and the folder's name add to the pictures.

Each hint adds to an event's log odds. Their sum is capped below the lead that clear pictures give, so skiing on
25 December stays skiing, even in a folder called Christmas.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from eventrec.arrays import Floats, unit
from eventrec.recognition.blend.feasts import days_of
from eventrec.recognition.catalogue import Catalogue, Event
from eventrec.recognition.evidence import Evidence, LabelledAlbum
from eventrec.vision.space import Space, TextSpace

_LEAST_BONUS, _MOST_BONUS = -3.0, 10.0
_ON_THE_DAY, _IN_SEASON, _OUT_OF_SEASON = 3.0, 0.5, -2.5
_TOO_LONG, _TOO_FAR, _TOO_NEAR, _FAR_ENOUGH = -1.0, -1.0, -1.0, 0.5
_USUAL_PLACE, _UNUSUAL_PLACE = 0.5, -1.5
_NAMED, _MENTIONED, _SUGGESTED = 9.0, 3.0, 2.0
_ANNIVERSARY, _MERE_GATHERING = 5.5, -3.0
_ANNIVERSARY_DAYS, _YEAR_DAYS = 4, 365.25
"""A birthday is often kept on the nearest weekend."""
_LONGEST_DATED_DAYS = 21
"""A longer album is no single occasion, or has a wrong clock in it."""
_FAR_KM, _NEAR_KM = 150, 5
_TROPICS = 20
_WINTER = {1: "11-15..04-30", -1: "06-01..10-15"}
_SUGGESTS = 0.4
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\x00-\u2fff]{2}")


@dataclass(frozen=True)
class ContextHint:
    column: int
    bonus: float
    phrase: str


class Context:
    def __init__(self, catalogue: Catalogue, space: Space, training_set: Sequence[LabelledAlbum]) -> None:
        self._catalogue, self._space = catalogue, space
        if isinstance(space, TextSpace):
            names = space.embed_texts([event.name for event in catalogue.classes])[:-1]
            self._centre = names.mean(axis=0)
            self._names = unit(names - self._centre)
        self._dated = [(column, event) for column, event in enumerate(catalogue.classes) if event.season or event.days]
        self._gatherings = [column for column, event in enumerate(catalogue.classes) if event.role == "gathering"]
        self._anniversaries: dict[int, set[date]] = {}
        for album in training_set:
            column = catalogue.columns.get(album.event)
            if column is not None and catalogue.classes[column].yearly and (days := _days(album.evidence)):
                self._anniversaries.setdefault(column, set()).add(days[len(days) // 2])

    def hints(self, evidence: Evidence) -> list[ContextHint]:
        """Every hint that costs nothing to find."""
        hints = list(self._extent_hints(evidence))
        if days := _days(evidence):
            hints += self._calendar_hints(days, evidence.latitude or 0)
        if evidence.folder_name:
            hints += self._name_hints(evidence.folder_name)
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
        return np.clip(bonus, _LEAST_BONUS, _MOST_BONUS)

    def _extent_hints(self, evidence: Evidence) -> Iterator[ContextHint]:
        hours = 0.0 if evidence.start is None or evidence.end is None else (evidence.end - evidence.start) / 3600
        distance = evidence.distance_km
        for column, event in enumerate(self._catalogue.classes):
            if event.hours and event.hours < hours <= 24 * _LONGEST_DATED_DAYS:
                yield ContextHint(column, _TOO_LONG, "lasts longer than usual")
            if evidence.away is not None and event.usually:
                bonus = _USUAL_PLACE if evidence.away == (event.usually == "away") else _UNUSUAL_PLACE
                yield ContextHint(column, bonus, "taken on a trip" if evidence.away else "taken near home")
            if distance is not None and event.travel:
                if distance > _FAR_KM:
                    moves = event.travel == "moves"
                    yield ContextHint(column, _FAR_ENOUGH if moves else _TOO_FAR, f"covers {distance:.0f} km")
                elif 0 < distance < _NEAR_KM and event.travel == "moves":
                    yield ContextHint(column, _TOO_NEAR, "stays in one place")

    def _calendar_hints(self, days: list[date], latitude: float) -> Iterator[ContextHint]:
        hemisphere = (latitude > _TROPICS) - (latitude < -_TROPICS)
        yield from filter(None, (_calendar_hint(column, event, days, hemisphere) for column, event in self._dated))
        for column, answered in self._anniversaries.items():
            if any(_is_anniversary(day, other) for day in days for other in answered):
                yield ContextHint(column, _ANNIVERSARY, "you confirmed one near this day in another year")
                name = self._catalogue.classes[column].name
                for other in self._gatherings:
                    yield ContextHint(other, _MERE_GATHERING, f"you confirmed a {name} near this day in another year")

    def _name_hints(self, name: str) -> Iterator[ContextHint]:
        catalogue = self._catalogue
        mentioned = catalogue.mentioned_in(name)
        plain = catalogue.mentioned_in(name, plainly=True) if mentioned else set()
        for event in sorted(mentioned):
            column = catalogue.columns[event]
            for kind in catalogue.families.get(column, [column]):
                yield ContextHint(kind, _NAMED if event in plain else _MENTIONED, "the folder's name says so")


def _calendar_hint(column: int, event: Event, days: list[date], hemisphere: int) -> ContextHint | None:
    season = _WINTER.get(hemisphere) if event.season == "winter" else event.season
    if event.days and any(day in days_of(event.days, day.year) for day in days):
        return ContextHint(
            column, _ON_THE_DAY, f"taken at {event.name}" if season else "taken on one of its usual days"
        )
    if not season or not days_of(season, days[0].year):
        return None
    if any(day in days_of(season, day.year) for day in days):
        return ContextHint(column, _IN_SEASON, "taken in its season")
    return ContextHint(column, _OUT_OF_SEASON, "taken out of its season")


def _is_anniversary(day: date, answered: date) -> bool:
    years = round((day - answered).days / _YEAR_DAYS)
    return years != 0 and abs((day - answered).days - years * _YEAR_DAYS) <= _ANNIVERSARY_DAYS


def _days(evidence: Evidence) -> list[date]:
    """The album's days, unless it is undated or too long to be one occasion."""
    first, last = _day(evidence.start), _day(evidence.end)
    if not first or not last or (last - first).days > _LONGEST_DATED_DAYS:
        return []
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def _day(seconds: float | None) -> date | None:
    """The day on the camera's clock, unless that is missing or far from any photograph's."""
    return date(1970, 1, 1) + timedelta(seconds // 86400) if seconds is not None and abs(seconds) < 5e9 else None
