from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.errors import EventrecError
from eventrec.recognition.catalogue import NO_EVENT, Event
from eventrec.recognition.decision import NO_TAG, Decider
from eventrec.recognition.recogniser import Recogniser
from eventrec.vision.space import TextSpace
from tests.recognition.spaces import CATALOGUE, IMAGENET, LABELS, TEXT, album, photos_of, showing

BLEND = Recogniser(CATALOGUE, TEXT)
IDS = [event.id for event in CATALOGUE.events if event.descriptions]


def chance(event, evidence):
    return dict(BLEND.judge(evidence).candidates).get(event, 0)


def torn(first, second, **context):
    """Half the photos show one event, and half another."""
    return album(photos_of(first, 4), photos_of(second, 4), **context)


@pytest.mark.parametrize("method", ["blend", "prompts", "graphical"])
@pytest.mark.parametrize("event", ["wedding", "christmas", "zoo", NO_EVENT])
def test_clear_albums(method, event):
    verdict = Recogniser(CATALOGUE, TEXT, method).judge(album(photos_of(event, 8)))
    assert (verdict.event or NO_EVENT) == event
    assert len(verdict.candidates) == 5 and NO_EVENT not in dict(verdict.candidates)
    assert verdict.doubt < 0.05


def test_every_event_can_win():
    assert [BLEND.judge(album(photos_of(event, 10))).event for event in IDS] == IDS


def test_strays_of_many_events_are_no_event():
    verdict = BLEND.judge(album(*(photos_of(event, 1) for event in IDS[::4])))
    assert verdict.event is None and verdict.no_event > 0.9


@pytest.mark.parametrize(("count", "tag"), [(1, None), (2, None), (4, "wedding")])
def test_one_or_two_photos_are_no_occasion(count, tag):
    verdict = BLEND.judge(album(photos_of("wedding", count)))
    assert (verdict.event, verdict.candidates[0][0]) == (tag, "wedding")


def test_a_few_christmas_trees_outweigh_more_dinners():
    assert BLEND.judge(album(photos_of("christmas", 5), photos_of("family-gathering", 7))).event == "christmas"


def test_a_burst_does_not_outvote_the_rest():
    burst = np.repeat(photos_of("zoo", 1), 300, axis=0)
    assert BLEND.judge(album(burst[:20], photos_of("wedding", 8), burst)).event == "wedding"


def test_one_timestamp_on_every_photo_makes_no_burst():
    evidence = album(photos_of("wedding", 8))
    assert BLEND.judge(replace(evidence, times=np.zeros(8))) == BLEND.judge(evidence)


def probabilities(**shares):
    row = np.zeros((1, len(CATALOGUE.classes)), np.float32)
    for event, share in shares.items():
        row[0, CATALOGUE.columns[event.replace("_", "-")]] = share
    return row


@pytest.mark.parametrize(
    ("shares", "previous", "tag"),
    [
        ({"hiking": 0.5, "nature_trip": 0.45, "none": 0.05}, None, "hiking"),
        ({"hiking": 0.5, "wedding": 0.45, "none": 0.05}, None, None),
        ({"hiking": 0.4, "nature_trip": 0.6}, "hiking", "hiking"),
        ({"hiking": 0.1, "nature_trip": 0.9}, "hiking", "nature-trip"),
        ({"zoo": 0.55, "none": 0.45}, "zoo", "zoo"),
        ({"zoo": 0.3, "none": 0.7}, "zoo", None),
        ({"zoo": 0.2, "beach": 0.8}, "zoo", "beach"),
        ({"birthday": 0.4, "christmas": 0.4, "none": 0.2}, None, "celebration"),
        ({"birthday": 0.3, "christmas": 0.3, "none": 0.4}, None, None),
        ({"birthday": 0.3, "christmas": 0.3, "none": 0.4}, "celebration", "celebration"),
        ({"birthday": 0.8, "christmas": 0.2}, "celebration", "birthday"),
        ({"birthday": 0.5, "christmas": 0.5}, "christmas", "christmas"),
    ],
)
def test_relatives_pool_their_vote_and_a_tag_changes_only_clearly(shares, previous, tag):
    column = Decider(CATALOGUE, 0.7).tags(probabilities(**shares), CATALOGUE.columns.get(previous, NO_TAG))[0]
    assert column == CATALOGUE.columns.get(tag, NO_TAG)


