"""TIFF directories: Exif blocks, TIFF files and the many RAW formats built on them."""

import re
import struct
from contextlib import suppress
from typing import Any

from eventrec.errors import UnreadablePhoto
from eventrec.metadata.containers.source import Contents, Damaged, Exif, Format, Incomplete, Source, Span

# Version words: TIFF, BigTIFF, then Panasonic's and Olympus's two for RAW.
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"IIU\0", b"IIRO", b"IIRS", b"MMOR")
_EXIF_HEADER = re.compile(rb"II\*\0|MM\0\*")

_WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC, _PALETTE = 0x100, 0x101, 0x102, 0x103, 0x106, 0x140
_STRIPS, _TILES, _THUMBNAIL = (0x111, 0x117), (0x144, 0x145), (0x201, 0x202)
_SUBDIRECTORIES, _EXIF, _GPS, _XMP, _IPTC, _DNG_VERSION = 0x14A, 0x8769, 0x8825, 0x2BC, 0x83BB, 0xC612
_PANASONIC_DATA, _PHOTOSHOP = 0x118, 0x8649
_SENSOR_PHOTOMETRICS = ((32803,), (34892,))
_COLOUR_PHOTOMETRICS = ((2,), (6,))
_JPEG_XL = (52546,)
_PREVIEW_FORMATS: dict[Any, Format] = {(7,): Format.JPEG, _JPEG_XL: Format.JXL}

_MAKE, _MAKER_NOTE, CANON_OWNER = 0x10F, 0x927C, 0x0009

TEXT_TAGS = {
    CANON_OWNER: "OwnerName",
    0x010E: "ImageDescription",
    0x013B: "Artist",
    0x4746: "Rating",
    0x4749: "RatingPercent",
    0x8298: "Copyright",
    0x9286: "UserComment",
    0x9C9E: "XPKeywords",
}
# Make, model, orientation; two dates with their offsets.
CAPTURE_TAGS = frozenset({_MAKE, 0x110, 0x112, 0x9003, 0x9004, 0x9011, 0x9012, _EXIF, _GPS, _MAKER_NOTE, *TEXT_TAGS})
GPS_TAGS = frozenset({1, 2, 3, 4, 7, 9, 29})
_PICTURE_TAGS = CAPTURE_TAGS | {
    *(_WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC, _PALETTE, *_STRIPS, *_TILES),
    *(_SUBDIRECTORIES, _XMP, _IPTC, _PHOTOSHOP, _DNG_VERSION, _PANASONIC_DATA),
}
_MAX_DIRECTORIES = 32
_MAX_VALUE_BYTES = 16 << 20

# For each field type: its size, and its struct code unless it stays bytes. Rationals are pairs.
_TYPES = {1: (1, ""), 2: (1, ""), 3: (2, "H"), 4: (4, "I"), 5: (8, "I"), 7: (1, ""), 8: (2, "h"), 9: (4, "i")}
_TYPES |= {10: (8, "i"), 13: (4, "I"), 16: (8, "Q"), 18: (8, "Q"), 129: (1, "")}

Directory = dict[int, Any]


class Tiff:
    """Reads chosen tags. Text and byte fields come as bytes, numbers as non-empty tuples of integers."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._order = "<" if source.read(0, 2) == b"II" else ">"
        big = source.unpack(self._order + "H", 2) == (43,)
        self._count, self._pointer = (self._order + code for code in ("QQ" if big else "HI"))
        self._entry = struct.Struct(self._order + ("HHQ8s" if big else "HHI4s"))
        self.first: int = source.unpack(self._pointer, 8 if big else 4)[0]

    def directory(self, offset: int, tags: frozenset[int]) -> tuple[Directory, int]:
        """The wanted tags of the directory at `offset`, and the offset of the next directory or 0."""
        (count,) = self._source.unpack(self._count, offset)
        start = offset + struct.calcsize(self._count)
        table = self._source.read(start, min(count, 0xFFFF) * self._entry.size)
        values: Directory = {}
        for tag, field_type, items, inline in self._entry.iter_unpack(table):
            if tag in tags and field_type in _TYPES and items and tag not in values:
                with suppress(Incomplete):  # one stray pointer must not cost the other tags
                    values[tag] = self._value(tag, field_type, items, inline)
        try:
            return values, self._source.unpack(self._pointer, start + len(table))[0]
        except Incomplete:
            return values, 0

    def _value(self, tag: int, field_type: int, items: int, inline: bytes) -> bytes | tuple[int, ...]:
        if tag == _MAKER_NOTE:  # only its place
            return struct.unpack(self._pointer, inline)
        size, code = _TYPES[field_type]
        length = size * items
        if length > _MAX_VALUE_BYTES:
            return b""
        if length <= len(inline):
            data = inline[:length]
        else:
            data = self._source.read(struct.unpack(self._pointer, inline)[0], length)
        if not code or tag == _IPTC:  # IPTC is bytes, though Photoshop declares it as integers
            return data
        return struct.unpack(f"{self._order}{length // struct.calcsize('=' + code)}{code}", data)

    def exif(self, main: Directory) -> Exif:
        """Follow the first directory's pointers to the camera's and the receiver's tags."""
        tags = main | self._linked(main, _EXIF, CAPTURE_TAGS)
        tags.pop(CANON_OWNER, None)  # outside Canon's maker note, that number means something else
        if _bytes(main, _MAKE).startswith(b"Canon"):
            tags |= self._linked(tags, _MAKER_NOTE, frozenset({CANON_OWNER}))
        return Exif(tags, self._linked(main, _GPS, GPS_TAGS))

    def _linked(self, parent: Directory, pointer: int, tags: frozenset[int]) -> Directory:
        with suppress(Incomplete):
            if offset := _number(parent, pointer):
                return self.directory(offset, tags)[0]
        return {}


