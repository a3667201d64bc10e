import json

import pytest

from eventrec.albums.absences import Stop
from eventrec.albums.homes import Residence, days_changed
from eventrec.albums.trips import TripChange, TripCorrection, find_trips, summarise, summary_from_json
from tests.albums.rolls import DAY, HOME, HOUR, NAPLES, NEXT_TOWN, ROME, START, Roll

LAKE, OTHER_LAKE, BERLIN = (47.86, 12.45), (47.57, 10.7), (52.52, 13.4)
SIENA, FLORENCE, TOKYO, KYOTO = (43.32, 11.33), (43.77, 11.25), (35.68, 139.69), (35.01, 135.77)
TOUR = [FLORENCE, SIENA, ROME, NAPLES, NAPLES]


def at_home(knows_text=True, place=HOME):
    return Roll(knows_text=knows_text).add_daily_life([*range(-120, -2, 6), *range(25, 60, 6)], place)


def add_days(roll, places, label="trip", first=0, **details):
    for day, place in enumerate(places, first):
        roll.add(label, day, place=place, **{"hour": 9, "shows": f"sight {day}"} | details)
    return roll


@pytest.mark.parametrize("knows_text", [True, False])
def test_a_tour_is_one_trip_and_gets_no_kind(knows_text):
    roll = add_days(at_home(knows_text), TOUR, shows="city-trip")
    assert roll.trips() == roll.albums() == roll.mixed() == ["trip"]


@pytest.mark.parametrize("knows_text", [True, False])
@pytest.mark.parametrize("place", [ROME, None])
@pytest.mark.parametrize("kind", ["skiing", "beach", "city-trip", "theme-park"])
def test_a_week_of_one_kind_is_one_album_that_keeps_its_kind(knows_text, place, kind):
    roll = add_days(at_home(knows_text, place and HOME), [place] * 7, shows=kind)
    assert roll.trips() == roll.albums() == ["trip"] and not roll.mixed()


@pytest.mark.parametrize("knows_text", [True, False])
@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize("hour", [10.5, 16])
@pytest.mark.parametrize("kind", ["wedding", "concert", "zoo"])
def test_an_occasion_in_a_trip_is_an_album_of_that_trip(knows_text, alone, hour, kind):
    roll = add_days(Roll("/Tuscany", knows_text) if alone else at_home(knows_text), [SIENA] * 5, shows="city-trip")
    roll.add(kind, 2, hour, 60, SIENA, minutes=4)
    assert roll.albums() == ["trip", kind] and roll.trips() == ["+".join(sorted(["trip", kind]))]


def test_without_gps_days_in_the_countryside_tell_a_tour_from_a_city_trip():
    roll = at_home(place=None)
    for day, subject in enumerate(["city-trip", "nature-trip", "city-trip", "road-trip", "city-trip", "nature-trip"]):
        roll.add("trip", day, shows=subject)
    assert roll.trips() == ["trip"] and roll.mixed()


def test_a_stay_in_one_place_that_a_glance_does_not_recognise_is_left_to_recognition():
    assert add_days(at_home(), [ROME] * 5).mixed() == []


@pytest.mark.parametrize("place", [SIENA, None])
def test_a_weekend_folder_with_a_wedding_in_it_is_a_trip_with_two_albums(place):
    roll = add_days(Roll("/Tuscany"), [place] * 3, shows="city-trip").add("wedding", 1, 15, 40, place)
    assert roll.albums() == ["trip", "wedding"] and roll.trips() == ["trip+wedding"]


def test_a_day_on_the_beach_is_an_album_of_a_tour():
    assert add_days(at_home(), TOUR).add("beach", 3, 15, place=NAPLES).albums() == ["trip", "beach"]


def test_the_days_of_departure_and_return_belong_to_the_trip_but_a_party_on_them_does_not():
    roll = add_days(at_home(), TOUR).add("packing", 0, 5.5, 2, HOME).add("unpacking", 4, 18, 1, HOME)
    roll.add("party", 4, 22, 12, HOME).add("eve", -1, 18, 1, HOME).add("after", 5, 9, 1, HOME)
    assert roll.trips() == ["packing+trip+unpacking"] and "party" in roll.albums()
    assert add_days(at_home(), [TOKYO] * 3).add("gate", -1, 20, 2, (48.4, 11.9)).trips() == ["gate+trip"]


