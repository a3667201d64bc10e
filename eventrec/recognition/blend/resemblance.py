"""Applies the user's answers to albums that resemble the answered ones.

An answer speaks only about albums that resemble it. That is why teaching one event, however often, leaves the others
as they were, and why a wrong answer does little harm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats, normalise, softmax, unit
from eventrec.recognition.catalogue import Catalogue, load_catalogue
from eventrec.recognition.features import Features, TrainingExample
from eventrec.recognition.graphical.model import GraphicalModel
from eventrec.recognition.selection.rounds import Classifier

_ALIKE = 0.72
"""The resemblance at which the answers and the catalogue weigh the same."""
_STEEPNESS = 60.0
"""How steeply the answers take over around ``_ALIKE``."""
_BORDERLINE = 0.15
_DISAGREEMENT, _OWN_DISAGREEMENT = 0.3, 0.13
"""Taken off the resemblance of two albums that the catalogue is sure are different events. It is less for an own
event, whose albums the catalogue may well scatter over several built-in ones."""
_CHANCE_PENALTY = 0.02
"""Among many answers for one event, some resemble an album by chance. This is taken off for each e-fold of them."""
_SURPLUS = 0.3
"""Resemblance beyond ``_ALIKE`` counts for less, since it rests on one answer and the models rest on all."""
_RESEMBLANCE, _GRAPHICAL, _SELECTION = 40.0, 3.0, 5.0
"""Their weights in the choice among the events that have answers."""
_RULED_OUT = 0.01
_TRUSTED_ANSWERS = 12
"""The catalogue starts with the credit of so many answers that agree with it."""


@dataclass(frozen=True)
class AnswerMatch:
    """What the answers say about one album."""

    weight: float
    """From 0, for an album unlike every answer, to 1."""
    probabilities: Floats
    """(classes,)."""
    borderline: bool
    """A few more photos could change the weight."""
    distrust: float
    """The chance that the user has an own event for the album, though it resembles no answered one."""
    families: dict[int, list[int]]

    def applied_to(self, untaught: Floats, bonus: Floats) -> Floats:
        """Mix the answers into the catalogue's probabilities, which already hold the context's ``bonus``."""
        taught = np.broadcast_to(normalise(self.probabilities * np.exp(bonus)), untaught.shape).copy()
        for family, kinds in self.families.items():
            # An answer that names only the family leaves the kind to the catalogue.
            by_kind = taught[..., family, None] * untaught[..., kinds]
            taught[..., kinds] += by_kind
            taught[..., family] -= by_kind.sum(axis=-1)
        return (1 - self.weight) * untaught + self.weight * taught


def profile(features: Features) -> Floats:
    """(concepts,): the album's objects and scenes, such that the product of two profiles is their resemblance.

    Concepts are compared instead of embeddings, which also hold the camera, the light and the faces.
    """
    mean = features.mean(unit(np.sqrt(features.detections)))
    distinct, length = features.distinct, float(mean @ mean)
    # Chance lengthens the mean of a few photos, which would make small albums resemble nothing. Removing all of
    # that would let a handful of strays resemble everything, so half of it goes.
    without_chance = max(distinct * length - 1, 0) / (distinct - 1) if distinct > 1.5 else length
    return np.asarray(mean / max(np.sqrt((length + without_chance) / 2), 1e-6), dtype=np.float32)


class ResemblanceModel:
    """Weighs the answers against the catalogue by resemblance, and chooses among them with both papers' models."""

    def __init__(
        self,
        catalogue: Catalogue,
        examples: Sequence[TrainingExample],
        untaught: Floats,
        graphical: GraphicalModel,
        classifier: Classifier | None,
    ) -> None:
        """``untaught`` is (examples, classes): what the catalogue made of each example."""
        labels = np.array([example.event for example in examples])
        self._events = np.unique(labels)
        self._membership = labels == self._events[:, None]
        self._chance_penalty = _CHANCE_PENALTY * np.log(self._membership.sum(axis=1))
        self._profiles = np.stack([profile(example.features) for example in examples])
        self._untaught = np.sqrt(untaught)
        self._graphical, self._classifier = graphical, classifier
        self._families = {family: kinds for family, kinds in catalogue.families.items() if family in labels}
        own = np.array([catalogue.classes[label].id not in load_catalogue().columns for label in labels])
        self._disagreement = np.where(own, _OWN_DISAGREEMENT, _DISAGREEMENT)
        self._distrust = _distrust(own & (untaught[np.arange(len(labels)), labels] < _RULED_OUT), untaught)

    def match(self, features: Features, untaught: Floats) -> AnswerMatch:
        agreement = self._untaught @ np.sqrt(untaught)
        resemblance = self._profiles @ profile(features) - self._disagreement * (1 - agreement)
        nearest = np.where(self._membership, resemblance, -1).max(axis=1) - self._chance_penalty
        margin = float(nearest.max()) - _ALIKE

        logits = _RESEMBLANCE * (np.minimum(nearest, _ALIKE) + _SURPLUS * np.maximum(nearest - _ALIKE, 0))
        logits += _GRAPHICAL * self._graphical.log_likelihood(features.mean(features.detections))[self._events]
        if self._classifier:
            logits += _SELECTION * self._classifier.decide(features.mean(features.embeddings))
        probabilities = np.zeros_like(untaught)
        probabilities[self._events] = softmax(logits)
        weight = float(1 / (1 + np.exp(-_STEEPNESS * margin)))
        distrust = (1 - weight) * float(self._distrust @ untaught)
        return AnswerMatch(weight, probabilities, abs(margin) < _BORDERLINE, distrust, self._families)


def _distrust(surprising: NDArray[np.bool_], untaught: Floats) -> Floats:
    """(classes,): the chance that the user has an own event for an album which the catalogue takes for a class.

    Corrections to a built-in event do not count, because users correct the few wrong tags and leave the many right
    ones alone. No class gets less than the share of surprises among all answers.
    """
    surprises = surprising.astype(np.float32) @ untaught
    surprises[-1] = 0
    share = surprises.sum() / (len(untaught) + _TRUSTED_ANSWERS)
    distrust = np.maximum(surprises / (untaught.sum(axis=0) + 1), share)
    distrust[-1] = 0
    return np.asarray(distrust, dtype=np.float32)
