"""What a video says of its making: in the boxes of MP4 and QuickTime, the chunks of AVI, or the head of Matroska."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from eventrec.metadata.containers.boxes import XMP_UUID, boxes, find_box
from eventrec.metadata.containers.source import Incomplete, Source, Span
from eventrec.photos.avchd import read_avchd
from eventrec.photos.capture import Capture, camera_name, located_at
from eventrec.photos.dates import from_utc, parse_stamp
from eventrec.photos.stated import Xmp, read_xmp

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_SECONDS_1904_TO_1970, _SECONDS_1970_TO_2001 = 2_082_844_800, 978_307_200
_LOCAL_DATE = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?[-+]\d\d:?\d\d")
_EXIF_DATE = re.compile(rb"\d{4}:\d\d:\d\d \d\d:\d\d:\d\d")
_ISO_6709 = re.compile(rb"([-+]\d\d?\.\d+)([-+]\d{1,3}\.\d+)")
_GOPRO_BOXES = (b"GPMF", b"FIRM")
_C_DATE = re.compile(r"\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d:\d\d) (\d{4})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MATROSKA, _MATROSKA_DATE = b"\x1a\x45\xdf\xa3", re.compile(rb"\x44\x61\x88(.{8})", re.DOTALL)
_MOST_CHUNKS = 1000
_HEAD = 16 << 10


class Video(NamedTuple):
    data: Span
    """The frames and sound, without the metadata where the two can be told apart."""
    stated: Capture = Capture()
    """By its maker, in local time."""
    container_time: Capture = Capture()
    """Recorded as UTC."""
    xmp: Xmp = Xmp()


def read_video(source: Source) -> Video:
    head, whole = source.read_up_to(0, _HEAD), (0, source.size)
    if head[4:8] in _FIRST_BOXES:
        return _read_quicktime(source)
    if head.startswith(b"RIFF"):
        return _read_avi(source)
    if head.startswith(_MATROSKA) and (match := _MATROSKA_DATE.search(head[:1024])):
        seconds = int.from_bytes(match[1], signed=True) // 10**9
        return Video(whole, container_time=from_utc(seconds + _SECONDS_1970_TO_2001) if seconds else Capture())
    return Video(whole, read_avchd(source))


def _read_quicktime(source: Source) -> Video:
    movie, data = find_box(source, b"moov"), find_box(source, b"mdat")
    if movie is None or data is None:
        raise Incomplete
    stated = container = Capture()
    for label, body in boxes(source, movie):
        if label == b"mvhd":
            layout = ">Q" if source.read(body[0], 1) == b"\1" else ">I"
            container = from_utc(source.unpack(layout, body[0] + 4)[0] - _SECONDS_1904_TO_1970)
    parts = _user_data(source, movie)
    # An editor's XMP holds the dates of the edit, so it must not be searched like the makers' data.
    xmp = read_xmp(parts.pop(b"XMP_", b""))
    for label, part in parts.items():
        stated = stated.completed_by(_place_3gpp(part) if label == b"loci" else _maker_data(part))
    make, model = (
        parts.get(b"com.apple.quicktime." + key, b"").decode(errors="replace") for key in (b"make", b"model")
    )
    stated = stated._replace(camera="GoPro" if any(map(parts.get, _GOPRO_BOXES)) else camera_name(make, model))
    return Video(data, stated, container, xmp)


def _user_data(source: Source, movie: Span) -> dict[bytes, bytes]:
    """The start of each item of metadata, by its label or key. Damage here costs only the items after it."""
    parts: dict[bytes, bytes] = {}
    with suppress(Incomplete):
        for label, body in boxes(source, movie):
            if label == b"meta":
                parts |= _keyed_items(source, body)
            elif label == b"udta":
                for inner, (start, length) in boxes(source, body):
                    parts[inner] = source.read_metadata(start, length if inner == b"XMP_" else min(length, _HEAD))
        for label, (start, length) in boxes(source):
            if label == b"uuid" and source.read(start, len(XMP_UUID)) == XMP_UUID:
                parts[b"XMP_"] = source.read_metadata(start, length)[len(XMP_UUID) :]
    return parts


def _keyed_items(source: Source, meta: Span) -> dict[bytes, bytes]:
    skip = 0 if any(source.read(meta[0], 4)) else 4  # MP4 puts a version first, and QuickTime does not
    keys, values = (find_box(source, label, meta, skip) for label in (b"keys", b"ilst"))
    if keys is None or values is None:
        return {b"meta": source.read(meta[0], min(meta[1], _HEAD))}
    names = {number.to_bytes(4): key for number, (_, key) in enumerate(boxes(source, keys, 8), 1)}
    return {
        source.read_metadata(*names[label]): source.read(start, min(length, _HEAD))[16:]
        for label, (start, length) in boxes(source, values)
        if label in names
    }


def _maker_data(data: bytes) -> Capture:
    """Apple writes an ISO date with its offset; Canon, Nikon, Panasonic and Fujifilm embed an Exif date."""
    date, place = _LOCAL_DATE.search(data) or _EXIF_DATE.search(data), _ISO_6709.search(data)
    capture = parse_stamp(date[0].decode()) if date else Capture()
    return capture.completed_by(located_at(float(place[1]), float(place[2]))) if place else capture


def _place_3gpp(data: bytes) -> Capture:
    """After a version, a language, a name and a role come the longitude and latitude, in 65,536ths of a degree."""
    numbers = data[6:].partition(b"\0")[2][1:9]
    longitude, latitude = (int.from_bytes(part, signed=True) / 65536 for part in (numbers[:4], numbers[4:]))
    return located_at(latitude, longitude) if len(numbers) == 8 else Capture()


def _read_avi(source: Source) -> Video:
    chunks = dict(_chunks(source))
    stated = Capture()
    for label in (b"IDIT", b"ICRD"):
        text = (
            source.read_up_to(chunks[label][0], min(chunks[label][1], 64)).decode("latin-1") if label in chunks else ""
        )
        if (match := _C_DATE.match(text)) and match[1].lower() in _MONTHS:
            text = f"{match[4]}-{_MONTHS.index(match[1].lower()) + 1}-{match[2]} {match[3]}"
        stated = stated.completed_by(parse_stamp(text.replace("/ ", "/")))
    if stated.taken is None and (date := _EXIF_DATE.search(source.read_up_to(0, _HEAD))):
        stated = parse_stamp(date[0].decode())
    packet = source.read_metadata(*chunks[b"_PMX"]) if b"_PMX" in chunks else b""
    return Video((0, source.size), stated, xmp=read_xmp(packet))


def _chunks(source: Source) -> Iterator[tuple[bytes, Span]]:
    """Those of every list except the frames'."""
    offset = 12
    with suppress(Incomplete):
        for _ in range(_MOST_CHUNKS):
            label, length, kind = source.unpack("<4sI4s", offset)
            if label == b"LIST" and kind != b"movi":
                offset += 12
                continue
            yield label, (offset + 8, min(length, source.size - offset - 8))
            offset += 8 + length + length % 2
