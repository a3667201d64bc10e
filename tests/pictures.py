"""Synthetic photos, each distinct, for tests that are not about what the network sees."""

import random
from datetime import datetime, timedelta
from itertools import product

from PIL import Image, ImageDraw, ImageStat

from eventrec.recognition.catalogue import load_catalogue

EVERYDAY = "everyday"
_STRIPE_COLOURS = dict(zip([EVERYDAY, *load_catalogue().names], product(range(20, 256, 43), repeat=3), strict=False))
_STRIPE_HEIGHT, _TOLERANCE = 24, 15


def make_photo(path, seed, taken=None, colour=None, shows=None, place=None):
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
    if place:
        exif[0x0110] = "Phone"
        for tag, degrees, sides in ((1, place[0], "NS"), (3, place[1], "EW")):
            exif.get_ifd(0x8825).update({tag: sides[degrees < 0], tag + 1: (abs(degrees), 0.0, 0.0)})
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, "JPEG", exif=exif)
    return path


def make_album(folder, count=6, seed=0, start=None, colour=None, shows=None, place=None):
    """One afternoon's photos. Another seed gives other pictures on another day."""
    start = start or datetime(2022, 6, 11, 13) + timedelta(days=9 * seed)
    times = [start + timedelta(minutes=7 * number) for number in range(count)]
    return [
        make_photo(folder / f"IMG_{seed}_{number:04}.jpg", (seed, number), taken, colour, shows, place)
        for number, taken in enumerate(times)
    ]


def make_roll(folder):
    """Half a year of a phone in Munich, with a wedding there and a week in Tuscany that holds another. By part."""
    munich, towns = (48.14, 11.58), [(43.77, 11.25), (43.47, 11.04), (43.32, 11.33), (43.08, 11.68), (43.46, 11.88)]
    parts = {"everyday": [], "tour": []}
    for week in range(26):
        day = datetime(2022, 1, 4, 9) + timedelta(weeks=week)
        parts["everyday"] += make_album(folder, 1, 100 + week, day, shows=EVERYDAY, place=munich)
    parts["at home"] = make_album(folder, 12, 1, datetime(2022, 3, 12, 13), shows="wedding", place=munich)
    for day, (town, shows) in enumerate(
        zip(towns, ["city-trip", "hiking", "wedding", "beach", "city-trip"], strict=True)
    ):
        photos = make_album(folder, 12, 10 + day, datetime(2022, 6, 8 + day, 11), shows=shows, place=town)
        parts.setdefault("in Siena" if shows == "wedding" else "tour", []).extend(photos)
    return parts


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
