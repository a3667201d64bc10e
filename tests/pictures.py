"""Synthetic photos, each distinct, for tests that are not about what the network sees."""

import random
from datetime import datetime, timedelta

from PIL import Image, ImageDraw


def make_photo(path, seed, taken=None, colour=None):
    draw_from = random.Random(str(seed))
    picture = Image.new("RGB", (320, 240), colour or tuple(draw_from.randrange(256) for _ in range(3)))
    canvas = ImageDraw.Draw(picture)
    for _ in range(6):
        x, y, size = draw_from.randrange(300), draw_from.randrange(220), draw_from.randrange(10, 70)
        canvas.ellipse((x, y, x + size, y + size), fill=tuple(draw_from.randrange(256) for _ in range(3)))
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = f"{taken:%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, "JPEG", exif=exif)
    return path


def make_album(folder, count=6, seed=0, start=None, colour=None):
    """One afternoon's photos. Another seed gives other pictures on another day."""
    start = start or datetime(2022, 6, 11, 13) + timedelta(days=9 * seed)
    return [
        make_photo(
            folder / f"IMG_{seed}_{number:04}.jpg", (seed, number), start + timedelta(minutes=7 * number), colour
        )
        for number in range(count)
    ]
