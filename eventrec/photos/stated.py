"""The capture and the keywords that Exif tags and XMP packets state. Unreadable metadata counts as absent."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from eventrec.metadata.containers.source import Exif
from eventrec.metadata.copies import stated_text
from eventrec.metadata.keywords import SUBJECT, tree_paths
from eventrec.metadata.packet import read_leniently
from eventrec.photos.capture import Capture, camera_name, located_at
from eventrec.photos.dates import NOON, parse_offset, parse_stamp, zone_between

_MAKE, _MODEL = 0x10F, 0x110
_ORIGINAL, _DIGITISED = (0x9003, 0x9011), (0x9004, 0x9012)
_GPS_LATITUDE, _GPS_LONGITUDE, _GPS_TIME, _GPS_STATUS, _GPS_DATE = 2, 4, 7, 9, 29
_GPS_CLOCK_TOLERANCE = 120

_EXIF = "http://ns.adobe.com/exif/1.0/"
_XMP_TAKEN = (f"{_EXIF}DateTimeOriginal", "http://ns.adobe.com/photoshop/1.0/DateCreated")
_XMP_DIGITISED = ("http://ns.adobe.com/xap/1.0/CreateDate", f"{_EXIF}DateTimeDigitized", f"{_EXIF}GPSTimeStamp")
_XMP_DEGREES = re.compile(r"(-?\d{1,3}(?:\.\d+)?)(?:,(\d\d?(?:\.\d+)?))?(?:,(\d\d?(?:\.\d+)?))?\s*([NSEW]?)")

_Texts = Callable[[str], str | None]


def exif_captures(exif: Exif) -> tuple[Capture, Capture]:
    """What Exif says of the shutter's release, and the lesser date at which the file was made."""
    original, digitised = (_exif_time(exif, *tags) for tags in (_ORIGINAL, _DIGITISED))
    camera = camera_name(_text(exif.main.get(_MAKE)), _text(exif.main.get(_MODEL)))
    place = Capture()
    if exif.gps and _text(exif.gps.get(_GPS_STATUS)) != "V":  # a void fix is the last place the receiver knew
        place = located_at(_exif_degrees(exif, _GPS_LATITUDE), _exif_degrees(exif, _GPS_LONGITUDE))
    return Capture(original.taken, original.utc_offset, place.latitude, place.longitude, camera), digitised


def _exif_time(exif: Exif, date_tag: int, offset_tag: int) -> Capture:
    stamp = parse_stamp(_text(exif.main.get(date_tag)))
    if stamp.taken is None or stamp.utc_offset is not None:
        return stamp
    offset = parse_offset(_text(exif.main.get(offset_tag)))
    if offset is None and _GPS_DATE in exif.gps:
        noon, hours = parse_stamp(_text(exif.gps[_GPS_DATE])).taken, _sexagesimal(exif.gps.get(_GPS_TIME))
        if noon is not None and hours:
            offset = zone_between(stamp.taken, noon - NOON + hours * 3600, _GPS_CLOCK_TOLERANCE)
    return Capture(stamp.taken, offset)


def _exif_degrees(exif: Exif, tag: int) -> float | None:
    degrees = _sexagesimal(exif.gps.get(tag))
    return -abs(degrees) if degrees and _text(exif.gps.get(tag - 1)).upper().startswith(("S", "W")) else degrees


def _sexagesimal(value: Any) -> float | None:
    """Add up three fractions: units, sixtieths and sixtieths of those."""
    if not isinstance(value, tuple) or len(value) != 6 or not value[1]:
        return None
    return float(sum(value[2 * i] / value[2 * i + 1] / 60**i for i in range(3) if value[2 * i + 1]))


def _text(value: Any) -> str:
    return value.partition(b"\0")[0].decode(errors="replace").strip() if isinstance(value, bytes) else ""


class Xmp(NamedTuple):
    capture: Capture = Capture()
    digitised: Capture = Capture()
    keywords: tuple[str, ...] = ()


def read_xmp(data: bytes, is_sidecar: bool = False) -> Xmp:
    """What eventrec copied into a sidecar is passed over: the photo itself has it, and may have changed."""
    packet = read_leniently(data)
    if not packet:
        return Xmp()
    text_of: _Texts = partial(stated_text, packet) if is_sidecar else packet.text
    place = located_at(_xmp_degrees(text_of, "Latitude"), _xmp_degrees(text_of, "Longitude"))
    return Xmp(
        _first_date(text_of, _XMP_TAKEN).completed_by(place),
        _first_date(text_of, _XMP_DIGITISED),
        (*SUBJECT.entries(packet), *tree_paths(packet)),
    )


def _first_date(text_of: _Texts, names: tuple[str, ...]) -> Capture:
    capture = Capture()
    for name in names:
        if text := text_of(name):
            capture = capture.completed_by(parse_stamp(text))
    return capture


def _xmp_degrees(text_of: _Texts, axis: str) -> float | None:
    """Read "48,6.5N", "48,6,30N", or a decimal number whose hemisphere stands in another property."""
    match = _XMP_DEGREES.fullmatch((text_of(f"{_EXIF}GPS{axis}") or "").strip())
    if not match:
        return None
    degrees = abs(float(match[1])) + float(match[2] or 0) / 60 + float(match[3] or 0) / 3600
    hemisphere = match[4] or text_of(f"{_EXIF}GPS{axis}Ref")
    return -degrees if match[1].startswith("-") or hemisphere in ("S", "W") else degrees
