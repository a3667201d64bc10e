"""Distances on the globe."""

import math
from collections.abc import Sequence

from eventrec.photos.capture import Capture

Place = tuple[float, float]
"""Latitude and longitude in degrees."""

AWAY_KM = 60
"""Further from home than daily life takes one."""

_EARTH_DIAMETER_KM = 12742


def place_of(capture: Capture) -> Place | None:
    return None if capture.latitude is None or capture.longitude is None else (capture.latitude, capture.longitude)


def kilometres(a: Place, b: Place) -> float:
    north, east = math.radians(b[0] - a[0]), math.radians(b[1] - a[1])
    shrink = math.cos(math.radians(a[0])) * math.cos(math.radians(b[0]))
    haversine = math.sin(north / 2) ** 2 + shrink * math.sin(east / 2) ** 2
    return _EARTH_DIAMETER_KM * math.asin(min(1, math.sqrt(haversine)))


def kilometres_if_known(a: Place | None, b: Place | None) -> float:
    """Zero unless both places are known."""
    return kilometres(a, b) if a and b else 0


def rounded(place: Place) -> Place:
    """To about ten kilometres."""
    return round(place[0] * 10) / 10, round(place[1] * 10) / 10


def middle(places: Sequence[Place]) -> Place:
    """One of the places, from amid the others. Unlike a mean it ignores a bad fix, and the date line."""
    return sorted(places)[len(places) // 2]
