"""Whether more photos are likely to change a verdict, by the Bayesian bootstrap."""

from functools import cache

import numpy as np

from eventrec.arrays import Floats, normalise

ENOUGH_PHOTOS = 40
"""An album that is still unsure here is a close call, which more photos would not settle."""
PHOTOS_IF_BLANK = 18
"""The least sample of an untagged album of portraits. Of three cakes among 27 photos, it nearly always has one."""
AGREEMENT = 0.95
_DRAWS = 96
_UNSEEN_WEIGHT = 0.5
"""The weight, in photos, of a kind of photo that has not turned up yet."""


def possible_means(support: Floats, weights: Floats, photos: int, imagined: Floats) -> Floats:
    """(draws, columns): what the mean of (analysed, columns) support may be once all the photos are analysed.

    The unseen photos are drawn from the seen ones, and from one ``imagined`` photo that clearly shows the runner-up.
    Without it, six photos of a dinner would rule out a Christmas tree in the seventh.
    """
    analysed = len(support)
    draws = _draws()[:, : analysed + 1].copy()
    draws[:, 1:] *= weights
    unseen = normalise(draws) @ np.vstack([imagined, support])
    seen = normalise(weights) @ support
    return np.asarray(seen + np.sqrt(1 - analysed / photos) * (unseen - seen), dtype=np.float32)


@cache
def _draws() -> Floats:
    """Fixed, so that the same evidence always gets the same verdict."""
    return (
        np.random.default_rng(0)
        .gamma([_UNSEEN_WEIGHT] + [1] * ENOUGH_PHOTOS, size=(_DRAWS, ENOUGH_PHOTOS + 1))
        .astype(np.float32)
    )
