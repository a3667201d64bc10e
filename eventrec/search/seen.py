"""Tells the photos that show a text from those that are merely the least unlike it."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from eventrec.arrays import Floats, unit
from eventrec.vision.space import TextSpace

_MEANINGLESS = (
    "", "a photo", "img 0042", "lorem ipsum", "xkcdq wpfm", "brzt", "aeiou gh", "mnop qrs tuv", "grolp fenwick",
    "ztrk9 vv", "oooo", "snib trell",
)  # fmt: skip
"""SigLIP finds nonsense fairly like every photo, so a photo's margin over such texts says more than its cosine."""
_AS_MEANINGLESS = 0.93
"""The cosine to them above which a text means nothing. The vaguest real words reach 0.91."""
_CHANCE = 0.0147
"""Times sqrt(2 ln n), a margin that the best of n photos seldom reaches for a text that none of them shows."""
_LEAST_MARGIN, _CONVINCING_MARGIN = 0.04, 0.065
_SHARE_OF_BEST = 0.6


class ScoredPhoto(NamedTuple):
    score: float
    album_id: str
    photo: Any
    """Whatever the caller knows a photo by."""


class PhotoEmbeddings(NamedTuple):
    space: TextSpace
    best: Callable[[Floats, Collection[str] | None], Sequence[ScoredPhoto]]
    """Given a vector, and the ids of some albums or None for all: their first few hundred photos by the product of
    their unit embedding with that vector, which is the score."""

    def ranked(self, text: str, album_ids: Collection[str] | None) -> Sequence[ScoredPhoto]:
        """The photos that are most like the text, with their margins. Nothing for a text without meaning."""
        vectors = self.space.embed_texts([text, *_MEANINGLESS])
        meant, meaningless = vectors[0], unit(vectors[1:].mean(axis=0))
        return [] if meant @ meaningless > _AS_MEANINGLESS else self.best(meant - meaningless, album_ids)


def real_matches(ranked: Sequence[ScoredPhoto], searched: int) -> list[ScoredPhoto]:
    """Those that do show the text. The more photos were searched, the further the best one gets by chance."""
    needed = min(max(_CHANCE * math.sqrt(2 * math.log(max(searched, 1))), _LEAST_MARGIN), _CONVINCING_MARGIN)
    if not ranked or ranked[0].score < needed:
        return []
    return [photo for photo in ranked if photo.score >= max(_LEAST_MARGIN, _SHARE_OF_BEST * ranked[0].score)]
