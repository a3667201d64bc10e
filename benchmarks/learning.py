"""What answers teach, what they harm, and how well questions are chosen: the learning tables of docs/accuracy.md.

python benchmarks/learning.py DATA
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from accuracy_albums import ACCEPTED, Samples, album_of, arguments, load_samples, pick, print_table, spread
from accuracy_sources import real_albums

from eventrec.arrays import unit
from eventrec.evaluation.albums import EmbeddedAlbum
from eventrec.evaluation.judging import judge_all
from eventrec.recognition import fitting
from eventrec.recognition.blend import resemblance
from eventrec.recognition.catalogue import NO_EVENT, Event, load_catalogue
from eventrec.recognition.questions import choose_questions
from eventrec.recognition.reasons import WORTH_ASKING
from eventrec.recognition.recogniser import Recogniser

MEANINGLESS = {name: f"event-{number}" for number, name in enumerate(ACCEPTED)}
QUESTIONS = (0, 5, 10, 15, 20, 30)


def taught_by(samples: Samples, answers: Sequence[EmbeddedAlbum]) -> Recogniser:
    catalogue = load_catalogue()
    own = sorted({album.events[0] for album in answers} - set(catalogue.columns))
    catalogue = catalogue.customised([Event(event, event) for event in own], ())
    return Recogniser(catalogue, samples.space, training_set=[album.labelled for album in answers])


def right(recogniser: Recogniser, albums: Iterable[EmbeddedAlbum]) -> np.ndarray:
    """The shares of albums with the right best guess, and with the right tag."""
    results = judge_all(recogniser, [album for album in albums if NO_EVENT not in album.events])
    return np.mean([(result.guess in result.events, result.tag in result.events) for result in results], axis=0)


def teaching(samples: Samples, seeds: int) -> None:
    results, changes = defaultdict(list), defaultdict(list)
    untaught = taught_by(samples, [])

    def change(recogniser: Recogniser, albums: list[EmbeddedAlbum]) -> np.ndarray:
        return right(recogniser, albums) - right(untaught, albums)

    for seed in range(seeds):
        random = np.random.default_rng(seed)
        cut = samples.cut(random)
        own = {name: [album_of(name, [MEANINGLESS[name]], photos) for photos in cut[name]] for name in cut}
        known = {name: [album_of(name, ACCEPTED[name], photos) for photos in cut[name]] for name in cut}
        strays = np.concatenate([album.evidence.embeddings for album in samples.unrelated])
        noisy = {n: [album_of(n, [MEANINGLESS[n]], photos, pick(random, strays, 5)) for photos in cut[n]] for n in cut}
        for title, source, each, wrong in (
            ("one album each", own, 1, 0),
            ("one album each, one answer in 14 wrong", own, 1, 1),
            ("three albums each", own, 3, 0),
            ("three albums each, one answer in ten wrong", own, 3, 4),
            ("three albums each, 40% irrelevant photos", noisy, 3, 0),
        ):
            answers = [album for albums in source.values() for album in albums[: min(each, len(albums) - 1)]]
            others = [album for albums in source.values() for album in albums[min(each, len(albums) - 1) :]]
            for index in random.permutation(len(answers))[:wrong]:
                mistakes = [event for event in MEANINGLESS.values() if event not in answers[index].events]
                answers[index] = replace(answers[index], events=(str(random.choice(mistakes)),))
            recogniser = taught_by(samples, answers)
            results[title].append(right(recogniser, others))
            if each == 3:
                with patch.object(resemblance, "_GRAPHICAL", 0):
                    results[f"{title}, without the graphical model"].append(right(recogniser, others))
                selects = isinstance(samples.space, fitting._BLEND_SELECTS_IN)
                with patch.object(fitting, "_BLEND_SELECTS_IN", () if selects else object):
                    variant = f"{title}, {'without' if selects else 'with'} selection"
                    results[variant].append(right(taught_by(samples, answers), others))
            if source is own and not wrong:
                changes[f"14 events, {title}; unrelated real albums"].append(change(recogniser, samples.unrelated))
        names = list(random.permutation(list(cut)))
        recogniser = taught_by(samples, [own[name][0] for name in names[:7]])
        changes["7 events; the other 7"].append(change(recogniser, [a for name in names[7:] for a in known[name]]))
        for name in names[:4]:
            same = [album_of(name, [MEANINGLESS[name]], pick(random, samples.classes[name], 8)) for _ in range(20)]
            recogniser = taught_by(samples, same)
            others = [album for other in names if other != name for album in known[other]]
            changes["20 answers for one event; the other 13"].append(change(recogniser, others))
            changes["20 answers for one event; unrelated real albums"].append(change(recogniser, samples.unrelated))

    events = [album for album in samples.real if NO_EVENT not in album.events]
    for example in events:
        own_albums = [replace(album, events=("own",)) for album in events if album.events == example.events]
        recogniser = taught_by(samples, [replace(example, events=("own",))])
        if len(own_albums) > 1:
            results["one real album"].append(right(recogniser, (a for a in own_albums if a.name != example.name)))
        others = [album for album in events if set(album.events).isdisjoint(example.events)]
        changes["one real album; real albums of other events"].append(change(recogniser, others))

    for title, table, sign in (("Own events", results, ""), ("Change on untaught events, points", changes, "+")):
        rows = [[name, *(spread(column, sign) for column in np.transpose(values))] for name, values in table.items()]
        print_table(title, ["Taught with", "Best guess right", "Tag right"], rows)


def answer_questions(samples: Samples, library: list[EmbeddedAlbum], order: Sequence[int] | None) -> list[float]:
    """The share of the library's albums with the right tag, or rightly none, after each count of QUESTIONS.

    Questions come in ``order``, or else are chosen one by one. Answered albums are left out of the score.
    """
    centres = np.stack([unit(album.evidence.embeddings).mean(axis=0) for album in library])
    photos = np.array([album.evidence.photos for album in library])
    asked, scores = [], []
    for count in range(QUESTIONS[-1] + 1):
        if order is not None and count not in QUESTIONS:
            continue
        asked = asked if order is None else list(order[:count])
        recogniser = taught_by(samples, [library[index] for index in asked])
        rest = [index for index in range(len(library)) if index not in asked]
        verdicts = {index: recogniser.judge(library[index].evidence) for index in rest}
        if count in QUESTIONS:
            scores.append(np.mean([(v.event or NO_EVENT) in library[i].events for i, v in verdicts.items()]))
        if order is None:
            doubt = np.array([verdict.doubt for verdict in verdicts.values()])
            asked += [rest[row] for row in choose_questions(centres[rest], doubt, centres[asked], 1, photos[rest])]
    return scores


def questions(samples: Samples, seeds: int) -> None:
    catalogue = load_catalogue()
    namings = {
        "the classes' names": {name: ACCEPTED[name] if name in catalogue.columns else (name,) for name in ACCEPTED},
        "meaningless names": {name: (event,) for name, event in MEANINGLESS.items()},
    }
    results = defaultdict(list)
    for naming, events in namings.items():
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            library = [album_of(n, events[n], photos) for n, albums in samples.cut(random).items() for photos in albums]
            library += samples.unrelated
            results[naming, "ours"].append(answer_questions(samples, library, None))
            results[naming, "random"].append(answer_questions(samples, library, random.permutation(len(library))))
    rows = [[*key, *(f"{100 * value:.1f}" for value in np.mean(scores, axis=0))] for key, scores in results.items()]
    print_table(f"Right tags among {len(library)} albums", ["Events have", "Questions", *map(str, QUESTIONS)], rows)


def real_library(samples: Samples, library: list[EmbeddedAlbum]) -> None:
    """Whether one answer changes the tags of other events' clear albums, and whether questions come to an end."""
    untaught = taught_by(samples, [])
    clear = [(album, v.event) for album in library if (v := untaught.judge(album.evidence)).doubt < 0.1]
    rows = []
    for title, own in (("The true event", False), ("An own event", True)):
        changed = []
        for answer in library:
            recogniser = taught_by(samples, [replace(answer, events=("own",)) if own else answer])
            unrelated = [
                (album, tag) for album, tag in clear if {tag or NO_EVENT, *album.events}.isdisjoint(answer.events)
            ]
            changed += [recogniser.judge(album.evidence).event != tag for album, tag in unrelated]
        rows.append([title, str(len(changed)), str(sum(changed))])
    print_table("One answer, and clear real albums of other events", ["Answer", "Pairs", "Tags changed"], rows)

    centres = np.stack([unit(album.evidence.embeddings).mean(axis=0) for album in library])
    photos = np.array([album.evidence.photos for album in library])
    asked, left = [], []
    while not left or left[-1]:
        recogniser = taught_by(samples, [library[index] for index in asked])
        doubt = np.array([recogniser.judge(album.evidence).doubt for album in library])
        doubt[asked] = 0
        left.append(int((doubt >= WORTH_ASKING).sum()))
        asked += choose_questions(centres, doubt, centres[asked], 1, photos)
    print(f"\nQuestions left among {len(library)} real albums, after each true answer:", *left)


if __name__ == "__main__":
    options = arguments(__doc__, ["siglip2"])
    for backbone in options.backbones:
        print(f"\n# {backbone}")
        loaded = load_samples(options.data, backbone, options.cache)
        teaching(loaded, options.seeds)
        questions(loaded, options.seeds)
        if backbone == "siglip2":
            real, _ = real_albums(options.data, loaded)
            real_library(loaded, [EmbeddedAlbum(album.name, album.events, album.evidence) for album in real])