def test_blank_days_end_a_trip_the_sooner_the_nearer_it_is():
    assert add_days(add_days(at_home(), [TOKYO] * 2, "a"), [KYOTO] * 2, "b", 9).trips() == ["a+b"]
    assert add_days(add_days(at_home(), [ROME] * 2, "a"), [ROME] * 2, "b", 7).trips() == ["a", "b"]


def test_a_trip_needs_a_night_away():
    assert add_days(at_home(), [LAKE, LAKE]).trips() == ["trip"]
    assert add_days(at_home(), [TOKYO]).trips() == ["trip"]
    assert add_days(at_home(), [LAKE]).trips() == []
    assert add_days(at_home(), [LAKE, OTHER_LAKE]).trips() == []
    assert add_days(at_home(), [LAKE, LAKE]).add("supper", 0, 20, 1, HOME).trips() == []
    assert add_days(at_home(), [TOKYO], count=1).trips() == []


def test_a_commute_a_second_home_and_a_fair_in_town_are_no_trips():
    roll = Roll().add_daily_life(range(0, 360, 7))
    for week in range(0, 360, 7):
        add_days(roll, [OTHER_LAKE] * 3, "work", week + 2, count=1)
    for weekend in range(6, 360, 28):
        add_days(roll, [BERLIN] * 2, "cottage", weekend, hour=15)
    assert add_days(roll, [NEXT_TOWN] * 4, "fair", 100, hour=18, shows="theme-park").trips() == []


def test_a_yearly_holiday_in_one_place_is_not_home():
    roll = Roll()
    for year in range(4):
        add_days(roll, [NAPLES] * 14, f"{year}", 365 * year, shows="beach")
    assert roll.homes() == [] and roll.trips() == ["0", "1", "2", "3"]


@pytest.mark.parametrize("days", [[-700, -300], range(-25, -2)], ids=["two outings", "some weeks"])
def test_little_is_needed_to_find_home(days):
    assert add_days(Roll().add_daily_life(days), [ROME] * 3).trips() == ["trip"]


def test_without_any_home_a_tour_is_known_by_its_moves():
    assert add_days(add_days(Roll(), TOUR), [FLORENCE] * 2, "start", -2).trips() == ["start+trip"]
    assert add_days(Roll(), [ROME] * 3, shows="conference").trips() == []


@pytest.mark.parametrize("weeks", [4, 30])
def test_home_follows_a_move(weeks):
    roll = Roll().add_daily_life(range(-300, 0, 5)).add_daily_life(range(0, 7 * weeks, 2), BERLIN)
    assert add_days(roll, [BERLIN] * 2, "viewing", -198).trips() == ["viewing"]
    if weeks > 4:
        assert add_days(roll, [HOME] * 2, "visit", 220).trips() == ["viewing", "visit"]


def test_a_new_photo_leaves_the_homes_as_they_are():
    before = at_home().homes()
    assert days_changed(before, at_home().add_daily_life([400]).add("trip", 500, place=ROME).homes()) is None
    first, _ = days_changed(before, at_home().add_daily_life(range(300, 500, 3), BERLIN).homes())
    assert first >= START // DAY + 50


@pytest.mark.parametrize("other", ["other phone", "phone"])
@pytest.mark.parametrize("folder", ["", "/Ben"])
def test_a_phone_that_stays_at_home_neither_ends_nor_joins_a_trip(other, folder):
    roll = add_days(at_home(), [ROME] * 6)
    for day in range(1, 5):
        roll.add("sofa", day, 10 if other != "phone" else 19, 1, HOME, camera=other, folder=folder)
    assert roll.trips() == ["trip"]


def test_only_the_travellers_own_photo_at_home_ends_a_near_trip():
    assert add_days(at_home(), [LAKE, LAKE]).add("supper", 0, 20, 1, HOME, camera="other").trips() == ["trip"]


