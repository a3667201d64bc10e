"""What a photo says about itself in XMP, IPTC and Exif: the things that a sidecar would hide.

Exiv2 reads, as it does for both hosts. But it takes milliseconds to list a camera's maker notes, so the few Exif texts
of a JPEG or TIFF-like RAW are looked up directly, and Exiv2 is asked only where there is XMP or IPTC as well.
"""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from eventrec.photos.containers import jpeg, tiff
from eventrec.photos.containers.boxes import boxes, find_box
from eventrec.photos.containers.source import Incomplete, Source
from eventrec.photos.kinds import Kind, kind_of

_EXIF_TAGS = {
    0x010E: "Exif.Image.ImageDescription",
    0x013B: "Exif.Image.Artist",
    0x4746: "Exif.Image.Rating",
    0x8298: "Exif.Image.Copyright",
    0x9286: "Exif.Photo.UserComment",
    0x9C9B: "Exif.Image.XPTitle",
    0x9C9C: "Exif.Image.XPComment",
    0x9C9D: "Exif.Image.XPAuthor",
    0x9C9E: "Exif.Image.XPKeywords",
}
_EXIF_DIRECTORY = 0x8769
_XMP_OR_IPTC_TAGS = frozenset({0x02BC, 0x83BB, 0x8649})
_WANTED_TAGS = _XMP_OR_IPTC_TAGS | {_EXIF_DIRECTORY, *_EXIF_TAGS}
_APP1, _APP13, _SCAN = 0xFFE1, 0xFFED, 0xFFDA
_MAX_SEGMENTS = 4096
_LISTED_BYTES = re.compile(r"\d{1,3}( \d{1,3}){7,}")
_MP4_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")

Fields = dict[str, list[str]]


class Embedded(NamedTuple):
    xmp: bytes
    fields: Fields  # by Exiv2's keys


def read_embedded(path: str) -> Embedded:
    """Raises OSError if the file cannot be read. Metadata that Exiv2 cannot read, the hosts do not show either."""
    exif, has_more = None, True
    with open(path, "rb", buffering=0) as file, suppress(Incomplete):
        source = Source(file.fileno())
        if kind_of(path) is Kind.VIDEO:
            return Embedded(_video_xmp(source), {})
        magic = source.read(0, 4)
        if magic.startswith(jpeg.SIGNATURE):
            exif, has_more = _read_jpeg(source)
        elif magic in tiff.SIGNATURES[:2]:
            exif, has_more = _read_tiff(source)
    return _read_with_exiv2(path, exif) if has_more else Embedded(b"", exif or {})


def _read_with_exiv2(path: str, exif: Fields | None) -> Embedded:
    """`exif` is given if it has been read already."""
    import pyexiv2

    pyexiv2.set_log_level(4)  # warnings go to standard output, and an odd maker note would be an exception
    xmp, fields = b"", dict(exif or {})
    try:
        # Latin-1 carries any bytes through pyexiv2's text interface.
        with pyexiv2.Image(os.fsencode(path).decode("latin-1"), encoding="latin-1") as image:
            if image.read_xmp("latin-1"):  # a packet that Exiv2 rejects would spoil the sidecar for both hosts
                xmp = image.read_raw_xmp("latin-1").encode("latin-1")
            fields |= _decoded(image.read_iptc("latin-1"))
            if exif is None:
                every = image.read_exif("latin-1")
                fields |= _decoded({key: every[key] for key in _EXIF_TAGS.values() if key in every})
    except (RuntimeError, ValueError, IndexError, OverflowError, AttributeError):
        pass  # pyexiv2 has no exception of its own
    return Embedded(xmp, fields)


def _decoded(values: dict[str, Any]) -> Fields:
    fields = {}
    for key, value in values.items():
        texts = value if isinstance(value, list) else [value]
        fields[key] = [text if ".XP" in key else _exiv2_text(key, text) for text in texts]
    return fields


def _exiv2_text(key: str, text: str) -> str:
    if key == "Exif.Photo.UserComment":
        if _LISTED_BYTES.fullmatch(text):  # stored with the wrong type, as Pillow does
            return _exif_text(key, bytes(map(int, text.split())), "utf-16-le")
        text = (text.partition(" ")[2] if text.startswith("charset=") else text).removesuffix("binary comment")
    return _text(text.encode("latin-1"))


def _text(data: bytes) -> str:
    """Exif and IPTC seldom say which encoding they use. Like digiKam, take it as UTF-8 if it is valid as such."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _read_jpeg(source: Source) -> tuple[Fields | None, bool]:
    """The Exif texts, or None for an unusual file, and whether there is XMP or IPTC."""
    fields: Fields = {}
    has_more, offset = False, 2
    for _ in range(_MAX_SEGMENTS):
        marker, length, label = source.unpack(">HH6s", offset)
        if marker == _SCAN:
            return fields, has_more
        if not 0xFFC0 <= marker < 0xFFFF:
            break
        if marker == _APP1 and label == b"Exif\0\0":
            exif, inside = _read_tiff(Source(source.read(offset + 10, length - 8)))
            fields, has_more = exif | fields, has_more or inside
        elif marker in (_APP1, _APP13):
            has_more = True
        offset += 2 + length
    return None, True


def _read_tiff(source: Source) -> tuple[Fields, bool]:
    reader = tiff.Tiff(source)
    values = reader.directory(reader.first, _WANTED_TAGS)[0]
    if isinstance(pointer := values.get(_EXIF_DIRECTORY), tuple) and pointer:
        values = reader.directory(pointer[0], _WANTED_TAGS)[0] | values
    utf16 = "utf-16-le" if source.read(0, 2) == b"II" else "utf-16-be"
    fields = {key: [_exif_text(key, values[tag], utf16)] for tag, key in _EXIF_TAGS.items() if values.get(tag)}
    return fields, not _XMP_OR_IPTC_TAGS.isdisjoint(values)


def _exif_text(key: str, data: bytes | tuple[int, ...], utf16: str) -> str:
    if key == "Exif.Image.Rating":
        return str(data[0])
    if isinstance(data, tuple):
        return ""
    if ".XP" in key:
        return data.decode("utf-16-le", "ignore")
    if key == "Exif.Photo.UserComment":
        charset, data = data[:8], data[8:]
        if charset == b"UNICODE\0":
            return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else utf16, "ignore")
        if charset.rstrip(b"\0 ") != b"ASCII" and any(0 < byte < 9 for byte in data):
            return ""  # some makers keep binary data here
    return _text(data.partition(b"\0")[0])


def _video_xmp(source: Source) -> bytes:
    """MP4 keeps its packet in a box at the top, QuickTime among the movie's user data."""
    with suppress(Incomplete):
        for label, (start, length) in boxes(source):
            if label == b"uuid" and source.read(start, 16) == _MP4_XMP:
                return source.read_metadata(start + 16, length - 16)
            user_data = label == b"moov" and find_box(source, b"udta", (start, length))
            if user_data and (packet := find_box(source, b"XMP_", user_data)):
                return source.read_metadata(*packet)
    return b""
