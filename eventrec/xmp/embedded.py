"""What a photo says about itself in XMP, IPTC and Exif: the things that a sidecar would hide.

Exiv2 reads, as it does for both hosts. But it takes milliseconds to list a camera's maker notes, so the few Exif texts
of a JPEG or TIFF-like RAW are looked up directly, and Exiv2 is asked only where there is XMP or IPTC as well.
"""

import os
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from eventrec.xmp.naming import is_video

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
_XMP_OR_IPTC_TAGS = (0x02BC, 0x83BB, 0x8649)
_TIFF_MAGIC = (b"II*\0", b"MM\0*")
_MP4_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_MAX_TEXT = 2**22
_MAX_BLOCKS = 4096  # JPEG segments or MP4 boxes

Fields = dict[str, list[str]]


class Embedded(NamedTuple):
    xmp: bytes
    fields: Fields  # by Exiv2's keys


def read_embedded(path: str) -> Embedded:
    """Raises OSError if the file cannot be read. Metadata that Exiv2 cannot read, the hosts do not show either."""
    with open(path, "rb") as file:
        if is_video(path):
            return Embedded(_video_xmp(file, os.fstat(file.fileno()).st_size), {})
        magic = file.read(4)
        try:
            if magic in _TIFF_MAGIC:
                fields, has_more = _read_tiff(file, 0)
            elif magic.startswith(b"\xff\xd8\xff"):
                fields, has_more = _read_jpeg(file)
            else:
                return _read_with_exiv2(path, exif=None)
        except struct.error:
            return _read_with_exiv2(path, exif=None)
    return _read_with_exiv2(path, exif=fields) if has_more else Embedded(b"", fields)


def _read_with_exiv2(path: str, exif: Fields | None) -> Embedded:
    """`exif` is given if it has been read already."""
    import pyexiv2

    pyexiv2.set_log_level(4)  # warnings go to standard output, and an odd maker note would be an exception
    xmp, fields = b"", dict(exif or {})
    try:
        # Latin-1 carries any bytes through pyexiv2's text interface.
        with pyexiv2.Image(os.fsencode(path).decode("latin-1"), encoding="latin-1") as image:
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
        if key == "Exif.Photo.UserComment":
            texts = [text.partition(" ")[2] if text.startswith("charset=") else text for text in texts]
            texts = [text for text in texts if text != "binary comment"]
        fields[key] = texts if ".XP" in key else [_text(text.encode("latin-1")) for text in texts]
    return fields


def _text(data: bytes) -> str:
    """Exif and IPTC seldom say which encoding they use. Like digiKam, take it as UTF-8 if it is valid as such."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _read_jpeg(file: BinaryIO) -> tuple[Fields, bool]:
    fields: Fields = {}
    has_more, position = False, 2
    for _ in range(_MAX_BLOCKS):
        file.seek(position)
        marker, length, label = struct.unpack(">HH6s", file.read(10))
        if marker == 0xFFDA:  # the picture begins
            return fields, has_more
        if not 0xFFC0 <= marker < 0xFFFF:
            break
        if marker == 0xFFE1 and label == b"Exif\0\0":
            exif, inside = _read_tiff(file, position + 10)
            fields, has_more = exif | fields, has_more or inside
        elif marker in (0xFFE1, 0xFFED):
            has_more = True
        position += 2 + length
    raise struct.error("not a plain sequence of JPEG segments")


def _read_tiff(file: BinaryIO, base: int) -> tuple[Fields, bool]:
    """The Exif texts, and whether there is XMP or IPTC."""
    file.seek(base)
    header = file.read(8)
    order = "<" if header.startswith(b"II") else ">"

    def directory(pointer: bytes) -> Iterator[tuple[int, int, int, bytes]]:
        file.seek(base + struct.unpack(order + "I", pointer)[0])
        (count,) = struct.unpack(order + "H", file.read(2))
        return struct.iter_unpack(order + "HHI4s", file.read(12 * count))

    entries = {tag: (kind, size, value) for tag, kind, size, value in directory(header[4:])}
    if _EXIF_DIRECTORY in entries:
        entries |= {tag: (kind, size, value) for tag, kind, size, value in directory(entries[_EXIF_DIRECTORY][2])}

    fields = {}
    for tag in _EXIF_TAGS.keys() & entries.keys():
        key, (kind, size, data) = _EXIF_TAGS[tag], entries[tag]
        if key == "Exif.Image.Rating":
            fields[key] = [str(struct.unpack_from(order + {3: "h", 8: "h", 4: "i", 9: "i"}.get(kind, "b"), data)[0])]
            continue
        if size > 4:
            file.seek(base + struct.unpack(order + "I", data)[0])
            data = file.read(min(size, _MAX_TEXT))
        fields[key] = [_exif_text(key, data[:size], order)]
    return fields, any(tag in entries for tag in _XMP_OR_IPTC_TAGS)


def _exif_text(key: str, data: bytes, order: str) -> str:
    if ".XP" in key:
        return data.decode("utf-16-le", "ignore")
    if key == "Exif.Photo.UserComment":
        charset, data = data[:8], data[8:]
        if charset == b"UNICODE\0":
            marked = data.startswith((b"\xff\xfe", b"\xfe\xff"))
            return data.decode("utf-16" if marked else "utf-16-le" if order == "<" else "utf-16-be", "ignore")
    return _text(data.partition(b"\0")[0])


def _video_xmp(file: BinaryIO, end: int, path: tuple[bytes, ...] = (b"moov", b"udta", b"XMP_")) -> bytes:
    """The packet of an MP4 (a box at the top) or QuickTime file (a box at `path`), found by skipping the others."""
    position = file.tell()
    for _ in range(_MAX_BLOCKS):
        file.seek(position)
        header = file.read(16)
        if position + 16 > end or len(header) < 16:
            break
        size, kind, long_size = struct.unpack(">I4sQ", header)
        file.seek(position + (16 if size == 1 else 8))
        position += long_size if size == 1 else size
        if not file.tell() <= position <= end:
            break
        if (kind,) == path or (kind == b"uuid" and file.read(16) == _MP4_XMP):
            return file.read(min(max(position - file.tell(), 0), _MAX_TEXT))
        if kind == path[0] and (xmp := _video_xmp(file, position, path[1:])):
            return xmp
    return b""
