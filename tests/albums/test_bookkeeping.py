"""Corrections, ids and extents."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.albums.corrections import apply_corrections
from eventrec.albums.extent import Extent, extent_of
from eventrec.albums.grouping import Group
from eventrec.albums.identity import inherit_ids
from eventrec.photos.capture import Capture
from tests.albums.rolls import DAY, NAPLES, ROME, START, Roll

SHOTS = Roll().add("a", 0, count=7).shots
GROUPS = [Group([0, 1, 2], False), Group([3, 4], True), Group([5], True)]


@pytest.mark.parametrize(
    ("corrections", "expected"),
    [
        ([], GROUPS),
        ([(1,)], [([0], False), ([1, 2], False), *GROUPS[1:]]),
        ([(4,), (5,)], [GROUPS[0], ([3], False), ([4], False), ([5], False)]),
        ([(5, 0)], [([0, 1, 2, 5], False), GROUPS[1]]),
        ([(3, 4)], [GROUPS[0], ([3, 4], False), GROUPS[2]]),
        ([(2,), (2, 3), (5, 4)], [([0, 1], False), ([2, 3, 4, 5], False)]),
        ([(1,), (0, 1)], GROUPS),
        ([(0, 3), (3,)], [GROUPS[0], ([3, 4], False), GROUPS[2]]),
        ([(6,), (0, 6), (-1,)], GROUPS),
    ],
)
def test_corrections(corrections, expected):
    assert apply_corrections(GROUPS, SHOTS, corrections) == [Group(*group) for group in expected]
    assert [group.members for group in GROUPS] == [[0, 1, 2], [3, 4], [5]]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=2).map(tuple), max_size=12))
def test_corrections_at_once_equal_corrections_one_by_one(corrections):
    groups = interleaved = [Group([0, 2, 4, 6], False, mixed=True), Group([1, 5], True), Group([3], True)]
    for correction in corrections:
        groups = apply_corrections(groups, SHOTS, [correction])
    assert apply_corrections(interleaved, SHOTS, corrections) == groups


@pytest.mark.parametrize(
    ("groups", "previous", "expected"),
    [
        ([[0, 1, 2], [3]], ["a", None, None, None], ["a", None]),
        ([[0], [1, 2]], ["a", "a", "a"], [None, "a"]),
        ([[0], [1]], ["a", "a"], ["a", None]),
        ([[0, 1, 2]], ["a", "b", "b"], ["b"]),
        ([[0, 1, 2, 3, 4], [5]], ["a", "a", "a", "b", "b", "b"], ["a", None]),
    ],
    ids=["grown", "split", "halved", "merged", "splinter"],
)
def test_ids_follow_most_of_their_shots(groups, previous, expected):
    assert inherit_ids(groups, previous) == expected


def test_extent_ignores_far_off_dates_and_a_bad_fix():
    captures = [Capture(START + number * DAY, None, *(ROME if number % 2 else NAPLES)) for number in range(30)]
    extent = extent_of([Capture(START - 900 * DAY), Capture(), Capture(None, None, -40, 170), *captures])
    assert extent[:2] == (START, START + 29 * DAY)
    assert extent.latitude == pytest.approx(41.4, abs=0.6) and extent.distance_km == pytest.approx(188, abs=3)


def test_extent_of_nothing_known_and_across_the_date_line():
    assert extent_of([]) == extent_of([Capture()]) == Extent(None, None, None, None)
    assert extent_of([Capture(None, None, -17, 179.99), Capture(None, None, -17, -179.99)]).distance_km < 3
