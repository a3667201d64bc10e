import pytest

from eventrec.recognition.catalogue import Event, load_catalogue

CATALOGUE = load_catalogue()


def named(*keywords, catalogue=CATALOGUE):
    """The events, which must be the same whichever levels a host repeats as flat keywords."""
    leaves = [keyword.rpartition("|")[2] for keyword in keywords]
    levels = [level for keyword in keywords for level in keyword.split("|")]
    first, *others = (catalogue.events_named_by([*flat, *keywords]) for flat in ([], leaves, levels))
    assert others == [first, first]
    return first


@pytest.mark.parametrize(
    ("keyword", "event"),
    [
        ("Wedding", "wedding"),
        ("wedding", "wedding"),
        ("Hochzeit", "wedding"),
        ("結婚式", "wedding"),
        ("Easter", "easter"),
        ("Beach Day", "beach"),
        ("Events|Hochzeit", "wedding"),
        ("Events|Beach", "beach"),
        ("_EVENTS | 2022 | Zoo", "zoo"),
        ("Événements|Noël", "christmas"),
        ("Anlässe|Geburtstag", "birthday"),
        ("Family|Events|Wedding", "wedding"),
        ("Events|Family|Wedding", "wedding"),
        ("Events|Wedding|Anna and Ben", "wedding"),
        ("Events|Wedding|Party", "wedding"),
        ("Holidays|Christmas", "christmas"),
    ],
)
def test_keywords_that_plainly_name_an_event(keyword, event):
    assert named(keyword) == {event}


@pytest.mark.parametrize(
    "keyword",
    [
        *("People|Noel", "Personen|Natal", "People|Family|Easter", "Pets|Easter", "Cars|Fiesta", "Wedding|Guests|Anna"),
        *("Places|Praia", "Places|Beach", "Orte|Berlin|Wedding", "Holidays|Praia", "Events|Guests|Noel"),
        *("Noel", "Natale", "Pascal", "Puja", "Newborn", "St. Patrick"),
        *("Praia", "Plaza", "Beach", "Museum", "Zoo", "Theme Park", "Theatre", "National Park"),
        *("Ski", "Impreza", "Fireworks", "BBQ", "wedding dress", "Events", "Events|none", "", "|"),
    ],
)
def test_people_places_and_things_name_no_event(keyword):
    assert named(keyword) == set()


def test_every_word_counts_under_events_and_none_under_people():
    for event in CATALOGUE.events:
        for word in (event.id, event.name, *event.words, *event.ambiguous):
            assert (named(f"Events|{word}"), named(f"People|{word}")) == ({event.id}, set())
        assert all(named(word) == {event.id} for word in event.words)
        assert not any(map(named, event.ambiguous))


def test_each_keyword_of_a_photo_is_read_on_its_own():
    assert named("People|Noel", "Places|Beach", "Hochzeit", "Events|Party") == {"wedding", "party"}
    assert named("People|Noel", "Events|Noël") == {"christmas"}


def test_the_users_own_names_count_and_disabled_events_do_not():
    own = [Event("first-day", "Erster Schultag"), Event("tours", "Safari"), Event("beach", "Strand")]
    custom = CATALOGUE.customised(own, {"wedding"})
    assert named("erster schultag", "Safari", "Strand", "Wedding", catalogue=custom) == {"first-day", "tours"}
    assert named("Events|Erster Schultag", "Cars|Safari", catalogue=custom) == {"first-day"}
