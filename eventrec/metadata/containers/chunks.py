"""PNG and WebP, which are both a row of labelled chunks."""

import zlib
from contextlib import suppress

from eventrec.metadata.containers.source import MAX_METADATA_BYTES, MAX_PARTS, Contents, Damaged, Format, Source, Span
from eventrec.metadata.containers.tiff import read_exif

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def read_png(source: Source) -> Contents:
    contents = Contents(Format.PNG)
    contents.width, contents.height = source.unpack(">II", 16)
    checksums = bytearray()
    offset = len(PNG_SIGNATURE)
    for _ in range(MAX_PARTS):
        length, label = source.unpack(">I4s", offset)
        body = offset + 8
        offset = body + length + 4
        if label == b"IEND":
            # The chunks' own checksums cover every pixel.
            contents.picture = bytes(checksums)
            return contents
        if label in (b"IHDR", b"PLTE", b"tRNS", b"IDAT"):
            checksums += source.read(offset - 4, 4)
        elif label == b"eXIf":
            contents.exif = read_exif(source.read_metadata(body, length))
        elif label in (b"iTXt", b"zTXt", b"tEXt"):
            with suppress(ValueError, zlib.error):
                _read_png_text(contents, label, source.read_metadata(body, length))
    raise Damaged("its chunks never end")


def _read_png_text(contents: Contents, label: bytes, body: bytes) -> None:
    keyword, _, text = body.partition(b"\0")
    if keyword != b"XML:com.adobe.xmp" and not keyword.startswith(b"Raw profile type "):
        return
    compressed = label == b"zTXt" or (label == b"iTXt" and text.startswith(b"\1"))
    if label == b"iTXt":
        _language, _translation, text = text[2:].split(b"\0", 2)
    elif label == b"zTXt":
        text = text[1:]
    if compressed:
        text = zlib.decompressobj().decompress(text, MAX_METADATA_BYTES)
    if keyword == b"XML:com.adobe.xmp":
        contents.xmp = text
        return
    # ImageMagick's form, which Exiv2 writes too: a name, a length, then hexadecimal digits.
    _name, _length, digits = text.replace(b"IPTC profile", b"IPTC", 1).split(None, 2)  # ExifTool's name has two words
    profile = bytes.fromhex(digits.decode("ascii"))
    if keyword.endswith((b"exif", b"APP1")):
        contents.exif = read_exif(profile)
    elif keyword.endswith((b"iptc", b"8bim")):
        contents.iptc = profile
    elif keyword.endswith(b"xmp"):
        contents.xmp = profile


def read_webp(source: Source) -> Contents:
    contents = Contents(Format.WEBP)
    end = 8 + source.unpack("<I", 4)[0]
    picture: list[Span] = []
    offset = 12
    for _ in range(MAX_PARTS):
        if offset + 8 > end:
            break
        label, length = source.unpack("<4sI", offset)
        body = offset + 8
        offset = body + length + length % 2
        if label in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            picture.append((body, length))
        elif label == b"EXIF":
            contents.exif = read_exif(source.read_metadata(body, length))
        elif label == b"XMP ":
            contents.xmp = source.read_metadata(body, length)
    if not picture:
        raise Damaged("it holds no picture data")
    # The size is left unread: it is part of the picture data, and the format allows no more than our limit.
    contents.picture = source.digest(picture)
    return contents
