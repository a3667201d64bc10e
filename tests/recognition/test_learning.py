from dataclasses import replace

import numpy as np
import pytest

from eventrec.arrays import unit
from eventrec.recognition.catalogue import NO_EVENT, Event
from eventrec.recognition.evidence import LabelledAlbum
from eventrec.recognition.features import training_examples
from eventrec.recognition.graphical.model import Variant, fit_graphical
from eventrec.recognition.questions import choose_questions
from eventrec.recognition.recogniser import Recogniser
from eventrec.recognition.selection.seeds import choose_seeds
from tests.recognition.spaces import (
    CATALOGUE,
    DIMENSIONS,
    IMAGENET,
    LABELS,
    TEXT,
    VOCABULARY,
    album,
    photos_of,
    showing,
)

LOOKS = {"x": ["a kayak", "white water"], "y": ["a bowling ball", "a bowling alley"], "z": ["a cactus", "a cave"]}
OWN = CATALOGUE.customised([Event(name, name) for name in LOOKS], ())


def like(name, seed):
    return album(showing(LOOKS[name], 8, seed))


def taught(*training_set, method="blend"):
    return Recogniser(OWN, TEXT, method, training_set=training_set)


@pytest.mark.parametrize("method", ["blend", "graphical", "selection"])
def test_one_album_teaches_an_event_without_a_description(method):
    recogniser = taught(*(LabelledAlbum(like(name, 0), name) for name in LOOKS), method=method)
    assert [recogniser.judge(like(name, 1)).candidates[0][0] for name in LOOKS] == list(LOOKS)


def test_a_cnn_learns_too():
    def photos(label, seed):
        return album(showing([label], 8, seed))

    training_set = [LabelledAlbum(photos(LABELS[2], 0), "x"), LabelledAlbum(photos(LABELS[3], 0), "y")]
    recogniser = Recogniser(OWN, IMAGENET, training_set=training_set)
    assert [recogniser.judge(photos(label, 1)).event for label in LABELS[1:4]] == [None, "x", "y"]


def test_a_single_answer_is_enough_and_is_given_as_a_reason():
    recogniser = taught(LabelledAlbum(like("x", 0), "x"))
    assert recogniser.judge(like("x", 1)).event == "x"
    assert recogniser.explain(like("x", 1)).guesses[0].hints == ("resembles an album that you answered",)


@pytest.mark.parametrize(("answer", "tag"), [("x", "x"), ("show", "show"), (NO_EVENT, None)])
def test_a_correction_carries_over_to_albums_like_it(answer, tag):
    assert taught(LabelledAlbum(album(photos_of("zoo", 8)), answer)).judge(album(photos_of("zoo", 8, 1))).event == tag


def test_twenty_answers_for_one_event_leave_the_others_alone():
    recogniser, untaught = taught(*(LabelledAlbum(like("x", seed), "x") for seed in range(20))), taught()
    for event in ("wedding", "zoo", "christmas", NO_EVENT):
        before, after = (each.judge(album(photos_of(event, 8))) for each in (untaught, recogniser))
        assert (after.event, after.confidence) == (before.event, pytest.approx(before.confidence, abs=1e-3))


def test_confirming_family_dinners_does_not_swallow_christmas():
    recogniser = taught(LabelledAlbum(album(photos_of("family-gathering", 8)), "family-gathering"))
    assert recogniser.judge(album(photos_of("christmas", 6), photos_of("family-gathering", 6, 1))).event == "christmas"


def test_a_wrong_answer_is_outvoted():
    training_set = [LabelledAlbum(like(name, seed), name) for name in LOOKS for seed in range(3)]
    recogniser = taught(*training_set, LabelledAlbum(like("x", 3), "y"))
    assert [recogniser.judge(like(name, 4)).event for name in LOOKS] == list(LOOKS)


