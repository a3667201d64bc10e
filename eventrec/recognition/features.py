"""The features of an album's photos, which the models judge and are trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eventrec.arrays import Floats, unit
from eventrec.recognition.bursts import burst_weights
from eventrec.recognition.catalogue import Catalogue
from eventrec.recognition.evidence import Evidence, LabelledAlbum
from eventrec.recognition.graphical.concepts import Vocabulary
from eventrec.recognition.graphical.model import AlbumCounts

_MOST_TRAINING_PHOTOS = 100


@dataclass(frozen=True)
class Features:
    embeddings: Floats
    """(photos, dimensions), of length one."""
    weights: Floats
    """(photos,). Near-duplicates share a weight of one."""
    detections: Floats
    """(photos, concepts)."""

    @property
    def distinct(self) -> float:
        """The number of distinct pictures."""
        return float(self.weights.sum())

    def mean(self, values: Floats) -> Floats:
        """The album's mean of one row of values for each photo."""
        return np.asarray(self.weights @ values / self.weights.sum(), dtype=np.float32)


@dataclass(frozen=True)
class TrainingExample:
    """A labelled album's features, without the photos that its user called irrelevant."""

    features: Features
    event: int
    typical: list[int]
    evidence: Evidence

    @property
    def counts(self) -> AlbumCounts:
        features = self.features
        return AlbumCounts(self.event, features.mean(features.detections), features.mean(np.sign(features.detections)))


def extract_features(evidence: Evidence, vocabulary: Vocabulary) -> Features:
    photos = unit(evidence.embeddings)
    return Features(photos, burst_weights(photos, evidence.times), vocabulary.detect(evidence.embeddings))


def training_examples(
    training_set: Sequence[LabelledAlbum], catalogue: Catalogue, vocabulary: Vocabulary
) -> list[TrainingExample]:
    """Albums without photos, or labelled with events that no longer exist, are passed over."""
    examples = []
    for album in training_set:
        evidence, count = album.evidence, len(album.evidence.embeddings)
        typical = [row for row in dict.fromkeys(album.typical) if row < count and row not in album.irrelevant]
        marked = {*typical, *album.irrelevant}
        rows = typical + [row for row in range(count) if row not in marked][:_MOST_TRAINING_PHOTOS]
        if rows and album.event in catalogue.columns:
            features = extract_features(
                replace(evidence, embeddings=evidence.embeddings[rows], times=evidence.times[rows]), vocabulary
            )
            examples.append(
                TrainingExample(features, catalogue.columns[album.event], list(range(len(typical))), evidence)
            )
    return examples
