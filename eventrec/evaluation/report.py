"""Runs every method and both papers' experiments over some splits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.evaluation.judging import judge_all
from eventrec.evaluation.metrics import AlbumResult, Estimate, Scores, confusion, score
from eventrec.evaluation.papers import Experiment
from eventrec.evaluation.protocol import Split
from eventrec.recognition.catalogue import Catalogue, Event
from eventrec.recognition.graphical.concepts import load_vocabulary
from eventrec.recognition.methods import DEFAULT_METHOD, DEFAULT_THRESHOLD, METHODS
from eventrec.recognition.recogniser import Recogniser
from eventrec.vision.space import Space, TextSpace


@dataclass(frozen=True)
class ScoreRow:
    accuracy: Estimate | None
    macro_f1: Estimate | None
    training_photos: float | None = None


@dataclass(frozen=True)
class Evaluation:
    training_albums: int
    test_albums: int
    seeds: int
    methods: dict[str, Scores]
    """As `eventrec tag` would do, among all the catalogue's events, with the training albums as answers."""
    ablation: dict[str, ScoreRow]
    rounds: dict[str, ScoreRow]
    confusion: dict[str, dict[str, int]]
    """Of the default method, summed over the seeds."""
    mistakes: list[AlbumResult]
    """The default method's wrong guesses and wrong tags."""


def evaluate_splits(
    splits: Sequence[Split], catalogue: Catalogue, space: Space, threshold: float = DEFAULT_THRESHOLD
) -> Evaluation:
    methods: dict[str, list[AlbumResult]] = defaultdict(list)
    ablation: dict[str, list[AlbumResult]] = defaultdict(list)
    rounds: dict[str, list[AlbumResult]] = defaultdict(list)
    photos: dict[str, list[int]] = defaultdict(list)
    vocabulary = load_vocabulary(catalogue, space)
    for split in splits:
        taught = {album.events[0] for album in split.train}
        extended = catalogue.customised([Event(event, event) for event in sorted(taught - set(catalogue.columns))], ())
        possible = {"prompts": isinstance(space, TextSpace), "selection": len(taught) > 1}
        for method in (method for method in METHODS if possible.get(method, True)):
            recogniser = Recogniser(extended, space, method, threshold, [album.labelled for album in split.train])
            methods[method] += judge_all(recogniser, split.test)
        experiment = Experiment(split, catalogue, vocabulary)
        for name, results in experiment.ablation():
            ablation[name] += results
        for name, results, count in experiment.rounds():
            rounds[name] += results
            photos[name].append(count)
    default = methods[DEFAULT_METHOD]
    return Evaluation(
        training_albums=len(splits[0].train),
        test_albums=len(splits[0].test),
        seeds=len(splits),
        methods={name: score(results) for name, results in methods.items()},
        ablation={name: _row(results) for name, results in ablation.items()},
        rounds={name: _row(results, float(np.mean(photos[name]))) for name, results in rounds.items()},
        confusion=confusion(default),
        mistakes=list(dict.fromkeys(result for result in default if result.pair[0] != result.pair[1])),
    )


def _row(results: list[AlbumResult], training_photos: float | None = None) -> ScoreRow:
    scores = score(results)
    return ScoreRow(scores.accuracy, scores.macro_f1, training_photos)
