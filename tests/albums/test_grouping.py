import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.albums.grouping import find_albums
from tests.albums.rolls import HOME, HOUR, NAPLES, NEXT_TOWN, ROME, Roll

FILED = ["/Pictures/2022 Japan", "/Pictures/a07"]


@pytest.mark.parametrize("scope", FILED)
def test_a_folder_for_a_long_trip_stays_whole_unseen(scope):
    roll = Roll(scope)
    for day in range(0, 120, 2):
        roll.add("trip", day, count=2, shows=f"sight {day}")
    assert roll.albums() == ["trip"] and not roll.strays() and not roll.looks


def test_a_named_folder_outlasts_a_pause_and_an_unnamed_one_if_it_looks_the_same():
    assert Roll(FILED[0]).add("a", 0).add("b", 12).albums() == ["a+b"]
    assert Roll(FILED[1]).add("a", 0).add("b", 12).albums() == ["a", "b"]
    assert Roll(FILED[1]).add("a", 0).add("a", 12).albums() == ["a"]


@pytest.mark.parametrize("scope", ["/Park", "/a07", "/Camera"])
def test_two_outings_a_year_apart_are_two_albums(scope):
    assert Roll(scope).add("first", 0, shows="park").add("second", 365, shows="park").albums() == ["first", "second"]


def test_wrong_clocks_do_not_split_a_named_folder():
    assert Roll("/Wedding").add("a", 0, count=20).add("scan", -900, count=1).albums() == ["a+scan"]
    assert Roll("/Wedding").add("a", 0, camera="phone").add("b", -2000, camera="Nikon").albums() == ["a+b"]


@pytest.mark.parametrize("scope", FILED)
def test_scattered_dates_do_not_break_up_a_filed_folder(scope):
    for main_day in (0, None):
        roll = Roll(scope).add("a", main_day, count=12)
        for day in (-3000, -900, 400, 800):
            roll.add("odd", day, count=1)
        assert roll.albums() == ["a+odd"]


def test_small_outings_in_a_filed_folder_are_not_strays():
    assert Roll("/a07").add("a", 0, count=2).add("b", 365, count=3).albums() == ["a", "b"]


@pytest.mark.parametrize("scope", ["/Camera", "/Anna", "/Anna's iPhone", "/x"])
@pytest.mark.parametrize("place", [HOME, None])
def test_a_roll_is_split_whatever_its_name(scope, place):
    roll = Roll(scope).add_daily_life(range(0, 150, 5), place).add("christmas", 22, 18, 20, place)
    for day in range(101, 105):
        roll.add("beach", day, place=place and ROME)
    assert roll.albums() == ["christmas", "beach"] and roll.strays() == {"stray"}


def test_year_and_month_folders_are_a_roll():
    roll = Roll("/Anna").add("a", 0, folder="/2022/01").add("b", 14, folder="/2022/01")
    assert roll.add("c", 23, folder="/2022/01").add("c", 24, folder="/2022/02").albums() == ["a", "b", "c"]


@pytest.mark.parametrize("life", [range(0), range(-90, -5, 6)], ids=["alone", "in a roll"])
@pytest.mark.parametrize("place", [ROME, None])
@pytest.mark.parametrize("count", [3, 12])
def test_a_week_away_is_one_trip_across_nights_a_blank_day_and_date_folders(life, place, count):
    roll = Roll("/Pictures").add_daily_life(life, place and HOME)
    for day in (0, 1, 2, 4, 5, 6):
        roll.add("trip", day, count=count, place=place, folder=f"/2022-01-{8 + day:02}")
    assert roll.albums() == ["trip"] and "trip" not in roll.strays()


def test_place_holds_a_varied_trip_together_unseen():
    roll = Roll().add_daily_life(range(-90, 0, 6)).add("trip", 0, place=ROME, shows="ruins")
    roll.add("trip", 1, shows="museum", camera="no GPS").add("trip", 3, count=1, place=NAPLES, shows="pizza")
    roll.add("trip", 4, place=NAPLES, shows="beach").add("party", 5, 19, place=HOME)
    assert roll.albums() == ["trip", "party"] and not roll.looks


def test_coming_home_ends_a_trip():
    roll = Roll().add_daily_life([*range(-90, 0, 6), 1]).add("a", 0, place=ROME).add("b", 2, place=ROME, shows="a")
    assert roll.albums() == ["a", "b"]


