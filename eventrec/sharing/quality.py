"""Measures what spoils a photo and an embedding barely shows: blur, bad exposure, and being a screenshot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eventrec.arrays import Floats
from eventrec.photos.decode import decode

_SIDE = 448
"""The longer side at which all photos are compared. Blur that is invisible here spoils no shared photo."""


class Quality(NamedTuple):
    """Depends on the picture alone, so it can be stored by fingerprint."""

    sharpness: float
    """Over 1 for crisp edges, and under 0.7 for visible blur."""
    brightness: float
    """The mean, from 0 to 1."""
    highlights: float
    """The brightness that a hundredth of the picture exceeds. Night scenes have lights; underexposed ones do not."""
    flatness: float
    """The share of the picture that is filled evenly with one of three tones, as in screenshots and documents."""


def quality_of(path: str) -> Quality:
    """Raises UnreadablePhoto."""
    picture = decode(path, _SIDE * 3 // 4).convert("L")
    picture.thumbnail((_SIDE, _SIDE), Image.Resampling.LANCZOS)
    grey = np.asarray(picture, np.float32)
    if min(grey.shape) < 16:
        return Quality(0.0, float(grey.mean()) / 255, float(grey.max()) / 255, 0.0)
    return Quality(_sharpness(grey), float(grey.mean()) / 255, float(np.percentile(grey, 99)) / 255, _flatness(grey))


def flaws(qualities: Sequence[Quality]) -> NDArray[np.float64]:
    """The worst fault of each of an album's photos: 0 for none, and 1 or more for one that spoils it."""
    sharpness, brightness, highlights, flatness = np.array(qualities).T

    def fault(values: NDArray[np.float64], spoilt_below: float, fine_above: float) -> NDArray[np.float64]:
        return np.interp(values, (spoilt_below, fine_above), (1, 0))

    darker_than_the_rest = fault(brightness / max(np.percentile(brightness, 75), 0.01), 0.25, 0.45)
    blurred = fault(sharpness, 0.6, 0.95)
    dark = np.maximum(fault(highlights, 0.3, 0.5), darker_than_the_rest * fault(highlights, 0.7, 0.95))
    washed_out = fault(1 - brightness, 0.05, 0.15)
    screenshot = 2 * fault(1 - flatness, 0.6, 0.85)  # even a spoilt photo is of the occasion
    return np.asarray(np.max([blurred, dark, washed_out, screenshot], axis=0))


def _sharpness(grey: Floats) -> float:
    """How abruptly the strongest edges rise, in the worst of four directions, since a shake blurs only one.

    As a ratio of second to first differences it ignores contrast. Fourth powers let a sharp subject count for more
    than its soft background.
    """
    lines = (
        (grey[:, :-2], grey[:, 1:-1], grey[:, 2:]),
        (grey[:-2], grey[1:-1], grey[2:]),
        (grey[:-2, :-2], grey[1:-1, 1:-1], grey[2:, 2:]),
        (grey[:-2, 2:], grey[1:-1, 1:-1], grey[2:, :-2]),
    )
    return min(_norm(a - 2 * b + c) / (_norm(b - a) + 1) for a, b, c in lines)


def _norm(values: Floats) -> float:
    return float(np.square(np.square(values)).mean() ** 0.25)


def _flatness(grey: Floats) -> float:
    """Black does not count, since night photos are full of it."""
    height, width = (side // 4 * 4 for side in grey.shape)
    blocks = grey[:height, :width].reshape(height // 4, 4, width // 4, 4).swapaxes(1, 2).reshape(-1, 16)
    darkest, lightest = blocks.min(axis=1), blocks.max(axis=1)
    tones = np.bincount(darkest[(lightest - darkest <= 1) & (darkest > 8)].astype(np.intp), minlength=256)
    # A clear sky is smooth too, but drifts through many tones.
    return float(np.sort(tones)[-3:].sum() / len(blocks))
