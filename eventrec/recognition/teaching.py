"""What the user's answers teach.

An answer speaks only about albums that resemble it. That is why teaching one event, however often, leaves the others
as they were, and why a wrong answer does little harm.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eventrec.arrays import Floats, unit
from eventrec.recognition.catalogue import Catalogue
from eventrec.recognition.concepts import Vocabulary
from eventrec.recognition.evidence import Lesson
from eventrec.recognition.graphical import GraphicalModel
from eventrec.recognition.probability import log_mean_exp, normalise, softmax
from eventrec.recognition.selection import Classifier, SeededAlbum
from eventrec.recognition.sight import Sight, see

_MOST_PHOTOS = 100
_MOST_SEEDS = 5

_ALIKE = 0.72
"""The resemblance at which the answers and the catalogue weigh the same."""
_GATE = 60.0
"""How steeply the answers take over around ``_ALIKE``."""
_BORDERLINE = 0.15
_DISAGREEMENT = 0.15
"""Taken off the resemblance of two albums that the catalogue is sure are different events."""
_LUCK = 0.02
"""Among many answers for one event, some resemble an album by chance. This is taken off for each e-fold of them."""
_SURPLUS = 0.3
"""Resemblance beyond ``_ALIKE`` counts for less, since it rests on one answer and the models rest on all."""
_RESEMBLANCE, _GRAPHICAL, _SELECTION = 40.0, 2.0, 5.0
"""Their weights in the choice among the events that have answers."""
_UNFORESEEN = 0.01


@dataclass(frozen=True)
class Example:
    """A lesson without the photos that its user called irrelevant."""

    sight: Sight
    event: int
    typical: list[int]

    @property
    def counts(self) -> tuple[int, Floats]:
        """What the graphical model learns from."""
        return self.event, self.sight.mean(self.sight.detections)


@dataclass(frozen=True)
class Opinion:
    """What the answers say about one album."""

    weight: float
    """From 0, for an album unlike every answer, to 1."""
    probabilities: Floats
    """(classes,)."""
    borderline: bool
    """A few more photos could change the weight."""

    def applied_to(self, untaught: Floats, bonus: Floats) -> Floats:
        """Mix the answers into the catalogue's probabilities, which already hold the context's ``bonus``."""
        return (1 - self.weight) * untaught + self.weight * normalise(self.probabilities * np.exp(bonus))


def study(lessons: Sequence[Lesson], catalogue: Catalogue, vocabulary: Vocabulary) -> list[Example]:
    """Look at each lesson's photos. Lessons without any, or about events that no longer exist, are passed over."""
    examples = []
    for lesson in lessons:
        evidence, count = lesson.evidence, len(lesson.evidence.embeddings)
        typical = [row for row in dict.fromkeys(lesson.typical) if row < count and row not in lesson.irrelevant]
        marked = {*typical, *lesson.irrelevant}
        rows = typical + [row for row in range(count) if row not in marked][:_MOST_PHOTOS]
        if rows and lesson.event in catalogue.columns:
            sight = see(replace(evidence, embeddings=evidence.embeddings[rows], times=evidence.times[rows]), vocabulary)
            examples.append(Example(sight, catalogue.columns[lesson.event], list(range(len(typical)))))
    return examples


def seeded(examples: Sequence[Example], graphical: GraphicalModel) -> list[SeededAlbum]:
    """Pick the seed photos that the second paper picks by hand: the user's, then the graphical model's strongest."""
    albums = []
    for example in examples:
        likelihood = graphical.log_likelihood(example.sight.detections)
        strength = likelihood[:, example.event] - log_mean_exp(likelihood)[:, 0]
        strongest = [int(row) for row in np.argsort(-strength) if row not in example.typical]
        wanted = min(_MOST_SEEDS, math.ceil(len(strength) / 3)) - len(example.typical)
        albums.append(SeededAlbum(example.sight.photos, example.event, example.typical + strongest[: max(wanted, 0)]))
    return albums


def profile(sight: Sight) -> Floats:
    """(concepts,): the album's objects and scenes, such that the product of two profiles is their resemblance.

    Concepts are compared instead of embeddings, which also hold the camera, the light and the faces.
    """
    mean = sight.mean(unit(np.sqrt(sight.detections)))
    distinct, length = float(sight.votes.sum()), float(mean @ mean)
    # Chance lengthens the mean of a few photos, which would make small albums resemble nothing. Removing all of
    # that would let a handful of strays resemble everything, so half of it goes.
    without_chance = max(distinct * length - 1, 0) / (distinct - 1) if distinct > 1.5 else length
    return np.asarray(mean / max(np.sqrt((length + without_chance) / 2), 1e-6), dtype=np.float32)


class Answers:
    """Weighs the answers against the catalogue by resemblance, and chooses among them with both papers' models."""

    def __init__(
        self, examples: Sequence[Example], untaught: Floats, graphical: GraphicalModel, classifier: Classifier | None
    ) -> None:
        """``untaught`` is (examples, classes): what the catalogue made of each example."""
        labels = np.array([example.event for example in examples])
        self._events = np.unique(labels)
        self._membership = labels == self._events[:, None]
        self._luck = _LUCK * np.log(self._membership.sum(axis=1))
        self._profiles = np.stack([profile(example.sight) for example in examples])
        self._untaught = np.sqrt(untaught)
        self._graphical, self._classifier = graphical, classifier
        unforeseen = (untaught[np.arange(len(labels)), labels] < _UNFORESEEN) & (labels != untaught.shape[1] - 1)
        self.distrust = float(unforeseen.sum() / (len(labels) + 1))
        """The part of the answers that name an event which the catalogue had ruled out, or does not know."""

    def opinion(self, sight: Sight, untaught: Floats) -> Opinion:
        agreement = self._untaught @ np.sqrt(untaught)
        resemblance = self._profiles @ profile(sight) - _DISAGREEMENT * (1 - agreement)
        nearest = np.where(self._membership, resemblance, -1).max(axis=1) - self._luck
        margin = float(nearest.max()) - _ALIKE

        logits = _RESEMBLANCE * (np.minimum(nearest, _ALIKE) + _SURPLUS * np.maximum(nearest - _ALIKE, 0))
        logits += _GRAPHICAL * self._graphical.log_likelihood(sight.mean(sight.detections))[self._events]
        if self._classifier:
            logits += _SELECTION * self._classifier.decide(sight.mean(sight.photos))
        probabilities = np.zeros_like(untaught)
        probabilities[self._events] = softmax(logits)
        return Opinion(float(1 / (1 + np.exp(-_GATE * margin))), probabilities, borderline=abs(margin) < _BORDERLINE)
