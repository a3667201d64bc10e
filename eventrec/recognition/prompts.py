"""Recognition from the catalogue's descriptions, with no training."""

import numpy as np

from eventrec.arrays import Floats, softmax
from eventrec.recognition.catalogue import Catalogue
from eventrec.vision.space import TextSpace

LOGIT_SCALE = 100.0
"""Turns the cosine between a photo and a text into a logit, close to the scale that SigLIP was trained with."""

PHRASING = "an amateur snapshot of "
"""Bare descriptions favour whichever of them sounds most like a private photo. This makes them all sound so."""

# What an event's album is made of. The rest shows the event itself.
_FIRST_INCLUDED, _OTHER_INCLUDED = 0.15, 0.04
_NEUTRAL, _EVERYDAY, _STRAY = 0.2, 0.08, 0.08
# What an album of no event is made of. The rest is everyday life.
_NO_EVENT_NEUTRAL, _NO_EVENT_STRAY = 0.2, 0.1


class Prompts:
    """Sorts each photo among the catalogue's classes and one more, the neutral photos."""

    def __init__(self, catalogue: Catalogue, space: TextSpace) -> None:
        groups = [event.descriptions for event in catalogue.classes] + [catalogue.neutral]
        self._texts = space.embed_texts([PHRASING + text for group in groups for text in group])
        sizes = [len(group) for group in groups]
        self._membership = np.repeat(np.eye(len(groups), dtype=np.float32), sizes, axis=0)
        self.sizes = np.maximum(sizes, 1).astype(np.float32)
        """(classes + 1,): how many descriptions each has."""

    def cosines(self, photos: Floats) -> Floats:
        """(photos, descriptions), from unit embeddings."""
        return photos @ self._texts.T

    def shares(self, cosines: Floats, scale: float = LOGIT_SCALE) -> Floats:
        """(photos, classes + 1): the probability that each photo shows each class, or is neutral."""
        return softmax(scale * cosines) @ self._membership


def composition(catalogue: Catalogue) -> Floats:
    """(classes, classes + 1): the part of each class's albums that looks like each class, or is neutral.

    It is lopsided on purpose. A Christmas album holds family dinners and a family gathering holds no Christmas
    trees, so a few trees decide for Christmas although most photos show a dinner.
    """
    count = len(catalogue.classes)
    no_event = count - 1
    parts = np.zeros((count, count + 1), dtype=np.float32)
    for row, event in enumerate(catalogue.classes):
        for rank, other in enumerate(event.includes):
            parts[row, catalogue.columns[other]] = _OTHER_INCLUDED if rank else _FIRST_INCLUDED
    parts[:, :no_event] += _STRAY / no_event
    parts[:, no_event:] = _EVERYDAY, _NEUTRAL
    parts[no_event] = [_NO_EVENT_STRAY / no_event] * no_event + [0, _NO_EVENT_NEUTRAL]
    parts[range(count), range(count)] += 1 - parts.sum(axis=1)
    return parts
