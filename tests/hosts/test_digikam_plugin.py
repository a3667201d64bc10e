"""The "Open With" entry in any digiKam, and the native plugin where digiKam's source is at hand."""

import os
import re
import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from eventrec.v1 import eventrec_pb2 as pb
from tests.driving import user_sidecar
from tests.hosts.plugged import AWKWARD, PluggedDigiKam, album, answer, answers
from tests.review.test_command import BROWSER

pytestmark = [pytest.mark.hosts, pytest.mark.digikam, pytest.mark.model]

WEDDING, SKIING = "Auto Events|Wedding", "Auto Events|Skiing"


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


@pytest.mark.skipif("DIGIKAM_SOURCE_DIR" not in os.environ, reason="needs digiKam's source: tools/test-digikam-plugin")
def test_the_native_plugin_changes_tags_live_with_default_settings(client):
    with PluggedDigiKam() as digikam:
        photos, later = album(digikam, AWKWARD, seed=1), album(digikam, "later", seed=2)
        originals = [photo.read_bytes() for photo in photos]
        digikam.install_native(os.environ["DIGIKAM_SOURCE_DIR"])
        answer(client, photos[0].parent, "wedding")
        with digikam.keyboard(), digikam.open(photos[0]) as process:
            digikam.wait_for_tags(photos, WEDDING)
            set_rating(digikam, photos[0], 4)
            digikam.trigger("selectAll")
            digikam.keys("alt+shift+e")
            digikam.repeat(["eventrec_confirm"], lambda: len(answers(client)) > 1)
            assert set(answers(client)) == {"wedding"}

            answer(client, photos[0].parent, "skiing")
            digikam.wait_for_tags(photos, SKIING)

            digikam.keys("alt+shift+x")
            typed = AWKWARD.replace("ë", "e")  # xdotool cannot type accents into Qt
            digikam.run("xdotool", "type", "--delay", "40", typed)
            digikam.keys("Return")
            digikam.wait_for_tags(photos, f"Auto Events|{typed}")
            client.call(client.stub.UpdateEvent, pb.UpdateEventRequest(id=typed, name=AWKWARD))
            digikam.wait_for_tags(photos, f"Auto Events|{AWKWARD}")

            digikam.repeat(["selectAll", "eventrec_remove"], lambda: digikam.tags(photos) == {frozenset()})
            assert digikam.shown(photos[0].name) == (set(), 4, None)
            assert not list(photos[0].parent.glob("*.xmp"))

            answer(client, later[0].parent, "skiing")
            digikam.wait_for_tags(later, SKIING)
            user_sidecar(later[0], "Anna")  # an album that has lost a tag is asked about
            client.tag([later[0].parent])
            digikam.repeat(["eventrec_question", "eventrec_none"], lambda: digikam.tags(later) == {frozenset()})

            digikam.trigger("app_exit")
            assert process.wait(60) == 0
        assert [photo.read_bytes() for photo in photos] == originals
        assert not list(digikam.home.rglob("pwned"))
