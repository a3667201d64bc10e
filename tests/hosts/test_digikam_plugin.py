"""The "Open With" entry in any digiKam, and the native plugin where digiKam's source is at hand."""

import os
import re
import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from eventrec.v1 import eventrec_pb2 as pb
from tests.driving import run, user_sidecar
from tests.hosts.plugged import (
    AWKWARD,
    IN_SIENA,
    ROOT,
    TOGGLE_WEDDING,
    TRIP,
    TUSCANY,
    WEDDING,
    PluggedDigiKam,
    album,
    answer,
    answers,
    tags_as,
    three_weddings,
)
from tests.review.test_command import BROWSER

pytestmark = [pytest.mark.hosts, pytest.mark.digikam, pytest.mark.usefixtures("fake_network")]

native = pytest.mark.skipif("DIGIKAM_SOURCE_DIR" not in os.environ, reason="run it with tools/test-digikam-plugin")


def set_rating(digikam, photo, rating):
    """As the user would with digiKam's defaults: in its database alone."""
    with closing(sqlite3.connect(digikam.database, timeout=30)) as db, db:
        image = "SELECT id FROM Images WHERE name=?"
        db.execute(f"UPDATE ImageInformation SET rating=? WHERE imageid=({image})", (rating, photo.name))


def open_with(digikam, photo):
    """Run the entry's command with a browser that presses Done, and return what the user is told."""
    programs = digikam.home / "programs"
    programs.mkdir(exist_ok=True)
    told = digikam.home / "told"
    told.write_text("")
    for name, script in (("browser", BROWSER), ("kdialog", "import sys; open('told', 'w').write(sys.argv[-1])")):
        (programs / name).write_text(f"#!{sys.executable}\n{script}")
        (programs / name).chmod(0o755)
    entry = (digikam.home / "data" / "applications" / "eventrec-review.desktop").read_text()
    command = shlex.split(re.search(r"^Exec=(.*) %F$", entry, re.M)[1])
    env = {"BROWSER": "browser seen %s", "PATH": f"{programs}:{os.environ['PATH']}"}
    digikam.run(*command, photo, env=env)
    return told.read_text()


def test_open_with_leads_to_the_review_page_and_says_how_the_tags_arrive(client):
    with PluggedDigiKam() as digikam:
        photos = album(digikam, AWKWARD, seed=1)
        digikam.eventrec("plugin", "install", "digikam")
        assert "eventrec sync digikam" in open_with(digikam, photos[0])
        assert (digikam.home / "seen").exists()
        digikam.eventrec("plugin", "install", "digikam", "--sync")
        assert open_with(digikam, photos[0]) == ""
        assert not list(digikam.home.rglob("pwned"))


@native
def test_the_native_plugin_changes_tags_live_with_default_settings(client):
    with PluggedDigiKam() as digikam:
        photos, later = album(digikam, AWKWARD, seed=1, shows="wedding"), album(digikam, "later", seed=2)
        originals = [photo.read_bytes() for photo in photos]
        digikam.install_native(os.environ["DIGIKAM_SOURCE_DIR"])
        client.tag([photos[0].parent])
        with digikam.keyboard(), digikam.open(photos[0]) as process:
            digikam.wait_for_tags(photos, *tags_as("Wedding", 1))
            set_rating(digikam, photos[0], 4)
            digikam.trigger("selectAll")
            digikam.keys("alt+shift+e")
            digikam.repeat(["eventrec_confirm"], lambda: answers(client))
            assert set(answers(client)) == {"wedding"}

            answer(client, photos[0].parent, "skiing")
            digikam.wait_for_tags(photos, *tags_as("Skiing", 1))

            digikam.trigger("eventrec_new_event")
            typed = AWKWARD.replace("ë", "e")  # xdotool cannot type accents into Qt
            digikam.type(typed)
            digikam.wait_for_tags(photos, *tags_as(typed, 1))
            client.call(client.stub.UpdateEvent, pb.UpdateEventRequest(id=typed, name=AWKWARD))
            digikam.wait_for_tags(photos, *tags_as(AWKWARD, 1))

            digikam.repeat(["selectAll", "eventrec_remove"], lambda: digikam.tags(photos) == {frozenset()})
            assert digikam.shown(photos[0].name) == (set(), 4, None)
            assert not list(photos[0].parent.glob("*.xmp"))

            answer(client, later[0].parent, "skiing")
            digikam.wait_for_tags(later, *tags_as("Skiing", 2))
            user_sidecar(later[0], "Anna")  # an album that has lost a tag is asked about
            client.tag([later[0].parent])
            digikam.repeat(["eventrec_question", "eventrec_none"], lambda: digikam.tags(later) == {frozenset()})

            digikam.trigger("app_exit")
            assert process.wait(60) == 0
        assert [photo.read_bytes() for photo in photos] == originals
        assert not list(digikam.home.rglob("pwned"))


@native
def test_the_native_digikam_plugin_shows_each_wedding_under_its_own_name(client):
    with PluggedDigiKam() as digikam:
        roll = three_weddings(digikam.pictures / "Camera")
        (folder := digikam.pictures / "2022-06-10").mkdir()
        siena = roll["in Siena"] = [photo.rename(folder / photo.name) for photo in roll["in Siena"]]
        digikam.install_native(os.environ["DIGIKAM_SOURCE_DIR"])
        client.tag([digikam.pictures])
        with digikam.keyboard(), digikam.open(siena[0], with_shortcut=True):
            digikam.wait_for_weddings(roll)
            digikam.trigger("selectAll")
            digikam.trigger("eventrec_name_album")
            digikam.type("Wedding of Anna and Ben")
            named = f"{ROOT}|2022|2022-06-10 Wedding of Anna and Ben"
            digikam.wait_for_tags(siena, WEDDING, named, TRIP, TUSCANY)
            digikam.wait_until_unlisted(IN_SIENA)
            digikam.repeat(["eventrec_no_trip"], lambda: digikam.tags(siena) == {frozenset([WEDDING, named])})
            digikam.wait_until_unlisted(TRIP, TUSCANY)

            assert all(map(digikam.trigger, ("last_image", "first_image", TOGGLE_WEDDING)))
            digikam.wait_for_tags(siena[:1])
            assert (client.photo(siena[0]).tags, digikam.tags(siena[1:])) == ([], {frozenset([WEDDING, named])})

            run("undo", digikam.pictures)
            digikam.wait_for(lambda: not digikam.listed(), "our root to go")
