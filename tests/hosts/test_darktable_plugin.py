"""The Lua plugin in the whole of darktable, with a real daemon."""

import os
import re
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.driving import DOTS, add_dots_event
from tests.hosts.harness import lua_string
from tests.hosts.plugged import AWKWARD, PluggedDarktable, album, answer, answers

pytestmark = [pytest.mark.hosts, pytest.mark.darktable, pytest.mark.model]

WEDDING, SKIING = "Auto Events|Wedding", "Auto Events|Skiing"


@pytest.fixture
def darktable(client):
    with PluggedDarktable() as host:
        yield host


def tree_in(sidecar):
    return re.findall(r"<rdf:li>(Auto Events\|[^<]*)<", sidecar.read_text().partition("<lr:hierarchicalSubject>")[2])


def test_tags_arrive_change_and_go_while_the_users_work_stays(darktable, client):
    photos, others = album(darktable, AWKWARD, seed=1), album(darktable, "other", seed=2)
    darktable.import_photos(*photos, *others)
    darktable.lua("""for _, image in ipairs(dt.database) do
        image.rating, image.description = 4, "ours"
        image:attach_tag(dt.tags.create("Auto Events|My own"))
    end
    dt.database[1]:duplicate()""")
    with closing(sqlite3.connect(darktable.library)) as db, db:  # Lua cannot make an edit
        columns = "imgid, num, module, operation, op_params, enabled, blendop_version, multi_priority, multi_name"
        db.execute(f"INSERT INTO history({columns}) VALUES(2, 0, 2, 'flip', x'03000000', 1, 1, 0, '')")
        db.execute("UPDATE images SET history_end = 1 WHERE id = 2")
    mine = "Auto Events|My own"
    darktable.install()
    with darktable.open():
        darktable.select(photos[0])
        darktable.wait_for_text("Not recognised yet")
        darktable.press("recognise")
        darktable.wait_for_text("4 photos")

        answer(client, photos[0].parent, "wedding")
        darktable.wait_for_tags(photos, WEDDING, mine)
        darktable.wait_for_text("Wedding (your answer)")
        darktable.press("confirm")
        assert answers(client) == ["wedding", "wedding"]

        darktable.do(
            "local box = widgets.combobox for i = 1, #box do if box[i] == 'Skiing' then box.selected = i end end"
        )
        darktable.press("correct")
        darktable.wait_for_tags(photos, SKIING, mine)
        assert darktable.shown(photos[0].name, version=1).tags == {SKIING, mine}
        assert answers(client)[2:] == ["skiing"]

        darktable.do(f"widgets.entry.text = {lua_string(AWKWARD)}")
        darktable.press("correct")
        darktable.wait_for_tags(photos, f"Auto Events|{AWKWARD}", mine)
        assert client.photo(photos[1]).tag == f"Auto Events|{AWKWARD}"

        darktable.select(photos[0], others[0])
        darktable.press("no event")
        darktable.wait_for_text("The selection spans 2 albums")
        assert len(answers(client)) == 4

        darktable.select(*photos)
        darktable.press("remove tags")
        assert {darktable.shown(photo.name) == ({mine}, 4, "ours") for photo in photos} == {True}
        assert darktable.shown(photos[0].name, version=1).tags == {mine}
        for sidecar in photos[0].parent.glob("*.xmp"):
            darktable.wait_for(lambda sidecar=sidecar: tree_in(sidecar) == [mine], f"{sidecar} to hold only {mine}")
    assert darktable.query("SELECT imgid FROM history WHERE operation = 'flip' AND op_params = x'03000000'") == [(2,)]
    assert 'darktable:params="03000000"' in photos[1].with_name(f"{photos[1].name}.xmp").read_text()
    assert not list(darktable.home.rglob("pwned"))


