import subprocess
import sys
import tomllib

import pytest

from eventrec.recognition.catalogue import DATA, NO_EVENT, Event, load_catalogue
from eventrec.tags import check_level

CATALOGUE = load_catalogue()
CONTRACT = (
    "birthday childrens-birthday christmas concert cruise easter exhibition graduation halloween hiking road-trip "
    "st-patricks-day skiing wedding beach city-trip nature-trip conference family-gathering arts-and-crafts "
    "playing-sport sports-match protest religious-ceremony show theme-park zoo"
)
CONCEPTS = tomllib.loads((DATA / "concepts.toml").read_text(encoding="utf-8"))


def test_every_event_of_the_contract_is_well_described():
    described = {event.id for event in CATALOGUE.events if len(event.descriptions) >= 8}
    assert described >= set(CONTRACT.split())


def test_the_data_files_are_consistent():
    events = {event.id: event for event in CATALOGUE.events}
    assert set(CONCEPTS["events"]) == {*events, NO_EVENT} - {event.family for event in events.values()}
    for event in events.values():
        check_level(event.name)
        assert set(event.includes) <= set(events) - {event.id}
        assert all(event.id in events[other].relatives for other in event.relatives)
        for word in (event.id, event.name, *event.words, *event.ambiguous):
            assert CATALOGUE.event_called(word) == event.id
            assert CATALOGUE.mentioned_in(f"2022 {word} with Anna") == {event.id}
    texts = [text for event in CATALOGUE.classes for text in event.descriptions] + list(CATALOGUE.neutral)
    assert len(set(texts)) == len(texts)


def test_every_imagenet_class_is_spelt_as_imagenet_spells_it():
    from timm.data import ImageNetInfo

    lemmas = {label.split(",")[0] for label in ImageNetInfo().label_descriptions()}
    lists = [table["imagenet"] for table in (CONCEPTS["neutral"], *CONCEPTS["events"].values())]
    entries = ",".join([*lists, CONCEPTS["imagenet_scenes"]]).replace("..", ",").split(",")
    assert {entry.strip() for entry in entries} <= lemmas


@pytest.mark.parametrize(
    ("keyword", "event"),
    [
        ("WEDDING", "wedding"),
        (" Hochzeit ", "wedding"),
        ("Noel", "christmas"),
        ("St. Patrick’s Day", "st-patricks-day"),
        ("road_trip", "road-trip"),
        ("結婚式", "wedding"),
        ("wedding dress", None),
        ("none", None),
        ("", None),
    ],
)
def test_any_spelling_of_an_event_finds_it(keyword, event):
    assert CATALOGUE.event_called(keyword) == event


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("Hochzeit Anna & Ben", {"wedding"}),
        ("Tom's birthday party", {"birthday"}),
        ("小明的婚礼", {"wedding"}),
        ("Noël chez Mamie", {"christmas"}),
        ("Beach with Ben", {"beach"}),
        ("Christmas skiing", {"christmas", "skiing"}),
        ("Kowalski zoom shower", set()),
    ],
)
def test_events_mentioned_in_a_folder_name(name, events):
    assert CATALOGUE.mentioned_in(name) == events


def test_a_family_is_no_keyword_above_its_kinds():
    keywords = ["Events|Celebration|Wedding", "Events|Celebration", "Celebration"]
    assert [CATALOGUE.events_named_by([keyword]) for keyword in keywords] == [{"wedding"}, {"celebration"}, set()]


def test_customising_adds_renames_and_disables():
    own = [Event("first-day", "Erster Schultag"), Event("zoo", "Tiere", ("ein Okapi",))]
    custom = CATALOGUE.customised(own, {"beach"})
    events = {event.id: event for event in custom.events}
    assert "beach" not in events and custom.event_called("beach") is None
    assert custom.event_called("erster schultag") == "first-day"
    assert events["zoo"].name == "Tiere"
    assert events["zoo"].descriptions == (*CATALOGUE.classes[CATALOGUE.columns["zoo"]].descriptions, "ein Okapi")
    assert "beach" in {event.id for event in custom.customised((), ()).events}


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("catalogue", "numpy"),
        ("methods", "numpy"),
        ("sampling", "numpy"),
        ("recogniser", "scipy"),
        ("recogniser", "holidays"),
    ],
)
def test_imports_stay_light(module, unwanted):
    code = f"import sys, eventrec.recognition.{module}; sys.exit({unwanted!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