def read_exif(block: bytes) -> Exif:
    """Read an Exif block. Damage here costs only the tags concerned, as the picture does not depend on it."""
    exif = Exif()
    # Formats, and the programs that write them, differ in what they put before the TIFF header.
    block = block[header.start() :] if (header := _EXIF_HEADER.search(block)) else b""
    with suppress(Incomplete):
        tiff = Tiff(Source(block))
        main, following = tiff.directory(tiff.first, CAPTURE_TAGS)
        exif = tiff.exif(main)
        if following:
            for start, length in _spans(tiff.directory(following, frozenset(_THUMBNAIL))[0], _THUMBNAIL):
                exif.thumbnail = block[start : start + length]
    return exif


def read_tiff(source: Source, named_raw: bool) -> Contents:
    """Read a TIFF or a RAW file. `picture` stays empty for a RAW file whose sensor data we cannot vouch for."""
    tiff = Tiff(source)
    directories = _all_directories(tiff)
    main = directories[0]
    is_raw = (
        named_raw
        or _DNG_VERSION in main
        or source.read(0, 4) not in SIGNATURES[:4]
        or source.read_up_to(8, 2) == b"CR"
        or any(directory.get(_PHOTOMETRIC) in _SENSOR_PHOTOMETRICS for directory in directories)
    )
    contents = Contents(Format.RAW if is_raw else Format.TIFF, exif=tiff.exif(main), xmp=_bytes(main, _XMP))
    contents.iptc = _bytes(main, _IPTC) or _bytes(main, _PHOTOSHOP)
    image = max(directories, key=_rank_as_sensor_data) if is_raw else main
    contents.width, contents.height = _number(image, _WIDTH), _number(image, _HEIGHT)
    spans = _data_spans(image)
    if is_raw:
        if any(directory.get(_COMPRESSION) == _JPEG_XL for directory in directories):
            contents.previews = _previews(directories)
        if source.read(0, 4) == b"IIU\0" and (start := _number(main, _PANASONIC_DATA)):
            spans = [(start, source.size - start)]  # its length is not recorded
        # Sensor data fills most of a file. Anything smaller is a preview, whose maker may hide the rest elsewhere.
        if image.get(_PHOTOMETRIC) in _SENSOR_PHOTOMETRICS or sum(length for _, length in spans) > source.size / 3:
            with suppress(UnreadablePhoto):
                contents.picture = source.digest(spans) if spans else b""
        return contents
    if not spans:
        raise Incomplete if _STRIPS[0] in main or not contents.width else Damaged("it holds no picture data")
    if sum(length for _, length in spans) > source.size:
        raise Incomplete
    layout = repr([main.get(tag) for tag in (_BITS, _PHOTOMETRIC, _PALETTE)]).encode()
    # Uncompressed pixels keep their places when some of them change, so samples would miss a retouch.
    contents.picture = layout + source.digest(spans, whole=_number(main, _COMPRESSION) <= 1)
    return contents


def _all_directories(tiff: Tiff) -> list[Directory]:
    directories: list[Directory] = []
    offsets = [tiff.first]
    for offset in offsets:
        try:
            directory, following = tiff.directory(offset, _PICTURE_TAGS)
        except Incomplete:
            if directories:
                continue
            raise
        directories.append(directory)
        for linked in (*_numbers(directory, _SUBDIRECTORIES)[:_MAX_DIRECTORIES], following):
            if linked and linked not in offsets and len(offsets) < _MAX_DIRECTORIES:
                offsets.append(linked)
    return directories


def _previews(directories: list[Directory]) -> list[tuple[int, Span, Format]]:
    previews = []
    for directory in directories:
        spans, coding = _data_spans(directory), _PREVIEW_FORMATS.get(directory.get(_COMPRESSION))
        if coding and len(spans) == 1 and directory.get(_PHOTOMETRIC) in _COLOUR_PHOTOMETRICS:
            previews.append((min(_number(directory, _WIDTH), _number(directory, _HEIGHT)), spans[0], coding))
    return sorted(previews, key=lambda preview: preview[0])


def _rank_as_sensor_data(directory: Directory) -> tuple[bool, int]:
    return directory.get(_PHOTOMETRIC) in _SENSOR_PHOTOMETRICS, sum(length for _, length in _data_spans(directory))


def _data_spans(directory: Directory) -> list[Span]:
    return _spans(directory, _TILES) or _spans(directory, _STRIPS)


def _spans(directory: Directory, tags: tuple[int, int]) -> list[Span]:
    return list(zip(_numbers(directory, tags[0]), _numbers(directory, tags[1]), strict=False))


def _numbers(directory: Directory, tag: int) -> tuple[int, ...]:
    value = directory.get(tag)
    return value if isinstance(value, tuple) and min(value) >= 0 else ()


def _number(directory: Directory, tag: int) -> int:
    return next(iter(_numbers(directory, tag)), 0)


def _bytes(directory: Directory, tag: int) -> bytes:
    value = directory.get(tag)
    return value if isinstance(value, bytes) else b""
