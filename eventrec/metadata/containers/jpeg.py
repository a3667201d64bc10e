"""JPEG, with whatever follows its picture: more pictures (MPF), a motion photo's video, a maker's trailer."""

import io
import re
import struct
from contextlib import suppress
from dataclasses import dataclass, field

from eventrec.metadata.containers.source import (
    MAX_METADATA_BYTES,
    MAX_PARTS,
    MAX_PIXELS,
    Contents,
    Damaged,
    Format,
    Incomplete,
    Source,
    Span,
)
from eventrec.metadata.containers.tiff import Tiff, read_exif

SIGNATURE = b"\xff\xd8\xff"
END = b"\xff\xd9"
PROGRESSIVE, SCAN = 0xC2, 0xDA
_BETWEEN_SCANS = (0xC4, 0xDB, 0xDD, SCAN)
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_APP0, _APP1, _APP2, _APP13, _APP14 = 0xE0, 0xE1, 0xE2, 0xED, 0xEE
_XMP_HEADER = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENSION_HEADER = b"http://ns.adobe.com/xmp/extension/\0"
_MPF_ENTRIES = 0xB002

MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
"""Compressed data escapes its 0xFF bytes, so in it this matches only the start of a segment or the end."""
_TAIL = 16 << 10
_CONVINCING_RUN = 4 << 10
"""Other data goes this far without looking like a marker about once in five million times."""


@dataclass
class Jpeg(Contents):
    header: bytes = b""
    """The file up to its first scan, less all metadata."""
    frame: int = 0
    """Where in `header` the segment with the picture's size starts."""
    scans: Span = (0, 0)
    """From the first scan's marker up to the end marker."""
    other_pictures: list[Span] = field(default_factory=list)
    xmp_extensions: list[Span] = field(default_factory=list)
    """The segments of extended XMP. Phones keep whole pictures there, so they are read only on request."""


def read_jpeg(source: Source) -> Jpeg:
    jpeg = read_jpeg_header(source)
    start = jpeg.scans[0]
    # A further picture says where the first has ended. Otherwise, that is nearly always at the end of the file.
    limit = min((offset for offset, _ in jpeg.other_pictures), default=source.size)
    try:
        end = _end_just_before(source, start, limit) or _end_by_reading(source, start)
    except Incomplete:
        end = _end_without_marker(source, jpeg)
    jpeg.scans = (start, end - start)
    jpeg.picture = jpeg.header + source.digest([jpeg.scans])
    return jpeg


def read_jpeg_header(source: Source) -> Jpeg:
    jpeg = Jpeg(Format.JPEG)
    header = bytearray(SIGNATURE[:2])
    offset = 2
    for _ in range(MAX_PARTS):
        lead, marker, length = source.unpack(">BBH", offset)
        if lead != 0xFF or marker in (0, 0xFF):
            offset += 1  # padding between segments, which decoders pass over too
            continue
        if marker == SCAN and jpeg.frame:
            jpeg.header, jpeg.scans = bytes(header), (offset, 0)
            return jpeg
        if marker in (SCAN, END[1]):
            break
        if marker in _FRAMES:
            jpeg.frame = len(header)
            jpeg.height, jpeg.width = source.unpack(">HH", offset + 5)
        if marker < _APP0 or marker == _APP14:  # Adobe's segment says how to read the colours
            header += source.read(offset, 2 + length)
        elif marker in (_APP1, _APP2, _APP13) and length > 2:
            _read_metadata(jpeg, source, marker, (offset + 4, length - 2))
        offset += 2 + length
    raise Damaged("it holds no picture data")


def read_extended_xmp(jpeg: Jpeg, source: Source) -> bytes:
    """Each segment has the extension's digest, its length and the part's offset. The first packet names the digest."""
    parts = []
    for span in jpeg.xmp_extensions:
        body = source.read(*span).removeprefix(_EXTENSION_HEADER)
        if body[:32] in jpeg.xmp:
            parts.append((body[36:40], body[40:]))
    return b"".join(part for _, part in sorted(parts))


def _read_metadata(jpeg: Jpeg, source: Source, marker: int, span: Span) -> None:
    label = source.read_up_to(span[0], len(_XMP_HEADER))
    if marker == _APP13:
        jpeg.iptc += source.read(*span).removeprefix(b"Photoshop 3.0\0")
    elif label.startswith(b"Exif\0") and not jpeg.exif.main:
        jpeg.exif = read_exif(source.read(*span))
    elif label == _XMP_HEADER and not jpeg.xmp:
        jpeg.xmp = source.read(*span)[len(_XMP_HEADER) :]
    elif label == _EXTENSION_HEADER[: len(_XMP_HEADER)]:
        jpeg.xmp_extensions.append(span)
    elif label.startswith(b"MPF\0"):
        block = source.read(*span)[4:]
        with suppress(Incomplete, struct.error, TypeError):
            index = Tiff(Source(block))
            entries = index.directory(index.first, frozenset({_MPF_ENTRIES}))[0].get(_MPF_ENTRIES, b"")
            layout = "<4xII4x" if block.startswith(b"II") else ">4xII4x"
            jpeg.other_pictures = [
                (span[0] + 4 + offset, length) for length, offset in struct.iter_unpack(layout, entries) if offset
            ]


def _end_just_before(source: Source, start: int, limit: int) -> int | None:
    """Find the end marker with one small read, if compressed data leads up to it shortly before `limit`."""
    window = limit - _TAIL
    if window <= start or limit > source.size:
        return None
    match = MARKER.search(source.read(window, _TAIL))
    return window + match.start() if match and match[0] == END and match.start() >= _CONVINCING_RUN else None


def _end_by_reading(source: Source, offset: int) -> int:
    for _ in range(MAX_PARTS):
        data = source.read_up_to(offset, 64 << 10)
        if len(data) < 2:
            break
        match = MARKER.search(data)
        if not match:
            offset += len(data) - 1
        elif match[0] == END:
            return offset + match.start()
        else:
            offset += match.end()
            offset += source.unpack(">H", offset)[0]
    raise Incomplete


def _end_without_marker(source: Source, jpeg: Jpeg) -> int:
    """Some phones write all of the picture but no end marker. A file that was cut off must not pass for such a one."""
    data = source.read_up_to(jpeg.scans[0], MAX_METADATA_BYTES)
    end = 0
    while (match := MARKER.search(data, end)) and match[0][1] in _BETWEEN_SCANS:
        end = match.end() + int.from_bytes(data[match.end() : match.end() + 2])
    scans = data[: match.start() if match else None]
    # A few zeros may be picture data. More are what a copy into reserved space has not reached yet.
    scans = scans[: len(scans.rstrip(b"\0")) + 8]
    if not _fills_the_picture(jpeg, scans):
        raise Incomplete
    return jpeg.scans[0] + len(scans)


def _fills_the_picture(jpeg: Jpeg, scans: bytes) -> bool:
    """If it does, the decoder never reaches what follows, and so the picture is the same whatever that is."""
    from PIL.JpegImagePlugin import JpegImageFile

    def decoded(filler: bytes) -> bytes:
        image = JpegImageFile(io.BytesIO(jpeg.header + scans + filler + END))
        if jpeg.header[jpeg.frame + 1] != PROGRESSIVE:  # whose last scans show only at full size
            image.draft(None, (1, 1))
        return image.tobytes()

    with suppress(OSError, SyntaxError):
        return jpeg.width * jpeg.height <= MAX_PIXELS and decoded(b"") == decoded(bytes(range(1, 255)) * 4)
    return False
