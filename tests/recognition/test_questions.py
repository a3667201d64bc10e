import numpy as np
import pytest

from eventrec.recognition.questions import choose_questions
from eventrec.recognition.reasons import reason_to_ask
from tests.recognition.spaces import CATALOGUE, DIMENSIONS, showing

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


@pytest.mark.parametrize(("photos", "first"), [([5, 200], 1), ([200, 5], 0)])
def test_of_two_unsure_albums_the_larger_comes_first(photos, first):
    assert choose_questions(CENTRES[[0, 12]], DOUBT[:2], NOTHING, 1, np.array(photos)) == [first]


@pytest.mark.parametrize(
    ("event", "confidence", "candidates", "reason"),
    [
        (None, 0.5, [("zoo", 0.5), ("beach", 0.4)], "It could be Zoo or Beach."),
        (None, 0.5, [("zoo", 0.5), ("beach", 0.1)], "It may be Zoo, but that is too unsure for a tag."),
        (None, 0, [], "It has no tag."),
        ("celebration", 0.99, [("party", 0.5), ("birthday", 0.4)], "It is tagged Celebration, but the kind is open."),
        ("zoo", 0.75, [("zoo", 0.75)], "It is tagged Zoo, but that is only 75% sure."),
        ("zoo", 0.99, [("zoo", 0.99)], "It looks like Zoo, but you have given an event of your own"),
    ],
)
def test_the_reason_is_the_true_one(event, confidence, candidates, reason):
    assert reason_to_ask(event, confidence, candidates, CATALOGUE.names).startswith(reason)
