"""Reads dates as cameras, editors and file names write them. A date that cannot be true is unknown."""

import re
import time
from datetime import datetime
from typing import NamedTuple

from eventrec.photos.capture import Capture

DAY = 86400
NOON = DAY // 2
"""The time given to a photo of which only the day is known."""
WIDEST_OFFSET = 14 * 3600
_ZONE_STEP = 900

_EPOCH = datetime(1970, 1, 1)
_EARLIEST_YEAR = 1850
# What a clock shows before it is set: the epochs of QuickTime, Unix (in any zone) and FAT, and most cameras' default.
_UNSET_DAYS = {(1899, 12, 30), (1900, 1, 1), (1904, 1, 1), (1969, 12, 31), (1970, 1, 1), (1980, 1, 1), (2000, 1, 1)}
# The epochs of GPS and of Apple, and the stamp that some Android phones put on every photo.
_UNSET_MOMENTS = {datetime(1980, 1, 6), datetime(2001, 1, 1), datetime(2002, 12, 8, 12)}

_STAMP = re.compile(
    r"\s*(\d{4})[-:/.](\d\d?)[-:/.](\d\d?)(?!\d)(?:[T ]+(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?\s*(.*))?", re.ASCII
)
_OFFSET = re.compile(r"\s*(?:Z|([-+])(\d\d?):?([0-5]\d)?)(?!\d)", re.ASCII)
_TIME_IN_NAME = r"""
    (?: (?:[-_ T.,]{0,3}|\ [^\W\d]{1,5}\ )  # "at", "um", "à" in screenshots and WhatsApp exports
        (?P<hour>\d\d|\d(?=[-_.:h])) (?P<colon>[-_.:h ]?) (?P<minute>[0-5]\d) (?:(?P=colon)|m) (?P<second>[0-5]\d)
        (?:\d{3})? (?![0-9]) (?:\s?(?P<half>[AP])M)?
      | (?!\d) )"""
_YEAR_FIRST = re.compile(
    rf"(?<!\d) ((?:19|20)\d\d) ([-_.]?) (\d\d) \2 (\d\d) {_TIME_IN_NAME}", re.VERBOSE | re.IGNORECASE
)
_ANY_ORDER = re.compile(
    rf"(?<!\d) (\d\d|\d(?=[-_.])) ([-_.]?) (\d\d|\d(?=[-_.])) \2 ((?:19|20)?\d\d) {_TIME_IN_NAME}",
    re.VERBOSE | re.IGNORECASE,
)
_TELEGRAM = re.compile(r"[a-z]+_\d+@")
_UNIX_MILLISECONDS = re.compile(r"(?:FB_IMG_|mmexport|wx_camera_)?(1[2-9]\d{8})\d{3}\.\w+", re.ASCII)
_RANDOM_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-|(?=\d*[a-f])[0-9a-f]{24}", re.IGNORECASE)


def parse_stamp(text: str) -> Capture:
    """Read an Exif or ISO 8601 date, with its offset if it states one. Fractions of a second are dropped."""
    match = _STAMP.match(text)
    if not match:
        return Capture()
    year, month, day, hour, minute, second, rest = match.groups()
    clock = (int(hour), int(minute), int(second or 0)) if hour else (12, 0, 0)
    taken = _wall_clock(int(year), int(month), int(day), *clock)
    return Capture() if taken is None else Capture(taken, parse_offset(rest or ""))


def parse_offset(text: str) -> int | None:
    """Seconds east of UTC for "+02:00", "-0330" or "Z"."""
    match = _OFFSET.match(text)
    if not match:
        return None
    sign, hours, minutes = match.groups()
    seconds = int(hours or 0) * 3600 + int(minutes or 0) * 60
    return None if seconds > WIDEST_OFFSET else -seconds if sign == "-" else seconds


class Readings(NamedTuple):
    """The dates that a name can mean, by the order of day, month and year."""

    by_order: dict[str, float]
    shape: str
    """The same for names that one program made."""
    may_be_a_time: bool


