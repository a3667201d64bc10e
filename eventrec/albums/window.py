"""Regroups only the months around a change in a large camera roll."""

from collections.abc import Sequence
from typing import NamedTuple

from eventrec.albums.content import Content
from eventrec.albums.grouping import find_albums_in_roll
from eventrec.albums.homes import Homes
from eventrec.albums.timeline import DAYS_PER_MONTH, Group, Shot
from eventrec.photos.dates import DAY

_MONTH = DAYS_PER_MONTH * DAY


class Period(NamedTuple):
    """Wall-clock times, as in Capture.taken. The end is excluded."""

    start: float
    end: float

    def holds(self, taken: float | None) -> bool:
        return taken is not None and self.start <= taken < self.end


class Window(NamedTuple):
    replaced: Period
    """The albums whose first shot lies in here may have changed."""
    read: Period
    """These shots decide them."""


def window_around(first: float, last: float) -> Window:
    """For shots that came or went between these times.

    A day is busy by the standard of its own month and the two beside it, and an album may reach a month further.
    """
    start, end = first // _MONTH * _MONTH, (last // _MONTH + 1) * _MONTH
    return Window(Period(start - 2 * _MONTH, end + 2 * _MONTH), Period(start - 4 * _MONTH, end + 4 * _MONTH))


def find_albums_in_window(window: Window, shots: Sequence[Shot], content: Content, homes: Homes) -> list[Group] | None:
    """The groups of `find_albums` that start in the replaced period, or None if only the whole roll can tell.

    The scope has more than `LARGE_ROLL` shots. `shots` are those in the period to read, and all undated ones.
    """
    groups = []
    for group in find_albums_in_roll(shots, content, homes):
        times = [taken for index in group.members if (taken := shots[index].capture.taken) is not None]
        if times and times[-1] - times[0] > _MONTH:
            return None
        if times and window.replaced.holds(times[0]):
            if len(times) < len(group.members):
                return None
            groups.append(group)
    return groups
