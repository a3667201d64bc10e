from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.arrays import unit
from eventrec.naming.places import NamedPlace
from eventrec.search.known import KnownFacts, Searchable
from eventrec.search.query import parse
from eventrec.search.ranking import KNOWN, search
from eventrec.search.seen import PhotoEmbeddings, ScoredPhoto, real_matches
from eventrec.vision.space import TextSpace

SIENA, PARIS = NamedPlace("Siena", "Tuscany", "Italy", "IT"), NamedPlace("Paris", "Île-de-France", "France", "FR")


def album(name, title, date, **fields):
    start = datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()
    return Searchable(name, title, 10, start=start, **fields)


FACTS = KnownFacts(
    [
        album("italy", "Italy", "2022-06-08", kind="trip", places=[SIENA]),
        album("siena", "Wedding in Siena", "2022-06-11", kind="wedding", places=[SIENA], trip_id="italy"),
        album("paris", "Anna and Ben", "2023-05-06", kind="wedding", places=[PARIS]),
        album("xmas21", "Christmas", "2021-12-24", kind="christmas"),
        album("xmas20", "Christmas", "2020-12-24", kind="christmas"),
        album("lea", "Léa's birthday", "2020-03-14", kind="childrens-birthday"),
        album("leather", "Leather", "2021-03-01"),
        album("usa", "USA", "2016-05-02", folders=["USA", "Old drive"]),
        album("tokyo", "東京の結婚式", "2015-01-02"),
        album("regatta", "Kiel", "2014-07-02", kind="own-1", kind_name="Regatta"),
        album("strays", "Everyday photos", "2022-12-01", is_stray=True),
    ]
)
THINGS = ["surfer", "cake", "turkey", "wedding"]
PHOTOS = [
    ("strays", "surfer", 0.09),
    ("usa", "surfer", 0.07),
    ("leather", "surfer", 0.02),
    ("xmas20", "cake", 0.09),
    ("lea", "cake", 0.07),
    ("xmas21", "turkey", 0.08),
    ("siena", "wedding", 0.08),
    ("paris", "wedding", 0.09),
]
"""Each with the margin by which it shows its thing."""


def embed_texts(texts):
    named = np.array([[thing in text.lower() for thing in THINGS] for text in texts], np.float32)
    return unit(np.column_stack([named, ~named.any(axis=1)]))


def best(vector, album_ids):
    photos = [
        ScoredPhoto(margin * float(vector[THINGS.index(thing)]), owner, number)
        for number, (owner, thing, margin) in enumerate(PHOTOS)
        if album_ids is None or owner in album_ids
    ]
    return sorted(photos, reverse=True)


EMBEDDINGS = PhotoEmbeddings(TextSpace(embed_texts), best)


def albums_for(text, embeddings=EMBEDDINGS):
    return " ".join(hit.id for hit in search(text, FACTS, embeddings, 10).albums)


@pytest.mark.parametrize("embeddings", [EMBEDDINGS, None])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("wedding in Tuscany", "siena"),
        ("Hochzeit Italien", "siena"),
        ("Weihnachten 2021", "xmas21"),
        ("xmas", "xmas21 xmas20"),
        ("lea", "lea"),
        ("l'anniversaire de Léa", "lea"),
        ("our USA trip", "usa"),
        ("trip 2022", "siena"),
        ("ile de france", "paris"),
        ("mariages", "paris siena tokyo"),
        ("東京", "tokyo"),
        ("regatta", "regatta"),
        ("old drive", "usa"),
        ("December", "xmas21 xmas20 strays"),
        ("2022", "siena strays"),
        ("wedding in Japan", ""),
        ("wedding in Oslo", ""),
        ("Weihnachten 1999", ""),
        ("xqzzy vbnm", ""),
        ("", ""),
    ],
)
def test_facts_find_exactly_the_matching_albums(text, expected, embeddings):
    assert albums_for(text, embeddings) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("surfer", "strays usa"),
        ("surfer 2016", "usa"),
        ("surfer in France", ""),
        ("cake", "xmas20 lea"),
        ("Lea cake", "lea xmas20"),
        ("roast turkey", "xmas21"),
        ("turkey", "xmas21"),
        ("cake in Turkey", ""),
    ],
)
def test_photos_show_what_facts_leave_open(text, expected):
    assert albums_for(text) == expected


def test_results_hold_trips_and_photos_and_keep_to_the_count():
    found = search("Tuscany wedding", FACTS, EMBEDDINGS, 10)
    assert [photo.album_id for photo in found.photos] == ["siena"]
    assert [hit.id for hit in search("Italie", FACTS, EMBEDDINGS, 10).trips] == ["italy"]
    albums, _, photos = search("surfer", FACTS, EMBEDDINGS, 1)
    assert (len(albums), [photo.photo for photo in photos]) == (1, [0])
    assert albums[0].score < KNOWN < found.albums[0].score


def test_a_larger_library_needs_a_better_match():
    ranked = [ScoredPhoto(0.05, "a", 1), ScoredPhoto(0.03, "a", 2)]
    assert (real_matches(ranked, 50), real_matches(ranked, 100_000)) == (ranked[:1], [])


@pytest.mark.parametrize(
    "text", ["June 2022", "11. Juni 2022", "2022-06-11", "jun 2022", "2022年6月11日", "czerwca 2022", "06/2022"]
)
def test_dates(text):
    assert {(term.year, term.month) for term in parse(text).terms} == {(2022, None), (None, 6)}


def test_the_network_reads_the_rest_as_it_was_typed():
    query = parse("Mädchen am Meer in the US")
    assert query.terms[-1].country == "US"
    assert query.without(query.terms[-1:]) == "Mädchen am Meer"


@settings(derandomize=True)
@given(
    st.lists(st.text(max_size=4) | st.sampled_from(["in", "trip", "2022", "06", "May", "Siena", "cake"])).map(" ".join)
)
def test_any_text_gives_sorted_results_and_nothing_in_an_empty_library(text):
    for hits in search(text, FACTS, EMBEDDINGS, 5):
        scores = [hit.score for hit in hits]
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)
    assert search(text, KnownFacts([]), EMBEDDINGS, 5) == ([], [], [])
