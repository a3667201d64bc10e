"""What the fast path costs in accuracy: int8 with sampling, against fp32 on every photo.

python benchmarks/fidelity.py DATA [--cache FOLDER]
"""

import numpy as np
from accuracy_albums import ACCEPTED, album_of, arguments, load_samples, print_table

from eventrec.arrays import unit
from eventrec.evaluation.judging import judge_album
from eventrec.evaluation.metrics import AlbumResult
from eventrec.recognition.catalogue import NO_EVENT, load_catalogue
from eventrec.recognition.recogniser import Recogniser


def agreement(recogniser, exact, fast, seeds):
    """The share with the same tag among the albums that the fast path tags, and among those that either path tags."""
    pairs = []
    for reference, album in zip(exact, fast, strict=True):
        expected = recogniser.judge(reference.evidence).event
        for seed in range(seeds):
            shuffled = album_of("", [], np.random.default_rng(seed).permutation(album.evidence.embeddings))
            pairs.append((expected, judge_album(recogniser, shuffled.evidence, complete=False)[0].event))
    return np.mean([a == b for a, b in pairs if b]), np.mean([a == b for a, b in pairs if a or b])


def accuracies(recogniser, samples):
    singles = [
        recogniser.judge(album_of("", [], photo[None]).evidence).candidates[0][0] in ACCEPTED[name]
        for name, photos in samples.classes.items()
        for photo in photos
    ]
    verdicts = [(recogniser.judge(album.evidence), album.events) for album in samples.real]
    events = [(verdict, accepted) for verdict, accepted in verdicts if NO_EVENT not in accepted]
    return (
        np.mean(singles),
        np.mean([verdict.candidates[0][0] in accepted for verdict, accepted in events]),
        np.mean([verdict.event is not None for verdict, _ in events]),
        np.mean([AlbumResult("", accepted, "", v.event).tag_is_right for v, accepted in verdicts if v.event]),
    )


def built(samples, size, cuts=20):
    cut = (samples.cut(np.random.default_rng(seed), size) for seed in range(cuts))
    return [album_of(name, [name], photos) for each in cut for name, albums in each.items() for photos in albums]


if __name__ == "__main__":
    options = arguments(__doc__, ["siglip2"])
    for backbone in options.backbones:
        exact, fast = (load_samples(options.data, backbone, options.cache, precision) for precision in ("fp32", "auto"))
        model = Recogniser(load_catalogue(), exact.space)
        cosines = [(unit(exact.classes[name]) * unit(fast.classes[name])).sum(axis=1) for name in ACCEPTED]
        print(f"\n{backbone}: mean cosine {np.concatenate(cosines).mean():.3f}")
        rows = [
            [name, *(f"{share:.1%}" for share in accuracies(model, each))]
            for name, each in (("fp32", exact), ("Default", fast))
        ]
        print_table("Every photo", ["Network", "Single photos", "Real: accuracy", "Coverage", "Precision"], rows)
        sets = {"Real": (exact.real, fast.real), "Built, 24 photos": (built(exact, 24), built(fast, 24))}
        rows = [
            [name, *(f"{share:.1%}" for share in agreement(model, *pair, options.seeds))] for name, pair in sets.items()
        ]
        print_table("Sampled default against complete fp32", ["Albums", "Same tag, of its tags", "Of either's"], rows)
