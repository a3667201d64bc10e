"""The photos of each labelled album from which active selection starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.arrays import Floats, log_mean_exp
from eventrec.recognition.features import TrainingExample
from eventrec.recognition.graphical.model import GraphicalModel

_MOST_SEEDS = 5


@dataclass(frozen=True)
class SeededAlbum:
    photos: Floats
    """(photos, dimensions), of length one."""
    event: int
    seeds: Sequence[int]
    """The rows to start from. The others form the pool."""


def choose_seeds(examples: Sequence[TrainingExample], graphical: GraphicalModel) -> list[SeededAlbum]:
    """Pick the seed photos that the second paper picks by hand: the user's, then the graphical model's strongest."""
    albums = []
    for example in examples:
        likelihood = graphical.log_likelihood(example.features.detections)
        strength = likelihood[:, example.event] - log_mean_exp(likelihood)[:, 0]
        strongest = [int(row) for row in np.argsort(-strength) if row not in example.typical]
        wanted = min(_MOST_SEEDS, math.ceil(len(strength) / 3)) - len(example.typical)
        albums.append(
            SeededAlbum(example.features.embeddings, example.event, example.typical + strongest[: max(wanted, 0)])
        )
    return albums
