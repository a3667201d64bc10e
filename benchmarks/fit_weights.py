"""Fits the blend's weights, and scores them by cross-validation over sources: the first tables of docs/accuracy.md.

python benchmarks/fit_weights.py DATA [--write] [--ablations] [--set-aside]

The sources that are set aside take no part in any fit. Score them only when the work is done.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from accuracy_albums import load_samples, parser_for, print_table
from accuracy_sources import SourcedAlbum, built_albums, real_albums
from scipy.optimize import minimize
from scipy.sparse import csr_array

from eventrec.evaluation.judging import judge_album
from eventrec.evaluation.metrics import AlbumResult
from eventrec.recognition import fitting
from eventrec.recognition.blend.telling import WEIGHTS_FILE, TellingScorer, TellingWeights, concept_votes
from eventrec.recognition.catalogue import load_catalogue
from eventrec.recognition.features import extract_features
from eventrec.recognition.graphical.concepts import load_vocabulary
from eventrec.recognition.graphical.model import Variant
from eventrec.recognition.prompts import Prompts
from eventrec.recognition.recogniser import Recogniser
from eventrec.recognition.verdict import Verdict
from eventrec.vision.space import TextSpace

CATALOGUE = load_catalogue()
FEASTS = {event.id for event in CATALOGUE.events if event.family} - {"wedding", "graduation"}
FOLDS = 5
START = TellingWeights(
    scale=0.7,
    balance=1,
    neutral=0.5,
    everyday=0.5,
    graphical=0.1,
    gathering=0.3,
    portraits=0.3,
    backdrop=0.02,
    fit=2,
    clarity=0.5,
    shown=1,
    occasion_prior=1,
    gathering_prior=3,
    everyday_prior=100,
    strays_prior=10,
)
PULL = 0.3
"""Towards START, for each squared e-fold. It keeps a weight that few albums depend on from running away."""
MISLABELLED = 0.003
"""Bounds the loss of an album whose label no photo bears out."""
ABLATIONS = {
    "Without the graphical model": ({"graphical": 0}, Variant()),
    "Without its relevance": ({}, Variant(relevance="none")),
    "Without the need for a telling photo": ({"shown": 0}, Variant()),
    "Without guests and backdrops": ({"gathering": 0, "portraits": 0, "backdrop": 0}, Variant()),
}


class Judged(NamedTuple):
    album: SourcedAlbum
    verdict: Verdict
    looks: int

    def will_do(self, tag: str | None) -> bool:
        return AlbumResult(self.album.name, self.album.events, "", tag).tag_is_right


class WeightFit:
    """The log loss of the photos alone, since few albums have a date that can be trusted."""

    def __init__(self, albums: Sequence[SourcedAlbum], space: TextSpace, variant: Variant) -> None:
        vocabulary = load_vocabulary(CATALOGUE, space)
        self._albums, self._space, self._prompts = albums, space, Prompts(CATALOGUE, space)
        self._votes = concept_votes(vocabulary, variant)
        features = [extract_features(album.evidence, vocabulary) for album in albums]
        embeddings = np.concatenate([each.embeddings for each in features])
        photos, columns = np.unique(embeddings, axis=0, return_inverse=True)
        self._cosines, self._detections = self._prompts.cosines(photos), vocabulary.detect(photos)
        rows = np.repeat(range(len(albums)), [len(each.weights) for each in features])
        self._means = csr_array((np.concatenate([each.weights / each.distinct for each in features]), (rows, columns)))
        self._distinct = np.array([[each.distinct] for each in features], dtype=np.float32)
        self._accepted = np.array([[event in album.events for event in CATALOGUE.columns] for album in albums])
        sizes = Counter(album.source for album in albums if not album.built)
        self._counts = np.array([count_of(album, sizes[album.source]) for album in albums])
        sources = sorted({album.source for album in albums}, key=lambda source: (-sizes[source], source))
        self._folds = np.array([sources.index(album.source) % FOLDS for album in albums])

    def losses(self, weights: TellingWeights) -> np.ndarray:
        scorer = TellingScorer(CATALOGUE, weights, self._prompts, self._votes)
        means = self._means @ scorer.support_of(self._cosines, self._detections)
        right = (scorer.probabilities(means, self._distinct) * self._accepted).sum(axis=1, dtype=np.float64)
        return -self._counts * np.log(right + MISLABELLED)

    def best(self, fixed: dict[str, float], without_fold: int | None = None) -> TellingWeights:
        free = {name: value for name, value in asdict(START).items() if name not in fixed}

        def weights(steps: np.ndarray) -> TellingWeights:
            return replace(START, **fixed, **{n: free[n] * float(np.exp(s)) for n, s in zip(free, steps, strict=True)})

        def loss(steps: np.ndarray) -> float:
            return self.losses(weights(steps))[self._folds != without_fold].sum() + PULL * steps @ steps

        options = {"eps": 1e-3, "ftol": 1e-4, "maxiter": 40}
        return weights(minimize(loss, np.zeros(len(free)), method="L-BFGS-B", options=options).x)

    def cross_validate(self, fixed: dict[str, float]) -> tuple[list[Judged], float]:
        """Each album as judged with weights that never saw its source, and the mean log loss."""
        judged, loss = [], 0.0
        for fold in range(FOLDS):
            weights = self.best(fixed, fold)
            loss += self.losses(weights)[self._folds == fold].sum()
            with patch.multiple(fitting, load_weights=lambda w=weights: w, concept_votes=lambda *_: self._votes):
                recogniser = Recogniser(CATALOGUE, self._space)
            judged += judge(recogniser, [self._albums[row] for row in np.flatnonzero(self._folds == fold)])
        return judged, loss / self._counts.sum()


def count_of(album: SourcedAlbum, in_source: int) -> float:
    """A wrong tag is worse than none, so non-events count double. No photographer counts for more than 20 albums."""
    if album.built:
        return 0.15
    return (1 if album.clear else 0.6) * (1 if album.is_event else 2) * min(1, 20 / in_source)


def judge(recogniser: Recogniser, albums: Sequence[SourcedAlbum]) -> list[Judged]:
    """As `eventrec tag` does, with dates and places but without the folder's name."""
    return [Judged(album, *judge_album(recogniser, album.evidence, complete=False)) for album in albums]


