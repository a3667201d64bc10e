"""An album's photos as the models see them."""

from dataclasses import dataclass

import numpy as np

from eventrec.arrays import Floats, unit
from eventrec.recognition.bursts import burst_weights
from eventrec.recognition.concepts import Vocabulary
from eventrec.recognition.evidence import Evidence


@dataclass(frozen=True)
class Sight:
    photos: Floats
    """(photos, dimensions), of length one."""
    votes: Floats
    """(photos,). They sum to the number of distinct pictures."""
    detections: Floats
    """(photos, concepts)."""

    def mean(self, values: Floats) -> Floats:
        """The album's mean of one row of values for each photo."""
        return np.asarray(self.votes @ values / self.votes.sum(), dtype=np.float32)


def see(evidence: Evidence, vocabulary: Vocabulary) -> Sight:
    photos = unit(evidence.embeddings)
    return Sight(photos, burst_weights(photos, evidence.times), vocabulary.detect(evidence.embeddings))
