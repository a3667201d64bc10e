"""Scores an album as a mixture of photos that tell its event and photos that do not.

Two things count for an event: that all the photos fit into one of its albums, and that at least one of them shows it.
A birthday's guests fit a birthday nearly as well as a party, so they cannot outvote its cake.
"""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from eventrec.arrays import Floats, normalise
from eventrec.recognition.catalogue import DATA, Catalogue
from eventrec.recognition.features import Features
from eventrec.recognition.graphical.concepts import Vocabulary
from eventrec.recognition.graphical.model import Variant, fit_graphical
from eventrec.recognition.prompts import LOGIT_SCALE, Prompts, composition
from eventrec.recognition.scorer import Scorer, independent_photos
from eventrec.recognition.stopping import ENOUGH_PHOTOS

WEIGHTS_FILE = DATA / "weights.toml"
_NEVER_SHOWN = 0.02
"""The chance that no photo of an event's album shows the event."""
_CLEAR_SHARE = 0.8
"""What a clear photo gets for its class. The rest of it is neutral."""


@dataclass(frozen=True)
class TellingWeights:
    """Fitted by ``benchmarks/fit_weights.py``. All are positive factors."""

    scale: float
    """Of the descriptions' logits."""
    balance: float
    """The power of its number of descriptions that a class's share is divided by."""
    neutral: float
    """Of a photo's neutral share."""
    everyday: float
    """Of its share in everyday life."""
    graphical: float
    """Of the shares that the graphical model gives it, beside those from the descriptions."""
    gathering: float
    """How much of an occasion's album looks like each kind of gathering, before the parts are scaled to sum to one."""
    portraits: float
    """The same for neutral photos, beyond those that any album has."""
    backdrop: float
    """The same for each kind of backdrop, in an occasion or a gathering."""
    fit: float
    """Of the log-likelihood of the photos in an event's mixture."""
    clarity: float
    """From the sum of the photos' squared shares to the expected number of telling photos."""
    shown: float
    """Of the log probability that at least one photo is telling."""
    occasion_prior: float
    gathering_prior: float
    everyday_prior: float
    strays_prior: float


@cache
def load_weights() -> TellingWeights:
    return TellingWeights(**tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def concept_votes(vocabulary: Vocabulary, variant: Variant) -> Floats:
    """(concepts, classes + 1): what one detection says about a photo, by the graphical model of single photos."""
    model = fit_graphical(vocabulary.listed, vocabulary.is_scene, [], variant)
    return normalise(model.event_given_concept * vocabulary.listed.any(axis=1))


class TellingScorer(Scorer):
    """A photo's support is how clearly it shows each class, how it fits each one's albums, and how neutral it is."""

    def __init__(self, catalogue: Catalogue, weights: TellingWeights, prompts: Prompts, votes: Floats) -> None:
        by_role = {"occasion": weights.occasion_prior, "gathering": weights.gathering_prior}
        priors = [event.prior * by_role.get(event.role or "", 1) for event in catalogue.classes[:-1]]
        described = [bool(event.descriptions) for event in catalogue.classes]
        super().__init__(described, list(np.log([*priors, weights.everyday_prior, weights.strays_prior])))
        self._weights, self._prompts, self._votes = weights, prompts, votes
        self._factors = prompts.sizes**-weights.balance
        self._factors[-2:] *= weights.everyday, weights.neutral
        self._mixtures = _mixtures(catalogue, weights)

    def support(self, features: Features) -> Floats:
        return self.support_of(self._prompts.cosines(features.embeddings), features.detections)

    def support_of(self, cosines: Floats, detections: Floats) -> Floats:
        described = normalise(self._prompts.shares(cosines, LOGIT_SCALE * self._weights.scale) * self._factors)
        return self._support_from(normalise(described + self._weights.graphical * (detections @ self._votes)))

    def is_blank(self, mean_support: Floats) -> bool:
        return bool(mean_support[-1] > mean_support[len(self._mixtures) - 1])

    def imagined(self, column: int, support: Floats) -> Floats:
        return np.asarray(self._clear_photos[column])

    @cached_property
    def _clear_photos(self) -> Floats:
        shares = _CLEAR_SHARE * np.eye(*self._mixtures.shape, dtype=np.float32)
        shares[:, -1] = 1 - _CLEAR_SHARE
        return self._support_from(shares)

    def _support_from(self, shares: Floats) -> Floats:
        # The square leaves little of the small shares that every photo has in many classes.
        clear = shares**2
        return np.hstack([clear[:, :-1], self._against_strays(np.log(shares @ self._mixtures.T)), clear[:, -1:]])

    def _log_likelihood(self, mean_support: Floats, distinct: float | Floats) -> Floats:
        weights, classes = self._weights, len(self._mixtures)
        # Among hundreds of photos, some look like any event by chance. So only a sample's worth of them counts.
        counted = np.minimum(distinct, ENOUGH_PHOTOS)
        telling = np.asarray(weights.clarity * counted * mean_support[..., :classes], dtype=np.float32)
        shown = _log_at_least_one(telling)
        shown[..., -1] = 0  # everyday life needs no proof
        # Strays do: their photos clearly show several events.
        shown -= _log_at_least_one(telling[..., :-1].sum(axis=-1) - telling[..., :-1].max(axis=-1))[..., None]
        fit = independent_photos(distinct) * mean_support[..., classes:-1]
        return np.asarray(weights.fit * fit + weights.shown * shown, dtype=np.float32)


def _log_at_least_one(expected: Floats) -> Floats:
    return np.asarray(np.log(_NEVER_SHOWN - np.expm1(-expected)), dtype=np.float32)


def _mixtures(catalogue: Catalogue, weights: TellingWeights) -> Floats:
    """(classes, classes + 1): the parts of each class's albums. The diagonal is its rate of telling photos."""
    roles = np.array([event.role or "" for event in catalogue.classes])
    occasion, gathering, backdrop = (roles == role for role in ("occasion", "gathering", "backdrop"))
    parts = composition(catalogue)
    parts[:, :-1] += weights.gathering * np.outer(occasion, gathering)
    parts[:, :-1] += weights.backdrop * np.outer(occasion | gathering, backdrop)
    parts[:, -1] += weights.portraits * occasion
    return normalise(parts)
