"""Spoilt versions of a picture, and screenshots, for the tests and the benchmark of the best photos."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter


def blurred(picture, random):
    return picture.filter(ImageFilter.GaussianBlur(random.uniform(2, 6) * max(picture.size) / 448))


def shaken(picture, random):
    pixels = np.asarray(picture, np.float32)
    length, axis = int(random.integers(9, 20)), int(random.integers(2))
    return Image.fromarray(np.mean([np.roll(pixels, step, axis) for step in range(length)], axis=0).astype(np.uint8))


def dark(picture, random):
    return ImageEnhance.Brightness(picture).enhance(random.uniform(0.1, 0.3))


def duplicate(picture, random):
    margin = int(random.integers(0, 8))
    return picture.crop((margin, margin, picture.width, picture.height))


def screenshot(picture, random):
    """A chat, light or dark, half of the time with the picture in it."""
    background, bubble, ink = [("white", "#dcf8c6", "black"), ("#121212", "#005c4b", "white")][random.integers(2)]
    screen = Image.new("RGB", (540, 1170), background)
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, 540, 90), "#075e54")
    for top in range(120, 1100, 90):
        left = int(random.choice([20, 180]))
        draw.rounded_rectangle((left, top, left + 340, top + 60), 12, bubble)
        draw.text((left + 14, top + 16), f"See you at {random.integers(1, 12)} tomorrow!", ink, font_size=24)
    if random.integers(2):
        screen.paste(picture.resize((480, 360)), (30, 380))
    return screen