def test_content_decides_between_neighbours_in_one_call():
    roll = Roll().add("wedding", 0, 10).add("wedding", 0, 18).add("zoo", 1, count=50).add("lone", 30)
    assert roll.albums() == ["wedding", "zoo", "lone"]
    (looked,) = roll.looks
    assert len(looked) == 18 and "lone" not in {roll.labels[index] for index in looked}


def test_distance_splits_what_time_does_not():
    roll = Roll().add_daily_life(range(-90, 0, 6)).add("match", 0, 10, place=NEXT_TOWN).add("gig", 0, 14, place=ROME)
    assert roll.albums() == ["match", "gig"]


def test_a_few_photos_beside_an_occasion_join_it_only_if_they_look_like_it():
    roll = Roll().add("stray", 0, 6, count=2).add("wedding", 0, 12).add("wedding", 0, 22, count=2)
    assert roll.albums() == ["wedding"] and roll.strays() == {"stray"}


def test_photos_every_day_are_not_one_long_trip():
    roll = Roll().add_daily_life(range(500), None, count=6).add("wedding", 250, 14, count=40)
    assert [album for album in roll.albums() if "wedding" in album] == ["wedding"]
    assert max(len(group.members) for group in roll.groups()) == 40


def test_unreadable_photos_leave_the_decision_to_time():
    roll = Roll().add("a", 0).add("b", 1).add("c", 9)
    groups = find_albums(roll.scope, roll.shots, lambda indices: np.zeros((len(indices), 4), np.float32))
    assert [len(group.members) for group in groups] == [16, 8]


def test_a_missing_offset_is_not_utc():
    roll = Roll().add("phone", 0, 12, offset=10 * HOUR).add("camera", 0, 12.05)
    (group,) = roll.groups()
    assert [roll.labels[index] for index in group.members] == ["phone", "camera"] * 8


def test_stated_offsets_put_two_zones_on_one_line():
    assert Roll().add("local", 0, 20, offset=9 * HOUR).add("home", 0, 12, offset=HOUR).albums() == ["home+local"]


@pytest.mark.parametrize("scope", [*FILED, "/Camera"])
def test_undated_photos_are_one_album_or_join_the_only_one(scope):
    assert Roll(scope).add("a", None).albums() == ["a"]
    assert Roll(scope).add("a", None).add("b", 0, count=1).albums() == ["a+b"]


def test_undated_photos_in_a_roll_go_by_their_numbers():
    roll = Roll().add("a", 0).add("amid", None, count=1).add("a", 0, 14).add("between", None, count=2).add("b", 9)
    assert roll.albums() == ["a+amid", "b"] and roll.strays() == {"between"}


def test_videos_join_the_album_of_their_time_or_none():
    roll = Roll().add("a", 0).add("b", 9).add("during", 9, 12.5, 1, video=True)
    roll.add("apart", 4, count=1, video=True).add("undated", None, count=1, video=True)
    assert roll.albums() == ["a", "b+during"] and not roll.strays()
    assert Roll("/Zoo").add("a", 0).add("undated", None, video=True).albums() == ["a+undated"]
    assert Roll("/Zoo").add("a", None).add("dated", 0, video=True).albums() == ["a+dated"]
    assert Roll("/Zoo").add("alone", 0, video=True).groups() == Roll().groups() == []


SITTINGS = st.fixed_dictionaries(
    {
        "label": st.sampled_from("abc"),
        "day": st.none() | st.integers(0, 9) | st.integers(-200, 200),
        "hour": st.integers(0, 23),
        "count": st.integers(1, 7),
        "place": st.sampled_from([None, HOME, HOME, NEXT_TOWN, ROME, NAPLES]),
        "offset": st.sampled_from([None, 0, 9 * HOUR]),
        "folder": st.sampled_from(["", "/RAW"]),
        "video": st.sampled_from([False, False, False, True]),
    }
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from([*FILED, "/Camera"]), st.lists(SITTINGS, max_size=30), st.randoms(use_true_random=True))
def test_every_photo_is_in_one_group_whatever_the_input_order(scope, sittings, rng):
    roll = Roll(scope)
    for sitting in sittings:
        roll.add(**sitting)
    groups = roll.groups()
    members = [index for group in groups for index in group.members]
    assert len(members) == len(set(members))
    assert {index for index, shot in enumerate(roll.shots) if not shot.video} <= set(members)
    assert not any(roll.shots[index].video for looked in roll.looks for index in looked)

    order = rng.sample(range(len(roll.shots)), len(roll.shots))
    shuffled = find_albums(scope, [roll.shots[i] for i in order], lambda some: roll.look([order[i] for i in some]))
    assert [group._replace(members=[order[i] for i in group.members]) for group in shuffled] == groups
