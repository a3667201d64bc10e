"""Runs every method and both papers' experiments over some splits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.evaluation.albums import Album
from eventrec.evaluation.metrics import Estimate, Outcome, Scores, confusion, score
from eventrec.evaluation.papers import Experiment
from eventrec.evaluation.protocol import Split
from eventrec.recognition.catalogue import Catalogue, Event
from eventrec.recognition.concepts import load_vocabulary
from eventrec.recognition.methods import DEFAULT_METHOD, DEFAULT_THRESHOLD, METHODS
from eventrec.recognition.recogniser import Recogniser
from eventrec.vision.space import Space, TextSpace


@dataclass(frozen=True)
class Row:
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
    ablation: dict[str, Row]
    rounds: dict[str, Row]
    confusion: dict[str, dict[str, int]]
    """Of the default method, summed over the seeds."""
    mistakes: list[Outcome]
    """The default method's wrong guesses and wrong tags."""


def evaluate_splits(
    splits: Sequence[Split], catalogue: Catalogue, space: Space, threshold: float = DEFAULT_THRESHOLD
) -> Evaluation:
    methods: dict[str, list[Outcome]] = defaultdict(list)
    ablation: dict[str, list[Outcome]] = defaultdict(list)
    rounds: dict[str, list[Outcome]] = defaultdict(list)
    photos: dict[str, list[int]] = defaultdict(list)
    vocabulary = load_vocabulary(catalogue, space)
    for split in splits:
        taught = {album.events[0] for album in split.train}
        extended = catalogue.customised([Event(event, event) for event in sorted(taught - set(catalogue.columns))], ())
        possible = {"prompts": isinstance(space, TextSpace), "selection": len(taught) > 1}
        for method in (method for method in METHODS if possible.get(method, True)):
            recogniser = Recogniser(extended, space, method, threshold, [album.lesson for album in split.train])
            methods[method] += judge_all(recogniser, split.test)
        experiment = Experiment(split, catalogue, vocabulary)
        for name, outcomes in experiment.ablation():
            ablation[name] += outcomes
        for name, outcomes, count in experiment.rounds():
            rounds[name] += outcomes
            photos[name].append(count)
    default = methods[DEFAULT_METHOD]
    return Evaluation(
        training_albums=len(splits[0].train),
        test_albums=len(splits[0].test),
        seeds=len(splits),
        methods={name: score(outcomes) for name, outcomes in methods.items()},
        ablation={name: _row(outcomes) for name, outcomes in ablation.items()},
        rounds={name: _row(outcomes, float(np.mean(photos[name]))) for name, outcomes in rounds.items()},
        confusion=confusion(default),
        mistakes=list(dict.fromkeys(outcome for outcome in default if outcome.pair[0] != outcome.pair[1])),
    )


def judge_all(recogniser: Recogniser, albums: Sequence[Album]) -> list[Outcome]:
    verdicts = [recogniser.judge(album.evidence) for album in albums]
    return [Outcome(a.name, a.events, v.candidates[0][0], v.event) for a, v in zip(albums, verdicts, strict=True)]


def _row(outcomes: list[Outcome], training_photos: float | None = None) -> Row:
    scores = score(outcomes)
    return Row(scores.accuracy, scores.macro_f1, training_photos)
