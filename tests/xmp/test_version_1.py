"""Sidecars as release 0.1.0 left them in users' libraries, tagged Skiing and then Wedding."""

import shutil
from pathlib import Path

import pytest

from eventrec.photos.examine import examine
from eventrec.xmp.record import Stamp
from tests.photos.pictures import clock
from tests.xmp.samples import (
    WEDDING,
    contents,
    foreign,
    packet,
    photo,
    properties,
    resave,
    save_in_darktable,
    seen,
    tag_folder,
)
from tests.xmp.version_1 import library


@pytest.fixture
def untagged(tmp_path):
    """Fills the folder, and returns what it held before it was tagged."""
    library.fill(tmp_path)
    before = contents(tmp_path)
    for stored in Path(library.__file__).parent.glob("*.xmp"):
        shutil.copy(stored, tmp_path)
    return before


def test_they_undo_exactly(tmp_path, untagged):
    assert len(contents(tmp_path)) == len(untagged) + 6
    tag_folder(tmp_path, None)
    assert contents(tmp_path) == untagged


def test_they_are_mended_once_and_then_undo_exactly(tmp_path, untagged):
    files = [tmp_path / name for name in untagged if not name.endswith(".xmp")]
    assert {seen(path)[:3] for path in files} == {(Stamp((WEDDING,)), (), True)}
    tag_folder(tmp_path, WEDDING)
    assert not any(seen(path).outdated for path in files) and not tag_folder(tmp_path, WEDDING)

    mended = {path.name: properties(path.read_bytes()) for path in tmp_path.glob("*.xmp")}
    assert set(mended) == {
        "plain.jpg.xmp",
        "rich.jpg.xmp",
        "dated.jpg.xmp",
        "faces.xmp",
        "plain_001.xmp",
        *library.THEIRS,
    }
    assert [name for name, found in mended.items() if "digiKam:TagsList" in found] == ["odd.jpg.xmp"]
    for found in mended.values():
        assert WEDDING in found["lr:hierarchicalSubject"]
        assert not any(word in found["eventrec:Undo"] for word in ("Secret", "Family", "Skiing"))
    expected = {"dc:description": ["Cake"], "xmp:Rating": "4", "photoshop:Source": "Agency"}
    assert foreign((tmp_path / "rich.jpg.xmp").read_bytes()) == expected

    tag_folder(tmp_path, None)
    assert contents(tmp_path) == untagged


def test_what_a_host_has_changed_since_stays_and_the_rest_is_mended(tmp_path, untagged):
    sidecar = tmp_path / "rich.jpg.xmp"
    save_in_darktable(sidecar, "People|Secret", "Later", WEDDING, "Auto Events|Skiing")
    resave(sidecar, {"xmp:Rating": "5", "dc:description": None})
    tag_folder(tmp_path, WEDDING)
    found = properties(sidecar.read_bytes())
    assert (
        set(found["lr:hierarchicalSubject"]) == {"People|Secret", "Later", WEDDING} and "digiKam:TagsList" not in found
    )
    assert foreign(sidecar.read_bytes()) == {
        "xmp:Rating": "5",
        "photoshop:Source": "Agency",
        "darktable:xmp_version": "5",
    }
    assert not seen(tmp_path / "rich.jpg").outdated


def test_a_tags_list_that_someone_has_changed_stays(tmp_path, untagged):
    resave(tmp_path / "theirs.jpg.xmp", {"digiKam:TagsList": ["Mine", "Auto Events/Wedding"]})
    tag_folder(tmp_path, WEDDING)
    assert properties((tmp_path / "theirs.jpg.xmp").read_bytes())["digiKam:TagsList"] == ["Mine", "Auto Events/Wedding"]


def test_a_stale_copy_is_no_correction(tmp_path, untagged):
    path = photo(tmp_path / "dated.jpg", packet(attributes='exif:DateTimeOriginal="2021-05-04T03:02:01"'))
    assert examine(str(path), [f"{path}.xmp"]).capture.taken == clock("2021-05-04 03:02:01")
    photo(tmp_path / "rich.jpg")
    assert seen(tmp_path / "rich.jpg").keywords == ()
