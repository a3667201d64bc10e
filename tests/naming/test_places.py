import random

import pytest

from eventrec.errors import EventrecError
from eventrec.naming import gazetteer as gazetteer_module
from eventrec.naming.gazetteer import Gazetteer
from eventrec.naming.places import NamedPlace, Whereabouts, describe

MUNICH, ITS_AIRPORT, GARMISCH = (48.14, 11.58), (48.35, 11.78), (47.49, 11.10)
SIENA, ROME, VIENNA, BERLIN, DOHA = (43.32, 11.33), (41.89, 12.49), (48.21, 16.37), (52.52, 13.40), (25.27, 51.61)
PARIS = [(48.886, 2.343), (48.858, 2.294), (48.83, 2.37)]
VILLAGES = [(43.47, 11.04), (43.08, 11.68), (43.58, 11.32), (42.63, 11.67), (43.27, 11.99)]
RING_ROAD = [(64.15, -21.94), (63.42, -19.01), (64.25, -15.21), (65.26, -14.39), (65.68, -18.09)]


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    return Gazetteer.load(tmp_path_factory.mktemp("cache"))


def days_at(*points):
    return [(day, *point, 30) for day, point in enumerate(points)]


@pytest.mark.parametrize(
    ("points", "label"),
    [
        (PARIS, "Paris"),
        ([(35.67, 139.765)], "Tokyo"),
        ([(45.434, 12.338)], "Venice"),
        (VILLAGES, "Tuscany"),
        (RING_ROAD, "Iceland"),
        ([(63.42, -19.01), (63.93, -21.0)], "Iceland"),  # both are in the region "South"
        ([SIENA, ROME], "Italy"),
        ([VIENNA, VIENNA, BERLIN, BERLIN, BERLIN], "Germany and Austria"),
        ([(36.06, -112.11), (36.91, -111.46), (38.57, -109.55)], "Arizona and Utah"),
        ([GARMISCH, GARMISCH, (47.63, 13.0)], "Garmisch-Partenkirchen and Berchtesgaden"),
        ([BERLIN, BERLIN, (53.55, 9.99)], "Berlin and Hamburg"),
    ],
)
def test_the_scale_is_a_persons(gazetteer, points, label):
    assert describe(days_at(*points), gazetteer, [MUNICH], "en").label == label


def test_stopovers_and_the_airport_at_home_name_nothing(gazetteer):
    found = describe([(-1, *ITS_AIRPORT, 20), (-1, *DOHA, 4), *days_at(SIENA, SIENA)], gazetteer, [MUNICH], "de")
    assert found == Whereabouts("Siena", (NamedPlace("Siena", "Tuscany", "Italien", "IT"),), False, True)


def test_places_start_with_the_longest_stay_and_not_the_busiest_day(gazetteer):
    found = describe([(9, *ROME, 150), *days_at(SIENA, SIENA, SIENA)], gazetteer, [MUNICH], "en")
    assert [place.name for place in found.places] == ["Siena", "Rome"]


def test_countries_are_joined_in_the_language(gazetteer):
    assert describe(days_at(*PARIS, ROME, ROME), gazetteer, [MUNICH], "es").label == "Francia e Italia"


@pytest.mark.parametrize(
    ("point", "home", "in_trip", "label"),
    [
        (SIENA, [MUNICH], False, "Siena"),
        (ITS_AIRPORT, [MUNICH], True, None),
        (SIENA, [MUNICH, SIENA], True, None),
        (SIENA, [], False, None),
        (SIENA, [], True, "Siena"),
    ],
)
def test_only_a_place_known_to_be_away_reaches_a_tag(gazetteer, point, home, in_trip, label):
    found = describe(days_at(point), gazetteer, home, "en")
    assert found.label
    assert found.label_for_tags(in_trip) == label


def test_a_region_named_like_the_home_town_is_not_used(gazetteer):
    upstate = days_at((42.44, -76.5), (44.28, -73.98), (42.89, -78.88), (43.16, -77.61))
    assert describe(upstate, gazetteer, [(40.75, -73.98)], "en").label == "United States"


def test_far_from_towns(gazetteer):
    assert describe(days_at((0, -30)), gazetteer, [MUNICH], "en") == Whereabouts()
    assert describe(days_at((-17, 179.99)), gazetteer, [MUNICH], "en").label == "Fiji"


def test_the_order_of_visits_changes_nothing(gazetteer):
    chance = random.Random(0)
    for _ in range(50):
        visits = days_at(*chance.choices([*VILLAGES, *PARIS, ROME, MUNICH, VIENNA, GARMISCH], k=4))
        assert describe(visits, gazetteer, [MUNICH], "en") == describe(visits[::-1], gazetteer, [MUNICH], "en")


def test_a_damaged_cache_is_remade_and_a_whole_one_is_used(tmp_path, monkeypatch):
    Gazetteer.load(tmp_path)
    (file,) = tmp_path.iterdir()
    damaged = bytearray(file.read_bytes())
    damaged[100_000:500_000] = bytes(400_000)
    file.write_bytes(damaged)
    assert Gazetteer.load(tmp_path).town_at(*SIENA).name == "Siena"
    monkeypatch.delattr(gazetteer_module, "_compact")
    assert Gazetteer.load(tmp_path).town_at(*SIENA).name == "Siena"


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert Gazetteer.load(tmp_path / "file").town_at(*SIENA).name == "Siena"


def test_missing_data_is_reported_and_not_downloaded(tmp_path, monkeypatch):
    monkeypatch.setattr(gazetteer_module, "find_spec", lambda name: None)
    with pytest.raises(EventrecError, match="pip install"):
        Gazetteer.load(tmp_path)
