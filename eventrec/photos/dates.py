"""Reads dates as cameras, editors and file names write them. A date that cannot be true is unknown."""

import re
import time
from datetime import datetime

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

_STAMP = re.compile(
    r"\s*(\d{4})[-:/.](\d\d?)[-:/.](\d\d?)(?!\d)(?:[T ]+(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?\s*(.*))?", re.ASCII
)
_OFFSET = re.compile(r"\s*(?:Z|([-+])(\d\d?):?([0-5]\d)?)(?!\d)", re.ASCII)
_IN_NAME = re.compile(
    r"""(?<!\d) ((?:19|20)\d\d) ([-_.]?) (\d\d) \2 (\d\d)
        (?: (?:[-_ T.]{0,3}|\ [^\W\d]{1,5}\ )  # "at", "um", "à" in screenshots and WhatsApp exports
            (\d\d|\d(?=[-_.:h])) ([-_.:h]?) ([0-5]\d) (?:\6|m) ([0-5]\d) (?:\d{3})? (?![0-9]) (?:\s?([AP])M)?
          | (?!\d) )""",
    re.VERBOSE | re.IGNORECASE,
)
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


def date_in_name(name: str) -> Capture:
    """Read names such as IMG_20220611_130501.jpg, IMG-20220611-WA0003.jpg or "2022-06-11 13.05.01.jpg"."""
    if match := _UNIX_MILLISECONDS.fullmatch(name):
        return from_utc(int(match[1]))
    if _RANDOM_NAME.search(name):
        return Capture()
    for match in _IN_NAME.finditer(name):
        year, _, month, day, hour, _, minute, second, half = match.groups()
        clock = (12, 0, 0)
        if hour and int(hour) < 24:
            hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
            clock = (hours, int(minute), int(second))
        taken = _wall_clock(int(year), int(month), int(day), *clock)
        if taken is not None:
            is_utc = hour and name.startswith("PXL_")  # as Pixel phones name their files
            return from_utc(int(taken)) if is_utc else Capture(taken)
    return Capture()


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
    return seconds if seconds < _latest() else None


def _latest() -> float:
    """A clock set to the wrong year still orders its photos; one further ahead is not believed."""
    return time.time() + 367 * DAY
