"""`eventrec sync digikam` on digiKam's real schema. tests/hosts has the same with digiKam itself."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import pytest

from eventrec.errors import EventrecError
from eventrec.hosts.checks import host_checks
from eventrec.hosts.digikam.database import Database
from eventrec.hosts.digikam.records import Records
from eventrec.hosts.digikam.running import DigikamRunning
from eventrec.hosts.digikam.sync import sync
from eventrec.hosts.ledger import Ledger
from eventrec.v1 import eventrec_pb2 as pb
from tests.driving import run, run_json, wait_for, watch
from tests.hosts.plugged import answers
from tests.pictures import make_album, make_roll
from tests.plugins.digikam_library import SCHEMA, DigikamLibrary, MariaDB, kill_sync_at, program

WEDDING, SKIING, BEACH = "Auto Events|Wedding", "Auto Events|Skiing", "Auto Events|Beach"
WEDDING_DAY, SKIING_DAY = "Auto Events|2022|2022-06-11 Wedding", "Auto Events|2022|2022-06-11 Skiing"
READING = "[Metadata Settings]\nUse XMP Sidecar For Reading=true\n"
in_both = pytest.mark.parametrize("server", ["sqlite", "mariadb"], indirect=True)
in_mariadb = pytest.mark.parametrize("server", ["mariadb"], indirect=True)


@pytest.fixture(scope="module")
def mariadb():
    with tempfile.TemporaryDirectory() as folder, MariaDB(Path(folder)).running() as server:
        yield server


@pytest.fixture
def server(request):
    return request.getfixturevalue("mariadb") if getattr(request, "param", "") == "mariadb" else None


@pytest.fixture
def user(tmp_path, monkeypatch, fake_network):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def digikam(user, client, server):
    library = DigikamLibrary(user / ".config", user / "Pictures", server)
    library.sync = lambda **options: sync(client, library.settings, **options)
    return library


@pytest.fixture
def photos(digikam, client):
    """A wedding that digiKam knows and eventrec has tagged, before any sync."""
    photos = digikam.scan(make_album(digikam.pictures / "Zoë's 100%", 8, shows="wedding"))
    client.tag([digikam.pictures])
    return photos


def only(*tags):
    return {frozenset(tags)}


def kinds_of_answers(client):
    return [answer.kind for answer in client.call(client.stub.ListAnswers, pb.ListAnswersRequest()).answers]


def retag(digikam, photos, old, new):
    digikam.take_off(photos, old)
    digikam.put_on(photos, new)


def read_sidecars(digikam):
    digikam.settings.path.write_text(digikam.settings.path.read_text() + READING)


@contextmanager
def stand_in_for_digikam(**variables):
    with subprocess.Popen(["digikam"], executable=program("cat"), stdin=subprocess.PIPE, env=os.environ | variables):
        yield


@in_both
def test_a_roll_gets_its_tags_and_undo_gives_back_the_same_database(digikam, client):
    roll = make_roll(digikam.pictures / "Camera")
    everything = digikam.scan([photo for part in roll.values() for photo in part])
    digikam.put_on(roll["at home"][:2], "Auto Events|Mine")
    digikam.put_on(roll["at home"][:1], WEDDING)
    digikam.put_on(roll["everyday"][:1], BEACH)
    digikam.create_tag("Auto Events|2022")
    before = digikam.dump()
    client.tag([digikam.pictures])

    (report,) = run_json("sync", "digikam")["databases"]
    assert report["changed"] == sum(bool(client.photo(photo).tags) for photo in everything)
    tuscany = ("Auto Events|Trip", "Auto Events|2022|2022-06 Tuscany")
    assert digikam.tags(roll["in Siena"]) == only(WEDDING, "Auto Events|2022|2022-06-10 Wedding in Siena", *tuscany)
    ids = digikam.tag_ids()
    ancestors = digikam.sql("SELECT pid FROM TagsTree WHERE id = ? AND pid > 0", ids[tuscany[1]])
    assert set(ancestors) == {(ids["Auto Events"],), (ids["Auto Events|2022"],)}
    assert {table for table, rows in digikam.dump().items() if rows != before[table]} == {
        "Tags",
        "TagsTree",
        "ImageTags",
    }
    assert "up to date already" in run("sync", "digikam").stdout

    client.undo([digikam.pictures])
    digikam.sync()
    assert digikam.dump() == before
    assert answers(client) == ["beach"]  # that photo is an album of its own


@in_both
def test_a_correction_and_a_rename_leave_only_the_new_tags(digikam, client, photos):
    digikam.sync()
    client.label(photos[0], "skiing")
    digikam.sync()
    assert digikam.tags(photos) == only(SKIING, SKIING_DAY)
    for name in ("skiing", "Ski'); DROP TABLE Tags; -- %s ? \\"):
        client.call(client.stub.UpdateEvent, pb.UpdateEventRequest(id="skiing", name=name))
        assert digikam.sync().problems == []
        new = (f"Auto Events|{name}", f"Auto Events|2022|2022-06-11 {name}")
        assert digikam.tags(photos) == only(*new)
        assert digikam.tag_ids().keys() == {"Auto Events", "Auto Events|2022", *new}
    assert answers(client) == ["skiing"]


@in_both
def test_another_tag_on_most_of_an_album_is_an_answer_once(digikam, client, photos):
    digikam.sync()
    retag(digikam, photos[1:], WEDDING, SKIING)
    assert digikam.sync().answers == 1
    assert digikam.tags(photos) == only(SKIING, SKIING_DAY)

    (answer,) = client.call(client.stub.ListAnswers, pb.ListAnswersRequest()).answers
    client.call(client.stub.RetractAnswer, pb.RetractAnswerRequest(id=answer.id, wait=True))
    digikam.sync()
    assert digikam.tags(photos) == only(WEDDING, WEDDING_DAY)
    assert answers(client) == []


def test_an_edit_is_seen_on_photos_that_were_also_moved_in_digikam(digikam, client, photos):
    digikam.sync()
    retag(digikam, photos, WEDDING, SKIING)
    photos[0].parent.rename(digikam.pictures / "moved")
    digikam.sql("UPDATE Albums SET relativePath = '/moved'")
    assert digikam.sync().changed == 0
    client.tag([digikam.pictures])
    digikam.sync()
    assert (answers(client), digikam.tags(photos)) == (["skiing"], only(SKIING, SKIING_DAY))


def test_an_answer_to_eventrec_beats_an_edit_in_digikam(digikam, client, photos):
    digikam.sync()
    retag(digikam, photos, WEDDING, BEACH)
    client.label(photos[0], "skiing")
    digikam.sync()
    assert (answers(client), digikam.tags(photos)) == (["skiing"], only(SKIING, SKIING_DAY))


def test_a_second_kind_is_the_users_own(digikam, client, photos):
    digikam.sync()
    digikam.put_on(photos, BEACH)
    digikam.sync()
    client.label(photos[0], "skiing")
    digikam.sync()
    assert (answers(client), digikam.tags(photos)) == (["skiing"], only(BEACH, SKIING, SKIING_DAY))


@pytest.mark.parametrize("reads", [False, True])
def test_a_few_photos_without_the_kind_leave_the_album(digikam, client, photos, reads):
    if reads:
        read_sidecars(digikam)
    digikam.sync()
    digikam.take_off(photos[:1], WEDDING)
    retag(digikam, photos[1:2], WEDDING, BEACH)
    assert digikam.sync().moved == 2
    assert [digikam.tags([photo]) for photo in photos[:3]] == [only(), only(BEACH), only(WEDDING, WEDDING_DAY)]
    digikam.create_tag("anything, so that all is compared again")
    assert digikam.sync().changed == 0
    assert kinds_of_answers(client) == ["move"]


def test_an_edit_that_digikam_also_saved_in_the_sidecar_counts_once(digikam, client, photos):
    digikam.sync()
    for photo, is_seen_first in zip(photos, (True, False), strict=False):
        sidecar = Path(f"{photo}.xmp")
        sidecar.write_text(sidecar.read_text().replace(f"<rdf:li>{WEDDING}</rdf:li>", "", 1))
        digikam.take_off([photo], WEDDING)
        if is_seen_first:
            client.tag([digikam.pictures])
        assert digikam.sync().moved == (not is_seen_first)
        client.tag([digikam.pictures])
    assert kinds_of_answers(client) == ["move", "move"]
    assert digikam.tags(photos[:2]) == only()


def test_a_tag_taken_off_most_photos_stays_off_until_it_is_asked_for(digikam, client, photos):
    digikam.sync()
    for ask in (lambda: digikam.sync(overwrite=True), lambda: client.label(photos[0], "wedding")):
        digikam.take_off(photos[2:], WEDDING)
        assert digikam.sync().kept_off == 6
        client.tag([digikam.pictures])
        digikam.sync()
        assert (answers(client), digikam.tags(photos[2:])) == ([], only(WEDDING_DAY))
        ask()
        digikam.sync()
        assert digikam.tags(photos) == only(WEDDING, WEDDING_DAY)


def test_a_photo_that_digikam_has_scanned_anew_gets_its_tags_again(digikam, client, photos):
    digikam.sync()
    digikam.sql("DELETE FROM Images WHERE name IN (?, ?)", photos[-1].name, photos[-2].name)
    digikam.scan(photos[:-3:-1])  # each now has the other's id
    digikam.sync()
    assert (answers(client), digikam.tags(photos)) == ([], only(WEDDING, WEDDING_DAY))


def test_old_tags_that_came_through_sidecars_are_replaced(digikam, client, photos):
    read_sidecars(digikam)
    client.label(photos[0], "skiing")
    for tag in (WEDDING, WEDDING_DAY, SKIING):
        digikam.put_on(photos, tag)
    digikam.sync()
    assert (answers(client), digikam.tags(photos)) == (["skiing"], only(SKIING, SKIING_DAY))
    client.undo([digikam.pictures])
    digikam.sync()
    assert digikam.tag_ids() == {}


def test_the_native_plugins_work_is_no_edit(digikam, client, photos):
    digikam.sync()
    client.label(photos[0], "skiing")
    retag(digikam, photos, WEDDING, SKIING)
    retag(digikam, photos, WEDDING_DAY, SKIING_DAY)
    (answer,) = client.call(client.stub.ListAnswers, pb.ListAnswersRequest()).answers
    client.call(client.stub.RetractAnswer, pb.RetractAnswerRequest(id=answer.id, wait=True))
    with closing(Ledger(client.home, "digikam")) as ledger:
        ledger.record((str(photo), (SKIING, SKIING_DAY)) for photo in photos)
        digikam.sync()
        assert set(ledger.delivered(str(photos[0]))) == {WEDDING, WEDDING_DAY}
    assert (answers(client), digikam.tags(photos)) == ([], only(WEDDING, WEDDING_DAY))


def test_undo_reaches_deleted_and_moved_photos_and_spares_a_tag_with_an_icon(digikam, client, photos):
    digikam.sync()
    digikam.sql("UPDATE Images SET status = 3, album = NULL WHERE name = ?", photos[0].name)
    digikam.sql("UPDATE Tags SET iconkde = 'heart' WHERE name = 'Wedding'")
    digikam.sql("UPDATE Albums SET relativePath = '/moved'")
    client.undo([photos[0].parent.rename(digikam.pictures / "moved")])
    digikam.sync()
    assert (digikam.tags(photos), digikam.tag_ids().keys()) == (only(), {"Auto Events", WEDDING})


def test_a_collection_that_is_away_is_left_alone(digikam, client, photos):
    digikam.sync()
    client.label(photos[0], "skiing")
    away = digikam.pictures.rename(digikam.pictures.with_name("away"))
    assert (digikam.sync().collections_away, digikam.tags(photos)) == (1, only(WEDDING, WEDDING_DAY))
    digikam.pictures.symlink_to(away)
    digikam.sync()
    assert digikam.tags(photos) == only(SKIING, SKIING_DAY)


@in_both
def test_the_backup_restores_the_database(digikam, client, photos, server):
    digikam.put_on(photos, "People|O'Neil \\ Zoë")
    before = digikam.dump()
    backup = digikam.sync().backup
    client.label(photos[0], "skiing")
    assert digikam.sync().backup is None
    if server:
        command = [program("mariadb"), "--no-defaults", f"--socket={server.socket}", "--user=root", "digikam"]
        subprocess.run(command, input=Path(backup).read_bytes(), check=True)
    else:
        shutil.copy(backup, digikam.file)
    assert digikam.dump() == before


@in_both
def test_an_unknown_schema_is_refused(digikam, photos):
    for change, cause in (
        ("DROP TRIGGER insert_tagstree", "triggers.*insert_tagstree"),
        ("UPDATE Settings SET value = '18' WHERE keyword = 'DBVersion'", "schema version 18.*Update eventrec"),
        ("UPDATE Settings SET value = '14' WHERE keyword = 'DBVersion'", "schema version 14.*digiKam 7.9 or later"),
    ):
        digikam.sql(change)
        before = digikam.dump()
        with pytest.raises(EventrecError, match=cause):
            digikam.sync()
        assert digikam.dump() == before


def test_a_missing_or_damaged_database_is_named_and_left(digikam, photos):
    digikam.file.write_bytes(b"no database" * 100)
    assert f"{digikam.file}: file is not a database" in run("sync", "digikam", status=1).stderr
    digikam.file.unlink()
    assert f"{digikam.file} is not there" in run("sync", "digikam", status=1).stderr
    assert not digikam.file.exists()


@in_both
def test_nothing_is_written_beside_digikam_even_if_it_starts_meanwhile(digikam, photos, monkeypatch):
    before = digikam.dump()
    with stand_in_for_digikam():
        assert "digiKam is running" in run("sync", "digikam", status=1).stderr
    with ExitStack() as started, monkeypatch.context() as patch, pytest.raises(DigikamRunning):
        patch.setattr(Records, "prepare", lambda *_: started.enter_context(stand_in_for_digikam()))
        digikam.sync()
    assert digikam.dump() == before

    other = DigikamLibrary(digikam.pictures.parent / "other", digikam.pictures)
    with stand_in_for_digikam(XDG_CONFIG_HOME=str(other.settings.path.parent)):
        assert digikam.sync().changed == len(photos)


@in_both
def test_a_digikam_on_another_computer_is_noticed(digikam, photos, server):
    if not server:
        digikam.sql("PRAGMA journal_mode = WAL")
    with digikam.cursor() as cursor, pytest.raises(EventrecError, match="Quit digiKam on every computer"):
        cursor.execute("SELECT count(*) FROM Tags")
        cursor.fetchall()
        digikam.sync()
    assert digikam.tags(photos) == only()
    assert digikam.sync().changed == len(photos)


def test_a_change_between_reading_and_writing_is_not_overwritten(digikam, photos, monkeypatch):
    images_with = Database.images_with
    monkeypatch.setattr(Database, "images_with", lambda *given: (images_with(*given), digikam.put_on(photos, BEACH))[0])
    with pytest.raises(EventrecError, match="Another program has just changed"):
        digikam.sync()
    assert digikam.tags(photos) == only(BEACH)


@in_both
def test_a_kill_before_or_after_the_commit_is_no_edit(digikam, client, photos):
    before = digikam.dump()
    kill_sync_at("prepare")
    assert digikam.dump() == before
    kill_sync_at("conclude")
    assert digikam.tags(photos) == only(WEDDING, WEDDING_DAY)
    client.undo([digikam.pictures])
    digikam.sync()
    assert (answers(client), digikam.dump()) == ([], before)


def test_a_failed_commit_is_not_taken_for_tags_that_were_taken_off(digikam, client, photos, monkeypatch):
    prepare = Records.prepare
    with monkeypatch.context() as patch, pytest.raises(EventrecError):
        patch.setattr(Records, "prepare", lambda *given: (prepare(*given), sqlite3.connect("/no/such/folder")))
        digikam.sync()
    digikam.sync()
    assert (answers(client), digikam.tags(photos)) == ([], only(WEDDING, WEDDING_DAY))


@in_mariadb
def test_a_name_that_mariadb_cannot_hold_costs_that_tag_alone(digikam, client, photos):
    digikam.put_on(photos[:1], "Auto Events|wedding")
    run("name", photos[0], "Anna 💍")
    for _ in range(2):
        assert [problem.split("“")[1].partition("”")[0] for problem in digikam.sync().problems] == [
            "Auto Events/2022/2022-06-11 Anna 💍",
            "Auto Events/Wedding",
        ]
    run("name", photos[0], "Anna")
    digikam.sync()
    assert digikam.tags(photos[:1]) == only("Auto Events|wedding", "Auto Events|2022|2022-06-11 Anna")
    assert kinds_of_answers(client) == ["name", "name"]


def test_the_internal_server_is_started_and_ends_even_after_a_kill(user, client):
    with tempfile.TemporaryDirectory() as folder:
        server = MariaDB(Path(folder))
        with server.running():
            digikam = DigikamLibrary(user / ".config", user / "Pictures", server)
            photos = digikam.scan(make_album(digikam.pictures / "a", shows="wedding"))
        internal = {"Internal Database Server": "true", "Internal Database Server Mysql Server Command": "mariadbd"}
        digikam.configure(
            {"Database Type": "QMYSQL", "Database Connectoptions": f"UNIX_SOCKET={server.socket}"} | internal
        )
        as_root = "user=root\n" if os.geteuid() == 0 else ""
        (server.folder / "mysql.conf").write_text(SCHEMA.with_name("mysql-global.conf").read_text() + as_root)
        client.tag([digikam.pictures])
        kill_sync_at("prepare")
        wait_for(lambda: not any(folder in str(each.info["cmdline"]) for each in psutil.process_iter(["cmdline"])))
        run("sync", "digikam")
        with server.running():
            assert digikam.tags(photos) == only(WEDDING, WEDDING_DAY)


def test_the_daemon_syncs_with_consent_alone_and_after_digikam_quits(digikam, client, photos):
    def to_fix():
        return " ".join(fix for ok, subject, fix in host_checks() if not ok and "reach digiKam" in subject)

    assert "--sync" in run("plugin", "install", "digikam", stdin=subprocess.DEVNULL).stdout
    watch(client, digikam.pictures)
    assert "The tags of 8 photos are out of date there. Quit digiKam and run" in to_fix()
    assert digikam.tags(photos) == only()

    with stand_in_for_digikam():
        run("plugin", "install", "digikam", "--sync")
        assert "Quit digiKam, and they follow" in to_fix()
    wait_for(lambda: digikam.tags(photos) == only(WEDDING, WEDDING_DAY))
    assert to_fix() == ""

    digikam.sql("UPDATE Tags SET name = 'Skiing' WHERE name = 'Wedding'")
    wait_for(lambda: digikam.tags(photos) == only(SKIING, SKIING_DAY))
    assert answers(client) == ["skiing"]

    digikam.sql("UPDATE Settings SET value = '99' WHERE keyword = 'DBVersion'")
    wait_for(lambda: "schema version 99" in str(client.status().notices))
    run("plugin", "uninstall", "digikam")
    wait_for(lambda: not client.status().notices)


@pytest.mark.parametrize(
    ("config", "written", "meant"),
    [
        (".var/app/org.kde.digikam/config", "$HOME/my\\sdb/", "my db"),
        ("snap/digikam/current/.config", "$HOME/db", "snap/digikam/current/db"),
        ("Library/Preferences", "$HOME/a$$b/digikam4.db", "a$b"),
        ("elsewhere", "$HOME/db", "db"),
    ],
)
def test_each_kind_of_installation_is_found(user, client, config, written, meant):
    digikam = DigikamLibrary(user / config, user / "Pictures")
    digikam.configure({"Database Type": "QSQLITE", "Database Name[$e]": written})
    (user / meant).mkdir()
    digikam.file.rename(user / meant / "digikam4.db")
    options = ("--config-dir", user / config) if config == "elsewhere" else ()
    (report,) = run_json("sync", "digikam", *options)["databases"]
    assert report["database"] == str(user / meant / "digikam4.db")
