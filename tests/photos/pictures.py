"""Builds photo files for tests."""

import io
import shutil
import struct
import subprocess
from datetime import UTC, datetime

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401  (registers the format)
import pytest
from PIL import ExifTags, Image

pillow_heif.register_heif_opener()

EXTENSIONS = ["jpg", "png", "webp", "tif", "heic", "avif", "jxl"]
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")

# How a camera that records this orientation has stored an upright scene.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def clock(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def scene(size=(96, 64), seed=0, grain=0):
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(30, 225, (4, 6, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    if grain:
        noisy = np.asarray(image) + rng.integers(-grain, grain + 1, (size[1], size[0], 1), np.int16)
        image = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
    return image


def stored(image, orientation):
    return image.transpose(STORED[orientation]) if orientation in STORED else image


def difference(a, b):
    """Mean difference in levels, at a small common size. Infinite if only one is a portrait."""
    if (a.width > a.height) != (b.width > b.height):
        return float("inf")
    first, second = (np.asarray(image.convert("RGB").resize((24, 24), Image.Resampling.BOX), float) for image in (a, b))
    return np.abs(first - second).mean()


def exif(taken=None, offset=None, orientation=None, gps=None):
    tags = Image.Exif()
    tags[ExifTags.Base.Make], tags[ExifTags.Base.Model] = "Acme", "One"
    if orientation:
        tags[ExifTags.Base.Orientation] = orientation
    camera = {ExifTags.Base.DateTimeOriginal: taken, ExifTags.Base.OffsetTimeOriginal: offset}
    if taken:
        tags[ExifTags.IFD.Exif] = {tag: value for tag, value in camera.items() if value}
    if gps:
        tags[ExifTags.IFD.GPSInfo] = gps
    return tags.tobytes()


def save(path, image=None, **options):
    (image or scene()).save(path, **options)
    return str(path)


def jpeg_bytes(image, **options):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", **options)
    return buffer.getvalue()


def xmp(properties):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
     xmlns:lr="http://ns.adobe.com/lightroom/1.0/">{properties}</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def exiftool(path, *arguments):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *arguments, path], check=True)


def box(label, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), label) + body


def mp4(utc, extra=b"", frames=b"frames" * 20):
    created = int(clock(utc)) + 2_082_844_800 if utc else 0
    header = box(b"mvhd", struct.pack(">II", 0, created), bytes(92))
    return box(b"ftyp", b"isom", bytes(4)) + box(b"mdat", frames) + box(b"moov", header, extra)


def _directory(tags, at, following=0):
    """A little-endian TIFF directory at offset `at`. `tags` maps numbers to a field type and integers or bytes."""
    table, values = struct.pack("<H", len(tags)), b""
    for tag, (kind, value) in sorted(tags.items()):
        data = value if isinstance(value, bytes) else struct.pack(f"<{len(value)}{'H' if kind == 3 else 'I'}", *value)
        pointer = struct.pack("<I", at + 6 + 12 * len(tags) + len(values))
        table += struct.pack("<HHI", tag, kind, len(value)) + (data.ljust(4, b"\0") if len(data) <= 4 else pointer)
        values += data + bytes(len(data) % 2) if len(data) > 4 else b""
    return table + struct.pack("<I", following) + values


def exif_with_thumbnail(thumbnail, orientation=1):
    first = _directory({0x112: (3, [orientation])}, 8, following=26)
    second = _directory({0x201: (4, [56]), 0x202: (4, [len(thumbnail)])}, 26)
    return b"Exif\0\0II*\0\x08\0\0\0" + first + second + thumbnail


def dng(image, preview=None, orientation=1, jxl=()):
    """A Bayer sensor's view of `image`, after an optional preview. `jxl` names the parts declared as JPEG XL."""
    linear = (np.asarray(image) / 255) ** 2.2 * 65535
    mosaic = linear[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    sensor = mosaic.astype("<u2").tobytes()
    small = jpeg_bytes(preview) if preview else b""
    if "preview" in jxl:
        preview.save(buffer := io.BytesIO(), "JXL")
        small = buffer.getvalue()

    def picture(size, kind, bits, compression, photometric, start, length):
        numbers = {0xFE: kind, 0x100: size[0], 0x101: size[1], 0x111: start, 0x116: size[1], 0x117: length}
        shorts = {0x102: bits, 0x103: [compression], 0x106: [photometric], 0x115: [len(bits)]}
        return {tag: (4, [n]) for tag, n in numbers.items()} | {tag: (3, n) for tag, n in shorts.items()}

    main = {0x10F: (2, b"Acme\0"), 0x110: (2, b"One\0"), 0x112: (3, [orientation]), 0xC612: (1, b"\1\4\0\0")}
    raw = picture(image.size, 0, [16], 52546 if "sensor" in jxl else 1, 32803, 1024 + len(small), len(sensor))
    raw |= {0x828D: (3, [2, 2]), 0x828E: (1, b"\0\1\1\2")}
    if preview:
        coding = (52546, 2) if "preview" in jxl else (7, 6)
        main |= picture(preview.size, 1, [8, 8, 8], *coding, 1024, len(small)) | {0x14A: (4, [512])}
    head = b"II*\0\x08\0\0\0" + _directory(main if preview else main | raw, 8)
    return head.ljust(512, b"\0") + _directory(raw, 512).ljust(512, b"\0") + small + sensor
