"""Finds where the user lives, and when, from the days and places of the whole library."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eventrec.albums.places import Place, kilometres, place_of, rounded
from eventrec.albums.timeline import DAYS_PER_MONTH, DAYS_PER_YEAR, day_of, runs_of
from eventrec.photos.capture import Capture

_REGION_KM = 40
_FORTNIGHTS_PER_YEAR = 6
"""A place seen this often is lived in. Two long holidays there fall short of it; a weekend a month does not."""
_LONGEST_ABSENCE_DAYS = 90
_STAY_PAUSE_DAYS = 3
_LONGEST_OUTING_DAYS = 3
_LIVING_DAYS = 20
_ENOUGH_SIGNS = 2
_SHORTEST_RESIDENCE_DAYS = 14
_FIRST_DAY, _LAST_DAY = -(10**6), 10**6


class Visit(NamedTuple):
    day: int
    latitude: float
    longitude: float


class Residence(NamedTuple):
    """A home, a second home or a workplace. The ends are rough, so that a new photo seldom changes them."""

    first_day: int
    last_day: int
    latitude: float
    longitude: float


Homes = Sequence[Residence]


def visits_of(captures: Iterable[Capture]) -> set[Visit]:
    """A library's visits are the union of those of its parts, however it is divided."""
    seen = {(day_of(each.taken), place) for each in captures if each.taken is not None and (place := place_of(each))}
    return {Visit(day, *rounded(place)) for day, place in seen}


def find_homes(visits: Iterable[Visit]) -> list[Residence]:
    """Places that are seen all the time and, for periods without one, the place with most signs of being lived in."""
    days_in = _regions(visits)
    homes = [Residence(*span, *place) for place, days in days_in.items() for span in _frequented(days)]
    regions_on = Counter(day for days in days_in.values() for day in days)
    signs = {place: _signs_of_living(days, regions_on) for place, days in days_in.items()}
    while home := _likeliest_home(signs, homes):
        homes.append(home)
    return sorted({_extended(home, homes) for home in homes})


def kilometres_from_home(homes: Homes, day: int, place: Place | None) -> float | None:
    distances = [kilometres(place, home[2:]) for home in homes if place and home.first_day <= day <= home.last_day]
    return min(distances) if distances else None


def days_changed(before: Homes, after: Homes) -> tuple[int, int] | None:
    """The first and last day whose homes differ, or None. Only scopes with places on such days need regrouping."""

    def places_on(homes: Homes, day: int) -> set[Place]:
        return {home[2:] for home in homes if home.first_day <= day <= home.last_day}

    ends = {day for home in (*before, *after) for day in (home.first_day, home.last_day)}
    days = [day for end in ends for day in (end - 1, end, end + 1) if places_on(before, day) != places_on(after, day)]
    return (min(days), max(days)) if days else None


def _regions(visits: Iterable[Visit]) -> dict[Place, list[int]]:
    """The days spent in each region, which is named after its most visited place."""
    days_at: dict[Place, set[int]] = defaultdict(set)
    for day, latitude, longitude in visits:
        days_at[latitude, longitude].add(day)
    regions: dict[Place, set[int]] = {}
    centres_by_latitude: dict[int, list[Place]] = defaultdict(list)
    for place in sorted(days_at, key=lambda place: (-len(days_at[place]), place)):
        band = math.floor(place[0] * 2)  # half a degree is more than a region's radius
        nearby = (centre for step in (0, -1, 1) for centre in centres_by_latitude[band + step])
        centre = next((centre for centre in nearby if kilometres(centre, place) <= _REGION_KM), place)
        if centre == place:
            centres_by_latitude[band].append(place)
        regions.setdefault(centre, set()).update(days_at[place])
    return {centre: sorted(days) for centre, days in regions.items()}


def _frequented(days: list[int]) -> list[tuple[int, int]]:
    spans = []
    for run in runs_of(days, _LONGEST_ABSENCE_DAYS):
        fortnightly = run[:1]
        for day in run:
            if day - fortnightly[-1] >= 14:
                fortnightly.append(day)
        pairs = zip(fortnightly, fortnightly[_FORTNIGHTS_PER_YEAR - 1 :], strict=False)
        if any(last - first < DAYS_PER_YEAR for first, last in pairs):
            spans.append((run[0], run[-1]))
    return spans


def _signs_of_living(days: list[int], regions_on: Counter[int]) -> list[tuple[list[int], float]]:
    """Stays with their weight. People go on outings from home, and stay there for weeks; holidays lie in between."""
    signs: list[tuple[list[int], float]] = []
    for stay in runs_of(days, _STAY_PAUSE_DAYS):
        around = range(stay[0] - _STAY_PAUSE_DAYS, stay[-1] + _STAY_PAUSE_DAYS + 1)
        if stay[-1] - stay[0] >= _LIVING_DAYS:
            signs.append((stay, _ENOUGH_SIGNS))
        elif len(stay) <= _LONGEST_OUTING_DAYS and sum(regions_on[day] for day in around) == len(stay):
            signs.append((stay, 1 if len(stay) == 1 else 0.5))
    return signs


def _likeliest_home(signs: dict[Place, list[tuple[list[int], float]]], known: list[Residence]) -> Residence | None:
    """Signs count together only if no known home's time lies between them."""
    candidates = []
    for place, stays in signs.items():
        periods: dict[int, list[tuple[list[int], float]]] = defaultdict(list)
        for stay, weight in stays:
            if not any(home.first_day <= stay[0] and stay[-1] <= home.last_day for home in known):
                periods[sum(home.last_day < stay[-1] for home in known)].append((stay, weight))
        for period in periods.values():
            first, last, total = period[0][0][0], period[-1][0][-1], sum(weight for _, weight in period)
            if total >= _ENOUGH_SIGNS and last - first >= _SHORTEST_RESIDENCE_DAYS:
                candidates.append((total, Residence(first, last, *place)))
    return max(candidates)[1] if candidates else None


def _extended(home: Residence, homes: list[Residence]) -> Residence:
    """A home holds, in whole months, until another one is seen."""
    first, last = (day // DAYS_PER_MONTH * DAYS_PER_MONTH for day in home[:2])
    # A second home is not given up because the last photo happens to be from the first.
    earlier = [each.last_day for each in homes if each.first_day < home.first_day - _LONGEST_ABSENCE_DAYS]
    later = [each.first_day for each in homes if each.last_day > home.last_day + _LONGEST_ABSENCE_DAYS]
    return home._replace(
        first_day=min(first, max(earlier, default=_FIRST_DAY)),
        last_day=max(last + DAYS_PER_MONTH, min(later, default=_LAST_DAY)),
    )
