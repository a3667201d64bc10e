"""The date in a video's header. MP4, QuickTime and AVI have one that is cheap to reach."""

import re
from typing import NamedTuple

from eventrec.metadata.containers.boxes import boxes, find_box
from eventrec.metadata.containers.source import Incomplete, Source, Span
from eventrec.photos.capture import Capture
from eventrec.photos.dates import from_utc, parse_stamp

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_SECONDS_1904_TO_1970 = 2_082_844_800
_LOCAL_DATE = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[-+]\d\d:?\d\d")
_EXIF_DATE = re.compile(rb"\d{4}:\d\d:\d\d \d\d:\d\d:\d\d")
_AVI_DATE = re.compile(rb"IDIT.{4}\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d:\d\d) (\d{4})", re.DOTALL)
_MONTHS = b"jan feb mar apr may jun jul aug sep oct nov dec".split()
_HEAD = 16 << 10


class Video(NamedTuple):
    data: Span
    """The frames and sound, without the metadata where the two can be told apart."""
    local_time: Capture = Capture()
    container_time: Capture = Capture()
    """Recorded as UTC."""


def read_video(source: Source) -> Video:
    head = source.read_up_to(0, _HEAD)
    if head[4:8] not in _FIRST_BOXES:
        return Video((0, source.size), _avi_date(head) if head.startswith(b"RIFF") else Capture())
    movie, data = find_box(source, b"moov"), find_box(source, b"mdat")
    if movie is None or data is None:
        raise Incomplete
    local = container = Capture()
    for label, body in boxes(source, movie):
        if label == b"mvhd":
            layout = ">Q" if source.read(body[0], 1) == b"\1" else ">I"
            container = from_utc(source.unpack(layout, body[0] + 4)[0] - _SECONDS_1904_TO_1970)
        elif label in (b"meta", b"udta"):
            local = local.completed_by(_maker_date(source, body))
    return Video(data, local, container)


def _maker_date(source: Source, body: Span) -> Capture:
    """Apple writes an ISO date with its offset; Canon, Nikon, Panasonic and Fujifilm embed an Exif date."""
    data = source.read(body[0], min(body[1], _HEAD))
    match = _LOCAL_DATE.search(data) or _EXIF_DATE.search(data)
    return parse_stamp(match[0].decode()) if match else Capture()


def _avi_date(head: bytes) -> Capture:
    if (match := _AVI_DATE.search(head)) and match[1].lower() in _MONTHS:
        month = _MONTHS.index(match[1].lower()) + 1
        return parse_stamp(f"{match[4].decode()}-{month}-{match[2].decode()} {match[3].decode()}")
    match = _EXIF_DATE.search(head)
    return parse_stamp(match[0].decode()) if match else Capture()