def test_erased_tags_arrive_at_start_but_detached_ones_stay_off(darktable, client):
    photos = album(darktable, "trip", seed=3)
    darktable.import_photos(*photos)
    answer(client, photos[0].parent, "wedding")
    sidecar = photos[0].with_name(f"{photos[0].name}.xmp")
    with darktable.running("--luacmd", "dt = require 'darktable' dt.database[1]:attach_tag(dt.tags.create('Ann'))"):
        darktable.wait_for(lambda: "Ann" in sidecar.read_text(), "darktable to rewrite the sidecar")
    client.tag([photos[0].parent])
    assert client.photo(photos[0]).erased

    darktable.install()
    with darktable.open():
        darktable.wait_for_tags(photos[1:], WEDDING)
        darktable.wait_for_tags(photos[:1], WEDDING, "Ann")
        darktable.wait_for(lambda: f"<rdf:li>{WEDDING}<" in sidecar.read_text(), "the tag to return to the sidecar")
        darktable.select(photos[1])
        darktable.wait_for_text("Wedding")
        darktable.press("recognise")
        darktable.do(f"dt.database[2]:detach_tag(dt.tags.find('{WEDDING}'))")

    later = album(darktable, "later", seed=4)
    darktable.import_photos(*later)
    client.tag([photos[0].parent])
    answer(client, later[0].parent, "skiing")
    with darktable.open():
        darktable.wait_for_tags(later, SKIING)
        assert darktable.shown(photos[1].name).tags == set()


def test_new_imports_are_tagged_and_a_question_shows_its_album(darktable, client):
    add_dots_event(client)
    old, new = album(darktable, "old", seed=5), album(darktable, AWKWARD, seed=6, count=6)
    given = album(darktable, "given", seed=7, count=6)
    link = darktable.home / "link"
    link.symlink_to(darktable.pictures)
    darktable.import_photos(*old)
    darktable.install()
    with darktable.open():
        darktable.do(f"dt.database.import({lua_string(link / AWKWARD)})")
        darktable.wait_for_tags(new, DOTS)
    with darktable.open(given[0].parent):
        darktable.wait_for_tags(given, DOTS)
        assert darktable.tags(old) == {frozenset()}

        darktable.do(f"dt.database[5]:detach_tag(dt.tags.find('{DOTS}'))")
        darktable.wait_for(lambda: client.tag([new[0].parent]).albums[0].erased, "the daemon to miss the tag")
        darktable.press("next question")
        assert darktable.do("return #dt.collection .. ' ' .. #dt.gui.selection()") == "6 6"
        darktable.press("confirm")
        darktable.wait_for_tags(new, DOTS)


def test_a_shortcut_tags_a_library_without_sidecars(home):
    """darktable starts the daemon here, which therefore sees that the library alone holds the ratings."""
    with PluggedDarktable(write_sidecar_files="never") as darktable:
        photos = album(darktable, "trip", seed=7)
        darktable.import_photos(*photos)
        darktable.lua("for _, image in ipairs(dt.database) do image.rating = 5 end")
        darktable.install()
        (darktable.config / "shortcutsrc").write_text("F5=lua/eventrec: correct\n")
        with darktable.keyboard(), darktable.open() as process:
            darktable.select(photos[0])
            darktable.do("widgets.entry.text = 'wedding'")
            darktable.keys("F5")
            darktable.wait_for_text("Your answer is saved.")
            darktable.wait_for_tags(photos, WEDDING)
            assert "problem" not in darktable.panel()
            assert not list(photos[0].parent.glob("*.xmp"))
            darktable.press("no event")
            darktable.wait_for_tags(photos)

            darktable.keys("ctrl+q")
            assert process.wait(30) == 0


def test_the_panel_says_when_eventrec_is_missing(home):
    with PluggedDarktable() as darktable:
        darktable.install()
        command = darktable.config / "eventrec" / "command.lua"
        command.write_bytes(command.read_bytes().replace(os.fsencode(sys.executable), b"/gone/python"))
        with darktable.open():
            darktable.wait_for_text("eventrec could not be run. Run “eventrec plugin install darktable” again.")
