"""What gives a backbone's embeddings their meaning. Recognition sees no more of a network than this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from eventrec.arrays import Floats


@dataclass(frozen=True)
class TextSpace:
    """Photos and sentences share one space, as in SigLIP."""

    embed_texts: Callable[[Sequence[str]], Floats]
    """Returns (texts, dimensions), each row of length one."""


@dataclass(frozen=True)
class ImageNetSpace:
    """The embedding is a CNN's last hidden layer, and ``embedding @ weights.T + bias`` its ImageNet logits."""

    backbone: str
    weights: Floats
    """(classes, dimensions)."""
    bias: Floats
    labels: Sequence[str]
    """Each class's WordNet lemmas, such as ``"mortarboard"`` or ``"groom, bridegroom"``."""


Space = TextSpace | ImageNetSpace
