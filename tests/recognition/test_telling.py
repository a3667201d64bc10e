"""Albums in which few photos show the occasion."""

from dataclasses import replace

import numpy as np
import pytest

from eventrec.evaluation.judging import judge_album
from eventrec.recognition.catalogue import Event
from eventrec.recognition.reasons import WORTH_ASKING
from eventrec.recognition.recogniser import Recogniser
from tests.recognition.spaces import CATALOGUE, TEXT, album, guests, photos_of, showing

BLEND = Recogniser(CATALOGUE, TEXT)
GATHERING = np.concatenate([photos_of("party", 6), photos_of("family-gathering", 6), guests(12)])
GATHERING = GATHERING[np.arange(24).reshape(4, 6).T.ravel()]  # so that every sample has some of each


def test_three_cakes_decide_among_forty_portraits():
    portraits = np.concatenate([guests(24), photos_of("party", 8), photos_of("family-gathering", 8)])
    assert BLEND.judge(album(portraits)).event != "birthday"
    assert BLEND.judge(album(photos_of("birthday", 3), portraits)).event == "birthday"


@pytest.mark.parametrize("occasion", ["birthday", "graduation", "christmas"])
def test_a_gathering_does_not_outvote_the_photos_of_its_occasion(occasion):
    assert BLEND.judge(album(GATHERING, photos_of(occasion, 3))).event == occasion


def test_one_stray_photo_does_not_change_a_clear_album():
    assert BLEND.judge(album(photos_of("zoo", 30), photos_of("birthday", 1))).event == "zoo"
    assert BLEND.judge(album(photos_of("none", 30), photos_of("birthday", 1))).event is None


def test_the_occasion_wins_over_its_backdrop():
    assert BLEND.judge(album(photos_of("picnic", 8), photos_of("cruise", 10))).event == "picnic"


def test_sampling_goes_on_while_a_telling_photo_could_change_the_tag():
    verdict, looks = judge_album(BLEND, album(GATHERING[:10], photos_of("birthday", 3), GATHERING[10:]), complete=False)
    assert verdict.event == "birthday" and looks > 10
    assert judge_album(BLEND, album(photos_of("wedding", 27)), complete=False)[1] == 6


def test_portraits_alone_settle_nothing_early():
    assert judge_album(BLEND, album(guests(12), photos_of("easter", 15)), complete=False)[0].event == "easter"
    assert judge_album(BLEND, album(guests(60)), complete=False)[1] == 18


def test_objects_tell_what_no_description_does():
    """The graphical model's part: these photos match none of the catalogue's sentences."""
    gowns = showing(["a mortarboard", "a graduation ceremony"], 20)
    assert BLEND.judge(album(gowns)).event == "graduation"


def test_a_sure_family_is_tagged_and_its_kind_asked_about():
    evidence = album(photos_of("birthday", 4), photos_of("graduation", 4))
    verdict = BLEND.judge(evidence)
    assert verdict.event == "celebration" and verdict.confidence > 0.95 and verdict.doubt > WORTH_ASKING
    assert {event for event, _ in verdict.candidates[:2]} == {"birthday", "graduation"}
    renamed = CATALOGUE.customised([Event("celebration", "Fest")], ())
    assert Recogniser(renamed, TEXT).judge(evidence).event == "celebration"
    assert Recogniser(CATALOGUE.customised((), {"celebration"}), TEXT).judge(evidence).event is None


def test_a_familys_most_relevant_photos_are_those_of_its_likeliest_kind():
    relevance = BLEND.relevance(album(guests(6), photos_of("birthday", 3)), "celebration")
    assert set(np.argsort(-relevance)[:3]) == {6, 7, 8}


@pytest.mark.parametrize(("name", "decides"), [("Weihnachten", True), ("Noël", False), ("", False)])
def test_a_folder_that_plainly_states_the_event_decides(name, decides):
    assert (BLEND.judge(replace(album(GATHERING), folder_name=name)).event == "christmas") == decides
