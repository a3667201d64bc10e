"""Scores an album by its photos alone: what every scorer offers, and the one that takes a plain mean."""

from abc import ABC, abstractmethod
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


class Scorer(ABC):
    """Turns photos into support, and an album's mean support into probabilities."""

    def __init__(self, known: list[bool], log_prior: list[float]) -> None:
        """``known`` says which classes can win. ``log_prior`` has one more entry, for an album of strays."""
        self._known = np.array(known)
        self._log_prior = np.where([*known, True], log_prior, _IMPOSSIBLE).astype(np.float32)

    def knows(self, column: int) -> bool:
        return bool(self._known[column])

    def is_blank(self, mean_support: Floats) -> bool:
        """Whether the photos so far are neutral rather than of everyday life, so that the next could decide."""
        return False

    @abstractmethod
    def support(self, features: Features) -> Floats:
        """(photos, columns). The first columns say how much each photo speaks for each class."""

    @abstractmethod
    def imagined(self, column: int, support: Floats) -> Floats:
        """(columns,): the support of one more photo of an album, if it clearly showed a class."""

    @abstractmethod
    def _log_likelihood(self, mean_support: Floats, distinct: float | Floats) -> Floats:
        """(..., classes), against strays, each of which could come from any kind of album."""

    def probabilities(self, mean_support: Floats, distinct: float | Floats, bonus: Floats | None = None) -> Floats:
        """From (..., columns) mean support of so many distinct pictures to (..., classes) probabilities.

        ``bonus`` is added to each class's log odds. The strays count as no event.
        """
        logits = np.tile(self._log_prior, (*mean_support.shape[:-1], 1))
        logits[..., :-1] += self._log_likelihood(mean_support, distinct) + (0 if bonus is None else bonus)
        probabilities = softmax(logits)
        probabilities[..., -2] += probabilities[..., -1]
        return probabilities[..., :-1]

    def _against_strays(self, log_likelihood: Floats) -> Floats:
        return np.where(self._known, log_likelihood - log_mean_exp(log_likelihood[:, self._known]), np.float32(0))


def independent_photos(distinct: float | Floats) -> Floats:
    """How many independent photos an album's distinct pictures are worth."""
    return np.asarray(distinct / (1 + (distinct - 1) * _CORRELATION), dtype=np.float32)


@dataclass(frozen=True)
class MeanParameters:
    """The weight of each part in a photo's support for a class, and the calibration of their sum."""

    shares: float = 0.0
    graphical: float = 0.0
    selection: float = 0.0
    sharpness: float = 1.7
    priors: float = 1.0
    """The weight of the catalogue's priors."""
    everyday: float = 0.0
    """The log prior of an album of everyday life, where an ordinary event has zero."""
    strays: float = 4.5
    """The same for an album of strays."""


PROMPTS = MeanParameters(shares=5.0, sharpness=1.1, everyday=-1.0, strays=2.5)
GRAPHICAL = MeanParameters(graphical=0.5, everyday=3.0)
GRAPHICAL_ON_IMAGENET = MeanParameters(graphical=0.5, sharpness=1.3, everyday=3.0, strays=4.0)
SELECTION = MeanParameters(selection=3.0, priors=0.0)


class MeanScorer(Scorer):
    """Every photo counts alike."""

    def __init__(
        self,
        catalogue: Catalogue,
        parameters: MeanParameters,
        known: list[bool],
        graphical: GraphicalModel,
        prompts: Prompts | None = None,
        classifier: Classifier | None = None,
    ) -> None:
        priors = parameters.priors * np.log([event.prior for event in catalogue.classes[:-1]])
        super().__init__(known, [*priors, parameters.everyday, parameters.strays])
        self._parameters, self._prompts, self._graphical, self._classifier = parameters, prompts, graphical, classifier

    def support(self, features: Features) -> Floats:
        parameters = self._parameters
        support = parameters.graphical * self._graphical.log_likelihood(features.detections)
        if self._prompts:
            support += parameters.shares * self._prompts.shares(self._prompts.cosines(features.embeddings))[:, :-1]
        if self._classifier:
            decisions = np.full_like(support, _UNTAUGHT_DECISION)
            decisions[:, self._classifier.events] = self._classifier.decide(features.embeddings)
            support += parameters.selection * decisions
        return self._against_strays(support)

    def imagined(self, column: int, support: Floats) -> Floats:
        imagined = np.full(support.shape[1], np.median(support), dtype=np.float32)
        imagined[column] = support.max()
        return imagined

    def _log_likelihood(self, mean_support: Floats, distinct: float | Floats) -> Floats:
        return self._parameters.sharpness * independent_photos(distinct) * mean_support
