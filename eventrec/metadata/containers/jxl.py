"""JPEG XL, as a bare codestream or in its container."""

from contextlib import suppress

from eventrec.metadata.containers.boxes import boxes
from eventrec.metadata.containers.source import MAX_METADATA_BYTES, Contents, Format, Incomplete, Source, Span
from eventrec.metadata.containers.tiff import read_exif

CODESTREAM = b"\xff\x0a"
CONTAINER = b"\0\0\0\x0cJXL \r\n\x87\n"
_ASPECT_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def read_jxl(source: Source) -> Contents:
    contents = Contents(Format.JXL, turned_by_container=True)
    spans = [(0, source.size)] if source.read(0, 2) == CODESTREAM else _read_boxes(source, contents)
    contents.picture = source.digest(spans)
    contents.width, contents.height = _size(b"".join(source.read(start, min(n, 12)) for start, n in spans[:12]))
    return contents


def _read_boxes(source: Source, contents: Contents) -> list[Span]:
    spans = []
    finished = False
    for label, (start, length) in boxes(source):
        if label == b"jxlc":
            spans.append((start, length))
            finished = True
        elif label == b"jxlp" and length >= 4:
            spans.append((start + 4, length - 4))
            finished = source.read(start, 1) >= b"\x80"
        elif label in (b"Exif", b"xml ", b"brob"):
            data = source.read_metadata(start, length)
            if label == b"brob":
                label, data = data[:4], _decompress(data[4:])
            if label == b"Exif":
                contents.exif = read_exif(data)
            elif label == b"xml ":
                contents.xmp = data
    if not finished:
        raise Incomplete
    return spans


def _decompress(data: bytes) -> bytes:
    import brotli

    with suppress(brotli.error):
        return bytes(brotli.Decompressor().process(data, output_buffer_limit=MAX_METADATA_BYTES))
    return b""


def _size(codestream: bytes) -> tuple[int, int]:
    """Read the SizeHeader of ISO/IEC 18181-1, whose bits run from the least significant."""
    bits = int.from_bytes(codestream[2:12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    in_eighths = take(1)
    height = side()
    ratio = _ASPECT_RATIOS[take(3)]
    return (height * ratio[0] // ratio[1] if ratio else side()), height
