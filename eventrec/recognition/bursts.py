"""Near-duplicates, which must not outvote the rest of an album."""

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats

SAME_PICTURE = 0.95
_SAME_MOMENT, _MOMENT_SECONDS = 0.85, 10
_COMPARED_ROWS = 96
"""Rows come spread over the album, so a burst long enough to matter has a photo among the first few."""


def find_bursts(photos: Floats, times: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each unit embedding, the first row that shows nearly the same picture: its own, if none does.

    Time alone makes no burst, because scans and exports often share one timestamp.
    """
    same_moment = np.abs(times[:, None] - times[:_COMPARED_ROWS]) <= _MOMENT_SECONDS
    alike = photos @ photos[:_COMPARED_ROWS].T >= np.where(same_moment, _SAME_MOMENT, SAME_PICTURE)
    return np.where(alike.any(axis=1), alike.argmax(axis=1), np.arange(len(photos)))


def burst_weights(photos: Floats, times: NDArray[np.float64]) -> Floats:
    """Each photo's weight. Those of a burst sum to one."""
    bursts = find_bursts(photos, times)
    return (1 / np.bincount(bursts)[bursts]).astype(np.float32)


def distinct_rows(photos: Floats, ranking: NDArray[np.intp], count: int) -> list[int]:
    """The first ``count`` rows of a ranking that are not near-duplicates of an earlier one."""
    chosen: list[int] = []
    while len(ranking) and len(chosen) < count:
        chosen.append(int(ranking[0]))
        ranking = ranking[1:][(photos @ photos[chosen[-1]])[ranking[1:]] < SAME_PICTURE]
    return chosen
