"""Whether more photos are likely to change a verdict, by the Bayesian bootstrap."""

from functools import cache

import numpy as np

from eventrec.arrays import Floats, normalise

ENOUGH_PHOTOS = 40
"""An album that is still unsure here is a close call, which more photos would not settle."""
AGREEMENT = 0.95
_DRAWS = 96
_UNSEEN_WEIGHT = 0.5
"""The weight, in photos, of a kind of photo that has not turned up yet."""
_MISSED_PHOTOS = 1.0
"""A kind of photo that should turn up this often in a sample is absent from one sample in three."""


def possible_means(support: Floats, weights: Floats, photos: int, imagined: Floats) -> Floats:
    """(draws, columns): what the mean of (analysed, columns) support may be once all the photos are analysed.

    The unseen photos are drawn from the seen ones, and from one ``imagined`` photo that clearly shows the runner-up.
    """
    analysed = len(support)
    draws = _draws()[:, : analysed + 1].copy()
    draws[:, 1:] *= weights
    unseen = normalise(draws) @ np.vstack([imagined, support])
    seen = normalise(weights) @ support
    return np.asarray(seen + np.sqrt(1 - analysed / photos) * (unseen - seen), dtype=np.float32)


def with_missed_photos(mean: Floats, analysed: int, photos: int, imagined: Floats) -> Floats:
    """The mean support if the unseen photos held as many like ``imagined`` as a sample of this size can easily miss.

    Six photos of a dinner do not rule out a cake in the seventh.
    """
    missed = (1 - analysed / photos) * _MISSED_PHOTOS / analysed
    return np.asarray(mean + missed * (imagined - mean), dtype=np.float32)


@cache
def _draws() -> Floats:
    """Fixed, so that the same evidence always gets the same verdict."""
    return (
        np.random.default_rng(0)
        .gamma([_UNSEEN_WEIGHT] + [1] * ENOUGH_PHOTOS, size=(_DRAWS, ENOUGH_PHOTOS + 1))
        .astype(np.float32)
    )
