"""From probabilities to a tag, or to silence."""

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.recognition.catalogue import Catalogue

NO_TAG = -1
_RELATIVE = 0.8
"""The chance that an event's tag will do for an album of its close relative."""
_KEEP_SHARE = 0.65
"""A written tag stays while its confidence is this part of the threshold."""
_CLEAR_LEAD = 3.0
"""It also stays until another event is this many times as likely."""


class Decider:
    def __init__(self, catalogue: Catalogue, threshold: float) -> None:
        self._threshold, self._enabled = threshold, len(catalogue.events)
        self._families = [family for family in catalogue.families if family < self._enabled]
        self._is_kind = ~np.isin(np.arange(len(catalogue.classes)), [*catalogue.families, len(catalogue.classes) - 1])
        self._will_do = np.eye(len(catalogue.classes), dtype=np.float32)
        for column, event in enumerate(catalogue.events):
            relatives = [catalogue.columns[other] for other in event.relatives]
            self._will_do[[other for other in relatives if other < self._enabled], column] = _RELATIVE
            self._will_do[catalogue.families.get(column, []), column] = 1

    def confidence(self, probabilities: Floats) -> Floats:
        """The chance that each class's tag would do: its own probability, with that of its relatives or its kinds."""
        return (probabilities @ self._will_do).clip(max=1)

    def ranking(self, probabilities: Floats) -> list[int]:
        """The columns of the kinds that may be tagged, likeliest first."""
        order = np.argsort(-probabilities[: self._enabled], kind="stable")
        return list(order[self._is_kind[order]].tolist())

    def tags(self, probabilities: Floats, previous: int = NO_TAG) -> NDArray[np.intp]:
        """For each row of (rows, classes) probabilities, the column of the tag to write, or ``NO_TAG``."""
        confidence = self.confidence(probabilities)
        best = np.where(self._is_kind, probabilities, -1).argmax(axis=1)
        rows = np.arange(len(best))
        tags = np.where((best < self._enabled) & (confidence[rows, best] >= self._threshold), best, NO_TAG)
        if 0 <= previous < self._enabled:
            still_likely = confidence[:, previous] >= _KEEP_SHARE * self._threshold
            if previous in self._families:  # it gives way as soon as a kind is sure
                tags[still_likely & (tags == NO_TAG)] = previous
            else:
                tags[still_likely & (probabilities[rows, best] <= _CLEAR_LEAD * probabilities[:, previous])] = previous
        for family in self._families:
            tags[(tags == NO_TAG) & (confidence[:, family] >= self._threshold)] = family
        return tags

    def no_event(self, probabilities: Floats) -> float:
        """The probability of no event, or of one that is switched off."""
        return min(float(probabilities[self._enabled :].sum()), 1.0)

    def doubt(self, probabilities: Floats) -> float:
        """Zero where a kind or silence is certain or no event stands out, and one where neither is as likely as not."""
        confidence = self.confidence(probabilities)[: self._enabled]
        # A family is in doubt until it is known which kind, unless the user's answers name the family itself.
        exact = np.where(self._is_kind[: self._enabled], confidence, probabilities[: self._enabled]).max(initial=0)
        return min(2 * (1 - max(float(exact), self.no_event(probabilities))), 4 * float(confidence.max(initial=0)), 1.0)
