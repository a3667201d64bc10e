from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.naming.titles import album_title, kind_at_place, name_tag, trip_title
from eventrec.tags import check_tag

JUNE = datetime(2022, 6, 11, 14, tzinfo=UTC).timestamp()
DAY = 86400


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        (("Wedding", "Siena", "Anna and Ben", JUNE, JUNE, "en"), "Anna and Ben"),
        (("Wedding", "Siena", "", JUNE, JUNE, "en"), "Wedding in Siena"),
        (("Wedding", None, "", JUNE, JUNE + DAY / 2, "en"), "Wedding, 11 June 2022"),
        ((None, "Siena", "", JUNE, JUNE + 3 * DAY, "en"), "Siena, June 2022"),
        ((None, None, "", JUNE, JUNE + 3 * DAY, "fr"), "Juin 2022"),
        ((None, None, "", JUNE - 10 * DAY, None, "fr"), "1er juin 2022"),
        (("Ślub", None, "", JUNE, JUNE, "pl"), "Ślub, 11 czerwca 2022"),
        ((None, None, "", JUNE, JUNE, "ja"), "2022年6月11日"),
        ((None, None, "", None, None, "de"), "Ohne Datum"),
        ((None, "Siena", "", JUNE, JUNE + 400 * DAY, "en", True), "Everyday photos, 2022–2023"),
    ],
)
def test_album_titles(arguments, title):
    assert album_title(*arguments) == title


def test_trip_titles():
    titles = [trip_title(*names, JUNE, JUNE + DAY, "de") for names in [("Italien", "Rom"), ("Italien", ""), (None, "")]]
    assert titles == ["Rom", "Italien", "Reise, Juni 2022"]


@pytest.mark.parametrize(
    ("kind", "place", "language", "is_town", "text"),
    [
        ("Hochzeit", "Siena", "de", True, "Hochzeit in Siena"),
        ("Hochzeit", "Schweiz", "de", False, "Hochzeit – Schweiz"),
        ("Mariage", "Paris", "fr", True, "Mariage à Paris"),
        ("Mariage", "Le Havre", "fr", True, "Mariage – Le Havre"),
        ("Cruise", "Belgium and Netherlands", "en", False, "Cruise in Belgium and the Netherlands"),
        ("Cruise", "Norway and Faroe Islands", "en", False, "Cruise in Norway and the Faroe Islands"),
        ("Cruise", "United States", "en", False, "Cruise in the United States"),
        ("Cruise", None, "en", False, "Cruise"),
    ],
)
def test_grammar_follows_the_place(kind, place, language, is_town, text):
    assert kind_at_place(kind, place, language, is_town=is_town) == text


@pytest.mark.parametrize(
    ("start", "text", "is_trip", "tag"),
    [
        (JUNE, "Wedding in Siena", False, "R|2022|2022-06-11 Wedding in Siena"),
        (JUNE, "Italy", True, "R|2022|2022-06 Italy"),
        (JUNE, "2022-06 Italy", True, "R|2022|2022-06 Italy"),
        (JUNE, "Anna, Ben |\n2021/22", False, "R|2022|2022-06-11 Anna – Ben – 2021-22"),
        (JUNE, "//", False, "R|2022|2022-06-11"),
        (-DAY, "Scans", False, "R|1969|1969-12-31 Scans"),
        (None, "Grandma", False, "R|Undated|Grandma"),
    ],
)
def test_name_tags(start, text, is_trip, tag):
    assert name_tag("R", start, text, is_trip) == tag


@settings(derandomize=True)
@given(
    st.text(st.characters(exclude_categories=()) | st.sampled_from(",/| \n\u2028\uffff")), st.sampled_from([None, JUNE])
)
def test_any_title_makes_a_valid_tag_of_two_levels(text, start):
    check_tag(tag := name_tag("R", start, text, False))
    assert tag.count("|") == 2
