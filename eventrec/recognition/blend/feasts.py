"""The days of feasts, fixed and movable."""

import re
import warnings
from datetime import date, timedelta
from functools import cache

from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

_MOVABLE = {
    "diwali": [("IN", "public", "Diwali")],
    "eid": [("IN", "public", "Eid al-")],
    "hanukkah": [("IL", "school", "Hanukkah")],
    "holi": [("IN", "public", "Holi")],
    "lunar": [("SG", "public", "Chinese New Year")],
    "thanksgiving": [("US", "public", "Thanksgiving"), ("CA", "government", "Thanksgiving")],
}
"""Where the `holidays` library lists each feast: the country, the category, and how its English name starts."""
_AROUND_FEAST = re.compile(r"([a-z]+)([+-]\d+)\.\.\1([+-]\d+)")


@cache
def days_of(span: str, year: int) -> frozenset[date]:
    """A year's days within a span such as "12-24..01-06" or "easter-2..easter+1". Empty if they are unknown."""
    if around := _AROUND_FEAST.fullmatch(span):
        offsets = [timedelta(days) for days in range(int(around[2]), int(around[3]) + 1)]
        if not _first_days(around[1], year):
            return frozenset()
        feasts = [day for near in (year - 1, year, year + 1) for day in _first_days(around[1], near)]
        return frozenset(day for feast in feasts for offset in offsets if (day := feast + offset).year == year)
    first, last = (date.fromisoformat(f"{year}-{end}").toordinal() for end in span.split(".."))
    whole = range(date(year, 1, 1).toordinal(), date(year + 1, 1, 1).toordinal())
    return frozenset(
        date.fromordinal(n) for n in whole if (first <= n <= last if first <= last else not last < n < first)
    )


@cache
def _first_days(feast: str, year: int) -> list[date]:
    if feast == "easter":
        return [easter(year, church) for church in (EASTER_WESTERN, EASTER_ORTHODOX)]
    days = {
        day
        for country, category, name in _MOVABLE[feast]
        for near in (year - 1, year)  # Hanukkah can run into January
        for day, names in _holidays(country, category, near).items()
        if any(each.startswith(name) for each in names)
    }
    return [day for day in days if day.year == year and day - timedelta(1) not in days]


@cache
def _holidays(country: str, category: str, year: int) -> dict[date, list[str]]:
    import holidays

    with warnings.catch_warnings(action="ignore"):  # that a year lies outside the Hindu calendar's table
        found = holidays.country_holidays(country, years=year, observed=False, language="en_US", categories=[category])
    return {day: found.get_list(day) for day in found}
