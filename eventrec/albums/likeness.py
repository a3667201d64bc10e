"""Judges by their content whether two sets of photos show one occasion."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from eventrec.arrays import Floats

Look = Callable[[Sequence[int]], Floats]
"""Gives unit embeddings for shot indices, and a zero row for a photo that cannot be read."""

ONE_OCCASION = 0.08
"""The most contrast between two parts of one occasion, where nothing else speaks for or against."""

_PHOTOS_PER_SET = 6


class Likeness:
    """Compares numbered sets of shots by a few photos of each, which are all fetched in one call."""

    def __init__(self, sets: Mapping[int, list[int]], look: Look) -> None:
        samples = {number: _spread_over(members) for number, members in sets.items()}
        self._sums: dict[int, tuple[Floats, int]] = {}
        if not samples:
            return
        vectors = look([index for sample in samples.values() for index in sample])
        start = 0
        for number, sample in samples.items():
            rows = vectors[start : start + len(sample)]
            if readable := int(rows.any(axis=1).sum()):
                self._sums[number] = rows.sum(axis=0, dtype=np.float32), readable
            start += len(sample)

    def contrast(self, first: Sequence[int], second: Sequence[int]) -> float | None:
        """The mean cosine within the two sides less that between them, or None with too little to see.

        It is about 0 for two halves of an album, however varied the album is.
        """
        sides = [[self._sums[number] for number in side if number in self._sums] for side in (first, second)]
        a_count, b_count = (sum(count for _, count in side) for side in sides)
        pairs_within = a_count * (a_count - 1) + b_count * (b_count - 1)
        if not (a_count and b_count and pairs_within):
            return None
        # The dot product of two sums is the sum of the dot products of all pairs.
        a, b = (np.add.reduce([total for total, _ in side]) for side in sides)
        within = (float(a @ a + b @ b) - a_count - b_count) / pairs_within
        return within - float(a @ b) / (a_count * b_count)


def _spread_over(members: list[int]) -> list[int]:
    count = min(len(members), _PHOTOS_PER_SET)
    return [members[(2 * step + 1) * len(members) // (2 * count)] for step in range(count)]
