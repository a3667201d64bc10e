"""Synthetic photos, each distinct, for tests that are not about what the network sees."""

import random
from datetime import datetime, timedelta
from itertools import product

from PIL import Image, ImageDraw, ImageStat

from eventrec.recognition.catalogue import load_catalogue

EVERYDAY = "everyday"
_STRIPE_COLOURS = dict(zip([EVERYDAY, *load_catalogue().names], product(range(20, 256, 43), repeat=3), strict=False))
_STRIPE_HEIGHT, _TOLERANCE = 24, 15


def make_photo(path, seed, taken=None, colour=None, shows=None):
    """`shows` is what the fake network sees in it: a built-in event's id, or "everyday"."""
    draw_from = random.Random(str(seed))
    picture = Image.new("RGB", (320, 240), colour or tuple(draw_from.randrange(256) for _ in range(3)))
    canvas = ImageDraw.Draw(picture)
    for _ in range(6):
        x, y, size = draw_from.randrange(300), draw_from.randrange(220), draw_from.randrange(10, 70)
        canvas.ellipse((x, y, x + size, y + size), fill=tuple(draw_from.randrange(256) for _ in range(3)))
    for number, fill in enumerate(_stripes(shows) if shows else ()):
        canvas.rectangle((0, number * _STRIPE_HEIGHT, picture.width, (number + 1) * _STRIPE_HEIGHT), fill=fill)
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = f"{taken:%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, "JPEG", exif=exif)
    return path


def make_album(folder, count=6, seed=0, start=None, colour=None, shows=None):
    """One afternoon's photos. Another seed gives other pictures on another day."""
    start = start or datetime(2022, 6, 11, 13) + timedelta(days=9 * seed)
    return [
        make_photo(
            folder / f"IMG_{seed}_{number:04}.jpg", (seed, number), start + timedelta(minutes=7 * number), colour, shows
        )
        for number in range(count)
    ]


def shown_in(picture):
    """The `shows` that a picture was made with, at whatever size it is now."""
    rows = (int((number + 0.5) * _STRIPE_HEIGHT * picture.height / 240) for number in range(2))
    seen = [level for row in rows for level in ImageStat.Stat(picture.crop((0, row, picture.width, row + 1))).median]
    for shows in _STRIPE_COLOURS:
        upper, lower = _stripes(shows)
        if all(abs(level - drawn) <= _TOLERANCE for level, drawn in zip(seen, upper + lower, strict=True)):
            return shows
    return None


def _stripes(shows):
    """A colour above its opposite, which no plain background can be mistaken for."""
    colour = _STRIPE_COLOURS[shows]
    return colour, tuple(255 - level for level in colour)
