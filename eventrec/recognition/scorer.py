"""Scores an album by its photos alone. The methods weigh the same parts differently."""

from dataclasses import dataclass

import numpy as np

from eventrec.arrays import Floats, log_mean_exp, softmax
from eventrec.recognition.catalogue import Catalogue
from eventrec.recognition.features import Features
from eventrec.recognition.graphical.model import GraphicalModel
from eventrec.recognition.prompts import Prompts
from eventrec.recognition.selection.rounds import Classifier

_CORRELATION = 0.12
"""How far an album's photos repeat each other. However many there are, they weigh less than nine independent ones."""
_UNTAUGHT_DECISION = -0.4
"""Stands in for the SVM of "no event" until there is one, so that an album unlike every answer goes untagged."""
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class ScorerParameters:
    """The weight of each part in a photo's support for a class, and the calibration of their sum."""

    shares: float = 0.0
    composition: float = 0.0
    graphical: float = 0.0
    selection: float = 0.0
    sharpness: float = 1.7
    everyday: float = 0.0
    """The log prior of an album of everyday life, where an ordinary event has zero."""
    strays: float = 4.5
    """The same for an album of strays, each of which could come from any kind of album."""


BLEND = ScorerParameters(shares=1.0, composition=0.6, graphical=0.1, everyday=-0.5, strays=4.2)
PROMPTS = ScorerParameters(shares=5.0, sharpness=1.1, everyday=-1.0, strays=2.5)
GRAPHICAL = ScorerParameters(graphical=0.5, everyday=3.0)
GRAPHICAL_ON_IMAGENET = ScorerParameters(graphical=0.5, sharpness=1.3, everyday=3.0, strays=4.0)
SELECTION = ScorerParameters(selection=3.0)


class Scorer:
    """Turns photos into support, and an album's mean support into probabilities."""

    def __init__(
        self,
        catalogue: Catalogue,
        parameters: ScorerParameters,
        known: list[bool],
        graphical: GraphicalModel,
        prompts: Prompts | None = None,
        classifier: Classifier | None = None,
    ) -> None:
        """``known`` says which classes the parts have been told about. The others cannot win."""
        self._parameters, self._prompts, self._graphical, self._classifier = parameters, prompts, graphical, classifier
        self._known = np.array(known)
        log_prior = [*np.log([event.prior for event in catalogue.classes[:-1]]), parameters.everyday, parameters.strays]
        self._log_prior = np.where([*known, True], log_prior, _IMPOSSIBLE).astype(np.float32)

    def knows(self, column: int) -> bool:
        return bool(self._known[column])

    def support(self, features: Features) -> Floats:
        """(photos, classes + 1): each photo's log-likelihood in each class, and last among strays, which is zero."""
        parameters = self._parameters
        support = parameters.graphical * self._graphical.log_likelihood(features.detections)
        if self._prompts:
            shares = self._prompts.shares(features.embeddings)
            support += parameters.shares * shares[:, :-1] + parameters.composition * self._prompts.log_likelihood(
                shares
            )
        if self._classifier:
            decisions = np.full_like(support, _UNTAUGHT_DECISION)
            decisions[:, self._classifier.events] = self._classifier.decide(features.embeddings)
            support += parameters.selection * decisions
        strays = log_mean_exp(support[:, self._known])
        return np.hstack([(support - strays) * self._known, np.zeros_like(strays)])

    def probabilities(self, mean_support: Floats, distinct: float, bonus: Floats | None = None) -> Floats:
        """From (..., classes + 1) mean support of so many distinct pictures to (..., classes) probabilities.

        ``bonus`` is added to each class's log odds. The strays count as no event.
        """
        independent = distinct / (1 + (distinct - 1) * _CORRELATION)
        logits = self._parameters.sharpness * independent * mean_support + self._log_prior
        if bonus is not None:
            logits[..., :-1] += bonus
        probabilities = softmax(logits)
        probabilities[..., -2] += probabilities[..., -1]
        return probabilities[..., :-1]
