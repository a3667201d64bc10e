"""Active selection of training photos, after Ahmad, Mekhalfi and Conci.

An album's label is wrong for many of its photos. So an SVM starts from a few seed photos of each album, and grows its
training set only with the nearest neighbours of its support vectors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats
from eventrec.recognition.bursts import SAME_PICTURE
from eventrec.recognition.selection.seeds import SeededAlbum

MOST_ROUNDS = 8
UNVALIDATED_ROUNDS = 1
"""In small albums the seeds leave a pool that is mostly irrelevant, so further rounds must prove their worth."""
PENALTY = 3.0
"""The SVMs' C."""
_PATIENCE = 2
_FEWEST_HELD_OUT = 10

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Classifier:
    """Linear one-versus-rest SVMs."""

    events: NDArray[np.intp]
    weights: Floats
    """(events, dimensions)."""
    bias: Floats
    trained_on: Mask
    """Over all the albums' photos, end to end."""

    def decide(self, photos: Floats) -> Floats:
        """(photos, events) decision values."""
        return photos @ self.weights.T + self.bias

    def predict(self, photos: Floats) -> int:
        """An album's event: the highest mean decision value."""
        return int(self.events[self.decide(photos).mean(axis=0).argmax()])


def fit_selection(albums: Sequence[SeededAlbum]) -> Classifier:
    """Select photos for as many rounds as albums held out from training profit from. Needs two different events."""
    *_, classifier = islice(selection_rounds(albums), validated_rounds(albums))
    return classifier


def validated_rounds(albums: Sequence[SeededAlbum]) -> int:
    """The stopping rule: hold out every fourth album of each event, and keep the round that recognises them best."""
    seen: dict[int, int] = {}
    training: list[SeededAlbum] = []
    held_out: list[SeededAlbum] = []
    for album in albums:
        seen[album.event] = seen.get(album.event, 0) + 1
        (training if seen[album.event] % 4 else held_out).append(album)
    if len(held_out) < _FEWEST_HELD_OUT:
        return UNVALIDATED_ROUNDS
    best_round, best_right = 0, -1
    for number, classifier in enumerate(islice(selection_rounds(training), MOST_ROUNDS), start=1):
        right = sum(classifier.predict(album.photos) == album.event for album in held_out)
        if right > best_right:
            best_round, best_right = number, right
        if number - best_round == _PATIENCE or right == len(held_out):
            break
    return best_round


def selection_rounds(albums: Sequence[SeededAlbum]) -> Iterator[Classifier]:
    """The paper's loop. The first round trains on the seeds alone, and the last finds no more photos."""
    photos = np.concatenate([album.photos for album in albums])
    labels = np.concatenate([np.full(len(album.photos), album.event) for album in albums])
    chosen = np.concatenate([np.isin(np.arange(len(album.photos)), album.seeds) for album in albums])
    # Frozen at the seeds' spacing, so that the selection cannot drift towards irrelevant photos.
    thresholds = {event: _seed_spacing(photos[chosen & (labels == event)]) for event in np.unique(labels)}
    while True:
        classifier, support = _train(photos, labels, chosen)
        yield classifier
        grown = chosen.copy()
        for event, threshold in thresholds.items():
            own = np.flatnonzero(labels == event)
            grown[own[_neighbours(photos[own], chosen[own], support[own], threshold)]] = True
        if (grown == chosen).all():
            return
        chosen = grown


def _train(photos: Floats, labels: NDArray[np.intp], chosen: Mask) -> tuple[Classifier, Mask]:
    """Step A: the SVMs, and which photos are support vectors of any of them."""
    from sklearn.svm import SVC

    rows = np.flatnonzero(chosen)
    training = photos[rows]
    gram = (training @ training.T).astype(np.float64)
    events = np.unique(labels)
    coefficients = np.zeros((len(events), len(rows)), dtype=np.float32)
    bias = np.zeros(len(events), dtype=np.float32)
    support = np.zeros_like(chosen)
    for index, event in enumerate(events):
        svm = SVC(kernel="precomputed", C=PENALTY, class_weight="balanced").fit(gram, labels[rows] == event)
        coefficients[index, svm.support_] = svm.dual_coef_[0]
        bias[index] = svm.intercept_[0]
        support[rows[svm.support_]] = True
    return Classifier(events, coefficients @ training, bias, chosen), support


def _neighbours(photos: Floats, chosen: Mask, support: Mask, threshold: float) -> list[int]:
    """Steps B and C within one event: each support vector takes its nearest pool photo, if that is near enough.

    Between unit vectors the highest cosine is the smallest Euclidean distance.
    """
    cosines = photos[chosen] @ photos.T
    in_pool = cosines.max(axis=0) < SAME_PICTURE
    taken = []
    for to_photos in cosines[support[chosen]]:
        nearest = int(np.where(in_pool, to_photos, -1).argmax())
        if in_pool[nearest] and to_photos[nearest] >= threshold:
            in_pool[nearest] = False
            taken.append(nearest)
    return taken


def _seed_spacing(seeds: Floats) -> float:
    """The median cosine between a seed and its nearest fellow. A lone seed admits nothing."""
    if len(seeds) < 2:
        return 1.0
    cosines = seeds @ seeds.T
    np.fill_diagonal(cosines, -1)
    return float(np.median(cosines.max(axis=1)))
