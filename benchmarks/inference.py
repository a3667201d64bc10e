"""How long recognition takes once photos are embedded. Set OMP_NUM_THREADS=1 for one core.

python benchmarks/inference.py DATA
"""

import time
from collections.abc import Callable

import numpy as np
from accuracy_albums import Samples, album_of, arguments, load_samples, print_table

from eventrec.arrays import unit
from eventrec.evaluation.albums import EmbeddedAlbum
from eventrec.recognition.catalogue import Event, load_catalogue
from eventrec.recognition.graphical.concepts import load_vocabulary
from eventrec.recognition.graphical.model import Variant, fit_graphical
from eventrec.recognition.questions import choose_questions
from eventrec.recognition.recogniser import Recogniser

PEC_ALBUM = 76


def timed(title: str, work: Callable[[], object], runs: int = 5) -> list[str]:
    walls, cpus = [], []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return [title, f"{1000 * np.median(walls):.1f}", f"{1000 * np.median(cpus):.1f}"]


def albums_of(samples: Samples, count: int, size: int) -> list[EmbeddedAlbum]:
    """Noise keeps a photo that is drawn twice from being a near-duplicate, which would be less work."""
    random, names, albums = np.random.default_rng(0), list(samples.classes), []
    for name in (names[index % len(names)] for index in range(count)):
        photos = random.choice(samples.classes[name], size)
        noise = random.standard_normal(photos.shape, dtype=np.float32) * photos.std() / 4
        albums.append(album_of(name, [f"own-{name}"], photos + noise))
    return albums


def measure(samples: Samples) -> list[list[str]]:
    catalogue = load_catalogue().customised([Event(f"own-{name}", name) for name in samples.classes], ())
    vocabulary = load_vocabulary(catalogue, samples.space)
    model = fit_graphical(vocabulary.expected, vocabulary.is_scene, [], Variant())
    stored = [vocabulary.detect(album.evidence.embeddings) for album in albums_of(samples, 140, PEC_ALBUM)]
    untaught, library = Recogniser(catalogue, samples.space), albums_of(samples, 2000, 30)
    all_answers = [album.labelled for album in library]
    some_answers = all_answers[:100]
    small, large, huge = (albums_of(samples, 1, size)[0].evidence for size in (8, 2000, 20_000))
    centres = np.stack([unit(album.evidence.embeddings).mean(axis=0) for album in library] * 10)
    doubt = np.random.default_rng(0).random(len(centres), dtype=np.float32)

    def infer() -> list[int]:
        return [model.log_likelihood(detections.sum(axis=0)).argmax() for detections in stored]

    def judge_again() -> list[object]:
        recogniser = Recogniser(catalogue, samples.space, training_set=some_answers)
        return [recogniser.judge(album.evidence) for album in library]

    def ask(albums: int) -> list[int]:
        return choose_questions(centres[:albums], doubt[:albums], centres[:100], 20)

    return [
        timed(f"Graphical model, 140 albums of {PEC_ALBUM} photos, from stored detections", infer),
        timed("Set up, untaught", lambda: Recogniser(catalogue, samples.space)),
        timed("Judge 8 photos", lambda: untaught.judge(small)),
        timed("Judge 2,000 photos", lambda: untaught.judge(large)),
        timed("Judge 20,000 photos", lambda: untaught.judge(huge)),
        timed("Fit 100 answers, judge 2,000 albums of 30 photos", judge_again, runs=1),
        timed("Fit 100 answers", lambda: Recogniser(catalogue, samples.space, training_set=some_answers)),
        timed("Fit 2,000 answers", lambda: Recogniser(catalogue, samples.space, training_set=all_answers), runs=1),
        timed("Choose 20 questions among 2,000 albums", lambda: ask(2000)),
        timed("Choose 20 questions among 20,000 albums", lambda: ask(20_000)),
    ]


if __name__ == "__main__":
    options = arguments(__doc__, ["siglip2"])
    for backbone in options.backbones:
        print_table(backbone, ["Work", "ms", "CPU ms"], measure(load_samples(options.data, backbone, options.cache)))
