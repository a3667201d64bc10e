"""Picks the photos of an album or a trip that a person would share.

Times are seconds, NaN where unknown. Ratings are XMP's: -1 is rejected, 0 unrated, and 1 to 5 are stars.
"""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats, unit
from eventrec.recognition.bursts import find_bursts
from eventrec.sharing.quality import Quality, flaws

_SHORTEST_LIST, _CANDIDATES_PER_PICK = 40, 3
# What counts against a photo, where the most relevant one gains 1.
_FLAWED, _SOFT, _ODD, _SAME_SCENE, _SAME_TIME = 10.0, 0.3, 0.5, 1.2, 0.5
_UNRELATED, _ALIKE = 0.7, 0.95
"""Cosines between the photos of different scenes, and of one."""


def shortlist(
    count: int, times: NDArray[np.float64], ratings: Sequence[int], embedded: Collection[int] = ()
) -> list[int]:
    """The rows worth embedding and measuring for `choose_best`. It is the same list for any count up to 13.

    They are the best rated, and one photo from each of many stretches of the album: if possible, one that is
    among the `embedded` rows already.
    """
    size, ranks = max(_SHORTEST_LIST, _CANDIDATES_PER_PICK * count), _ranks(ratings)
    in_order = np.argsort(times, kind="stable")
    if len(in_order) <= size:
        return list(range(len(in_order)))
    if (ranks >= 0).sum() >= size:
        in_order = in_order[ranks[in_order] >= 0]
    stretches = [stretch.tolist() for stretch in np.array_split(in_order, size)]
    spread = [max(rows, key=lambda row: (ranks[row], row in embedded)) for rows in stretches]
    favourites = [row for row in np.argsort(-ranks, kind="stable")[: size // 2].tolist() if ranks[row] > 0]
    return sorted({*spread, *favourites})


def choose_best(
    count: int,
    embeddings: Floats,
    times: NDArray[np.float64],
    relevance: Floats,
    qualities: Sequence[Quality],
    ratings: Sequence[int],
) -> list[int]:
    """Rows, from the cover on. A smaller count gives the start of the same list.

    Only the order of `relevance` matters. The list is short of `count` when all that is left repeats a pick.
    """
    if not len(embeddings):
        return []
    photos, ranks, moments = unit(embeddings), _ranks(ratings), _positions(times)
    softness = 1 - _positions(np.array([quality.sharpness for quality in qualities]))
    oddness = 1 - _positions(photos @ photos.mean(axis=0))  # or variety would favour the poster and the hotel room
    merit = _positions(relevance) - _FLAWED * flaws(qualities) - _SOFT * softness - _ODD * oddness
    same_scene, time_apart = np.zeros(len(photos)), np.full(len(photos), np.inf)
    chosen: list[int] = []
    left = np.arange(len(photos))
    while len(left) and len(chosen) < count:
        same_time = np.exp(-time_apart * 2 * (len(chosen) + 1))  # the more picks, the closer they may lie
        score = merit - _SAME_SCENE * same_scene - _SAME_TIME * same_time
        left = left[np.lexsort((left, -score[left], -ranks[left]))]
        chosen.append(pick := int(left[0]))
        left = left[1:][find_bursts(photos[left], times[left])[1:] != 0]
        same_scene = np.maximum(same_scene, np.interp(photos @ photos[pick], (_UNRELATED, _ALIKE), (0, 1)))
        time_apart = np.minimum(time_apart, np.abs(moments - moments[pick]))
    return chosen


def _ranks(ratings: Sequence[int]) -> NDArray[np.int64]:
    """One star counts as none, because darktable gives it to everything that it imports."""
    stars = np.array(ratings, np.int64)
    return np.where(stars == 1, 0, stars)


def _positions(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Where each value lies among the others, from 0 to 1. Equal values lie together."""
    return np.asarray(np.searchsorted(np.sort(values), values) / max(len(values) - 1, 1))
