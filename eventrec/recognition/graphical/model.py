"""The graphical model of Bacha, Allili and Benblidia (2016): from detected objects and scenes to the event."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats, softmax
from eventrec.recognition.graphical.relevance import SAMPLES, beta_estimate, observed_relevance
from eventrec.recognition.graphical.topics import fit_topics

PRIOR_PHOTOS = 100.0
"""The catalogue's expectations count as this many photos of each event."""
ALBUM_PHOTOS = 50.0
"""Each confirmed album counts as this many, whatever its size, so that one long album cannot define an event."""
_PRIOR_DETECTIONS = 4
"""A photo imagined from the catalogue draws this many concepts in each branch."""


class AlbumCounts(NamedTuple):
    """What the model learns from one labelled album."""

    event: int
    detections: Floats
    """(concepts,): the mean of its photos' scores, for equations 6 to 9."""
    presence: Floats
    """(concepts,): the part of its photos in which each concept is detected at all, for equation 4."""


@dataclass(frozen=True)
class Variant:
    """The rows of the paper's ablation, and two other readings of its relevance."""

    objects: bool = True
    scenes: bool = True
    relevance: Literal["none", "paper", "rescaled", "weighted"] = "rescaled"
    """``rescaled`` divides r by its maximum, since equation 5 keeps it far below one. ``weighted`` also scales each
    concept's log-likelihood by its greatest relevance, in place of adding ln θ."""


@dataclass(frozen=True)
class GraphicalModel:
    log_weights: Floats
    """(events, concepts): ``ln θ[x,e] + ln Σu φ[e,u] π[u,x]``, what one detection adds in equations 18 and 19."""

    def log_likelihood(self, detections: Floats) -> Floats:
        """Equations 14 to 19 without the event's prior: from (..., concepts) counts to (..., events)."""
        return detections @ self.log_weights.T

    @property
    def event_given_concept(self) -> Floats:
        """(concepts, events): the posterior after a single detection, among equally likely events."""
        return softmax(self.log_weights.T)


def fit_graphical(
    expected: Floats, is_scene: NDArray[np.bool_], albums: Sequence[AlbumCounts], variant: Variant
) -> GraphicalModel:
    """Fit both branches, each on its own.

    ``expected`` is the (events, concepts) prior, all zero for the paper's protocol.
    """
    events = np.array([album.event for album in albums], dtype=np.intp)
    shape = len(albums), len(is_scene)
    detections = np.array([album.detections for album in albums], dtype=np.float32).reshape(shape)
    present = np.array([album.presence for album in albums], dtype=np.float32).reshape(shape)
    membership = (events == np.arange(len(expected))[:, None]).astype(np.float32)
    photos = PRIOR_PHOTOS * expected.any(axis=1) + ALBUM_PHOTOS * membership.sum(axis=1)

    def count(prior: Floats, chosen: Floats, values: Floats) -> Floats:
        return np.asarray(PRIOR_PHOTOS * prior + ALBUM_PHOTOS * chosen @ values, np.float32)

    counts = count(expected, membership, detections)
    presence = []
    if variant.relevance != "none":
        prior = np.asarray(1 - (1 - expected) ** _PRIOR_DETECTIONS, np.float32)
        presence = [count(prior, membership * n, present) / np.maximum(photos, 1)[:, None] for n in _bootstrap(events)]

    log_weights = np.zeros_like(expected)
    for wanted, branch in ((variant.objects, ~is_scene), (variant.scenes, is_scene)):
        if wanted and branch.any():
            log_weights[:, branch] = _fit_branch(counts[:, branch], [p[:, branch] for p in presence], variant)
    return GraphicalModel(log_weights)


def _fit_branch(counts: Floats, presence: list[Floats], variant: Variant) -> Floats:
    log_likelihood = np.log(fit_topics(counts).concept_given_event)
    if variant.relevance == "none":
        return log_likelihood
    relevance = np.mean([observed_relevance(sample) for sample in presence], axis=0)
    if variant.relevance != "paper":
        relevance /= max(relevance.max(), 1e-12)
    theta = beta_estimate(SAMPLES * relevance)
    weights = log_likelihood * theta.max(axis=0) if variant.relevance == "weighted" else log_likelihood + np.log(theta)
    return np.asarray(weights, dtype=np.float32)


def _bootstrap(events: NDArray[np.intp]) -> Floats:
    """(samples, albums): how often each album is drawn in each of the T samples, within its own event."""
    if len(set(events)) == len(events):
        return np.ones((1, len(events)), dtype=np.float32)  # every sample would be the same
    random = np.random.default_rng(0)
    drawn = np.zeros((SAMPLES, len(events)), dtype=np.float32)
    for event in np.unique(events):
        size = int((events == event).sum())
        drawn[:, events == event] = random.multinomial(size, np.full(size, 1 / size), SAMPLES)
    return drawn