def test_two_cameras_share_a_trip_only_if_they_are_together():
    assert add_days(add_days(at_home(), [ROME] * 3, "a"), [ROME] * 3, "b", camera="other").trips() == ["a+b"]
    assert add_days(add_days(at_home(), [ROME] * 3, "a"), [TOKYO] * 3, "b", camera="second").trips() == ["a", "b"]


@pytest.mark.parametrize("has_gps", [True, False])
def test_a_folder_for_each_day_is_one_trip(has_gps):
    roll = at_home(place=HOME if has_gps else None)
    for day, (place, subject) in enumerate(
        zip(TOUR, ["city-trip", "hiking", "exhibition", "beach", "city-trip"], strict=True)
    ):
        roll.add(f"{day}", day, place=place if has_gps else None, shows=subject, folder=f"/place {day}")
    assert roll.trips() == ["0+1+2+3+4"]


@pytest.mark.parametrize("folder", ["", "/other"])
def test_a_camera_without_gps_comes_along_and_received_pictures_do_not(folder):
    roll = add_days(at_home(), TOUR).add("reflex", 2, 20, 2, camera="Nikon", folder=folder)
    for day in range(4):
        roll.add("screenshot", day, 9.5, 1, camera="", name="Screenshot_", folder=folder)
        roll.add("received", day, 9.5, 5, camera="", shows="beach", folder=folder)
    assert roll.trips() == ["reflex+trip"]


def test_a_photo_at_home_does_not_hold_back_a_camera_without_gps():
    roll = add_days(at_home(), [ROME] * 3, shows="city-trip").add("reflex", 3, camera="Nikon", shows="city-trip")
    assert roll.add("sofa", 3, 12.5, 1, HOME, camera="other").trips() == ["reflex+trip"]


def test_without_gps_busy_days_are_a_trip_only_if_they_show_travel():
    assert add_days(at_home(place=None), [None] * 4, shows="conference").trips() == []
    roll = add_days(at_home(place=None), [None] * 4, shows="hiking").add("birthday", 4, 15, 12)
    assert roll.trips() == ["trip"] and roll.albums() == ["trip", "birthday"]


def test_a_summary_survives_json():
    roll = add_days(at_home(), TOUR).add("reflex", 2, camera="Nikon").add("undated", None)
    summaries = summarise(roll.shots, roll.groups(), roll, roll.homes())
    assert [summary_from_json(json.loads(json.dumps(summary))) for summary in summaries] == summaries


IS, NO, SPLIT, JOIN = TripChange


@pytest.mark.parametrize(
    ("corrections", "expected"),
    [
        ([], [[2, 1, 0], [4, 5]]),
        ([(NO, [4, 5])], [[2, 1, 0]]),
        ([(NO, [1])], [[2, 0], [4, 5]]),
        ([(IS, [3]), (IS, [6])], [[2, 1, 0], [3], [4, 5], [6]]),
        ([(IS, [3, 4])], [[2, 1, 0], [3, 4, 5]]),
        ([(SPLIT, [1]), (SPLIT, [3]), (SPLIT, [4])], [[2], [1, 0], [4, 5]]),
        ([(JOIN, [0, 5]), (JOIN, [3, 4])], [[2, 1, 0, 4, 5]]),
        ([(JOIN, [0, 5]), (SPLIT, [0])], [[2, 1], [0, 4, 5]]),
        ([(NO, [4, 5]), (IS, [4, 5]), (IS, [3]), (NO, [3])], [[2, 1, 0], [4, 5]]),
    ],
)
def test_corrections(corrections, expected):
    days = [(2, ROME), (1, ROME), (0, ROME), (10, HOME), (20, TOKYO), (21, TOKYO)]
    summaries = [[Stop(START + day * DAY + 12 * HOUR, "phone", place, 8, False)] for day, place in days] + [[]]
    assert (
        find_trips(summaries, [Residence(0, 10**6, *HOME)], [TripCorrection(*each) for each in corrections]) == expected
    )