def date_in_name(name: str) -> Capture:
    """Read names such as IMG_20220611_130501.jpg, IMG-20220611-WA0003.jpg or "24.06.2022 13.05.01.jpg".

    A name that can be read in several ways gives no date.
    """
    if match := _UNIX_MILLISECONDS.fullmatch(name):
        return from_utc(int(match[1]))
    if _RANDOM_NAME.search(name):
        return Capture()
    for match in _YEAR_FIRST.finditer(name):
        taken = _wall_clock(int(match[1]), int(match[3]), int(match[4]), *_time_of_day(match))
        if taken is not None:
            is_utc = match["hour"] and name.startswith("PXL_")  # as Pixel phones name their files
            return from_utc(int(taken)) if is_utc else Capture(taken)
    readings = readings_of(name)
    dates = set(readings.by_order.values()) if readings and not readings.may_be_a_time else set()
    return Capture(dates.pop()) if len(dates) == 1 else Capture()


def readings_of(name: str) -> Readings | None:
    """For a name whose date does not begin with a year of four digits."""
    match = _ANY_ORDER.search(name)
    # Bare digits are a counter, unless a time follows them.
    if not match or not (match[2] or match["hour"]) or _RANDOM_NAME.search(name) or _YEAR_FIRST.search(name):
        return None
    first, second, third, has_century = int(match[1]), int(match[3]), int(match[4]), len(match[4]) == 4
    orders = {"dmy": (third, second, first)}
    if match[2] != "." and not _TELEGRAM.match(name):  # these never put the month first
        orders["mdy"] = (third, first, second)
    if not has_century:
        orders["ymd"] = (first, second, third)
    century = 0 if has_century else 2000
    dates = {order: _wall_clock(century + day[0], *day[1:], *_time_of_day(match)) for order, day in orders.items()}
    past = {order: taken for order, taken in dates.items() if taken is not None and taken < time.time() + DAY}
    shape = re.sub(r"\d+", "0", name[: match.start()]) + match[2] + "0" * len(match[4])
    return Readings(past, shape, not (has_century or match["hour"])) if past else None


def _time_of_day(match: re.Match[str]) -> tuple[int, int, int]:
    hour, half = match["hour"], match["half"]
    if not hour or int(hour) >= 24:
        return 12, 0, 0
    return int(hour) % 12 + 12 * (half in "Pp") if half else int(hour), int(match["minute"]), int(match["second"])


def from_utc(seconds: int) -> Capture:
    """An instant whose zone is not recorded, as this machine's clock showed it: most of life happens at home."""
    if not 0 < seconds < _latest():
        return Capture()
    if time.gmtime(seconds)[:3] in _UNSET_DAYS:
        return Capture()
    offset = time.localtime(seconds).tm_gmtoff
    return Capture(float(seconds + offset), offset)


def zone_between(wall_clock: float, utc: float, tolerance: float) -> int | None:
    """The UTC offset that makes these two readings one instant, give or take `tolerance` seconds."""
    offset = round((wall_clock - utc) / _ZONE_STEP) * _ZONE_STEP
    return offset if abs(offset) <= WIDEST_OFFSET and abs(wall_clock - utc - offset) <= tolerance else None


def _wall_clock(year: int, month: int, day: int, hour: int, minute: int, second: int) -> float | None:
    if year < _EARLIEST_YEAR or (year, month, day) in _UNSET_DAYS:
        return None
    try:
        # Some phones write the hour after midnight as 24; a leap second is 60.
        moment = datetime(year, month, day, 0 if hour == 24 else hour, minute, 59 if second == 60 else second)
    except ValueError:
        return None
    seconds = (moment - _EPOCH).total_seconds()
    return seconds if seconds < _latest() and moment not in _UNSET_MOMENTS else None


def _latest() -> float:
    """A clock set to the wrong year still orders its photos; one further ahead is not believed."""
    return time.time() + 367 * DAY
