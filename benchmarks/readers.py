"""What reading a photo's metadata costs by our readers and by the libraries: python benchmarks/readers.py PHOTO..."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import pillow_heif
import pillow_jxl  # noqa: F401  (registers the format)
import pyexiv2
from PIL import ExifTags, Image, IptcImagePlugin

from eventrec.metadata.embedded import read_embedded
from eventrec.photos.examine import examine


def by_pyexiv2(path: str) -> object:
    with pyexiv2.Image(path) as image:
        return image.read_exif(), image.read_iptc(), image.read_raw_xmp()


def by_pillow(path: str) -> object:
    with Image.open(path) as image:
        exif = image.getexif()
        directories = [exif.get_ifd(each) for each in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo)]
        return directories, IptcImagePlugin.getiptcinfo(image), image.info.get("xmp")


READERS: dict[str, Callable[[str], object]] = {
    "ours": read_embedded,
    "with fingerprint": examine,
    "pyexiv2": by_pyexiv2,
    "Pillow": by_pillow,
}


def cost(read: Callable[[str], object], path: str, count: int) -> str:
    try:
        read(path)
    except (OSError, RuntimeError, ValueError):
        return "cannot"
    start = time.process_time()
    for _ in range(count):
        read(path)
    return f"{(time.process_time() - start) / count * 1000:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    pillow_heif.register_heif_opener()
    pyexiv2.set_log_level(4)
    print(f"{'ms of CPU':28}", *(f"{name:>16}" for name in READERS))
    for photo in arguments.photos:
        print(f"{photo.name:28}", *(f"{cost(read, str(photo), arguments.count):>16}" for read in READERS.values()))


if __name__ == "__main__":
    main()
