"""`eventrec sync digikam` between runs of the real digiKam, with its default settings."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.driving import run
from tests.hosts.plugged import AWKWARD, FIRST_ALBUM, PluggedDigiKam, album, answers
from tests.plugins.digikam_library import MariaDB, Tables, kill_sync_at

pytestmark = [pytest.mark.hosts, pytest.mark.digikam, pytest.mark.usefixtures("fake_network")]

SKIING = "Auto Events|Skiing"


def escape_from_dialog(digikam):
    """False if it is not there."""
    search = ("xdotool", "search", "--onlyvisible", "--name", "Download required files")
    window = subprocess.run(search, env=digikam.env, capture_output=True, text=True).stdout.split()[:1]
    if window:
        subprocess.run(["xdotool", "windowactivate", *window, "key", "Escape"], env=digikam.env, capture_output=True)
    return bool(window)


@contextmanager
def visit(digikam, first_photo=None):
    """digiKam starts, and then quits without a complaint about its database."""
    with digikam.open(first_photo) if first_photo else digikam.running() as process:
        digikam.wait_for(lambda: digikam.trigger("selectAll"), "the main window")
        if digikam.version.startswith("7."):  # it offers its face models at each start
            digikam.wait_for(lambda: escape_from_dialog(digikam), "the dialog")
            digikam.wait_for(lambda: not escape_from_dialog(digikam), "the dialog to close")
        yield
        digikam.trigger("app_exit")
        assert process.wait(60) == 0
    assert "Failure executing query" not in digikam.log.read_text(errors="replace")


def with_its_day(kind):
    return {frozenset((f"Auto Events|{kind}", f"Auto Events|2022|2022-06-20 {kind}"))}


def has_schema(tables):
    return tables.sql("SHOW TABLES LIKE 'Settings'") and tables.sql("SELECT 1 FROM Settings WHERE keyword='DBVersion'")


def test_digikam_gets_every_change_by_sync_and_its_edits_come_back(client):
    with PluggedDigiKam() as digikam, digikam.keyboard():
        photos, tables = album(digikam, AWKWARD, seed=1), Tables(digikam.database)
        with visit(digikam, photos[-1]):
            assert "digiKam is running" in run("sync", "digikam", status=1, env=digikam.env).stderr
        before = tables.dump()

        client.label(photos[0].parent, "hiking")
        kill_sync_at("prepare", digikam.env)
        assert (tables.dump(), tables.sql("PRAGMA integrity_check")) == (before, [("ok",)])
        digikam.eventrec("sync", "digikam")
        assert digikam.tags(photos) == with_its_day("Hiking")
        client.label(photos[0], "wedding")
        digikam.eventrec("events", "rename", "wedding", "Marriage")
        digikam.eventrec("sync", "digikam")
        assert digikam.tags(photos) == with_its_day("Marriage")
        client.undo([digikam.pictures])
        digikam.eventrec("sync", "digikam")
        assert tables.dump() == before
        client.tag([digikam.pictures])
        digikam.eventrec("sync", "digikam")

        # A tag with a keyboard shortcut has an action, which takes it off the selection or puts it on.
        old, new = tables.create_tag("Auto Events|Marriage"), tables.create_tag(SKIING)
        tables.insert("TagProperties", [(old, "tagKeyboardShortcut", "F7"), (new, "tagKeyboardShortcut", "F8")])
        with visit(digikam):
            for tag, count in ((old, 0), (new, len(photos))):
                digikam.repeat(
                    ["selectAll", f"tagshortcut-{tag}"],
                    lambda tag=tag, count=count: len(tables.sql("SELECT 1 FROM ImageTags WHERE tagid=?", tag)) == count,
                )
        tables.sql("DELETE FROM TagProperties WHERE tagid IN (?, ?)", old, new)
        digikam.eventrec("sync", "digikam")
        assert (answers(client), digikam.tags(photos)) == (["hiking", "wedding", "skiing"], with_its_day("Skiing"))

        client.undo([digikam.pictures])
        digikam.eventrec("sync", "digikam")
        assert not [tag for tag in tables.tag_ids() if tag.startswith("Auto Events")]
        last_scan = tables.sql(scanned := "SELECT value FROM Settings WHERE keyword = 'Scanned'")
        with visit(digikam):
            digikam.wait_for(lambda: tables.sql(scanned) != last_scan, "the scan")
            assert digikam.tags(photos) == {frozenset()}


def test_digikam_on_mariadb_is_synced_by_the_daemon_once_it_quits(client):
    with tempfile.TemporaryDirectory() as folder, MariaDB(Path(folder)).running() as server:
        database = server.new_database()
        names = dict.fromkeys((f"Database Name {each}" for each in ("Thumbnails", "Face", "Similarity")), "digikam")
        with PluggedDigiKam({"Database Settings": database | names}) as digikam, digikam.keyboard():
            photos, tables = album(digikam, AWKWARD, seed=1), Tables(None, server)
            digikam.database.write_text("not used, and so not to be created")
            with digikam.running():
                digikam.wait_for(lambda: has_schema(tables), "digiKam's schema")
            root = (1, 0, 1, f"volumeid:?path={digikam.pictures}", "/")
            tables.insert("AlbumRoots (id, status, type, identifier, specificPath)", [root])
            tables.insert("Albums (id, albumRoot, relativePath)", [(FIRST_ALBUM, 1, f"/{AWKWARD}")])

            with visit(digikam):
                digikam.wait_for(lambda: len(tables.sql("SELECT 1 FROM Images")) == len(photos), "the scan")
                digikam.eventrec("plugin", "install", "digikam", "--sync")
                client.label(photos[0].parent, "wedding")
                assert tables.tags(photos) == {frozenset()}
            assert "Database Encrypted Password" in (digikam.home / "config" / "digikamrc").read_text()
            records = client.home.data / "digikam"  # the test's own look at the database would hold the sync up
            digikam.wait_for(lambda: any(records.glob("*.sql")), "the sync")
            digikam.eventrec("sync", "digikam")
            assert tables.tags(photos) == with_its_day("Wedding")
