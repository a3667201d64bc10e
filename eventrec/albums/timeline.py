"""Puts shots from cameras with different ideas of time on one time line."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from eventrec.photos.capture import Capture
from eventrec.photos.dates import DAY

HOUR = 3600
DAYS_PER_MONTH = 30
DAYS_PER_YEAR = 366
MIN_PHOTOS = 4
"""Fewer photos than this are not an occasion."""

_DAY_STARTS = 5 * HOUR


def day_of(taken: float) -> int:
    """Counted by the wall clock. The small hours belong to the evening before."""
    return int((taken - _DAY_STARTS) // DAY)


def runs_of(days: Iterable[int], gap: int) -> list[list[int]]:
    """Cut sorted days wherever two are more than `gap` apart."""
    return _split(days, float, gap)


def _split(items: Iterable[int], time_of: Callable[[int], float], gap: float) -> list[list[int]]:
    runs: list[list[int]] = []
    last = -math.inf
    for item in items:
        time = time_of(item)
        if time - last > gap:
            runs.append([])
        runs[-1].append(item)
        last = time
    return runs


class Shot(NamedTuple):
    folder: str
    name: str
    capture: Capture
    video: bool


class Group(NamedTuple):
    members: list[int]
    """Indices of shots: in time order, then by name, with the undated last."""
    stray: bool
    """Everyday photos between occasions, which get no tag."""
    mixed: bool = False
    """No one kind fits it, so the model must give it none: the rest of a tour, or a folder of unsorted scans."""
    travel: bool = False
    """It was found as part of a trip."""


class Timeline:
    """The instant of each dated shot, and the one order of all shots that does not depend on how they were listed."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        self.shots = shots
        # A video's offset is often a guess, so none is borrowed from it.
        self._zoned = sorted(
            (capture.taken, capture.utc_offset)
            for _, _, capture, video in shots
            if capture.taken is not None and capture.utc_offset is not None and not video
        )
        self._clocks = [clock for clock, _ in self._zoned]
        self.instants = {
            index: self.instant_of(capture.taken, capture.utc_offset)
            for index, (_, _, capture, _) in enumerate(shots)
            if capture.taken is not None
        }
        keys = [(self.instants.get(index, math.inf), shot.name, shot.folder) for index, shot in enumerate(shots)]
        self.order = sorted(range(len(shots)), key=keys.__getitem__)
        self.ranks = {index: rank for rank, index in enumerate(self.order)}

    def instant_of(self, taken: float, offset: int | None = None) -> float:
        clocks = self._clocks
        if not clocks:
            return taken  # nothing but wall clocks to compare
        if offset is None:
            # A missing offset is that of the nearest photo that has one, so equal clock readings stay together.
            after = min(bisect_left(clocks, taken), len(clocks) - 1)
            before = max(after - 1, 0)
            offset = self._zoned[before if taken - clocks[before] < clocks[after] - taken else after][1]
        return taken - offset

    def clock(self, dated: int) -> float:
        return self.shots[dated].capture.taken or 0

    def day(self, dated: int) -> int:
        return day_of(self.clock(dated))

    def dated_and_undated(self, indices: Iterable[int]) -> tuple[list[int], list[int]]:
        parts: tuple[list[int], list[int]] = [], []
        for index in indices:
            parts[index not in self.instants].append(index)
        return parts

    def sort(self, indices: Iterable[int]) -> list[int]:
        return sorted(indices, key=self.ranks.__getitem__)

    def in_order(self, groups: Iterable[Group]) -> list[Group]:
        """Sorts the members in place."""
        groups = list(groups)
        for group in groups:
            group.members.sort(key=self.ranks.__getitem__)
        return sorted(groups, key=lambda group: self.ranks[group.members[0]])

    def split_at_gaps(self, dated: Sequence[int], gap: float) -> list[list[int]]:
        """Cut shots that are in time order wherever more than `gap` seconds pass."""
        return _split(dated, self.instants.__getitem__, gap)
