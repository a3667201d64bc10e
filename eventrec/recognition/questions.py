"""Which albums to ask about, and in which order."""

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats, unit
from eventrec.recognition.reasons import WORTH_ASKING

_SHORTLIST = 400


def choose_questions(
    centres: Floats, doubt: Floats, answered: Floats, count: int, photos: Floats | None = None
) -> list[int]:
    """Up to ``count`` rows of ``centres``, largest gain first.

    ``centres`` is (albums, dimensions), the mean of each album's unit embeddings, and ``answered`` the same for
    albums that have an answer. This is greedy facility location: each question is the one that clears up the most
    doubt, in albums like it, that no answer or earlier question has covered. An album counts with the logarithm of
    its number of ``photos``, if those are given.
    """
    rows = _shortlist(doubt, max(_SHORTLIST, count))
    if not len(rows) or count <= 0:
        return []
    # All embeddings share a large common part. What is left of them tells kinds of album apart.
    common = centres.mean(axis=0)
    albums = unit(centres[rows] - common)
    likeness = _likeness(albums, albums)
    np.fill_diagonal(likeness, 1)
    covered = np.zeros(len(rows), dtype=np.float32)
    if len(answered):
        covered = _likeness(albums, unit(answered - common)).max(axis=1)
    weights = doubt[rows] * (1 if photos is None else np.log1p(photos[rows], dtype=np.float32))
    chosen: list[int] = []
    for _ in range(min(count, len(rows))):
        gain = np.sqrt(doubt[rows]) * (np.maximum(likeness - covered, 0) @ weights)
        gain[chosen] = -1
        chosen.append(int(gain.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return [int(rows[index]) for index in chosen]


def _likeness(albums: Floats, others: Floats) -> Floats:
    return np.asarray(np.maximum(albums @ others.T, 0) ** 2, dtype=np.float32)


def _shortlist(doubt: Floats, size: int) -> NDArray[np.intp]:
    """The albums worth asking about or, of too many, a fixed sample that favours the more doubtful."""
    rows = np.flatnonzero(doubt >= WORTH_ASKING)
    if len(rows) <= size:
        return rows
    race = np.random.default_rng(0).exponential(size=len(doubt))[rows] / doubt[rows]
    return np.sort(rows[np.argpartition(race, size)[:size]])
