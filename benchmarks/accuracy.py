"""Each method and backbone, the stopping rule, and both papers' experiments: tables of docs/accuracy.md.

python benchmarks/accuracy.py DATA
"""

from collections import defaultdict

import numpy as np
from accuracy_albums import ACCEPTED, Samples, album_of, arguments, load_samples, pick, print_table, spread

from eventrec.evaluation.albums import EmbeddedAlbum
from eventrec.evaluation.judging import judge_album, judge_all
from eventrec.evaluation.metrics import score
from eventrec.evaluation.papers import Experiment
from eventrec.evaluation.protocol import Split
from eventrec.recognition.catalogue import NO_EVENT, load_catalogue
from eventrec.recognition.graphical.concepts import load_vocabulary
from eventrec.recognition.recogniser import Recogniser
from eventrec.recognition.selection.rounds import fit_selection
from eventrec.vision.space import TextSpace

CATALOGUE = load_catalogue()


def untaught_sets(samples: Samples, seeds: int) -> dict[str, list[EmbeddedAlbum]]:
    sets = defaultdict(list, {"real": samples.real})
    singles, everyday = np.concatenate(list(samples.classes.values())), samples.everyday
    wedding = next(album.evidence.embeddings for album in samples.real if "wedding" in album.events)
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        for name, albums in samples.cut(random, 9).items():
            for photos in albums[:2]:
                sets["built"].append(album_of(name, ACCEPTED[name], photos))
                strays = pick(random, singles, 3), pick(random, everyday, 3)
                sets["40% irrelevant"].append(album_of(name, ACCEPTED[name], photos, *strays))
                if name in ("party", "family-gathering"):
                    sets["25% wedding"].append(album_of(name, ["wedding"], photos, pick(random, wedding, 3)))
        for _ in range(20):
            strays = pick(random, singles, random.integers(4, 12)), pick(random, everyday, random.integers(6))
            sets["strays"].append(album_of("strays", [NO_EVENT], *strays))
    return sets


def untaught_row(name: str, recogniser: Recogniser, sets: dict[str, list[EmbeddedAlbum]]) -> list[str]:
    cells = [name]
    for albums in sets.values():
        scores = score(judge_all(recogniser, albums))
        found = [scores.accuracy, scores.coverage, scores.precision] if scores.accuracy else []
        found += [scores.false_tags] if scores.false_tags else []
        cells.append(" / ".join(f"{100 * estimate.value:.0f}" if estimate else "–" for estimate in found))
    return cells


def untaught(samples: Samples, seeds: int) -> None:
    sets = untaught_sets(samples, seeds)
    has_text = isinstance(samples.space, TextSpace)
    methods = ("blend", "prompts", "graphical") if has_text else ("blend",)
    rows = [untaught_row(method, Recogniser(CATALOGUE, samples.space, method), sets) for method in methods]
    headings = ["Method", *(f"{name} ({len(albums)})" for name, albums in sets.items())]
    print_table("Untaught: accuracy / coverage / precision / non-events tagged", headings, rows)


def stopping(samples: Samples, seeds: int) -> None:
    recogniser, sets = Recogniser(CATALOGUE, samples.space), defaultdict(list)
    singles = np.concatenate(list(samples.classes.values()))
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        sets["real, 12 photos or more"] += [a.evidence.embeddings for a in samples.real if a.evidence.photos >= 12]
        for photos in samples.classes.values():
            sets["built, whole class"].append(photos)
            parts = pick(random, photos, 24), pick(random, singles, 8), pick(random, samples.everyday, 8)
            sets["built, 40% irrelevant"].append(np.concatenate(parts))
    random, rows = np.random.default_rng(0), []
    for name, albums in sets.items():
        looked, clear, agree = [], [], []
        for evidence in (album_of(name, (), random.permutation(photos)).evidence for photos in albums):
            sampled, analysed = judge_album(recogniser, evidence, complete=False)
            complete = recogniser.judge(evidence)
            looked.append(analysed)
            clear += [analysed] if complete.doubt < 0.01 else []
            agree += [sampled.event == complete.event] if sampled.event or complete.event else []
        sizes = (np.mean([len(photos) for photos in albums]), np.mean(looked), np.median(clear or looked))
        rows.append([name, *(f"{size:.0f}" for size in sizes), f"{100 * np.mean(agree):.1f}"])
    headings = ["Albums", "Photos", "Looked at, mean", "Looked at in clear albums, median", "Same tag"]
    print_table("Sampling until settled; agreement on albums that either way tags", headings, rows)


def noisy_split(samples: Samples, seed: int, source: str) -> Split:
    """Albums of six photos of a class and then four irrelevant ones. No photo is on both sides."""
    random = np.random.default_rng(seed)
    cut = samples.cut(random, 6)
    sides = [{name: albums[: min(3, len(albums) - 1)] for name, albums in cut.items()}]
    sides.append({name: albums[len(sides[0][name]) :] for name, albums in cut.items()})
    unrelated = random.permutation(np.concatenate([album.evidence.embeddings for album in samples.unrelated]))
    built = []
    for side, pool in zip(sides, np.array_split(unrelated, 2), strict=True):
        built.append([])
        for name, albums in side.items():
            if source == "other classes":
                pool = np.concatenate([photos for other in side if other != name for photos in side[other]])
            built[-1] += [album_of(f"{name}/{i}", [name], p, pick(random, pool, 4)) for i, p in enumerate(albums)]
    return Split(*built)


def papers(samples: Samples, seeds: int) -> None:
    vocabulary = load_vocabulary(CATALOGUE, samples.space)
    sources = ("unrelated albums", "other classes")
    results = defaultdict(lambda: defaultdict(list))
    for source in sources:
        for seed in range(seeds):
            experiment = Experiment(noisy_split(samples, seed, source), CATALOGUE, vocabulary)
            for name, guessed, *_ in (*experiment.ablation(), *experiment.rounds()):
                results[name][source].append(np.mean([result.guess in result.events for result in guessed]))
            chosen = fit_selection(experiment.seeded_albums()).trained_on.reshape(-1, 10)
            results["irrelevant among the selected"][source].append(chosen[:, 6:].sum() / chosen.sum())
    rows = [[name, *(spread(values[source]) for source in sources)] for name, values in results.items()]
    print_table("The papers' experiments, by where the 40% irrelevant photos come from", ["Variant", *sources], rows)


if __name__ == "__main__":
    options = arguments(__doc__, ["siglip2", "resnet50", "vgg16"])
    for backbone in options.backbones:
        print(f"\n# {backbone}")
        loaded = load_samples(options.data, backbone, options.cache)
        for measure in (untaught, stopping, papers):
            measure(loaded, options.seeds)
