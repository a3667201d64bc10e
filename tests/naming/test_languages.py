import subprocess
import sys

import pytest

from eventrec.errors import InvalidInput
from eventrec.naming.languages import LANGUAGES, _data, kind_called, kind_name
from eventrec.recognition.catalogue import Event, load_catalogue
from eventrec.tags import check_level

KINDS = [*load_catalogue().names, "trip", "celebration"]


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_kind_is_translated(language):
    assert set(_data()["languages"][language]["kinds"]) == set(KINDS)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_name_is_a_valid_tag_that_leads_back_to_its_kind(language):
    for kind in KINDS:
        check_level(name := kind_name(kind, language))
        assert kind_called(name) == kind


def test_english_names_are_the_catalogues():
    assert {kind: kind_name(kind, "en") for kind in load_catalogue().names} == load_catalogue().names
    assert kind_name("regatta", "de") is None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("WEIHNACHTEN", "christmas"),
        ("xmas", "christmas"),
        ("hikes", "hiking"),
        ("museum", "exhibition"),
        ("Hochzeiten", "wedding"),
        ("weddings", "wedding"),
        ("свадьбы", "wedding"),
        ("parties", "party"),
        ("paques", "easter"),
        ("Urlaub", "trip"),
        ("skies", None),
        ("Wedding of Anna and Ben", None),
        ("", None),
    ],
)
def test_common_words_are_understood(text, kind):
    assert kind_called(text) == kind


def test_the_users_own_names_win():
    assert kind_called("Feier", load_catalogue().customised([Event("own", "Feier")], ())) == "own"


def test_an_unknown_language_is_refused_with_the_choices():
    with pytest.raises(InvalidInput, match="en, de, fr"):
        kind_name("wedding", "tlh")


def test_the_daemon_can_import_titles_without_heavy_libraries():
    code = "import sys, eventrec.naming.titles; print({'numpy', 'babel', 'PIL'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
