"""Says where an album or a trip was, at the scale that a person would."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeVar

from babel import Locale
from babel.lists import format_list

from eventrec.albums.places import AWAY_KM, kilometres
from eventrec.naming.gazetteer import Gazetteer, Town
from eventrec.naming.whereabouts import NamedPlace, Whereabouts

_SURROUNDINGS_KM = 20
_MOST = 0.75
"""The share of the time that lets one place name the whole."""
_STOPOVER_DAYS, _STOPOVER_WEIGHT = 2, 0.5
"""A country was only passed through if it has so few days, and they weigh so little beside an average one."""
_VAST_COUNTRIES = {"US", "CA", "AU", "BR", "CN", "IN", "RU"}
"""People name their states where they would name countries elsewhere."""

Item = TypeVar("Item")
Key = TypeVar("Key")
Shares = dict[Town, float]


def describe(
    visits: Iterable[tuple[int, float, float, int]],
    gazetteer: Gazetteer,
    home: Sequence[tuple[float, float]],
    language: str,
) -> Whereabouts:
    """A visit is a day, a latitude, a longitude and a number of photos. `home` holds the homes of that time."""
    home_towns = [town for point in home if (town := gazetteer.town_at(*point))]
    near: dict[tuple[int, Town], int] = Counter()
    away: dict[tuple[int, Town], int] = Counter()
    for day, latitude, longitude, photos in visits:
        if photos and (town := gazetteer.town_at(latitude, longitude)):
            points = (latitude, longitude), town.point
            is_near = any(kilometres(point, each) <= AWAY_KM for each in home for point in points)
            (near if is_near else away)[day, town] += photos
    if not near and not away:
        return Whereabouts()
    near_time, away_time = _time_spent(near), _time_spent(away)
    near_home = sum(near_time.values()) > sum(away_time.values())
    shares = _shares(near_time) if near_home else _without_stopovers(_shares(away_time), away)
    towns, centres = list(shares), _centres(shares)
    if is_town := len(centres) == 1:
        names = [centres[0].name]
        towns.sort(key=lambda town: town != centres[0])
    else:
        names = _wider_names(shares, centres, home_towns, language)
    places = tuple(dict.fromkeys(_named(town, language) for town in towns))
    return Whereabouts(_joined(names, language), places, near_home if home else None, is_town)


@cache
def country_name(code: str, language: str) -> str:
    return str(Locale(language).territories.get(code, code))


def _time_spent(photos: dict[tuple[int, Town], int]) -> Shares:
    """A day weighs the root of its photos: a busy afternoon is not a week, and a snapshot at a gate is not a day."""
    photos_on = _totals(photos.items(), lambda visit: visit[0])
    times = ((visit, count / math.sqrt(photos_on[visit[0]])) for visit, count in photos.items())
    return _totals(times, lambda visit: visit[1])


def _without_stopovers(shares: Shares, visits: Iterable[tuple[int, Town]]) -> Shares:
    stays = {(day, town.country_code) for day, town in visits}
    days, average_day = Counter(code for _, code in stays), 1 / len(stays)
    stayed = {
        code
        for code, share in _totals(shares.items(), lambda town: town.country_code).items()
        if days[code] > _STOPOVER_DAYS or share / days[code] >= _STOPOVER_WEIGHT * average_day
    }
    return _shares({town: share for town, share in shares.items() if town.country_code in stayed})


def _centres(shares: Shares) -> list[Town]:
    """The one or two towns whose surroundings hold most of the time, if there are such."""
    centres: list[Town] = []
    rest = shares
    while len(centres) < 2 and (towns := [town for town in rest if town.name]):
        # A known town goes before the hamlet next to it.
        centres.append(max(towns, key=lambda town: shares[town] * (town.population + 100) ** 0.25))
        rest = {town: rest[town] for town in rest if kilometres(town.point, centres[-1].point) > _SURROUNDINGS_KM}
        if sum(rest.values()) <= 1 - _MOST:
            return centres
    return []


def _wider_names(shares: Shares, centres: list[Town], home_towns: list[Town], language: str) -> list[str]:
    """One or two countries or regions. The country or region in which one lives is the last resort."""
    countries = _leading(shares, lambda town: town.country_code)
    if len(countries) > 1:
        return [country_name(code, language) for code in countries]
    code = countries[0]
    shares = _shares({town: share for town, share in shares.items() if town.country_code == code})
    regions = _leading(shares, lambda town: town.region)
    if home_regions := {town.region for town in home_towns if town.country_code == code}:
        if centres and regions[0] in home_regions:
            return list(dict.fromkeys(town.name for town in centres))
        # Many regions are named after their capital, which may be the home town.
        names = [region for region in regions if region and all(region not in town.name for town in home_towns)]
        names = [name for name in names if name not in home_regions or name == regions[0]]
        return names or [country_name(code, language)]
    covered = sum(share for town, share in shares.items() if town.region in regions)
    if all(regions) and covered >= _MOST and (len(regions) == 1 or code in _VAST_COUNTRIES):
        return regions
    return [country_name(code, language)]


def _leading(shares: Shares, name_of: Callable[[Town], str]) -> list[str]:
    """The name that has most of the time, or else the first two."""
    totals = _totals(shares.items(), name_of)
    return list(totals)[: 1 if max(totals.values(), default=0) >= _MOST else 2]


def _totals(amounts: Iterable[tuple[Item, float]], key_of: Callable[[Item], Key]) -> dict[Key, float]:
    """The largest first. Ties are settled by the keys, so that the order of the visits never changes a tag."""
    parts: dict[Key, list[float]] = defaultdict(list)
    for item, amount in amounts:
        parts[key_of(item)].append(amount)
    return dict(sorted(((key, math.fsum(each)) for key, each in parts.items()), key=lambda pair: (-pair[1], pair[0])))


def _shares(times: Shares) -> Shares:
    total = sum(times.values())
    return {town: time / total for town, time in times.items()}


def _named(town: Town, language: str) -> NamedPlace:
    country = country_name(town.country_code, language)
    return NamedPlace(town.name or town.region or country, town.region, country, town.country_code)


def _joined(names: Sequence[str], language: str) -> str:
    if len(names) == 1:
        return names[0]
    text = format_list(names, locale=language)
    return re.sub(" y (?=[IÍ])", " e ", text) if language == "es" else text  # Babel lacks this rule of Spanish
