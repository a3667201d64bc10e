"""Reading darktable's library. tests/hosts checks the same against the real program."""

import os
import sqlite3
from contextlib import closing

import pytest

from eventrec.xmp.darktable import LEFT_TO_PLUGIN, DatabaseEdits, darktable_libraries

SCHEMA = """
    CREATE TABLE film_rolls (id INTEGER PRIMARY KEY, folder VARCHAR);
    CREATE TABLE images (id INTEGER PRIMARY KEY, film_id INTEGER, filename VARCHAR, flags INTEGER);
    CREATE TABLE history (imgid INTEGER);
    CREATE TABLE masks_history (imgid INTEGER);
    CREATE TABLE color_labels (imgid INTEGER);
    CREATE TABLE tagged_images (imgid INTEGER, tagid INTEGER);
    CREATE TABLE meta_data (id INTEGER, key INTEGER, value VARCHAR);
"""


@pytest.fixture
def db(tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.db", isolation_level=None)) as db:
        db.executescript(SCHEMA)
        yield db


def add(db, folder, name, edited):
    roll = db.execute("INSERT INTO film_rolls VALUES (NULL, CAST(? AS TEXT))", [os.fsencode(folder)]).lastrowid
    row = db.execute("INSERT INTO images VALUES (NULL, ?, CAST(? AS TEXT), 1057)", [roll, os.fsencode(name)]).lastrowid
    db.execute("INSERT INTO tagged_images VALUES (?, 1)", [row])
    if edited:
        db.execute("INSERT INTO history VALUES (?)", [row])


def test_folders_are_matched_through_links_and_in_any_encoding(db, tmp_path):
    folder, name = tmp_path / os.fsdecode(b"caf\xe9"), os.fsdecode(b"\xe9.jpg")
    folder.mkdir()
    for link in ("theirs", "ours"):
        (tmp_path / link).symlink_to(folder)
    add(db, tmp_path / "theirs", "a.jpg", edited=True)
    add(db, folder, name, edited=True)
    add(db, folder, "untouched.jpg", edited=False)
    add(db, tmp_path, "elsewhere.jpg", edited=True)
    assert DatabaseEdits([tmp_path / "library.db"]).names_in(str(tmp_path / "ours")) == {"a.jpg", name}


@pytest.mark.parametrize("journal", ["MEMORY", "WAL"])
def test_new_edits_are_seen_while_darktable_holds_its_lock(db, tmp_path, journal):
    db.execute(f"PRAGMA journal_mode = {journal}")
    edits = DatabaseEdits([tmp_path / "library.db"])
    assert edits.names_in(str(tmp_path)) == set()
    add(db, tmp_path, "a.jpg", edited=True)
    db.execute("BEGIN EXCLUSIVE")
    assert edits.names_in(str(tmp_path)) == {"a.jpg"}
    assert edits.reason == LEFT_TO_PLUGIN


def test_the_users_own_initial_rating_is_no_edit(db, tmp_path):
    add(db, tmp_path, "one star.jpg", edited=False)
    add(db, tmp_path, "no star.jpg", edited=False)
    db.execute("UPDATE images SET flags = 1056 WHERE id = 2")
    (tmp_path / "darktablerc").write_text("ui_last/import_initial_rating=0\n")
    assert DatabaseEdits([tmp_path / "library.db"]).names_in(str(tmp_path)) == {"one star.jpg"}


def test_an_unreadable_library_may_hold_anything(tmp_path):
    (tmp_path / "a.jpg").touch()
    library = tmp_path / "library.db"
    edits = DatabaseEdits([library])
    assert edits.names_in(str(tmp_path)) == set()
    library.touch()
    assert edits.names_in(str(tmp_path)) == set()
    library.write_bytes(b"damaged" * 1000)
    assert "a.jpg" in edits.names_in(str(tmp_path))
    assert f"{library} cannot be read" in edits.reason


def test_libraries_are_found(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    assert darktable_libraries() == []
    names = (
        ".config/darktable/library.db",
        ".var/app/org.darktable.Darktable/config/darktable/library.db",
        "disk/photos.db",
        "xdg/darktable/library-work.db",
    )
    for name in (*names, "xdg/darktable/library.db-snp-20260101"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "xdg/darktable/darktablerc").write_text(
        f"database/keep_snapshots=10\ndatabase={tmp_path}/disk/photos.db\n"
    )
    assert darktable_libraries() == [tmp_path / name for name in names]