def figures(judged: Sequence[Judged]) -> Iterator[tuple[str, str]]:
    def share(successes: list[bool]) -> str:
        return f"{100 * np.mean(successes):.0f} ({sum(successes)}/{len(successes)})" if successes else "–"

    real = [each for each in judged if not each.album.built]
    clear = [each for each in real if each.album.clear]
    events = [each for each in clear if each.album.is_event]
    yield "Best guess right", share([j.verdict.candidates[0][0] in j.album.events for j in events])
    yield "Written tags right", share([j.will_do(j.verdict.event) for j in clear if j.verdict.event])
    yield "Exact kind", share([j.verdict.event in j.album.events for j in events])
    yield "Kind or family", share([j.will_do(j.verdict.event) for j in events])
    yield "Feasts, weak ones too", share([j.will_do(j.verdict.event) for j in real if j.album.events[0] in FEASTS])
    yield "Wrong at 99%", share([not j.will_do(j.verdict.event) for j in clear if j.verdict.confidence >= 0.985])
    yield "Non-events tagged", share([bool(j.verdict.event) for j in real if not j.album.is_event])
    for how in ("among guests", "among portraits", "before a backdrop"):
        yield f"Built, {how}", share([j.will_do(j.verdict.event) for j in judged if j.album.built == how])
    yield "Built strays tagged", share([bool(j.verdict.event) for j in judged if j.album.built == "strays"])
    yield "Looks in a clear album", f"{np.mean([j.looks for j in clear]):.1f}"


def print_figures(title: str, columns: dict[str, Sequence[Judged]]) -> None:
    tables = [dict(figures(judged)) for judged in columns.values()]
    print_table(title, ["Per cent", *columns], [[name, *(table[name] for table in tables)] for name in tables[0]])


def print_calibration(judged: Sequence[Judged]) -> None:
    rows = []
    for low, high in ((0.3, 0.7), (0.7, 0.9), (0.9, 0.985), (0.985, 1)):
        within = [j for j in judged if not j.album.built and low < j.verdict.confidence <= high]
        right = sum(j.will_do(j.verdict.event or j.verdict.candidates[0][0]) for j in within)
        rows.append([f"{low}–{high}", str(len(within)), str(right)])
    print_table("Calibration on real albums, the weak ones too", ["Confidence", "Albums", "Right"], rows)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--write", action="store_true", help="fit on all sources but those set aside, and save")
    parser.add_argument("--ablations", action="store_true", help="also cross-validate without each part")
    parser.add_argument("--set-aside", action="store_true", help="only score the saved weights on those sources")
    options = parser.parse_args()
    samples = load_samples(options.data, "siglip2", options.cache)
    real, aside = real_albums(options.data, samples)
    if options.set_aside:
        print_figures("Set aside", {"Blend": judge(Recogniser(CATALOGUE, samples.space), aside)})
        return
    albums = [*real, *built_albums(real, samples)]
    if options.write:
        weights = asdict(WeightFit(albums, samples.space, Variant()).best({}))
        lines = [f"{name} = {round(value, 3)}\n" for name, value in weights.items()]
        WEIGHTS_FILE.write_text("".join(["# Written by benchmarks/fit_weights.py; see blend/telling.py.\n", *lines]))
    variants = {"Blend": ({}, Variant())} | (ABLATIONS if options.ablations else {})
    results = {name: WeightFit(albums, samples.space, v).cross_validate(fixed) for name, (fixed, v) in variants.items()}
    columns = {name: judged for name, (judged, _) in results.items()}
    columns |= {m: judge(Recogniser(CATALOGUE, samples.space, m), albums) for m in ("prompts", "graphical")}
    print_figures("Cross-validation by source", columns)
    print_table("Log loss", ["Variant", "Mean"], [[name, f"{loss:.3f}"] for name, (_, loss) in results.items()])
    print_calibration(columns["Blend"])


if __name__ == "__main__":
    main()
