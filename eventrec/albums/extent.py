"""When and where an album took place."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from eventrec.albums.places import kilometres, middle, place_of
from eventrec.photos.capture import Capture
from eventrec.photos.dates import DAY

_FAR_OFF = 30 * DAY
_WRONG_FIX_SHARE = 0.05


class Extent(NamedTuple):
    start: float | None = None
    """Wall-clock time, as in Capture.taken."""
    end: float | None = None
    latitude: float | None = None
    distance_km: float | None = None
    """How far apart the album's photos were taken: near 0 for a party, hundreds for a road trip."""


def extent_of(captures: Sequence[Capture]) -> Extent:
    """Dates a month or more away from the bulk of the album, and its few remotest places, are left out."""
    times = sorted(capture.taken for capture in captures if capture.taken is not None)
    breaks = [0, *(i for i in range(1, len(times)) if times[i] - times[i - 1] > _FAR_OFF), len(times)]
    # Of equal runs the later wins, because a clock that was reset runs behind.
    first, stop = max(pairwise(breaks), key=lambda run: (run[1] - run[0], run[0]))
    extent = Extent(times[first], times[stop - 1]) if times else Extent()
    places = sorted(filter(None, map(place_of, captures)))
    if not places:
        return extent
    centre = middle(places)
    places.sort(key=lambda place: kilometres(centre, place))
    kept = places[: len(places) - int(len(places) * _WRONG_FIX_SHARE)]
    return extent._replace(latitude=centre[0], distance_km=max(kilometres(kept[-1], place) for place in kept))
