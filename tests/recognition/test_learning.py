from dataclasses import replace

import pytest

from eventrec.arrays import unit
from eventrec.recognition.catalogue import NO_EVENT, Event
from eventrec.recognition.evidence import LabelledAlbum
from eventrec.recognition.features import training_examples
from eventrec.recognition.graphical.model import Variant, fit_graphical
from eventrec.recognition.reasons import WORTH_ASKING
from eventrec.recognition.recogniser import Recogniser
from eventrec.recognition.selection.seeds import choose_seeds
from tests.recognition.spaces import (
    CATALOGUE,
    IMAGENET,
    LABELS,
    TEXT,
    VOCABULARY,
    album,
    guests,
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


def test_selection_guesses_the_highest_mean_decision_value_however_rare_the_event():
    training_set = [LabelledAlbum(like("x", 0), "zoo"), LabelledAlbum(like("y", 0), "hanukkah")]
    mixed = album(showing(LOOKS["x"], 8, 1), showing(LOOKS["y"], 12, 1))
    assert taught(*training_set, method="selection").judge(mixed).candidates[0][0] == "hanukkah"


def test_only_own_events_make_clear_verdicts_worth_asking_about():
    def doubt(shown, *answers):
        pairs = zip(("beach", "skiing", "concert"), answers, strict=False)
        recogniser = taught(*(LabelledAlbum(album(photos_of(event, 8)), answer) for event, answer in pairs))
        return recogniser.judge(album(photos_of(shown, 8))).doubt

    assert doubt("zoo", "x", "y", "z") > WORTH_ASKING
    assert doubt("zoo", "x") < WORTH_ASKING
    assert doubt("zoo", "wedding", "birthday", "easter") < 0.05
    assert doubt(NO_EVENT, "x", "y", "z") < 0.05


def test_an_own_event_casts_doubt_on_other_albums_of_the_kind_that_it_replaced():
    sport = CATALOGUE.classes[CATALOGUE.columns["playing-sport"]].descriptions[0]
    kayaks, bowling = (album(showing([sport, *LOOKS[name]], 8)) for name in "xy")
    verdict = taught(LabelledAlbum(kayaks, "x")).judge(bowling)
    assert verdict.event == "playing-sport" and verdict.doubt > WORTH_ASKING


def test_an_answer_of_the_family_carries_over_and_leaves_a_clear_kind_alone():
    recogniser = taught(*(LabelledAlbum(a, "celebration") for a in (like("x", 0), album(photos_of("wedding", 8)))))
    verdict = recogniser.judge(like("x", 1))
    assert verdict.event == "celebration" and verdict.doubt < WORTH_ASKING
    assert "celebration" not in dict(verdict.candidates)
    assert recogniser.judge(album(photos_of("wedding", 8, 1))).event == "wedding"


@pytest.mark.parametrize(
    ("day", "birthday"), [("2024-01-02", True), ("2019-12-27", True), ("2021-12-27", False), ("2024-01-20", False)]
)
def test_a_gathering_near_a_confirmed_birthday_of_another_year_is_one_too(day, birthday):
    recogniser = taught(LabelledAlbum(album(photos_of("birthday", 8), day="2021-12-29"), "birthday"))
    gathering = album(photos_of("party", 3), photos_of("family-gathering", 3), guests(3), day=day)
    assert (recogniser.judge(gathering).event == "birthday") == birthday
    assert recogniser.judge(album(photos_of("skiing", 8), day=day)).event == "skiing"
