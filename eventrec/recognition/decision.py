"""From probabilities to a tag, or to silence."""

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.recognition.catalogue import Catalogue

NO_TAG = -1
_KEEP_SHARE = 0.65
"""A written tag stays while its confidence is this part of the threshold."""
_CLEAR_LEAD = 3.0
"""It also stays until another event is this many times as likely."""


class Decider:
    def __init__(self, catalogue: Catalogue, threshold: float) -> None:
        self._threshold, self._enabled = threshold, len(catalogue.events)
        self._relatives = np.eye(len(catalogue.classes), dtype=np.float32)
        for column, event in enumerate(catalogue.events):
            relatives = [catalogue.columns[other] for other in event.relatives]
            self._relatives[[other for other in relatives if other < self._enabled], column] = 1

    def confidence(self, probabilities: Floats) -> Floats:
        """Each class's probability with that of its relatives: the chance that its tag would do."""
        return (probabilities @ self._relatives).clip(max=1)

    def tags(self, probabilities: Floats, previous: int = NO_TAG) -> NDArray[np.intp]:
        """For each row of (rows, classes) probabilities, the column of the tag to write, or ``NO_TAG``."""
        confidence = self.confidence(probabilities)
        best = probabilities[:, :-1].argmax(axis=1)
        rows = np.arange(len(best))
        tags = np.where((best < self._enabled) & (confidence[rows, best] >= self._threshold), best, NO_TAG)
        if 0 <= previous < self._enabled:
            still_likely = confidence[:, previous] >= _KEEP_SHARE * self._threshold
            tags[still_likely & (probabilities[rows, best] <= _CLEAR_LEAD * probabilities[:, previous])] = previous
        return tags

    def no_event(self, probabilities: Floats) -> float:
        """The probability of no event, or of one that is switched off."""
        return min(float(probabilities[self._enabled :].sum()), 1.0)

    def doubt(self, probabilities: Floats) -> float:
        """Zero where a tag or silence is certain or no event stands out, and one where neither is as likely as not."""
        best = float(self.confidence(probabilities)[: self._enabled].max(initial=0))
        return min(2 * (1 - max(best, self.no_event(probabilities))), 4 * best, 1.0)
