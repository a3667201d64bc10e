"""The two papers' own experiments: a choice among the training albums' events, with no help from the catalogue."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from sklearn.svm import LinearSVC

from eventrec.evaluation.metrics import AlbumResult
from eventrec.evaluation.protocol import Split
from eventrec.recognition.catalogue import NO_EVENT, Catalogue
from eventrec.recognition.features import TrainingExample, extract_features
from eventrec.recognition.graphical.concepts import Vocabulary
from eventrec.recognition.graphical.model import GraphicalModel, Variant, fit_graphical
from eventrec.recognition.selection.rounds import (
    MOST_ROUNDS,
    PENALTY,
    Classifier,
    selection_rounds,
    validated_rounds,
)
from eventrec.recognition.selection.seeds import SeededAlbum, choose_seeds

ABLATION = {
    "objects": Variant(scenes=False, relevance="none"),
    "scenes": Variant(objects=False, relevance="none"),
    "both": Variant(relevance="none"),
    "both, relevance": Variant(relevance="paper"),
    "both, rescaled relevance": Variant(relevance="rescaled"),
    "both, weighted by relevance": Variant(relevance="weighted"),
}


class Experiment:
    """Without training albums, the graphical model falls back on the catalogue's counts, and nothing is selected."""

    def __init__(self, split: Split, catalogue: Catalogue, vocabulary: Vocabulary) -> None:
        train, self._test = ([a for a in albums if NO_EVENT not in a.events] for albums in (split.train, split.test))
        self._events = sorted({album.events[0] for album in train})
        self._prior = np.zeros((len(self._events), len(vocabulary.names)), dtype=np.float32)
        if not train:
            self._events, self._prior = list(catalogue.columns)[:-1], vocabulary.expected[:-1]
        self._is_scene = vocabulary.is_scene
        self._examples = [
            TrainingExample(extract_features(a.evidence, vocabulary), self._events.index(a.events[0]), [], a.evidence)
            for a in train
        ]
        self._test_features = [extract_features(album.evidence, vocabulary) for album in self._test]

    def ablation(self) -> Iterator[tuple[str, list[AlbumResult]]]:
        detections = [features.mean(features.detections) for features in self._test_features]
        for name, variant in ABLATION.items():
            model = self._graphical(variant)
            yield name, self._results([int(model.log_likelihood(album).argmax()) for album in detections])

    def seeded_albums(self) -> list[SeededAlbum]:
        return choose_seeds(self._examples, self._graphical(Variant()))

    def rounds(self) -> Iterator[tuple[str, list[AlbumResult], int]]:
        """Each round, then the one that the stopping rule picks, then all photos; each with its count of photos."""
        if len({example.event for example in self._examples}) < 2:
            return
        albums = self.seeded_albums()
        rounds = list(islice(selection_rounds(albums), MOST_ROUNDS))
        rounds += rounds[-1:] * (MOST_ROUNDS - len(rounds))
        classifiers: dict[str, Classifier] = {f"round {number}": c for number, c in enumerate(rounds, start=1)}
        classifiers["stopping rule"] = rounds[validated_rounds(albums) - 1]
        classifiers["all photos"] = _trained_on_everything(albums)
        for name, classifier in classifiers.items():
            guesses = [classifier.predict(features.embeddings) for features in self._test_features]
            yield name, self._results(guesses), int(classifier.trained_on.sum())

    def _graphical(self, variant: Variant) -> GraphicalModel:
        return fit_graphical(self._prior, self._is_scene, [example.counts for example in self._examples], variant)

    def _results(self, guesses: list[int]) -> list[AlbumResult]:
        return [
            AlbumResult(a.name, a.events, self._events[guess]) for a, guess in zip(self._test, guesses, strict=True)
        ]


def _trained_on_everything(albums: list[SeededAlbum]) -> Classifier:
    """The baseline. It needs no support vectors, so it can use a solver that copes with PEC's 50,000 photos."""
    photos = np.concatenate([album.photos for album in albums])
    labels = np.concatenate([np.full(len(album.photos), album.event) for album in albums])
    events = np.unique(labels)
    svm = LinearSVC(loss="hinge", C=PENALTY, class_weight="balanced", tol=1e-2, max_iter=20_000, random_state=0)
    planes = np.array(
        [np.append(svm.fit(photos, labels == event).coef_, svm.intercept_) for event in events], np.float32
    )
    return Classifier(events, planes[:, :-1], planes[:, -1], np.ones(len(photos), dtype=np.bool_))
