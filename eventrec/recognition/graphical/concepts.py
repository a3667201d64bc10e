"""Objects and scenes: their vocabulary, their detection from an embedding, and what the catalogue expects of them."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eventrec.arrays import Floats, normalise, softmax, unit
from eventrec.recognition.catalogue import DATA, Catalogue
from eventrec.recognition.prompts import LOGIT_SCALE, composition
from eventrec.vision.space import ImageNetSpace, Space, TextSpace

_CONCEPTS_PER_DESCRIPTION = 4


@dataclass(frozen=True)
class Vocabulary:
    names: Sequence[str]
    is_scene: NDArray[np.bool_]
    """(concepts,). The others are objects."""
    score: Callable[[Floats], Floats]
    """From raw embeddings to (photos, concepts) scores between zero and one."""
    least_score: float
    listed: Floats
    """(classes + 1, concepts): the catalogue's idea of the scores of a photo that shows a class, or is neutral."""
    expected: Floats
    """(classes, concepts): the same for any photo of a class's albums. Zero for an event that it knows nothing of."""

    def detect(self, embeddings: Floats) -> Floats:
        """(photos, concepts): the score of each concept that is detected, and zero for the others."""
        scores = self.score(embeddings)
        return scores * (scores >= self.least_score)


def load_vocabulary(catalogue: Catalogue, space: Space) -> Vocabulary:
    """The objects and scenes that this backbone can see."""
    return _from_texts(catalogue, space) if isinstance(space, TextSpace) else _from_imagenet(catalogue, space)


def _from_texts(catalogue: Catalogue, space: TextSpace) -> Vocabulary:
    objects, scenes = _all_names("objects"), _all_names("scenes")
    texts = space.embed_texts(objects + scenes)
    weights = np.ascontiguousarray(LOGIT_SCALE * texts.T)
    object_texts, scene_texts = np.split(texts, [len(objects)])

    def score(embeddings: Floats) -> Floats:
        logits = unit(embeddings) @ weights
        return np.hstack([softmax(logits[:, : len(objects)]), softmax(logits[:, len(objects) :])])

    listed = [
        normalise(_listed_texts(catalogue, space, "objects", objects, object_texts)),
        normalise(_listed_texts(catalogue, space, "scenes", scenes, scene_texts)),
    ]
    expected = np.hstack([_expected(catalogue, branch) for branch in listed])
    return Vocabulary(objects + scenes, np.arange(len(texts)) >= len(objects), score, 0.01, np.hstack(listed), expected)


def _listed_texts(catalogue: Catalogue, space: TextSpace, branch: str, names: list[str], texts: Floats) -> Floats:
    column = {name: index for index, name in enumerate(names)}
    listed = np.zeros((len(catalogue.classes) + 1, len(names)), dtype=np.float32)
    for row, text in enumerate(_lists(catalogue, branch)):
        for rank, name in enumerate(_split(text)):
            listed[row, column[name]] = _frequency(rank)
    for row, event in enumerate(catalogue.classes):
        if event.descriptions and not listed[row].any():
            # The user's own event: expect the concepts that lie nearest to its descriptions.
            centre = texts.mean(axis=0)
            nearness = (space.embed_texts(event.descriptions) - centre) @ unit(texts - centre).T
            for nearest in np.argsort(-nearness, axis=1)[:, :_CONCEPTS_PER_DESCRIPTION]:
                listed[row, nearest] += [_frequency(rank) for rank in range(len(nearest))]
    return listed


def _from_imagenet(catalogue: Catalogue, space: ImageNetSpace) -> Vocabulary:
    names = [label.split(",")[0] for label in space.labels]
    column = {name: index for index, name in reversed(list(enumerate(names)))}

    def runs(text: str) -> list[slice]:
        entries = [entry.split("..") for entry in _split(text)]
        return [slice(column[ends[0]], column[ends[-1]] + 1) for ends in entries if column.keys() >= set(ends)]

    is_scene = np.zeros(len(names), dtype=np.bool_)
    for run in runs(_tables()["imagenet_scenes"]):
        is_scene[run] = True
    listed = np.zeros((len(catalogue.classes) + 1, len(names)), dtype=np.float32)
    for row, text in enumerate(_lists(catalogue, "imagenet")):
        for rank, run in enumerate(runs(text)):
            listed[row, run] += _frequency(rank) / np.sqrt(listed[row, run].size)

    def score(embeddings: Floats) -> Floats:
        # ImageNet lacks most of what albums show, so a CNN's weaker guesses matter. The root gives them a say.
        return np.sqrt(softmax(embeddings @ space.weights.T + space.bias))

    return Vocabulary(names, is_scene, score, 0.1, normalise(listed), _expected(catalogue, listed))


def _expected(catalogue: Catalogue, listed: Floats) -> Floats:
    """Mix the lists as albums mix photos, so that Christmas expects some of what a family gathering shows."""
    known = listed[:-1].any(axis=1, keepdims=True)
    return normalise(composition(catalogue) @ normalise(listed) * known)


def _frequency(rank: int) -> float:
    return 1 / (rank + 4)


def _all_names(branch: str) -> list[str]:
    tables = [_tables()["neutral"], *_tables()["events"].values()]
    return list(dict.fromkeys(name for table in tables for name in _split(table[branch])))


def _lists(catalogue: Catalogue, kind: str) -> list[str]:
    """The list of each class, then that of the neutral photos."""
    tables = _tables()
    return [tables["events"].get(event, {}).get(kind, "") for event in catalogue.columns] + [tables["neutral"][kind]]


def _split(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((DATA / "concepts.toml").read_text(encoding="utf-8"))
