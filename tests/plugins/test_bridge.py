"""`eventrec host call` with a real daemon, and the test in the plugin's place."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from eventrec.hosts.lines import Records, encode
from tests.driving import run, wait_until_idle
from tests.hosts.plugged import answer, answers
from tests.pictures import make_album

pytestmark = pytest.mark.model

WEDDING = "Auto Events|Wedding"


def start(action, *records, catalogue="test"):
    command = [sys.executable, "-m", "eventrec", "host", "call", action]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with process.stdin:
        process.stdin.writelines(encode(*map(str, record)) for record in [("catalogue", catalogue), *records])
    return process


def finish(process):
    with process:
        reply = Records(process.stdout)
    assert process.returncode == 0
    assert reply.all("end")
    return reply


def call(action, *records, **options):
    return finish(start(action, *records, **options))


@pytest.fixture
def photos(client, tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9\tline\nbreak %41")
    make_album(folder, 3, seed=1)
    answer(client, folder, "wedding")
    return sorted(folder.glob("*.jpg"))


def test_each_catalogue_gets_a_tag_until_it_has_recorded_it(photos, tmp_path):
    (tmp_path / "link").symlink_to(photos[0].parent)
    folder = ("folder", tmp_path / "link")
    owed = [[str(tmp_path / "link" / photo.name), WEDDING, ""] for photo in photos]
    assert call("sync", ("folder", tmp_path)).rows["tag"] == []
    assert sorted(call("sync", folder).rows["tag"]) == owed
    call("record", ("delivered", owed[0][0], WEDDING))
    assert sorted(call("sync", folder).rows["tag"]) == owed[1:]
    assert sorted(call("sync", folder, catalogue="another").rows["tag"]) == owed


def test_waiting_ends_with_a_change_and_names_the_tag_under_a_former_root(photos, home):
    folder = ("folder", photos[0].parent)
    call("record", *(("delivered", photo, WEDDING) for photo in photos))
    (home / "settings.toml").write_text('tag_root = "Occasions"')
    revision, changes = "0", []
    while not changes:
        reply = call("wait", folder, ("revision", revision))
        revision, changes = reply.first("revision"), reply.rows["tag"]
    assert sorted(changes) == [[str(photo), "Occasions|Wedding", WEDDING] for photo in photos]


def test_the_host_hears_of_a_tag_only_once_its_sidecars_are_written(client, tmp_path):
    make_album(tmp_path / "album", 200, seed=2)
    client.tag([tmp_path / "album"], dry_run=True)
    folder = ("folder", tmp_path / "album")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.label, tmp_path / "album", "wedding")
        first = next(tmp_path.glob("album/*.jpg"))
        while not client.photo(first).tag:
            time.sleep(0.005)
        assert len(list(tmp_path.glob("album/*.xmp"))) == 200
    assert {tag for _, tag, _ in call("sync", folder).rows["tag"]} == {WEDDING}


def test_waiting_ends_when_the_host_has_gone(client):
    process = start("wait", ("revision", client.status().revision))
    process.stdout.close()
    assert process.wait(60) == 0


@pytest.mark.parametrize(("typed", "told"), [(" ", "Choose an event"), ("Food, Drink", "comma")])
def test_a_bad_name_is_explained_and_stores_nothing(client, photos, typed, told):
    assert told in call("correct", ("photo", photos[0]), ("event", typed)).first("error")
    assert answers(client) == ["wedding"]


def test_a_typed_name_finds_its_event_and_unseen_photos_are_indexed_first(client, tmp_path):
    make_album(tmp_path / "album", 3, seed=3)
    selection = [("photo", path) for path in (*tmp_path.glob("album/*.jpg"), tmp_path / "album" / "notes.txt")]
    assert call("show", *selection).first("title") == "Not recognised yet"
    reply = call("correct", *selection, ("event", "  wEdding "))
    assert [tag for _, tag, _ in reply.rows["tag"]] == [WEDDING] * 3
    assert call("show", *selection).first("title") == "Wedding (your answer)"


def test_waiting_outlasts_a_stopped_daemon(photos, client):
    call("record", *(("delivered", photo, WEDDING) for photo in photos))
    wait_until_idle(client)
    waiting = start("wait", ("folder", photos[0].parent), ("revision", client.status().revision))
    run("stop")
    run("undo", photos[0])
    assert finish(waiting).rows["tag"] == [[str(photos[0]), "", WEDDING]]
