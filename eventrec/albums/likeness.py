"""Judges by their content whether two sets of photos show one occasion."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from eventrec.albums.sessions import Session
from eventrec.arrays import Floats

Look = Callable[[Sequence[int]], Floats]
"""Gives unit embeddings for shot indices, and a zero row for a photo that cannot be read."""

_PHOTOS_PER_SESSION = 6


class Likeness:
    """Holds the embeddings of a few photos of each session, fetched in one call."""

    def __init__(self, sessions: Iterable[Session], look: Look) -> None:
        samples = {session: _spread_over(session.members) for session in sessions}
        self._sums: dict[Session, Floats] = {}
        self._counts: dict[Session, int] = {}
        if not samples:
            return
        vectors = look([index for sample in samples.values() for index in sample])
        start = 0
        for session, sample in samples.items():
            rows = vectors[start : start + len(sample)]
            self._sums[session] = rows.sum(axis=0, dtype=np.float32)
            self._counts[session] = int(rows.any(axis=1).sum())
            start += len(sample)

    def contrast(self, first: Sequence[Session], second: Sequence[Session]) -> float | None:
        """The mean cosine distance between the two sides less that within them, or None with too little to see.

        It is about 0 for two halves of an album, however varied the album is.
        """
        (a, a_count), (b, b_count) = self._pool(first), self._pool(second)
        pairs_within = a_count * (a_count - 1) + b_count * (b_count - 1)
        if not (a_count and b_count and pairs_within):
            return None
        # The dot product of two sums is the sum of the dot products of all pairs.
        similarity_between = float(a @ b) / (a_count * b_count)
        similarity_within = (float(a @ a + b @ b) - a_count - b_count) / pairs_within
        return similarity_within - similarity_between

    def _pool(self, sessions: Sequence[Session]) -> tuple[Floats, int]:
        total = sum((self._sums[session] for session in sessions[1:]), self._sums[sessions[0]])
        return total, sum(self._counts[session] for session in sessions)


def _spread_over(members: list[int]) -> list[int]:
    count = min(len(members), _PHOTOS_PER_SESSION)
    return [members[(2 * step + 1) * len(members) // (2 * count)] for step in range(count)]