def test_photos_marked_irrelevant_teach_nothing():
    mixed = album(showing(LOOKS["x"], 4), photos_of("zoo", 20))
    zoo = album(photos_of("zoo", 8, 1))
    assert taught(LabelledAlbum(mixed, "x")).judge(zoo).event == "x"
    assert taught(LabelledAlbum(mixed, "x", irrelevant=tuple(range(4, 24)))).judge(zoo).event == "zoo"


def test_seeds_are_the_users_photos_and_then_the_strongest():
    evidence = album(photos_of(NO_EVENT, 6), photos_of("zoo", 9))
    examples = training_examples([LabelledAlbum(evidence, "zoo", typical=(2,))], CATALOGUE, VOCABULARY)
    (seeds,) = choose_seeds(examples, fit_graphical(VOCABULARY.expected, VOCABULARY.is_scene, [], Variant()))
    rows = (seeds.photos[list(seeds.seeds)] @ unit(evidence.embeddings).T).argmax(axis=1)
    assert len(rows) == 5 and rows[0] == 2 and (rows[1:] >= 6).all()


def test_answers_that_cannot_teach_are_passed_over():
    zoo = album(photos_of("zoo", 8))
    empty = replace(zoo, embeddings=zoo.embeddings[:0], times=zoo.times[:0])
    training_set = (
        LabelledAlbum(zoo, "removed"),
        LabelledAlbum(empty, "x", typical=(3,)),
        LabelledAlbum(zoo, "x", irrelevant=tuple(range(8))),
    )
    assert taught(*training_set).judge(zoo) == taught().judge(zoo)


def test_selection_stays_silent_about_albums_unlike_every_answer():
    training_set = [
        LabelledAlbum(album(showing(LOOKS[name] * 3, 15, seed)), name) for name in LOOKS for seed in range(2)
    ]
    recogniser = taught(*training_set, method="selection")
    assert recogniser.judge(album(showing(LOOKS["y"] * 3, 8, 5))).event == "y"
    assert recogniser.judge(album(photos_of("zoo", 8))).event is None


def test_surprising_answers_make_clear_verdicts_worth_asking_about():
    zoo, cats = album(photos_of("zoo", 8)), album(photos_of(NO_EVENT, 8))
    surprised = taught(LabelledAlbum(like("x", 0), "x"))
    assert (
        taught(LabelledAlbum(album(photos_of("beach", 8)), "beach")).judge(zoo).doubt
        < 0.05
        < surprised.judge(zoo).doubt
    )
    assert surprised.judge(cats).doubt < 0.05


KINDS = np.repeat([0, 1, 2, 3], [12, 6, 3, 30])
CENTRES = np.concatenate([showing([str(kind)] * 8, int((kind == KINDS).sum())) for kind in range(4)])
DOUBT = np.where(KINDS == 3, 0.0, 0.8).astype(np.float32)
NOTHING = np.empty((0, DIMENSIONS), np.float32)


def test_questions_cover_the_unsure_kinds_of_album_largest_first():
    assert KINDS[choose_questions(CENTRES, DOUBT, NOTHING, 3)].tolist() == [0, 1, 2]


def test_questions_avoid_what_is_answered():
    assert KINDS[choose_questions(CENTRES[1:], DOUBT[1:], CENTRES[:1], 1)[0] + 1] == 1


def test_clear_albums_are_never_asked_about():
    assert sorted(choose_questions(CENTRES, DOUBT, NOTHING, 100)) == list(range(21))
    assert choose_questions(NOTHING, DOUBT[:0], NOTHING, 5) == []
    assert choose_questions(CENTRES[:1], DOUBT[:1], NOTHING, 5) == [0]


def test_a_large_library_still_gets_varied_questions():
    chosen = choose_questions(np.tile(CENTRES, (60, 1)), np.tile(DOUBT, 60), NOTHING, 3)
    assert sorted(np.tile(KINDS, 60)[chosen]) == [0, 1, 2]
