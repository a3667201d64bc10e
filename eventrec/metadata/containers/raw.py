"""The RAW formats that are not built on TIFF."""

from eventrec.metadata.containers.boxes import XMP_UUID, boxes
from eventrec.metadata.containers.jpeg import read_jpeg_header
from eventrec.metadata.containers.source import Contents, Format, Incomplete, Source, Span
from eventrec.metadata.containers.tiff import CANON_OWNER, CAPTURE_TAGS, GPS_TAGS, Tiff

RAF_SIGNATURE = b"FUJIFILM"
_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_UUID = 16


def read_raf(source: Source) -> Contents:
    """Fujifilm keeps the metadata in the JPEG preview."""
    preview_start, _, _, _, sensor_start, sensor_length = source.unpack(">6I", 84)
    preview = read_jpeg_header(Source(source.read_up_to(preview_start, 256 << 10)))
    picture = source.digest([(sensor_start, sensor_length)]) if sensor_length else b""
    return Contents(Format.RAW, picture, exif=preview.exif, xmp=preview.xmp, iptc=preview.iptc)


def read_cr3(source: Source) -> Contents:
    contents = Contents(Format.RAW)
    for label, (start, length) in boxes(source):
        if label == b"mdat" and not contents.picture:
            contents.picture = source.digest([(start, length)])
        elif label == b"uuid" and source.read(start, _UUID) == XMP_UUID:
            contents.xmp = source.read_metadata(start, length)[_UUID:]
        elif label == b"moov":
            for inner, body in boxes(source, (start, length)):
                if inner == b"uuid" and source.read(body[0], _UUID) == _CANON_UUID:
                    _read_canon_tags(source, body, contents)
    if not contents.picture:
        raise Incomplete
    return contents


def _read_canon_tags(source: Source, within: Span, contents: Contents) -> None:
    """Each Exif directory is a small TIFF file of its own."""
    main, gps = (contents.exif.main, CAPTURE_TAGS), (contents.exif.gps, GPS_TAGS)
    owner = (contents.exif.main, frozenset({CANON_OWNER}))
    directories = {b"CMT1": main, b"CMT2": main, b"CMT3": owner, b"CMT4": gps}
    for label, body in boxes(source, within, _UUID):
        if label in directories:
            values, tags = directories[label]
            tiff = Tiff(Source(source.read_metadata(*body)))
            values.update(tiff.directory(tiff.first, tags)[0])