def test_judge_keeps_the_written_tag_just_under_the_threshold():
    evidence = album(photos_of("wedding", 3))
    strict = Recogniser(CATALOGUE, TEXT, threshold=0.95)
    assert [strict.judge(evidence, previous).event for previous in (None, "wedding", "gone")] == [None, "wedding", None]


def test_a_disabled_events_albums_go_untagged():
    recogniser = Recogniser(CATALOGUE.customised((), {"hiking"}), TEXT)
    verdict = recogniser.judge(album(photos_of("hiking", 7), photos_of("nature-trip", 2)), previous="hiking")
    assert verdict.event is None and verdict.no_event > 0.9
    assert "hiking" not in dict(verdict.candidates)


def test_with_every_event_disabled_nothing_is_tagged():
    recogniser, evidence = (
        Recogniser(CATALOGUE.customised((), CATALOGUE.names), TEXT),
        album(photos_of("zoo", 6), photos=20),
    )
    assert recogniser.judge(evidence).event is None
    assert recogniser.explain(evidence).guesses == ()


def test_an_own_event_works_from_its_description_and_not_without_one():
    own = [Event("school", "Schule", ("Kinder mit Schultüten",)), Event("bare", "Bare")]
    recogniser = Recogniser(CATALOGUE.customised(own, ()), TEXT)
    assert recogniser.judge(album(showing(["Kinder mit Schultüten"], 10))).event == "school"
    assert "bare" not in dict(recogniser.judge(album(showing(["fog"], 10))).candidates)


@pytest.mark.parametrize(
    ("event", "other", "day", "other_day"),
    [
        ("christmas", "birthday", "2023-12-25", "2023-07-01"),
        ("christmas", "birthday", "2024-01-06", "2024-02-06"),
        ("halloween", "birthday", "2023-10-31", "2023-10-18"),
        ("st-patricks-day", "christmas", "2023-03-17", "2023-09-17"),
        ("easter", "birthday", "2024-03-31", "2025-03-31"),
        ("easter", "birthday", "2024-05-05", "2025-05-05"),  # Orthodox
        ("thanksgiving", "birthday", "2024-11-28", "2023-11-28"),
        ("thanksgiving", "birthday", "2024-10-14", "2024-10-19"),  # Canadian
        ("diwali", "birthday", "2023-11-12", "2024-11-12"),
        ("lunar-new-year", "birthday", "2024-02-10", "2025-02-10"),
        ("eid", "birthday", "2024-04-10", "2025-04-10"),
        ("eid", "birthday", "2024-06-17", "2025-06-17"),
        ("hanukkah", "birthday", "2025-01-01", "2024-01-01"),
        ("holi", "birthday", "2024-03-25", "2025-03-25"),
        ("party", "zoo", "2023-12-31", "2023-12-20"),
    ],
)
def test_the_calendar_tips_a_close_call(event, other, day, other_day):
    assert chance(event, torn(event, other, day=day)) > chance(event, torn(event, other, day=other_day))


def test_a_year_without_a_known_date_says_nothing_about_a_feast():
    assert chance("diwali", torn("diwali", "zoo", day="1890-06-01")) == chance("diwali", torn("diwali", "zoo"))


def test_a_city_trip_is_likelier_away_than_at_home():
    away, unknown, home = (chance("city-trip", torn("city-trip", "zoo", away=away)) for away in (True, None, False))
    assert away > unknown > home


def test_winter_depends_on_the_hemisphere():
    south, unknown, north = (
        chance("skiing", torn("skiing", "zoo", day="2023-07-20", latitude=at)) for at in (-45, None, 47)
    )
    assert south > unknown > north


def test_duration_and_distance_tip_a_close_call():
    assert chance("zoo", torn("zoo", "beach", day="2023-07-01", hours=90)) < chance("zoo", torn("zoo", "beach"))
    far, near = (chance("road-trip", torn("road-trip", "beach", distance_km=km)) for km in (800, 1))
    assert far > near


@pytest.mark.parametrize("name", ["Hochzeit Anna", "Svatba"])
def test_the_folder_name_tips_a_close_call(name):
    evidence = album(photos_of("wedding", 4), photos_of("graduation", 4))
    assert BLEND.judge(evidence).event == "celebration"
    assert chance("wedding", replace(evidence, folder_name=name)) > 1.3 * chance("wedding", evidence)


@pytest.mark.parametrize("event", ["skiing", NO_EVENT])
def test_context_cannot_overrule_the_pictures(event):
    evidence = album(photos_of(event, 8), day="2023-12-25", folder_name="Christmas")
    assert (BLEND.judge(evidence).event or NO_EVENT) == event


def test_a_clear_albums_name_never_reaches_the_text_tower():
    asked = []
    recogniser = Recogniser(CATALOGUE, TextSpace(lambda texts: asked.extend(texts) or TEXT.embed_texts(texts)))
    recogniser.judge(album(photos_of("zoo", 8), folder_name="With Grandma"))
    assert "With Grandma" not in asked


def test_explanation():
    wedding = photos_of("wedding", 6)
    evidence = album(photos_of(NO_EVENT, 2), wedding, wedding, folder_name="Boda")
    explanation = BLEND.explain(evidence)
    best = explanation.guesses[0]
    assert (best.event, best.objects[0], best.scenes[0]) == ("wedding", "a bride", "a wedding ceremony")
    assert best.hints == ("the folder's name says so",)
    verdict = BLEND.judge(evidence)
    assert [(guess.event, guess.probability) for guess in explanation.guesses] == list(verdict.candidates[:3])
    assert explanation.telling[0] == verdict.cover
    assert sorted((row - 2) % 6 for row in explanation.telling[:6] if row >= 2) == list(range(6))


def test_a_cnn_recognises_untaught_through_its_imagenet_classes():
    recogniser = Recogniser(CATALOGUE, IMAGENET)
    graduation = album(showing(LABELS[3:5], 8))
    assert recogniser.judge(graduation).event == "graduation"
    assert set(recogniser.explain(graduation).guesses[0].objects) == {"mortarboard", "academic gown"}
    assert recogniser.judge(album(showing(LABELS[:1], 8))).event is None


@pytest.mark.parametrize(
    ("space", "method", "advice"),
    [(IMAGENET, "prompts", "siglip2"), (TEXT, "selection", "eventrec label"), (TEXT, "magic", "blend")],
)
def test_a_method_that_cannot_work_names_the_next_step(space, method, advice):
    with pytest.raises(EventrecError, match=advice):
        Recogniser(CATALOGUE, space, method)


def test_clear_albums_settle_at_first_look_and_mixed_ones_do_not():
    mixed = np.concatenate([photos_of("zoo", 3), photos_of("beach", 3)])
    assert BLEND.judge(album(photos_of("zoo", 6), photos=200)).settled
    assert BLEND.judge(album(photos_of(NO_EVENT, 6), photos=200)).settled
    assert not BLEND.judge(album(mixed, photos=200)).settled
    assert BLEND.judge(album(mixed)).settled
    assert not BLEND.judge(album(mixed[:0], photos=200)).settled


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from([*IDS, NO_EVENT]), st.integers(1, 15)), min_size=1, max_size=4),
    st.sampled_from([0, 1]),
    st.integers(0, 500),
    st.none() | st.floats(-1e12, 1e12),
    st.text(max_size=12),
)
def test_any_album_gets_a_well_formed_verdict(parts, scale, unseen, start, name):
    photos = scale * np.concatenate([photos_of(event, count) for event, count in parts])
    evidence = album(photos, photos=len(photos) + unseen, start=start, end=start, folder_name=name)
    verdict = BLEND.judge(evidence)
    chances = [chance for _, chance in verdict.candidates]
    assert chances == sorted(chances, reverse=True) and sum(chances) + verdict.no_event <= 1.001
    assert 0 <= verdict.doubt <= 1 and 0 <= verdict.confidence <= 1 and 0 <= verdict.cover < len(photos)
    assert verdict.event in (None, "celebration", verdict.candidates[0][0])
    assert verdict == BLEND.judge(evidence)
