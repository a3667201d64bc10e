"""A new sidecar carries everything that it would otherwise hide."""

import os
import shutil

import pytest

from eventrec.errors import SidecarError
from eventrec.xmp.sidecar import read_tags, set_tag
from tests.xmp.samples import (
    SKIING,
    WEDDING,
    array,
    contents,
    foreign,
    packet,
    photo,
    plans,
    properties,
    tag_folder,
)

RICH = packet(
    array("dc:subject", "Anna", "Flat"),
    array("lr:hierarchicalSubject", "People|Anna"),
    array("dc:description", "Cake &amp; candles", kind="Alt"),
    attributes='xmp:Rating="4"',
)


def seed_of(path):
    tag_folder(path.parent, WEDDING)
    sidecar = path.with_name(f"{path.name}.xmp")
    return foreign(sidecar.read_bytes()), read_tags(str(sidecar)).keywords


@pytest.mark.parametrize("name", ["a.jpg", "a.webp", "a.avif", os.fsdecode(b"caf\xe9.jpg")])
def test_embedded_xmp(tmp_path, name):
    expected = {"dc:description": ["Cake & candles"], "xmp:Rating": "4"}
    assert seed_of(photo(tmp_path / name, RICH)) == (expected, ("People|Anna", "Flat"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc(tmp_path, encoding):
    iptc = [(25, "Fête".encode(encoding)), (25, b"Yard"), (120, "Grüße\x01".encode(encoding)), (90, b"Oslo")]
    found, keywords = seed_of(photo(tmp_path / "a.jpg", iptc=iptc))
    assert sorted(map(str, found.values())) == ["Oslo", "['Grüße']"]
    assert keywords == ("Fête", "Yard")


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.webp", "a.png"])
def test_exif(tmp_path, name):
    exif = {0x4746: 3, 0x010E: "Harbour", 0x9C9E: "Fête;Boat\0".encode("utf-16-le")}
    expected = {"xmp:Rating": "3", "dc:description": ["Harbour"]}
    assert seed_of(photo(tmp_path / name, exif=exif)) == (expected, ("Fête", "Boat"))


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
@pytest.mark.parametrize("comment", [b"ASCII\0\0\0Harbour  ", b"UNICODE\0" + "Harbour".encode("utf-16")])
def test_a_users_comment_beats_a_cameras_caption(tmp_path, name, comment):
    path = photo(tmp_path / name, exif={0x010E: "OLYMPUS DIGITAL CAMERA   "}, comment=comment)
    assert seed_of(path)[0] == {"dc:description": ["Harbour"]}


def test_embedded_xmp_that_hosts_reject_is_not_copied(tmp_path):
    broken = RICH.replace(b"<rdf:Alt>", b"<rdf:Alt>stray text")
    assert seed_of(photo(tmp_path / "a.jpg", broken, {0x4746: 3})) == ({"xmp:Rating": "3"}, ())


def test_an_exported_photos_development_and_our_old_tag_are_not_copied(tmp_path):
    photo(tmp_path / "a.jpg").with_suffix(".jpg.xmp").write_bytes(
        packet(attributes='darktable:history_end="3" crs:Exposure2012="+1" xmp:Label="Red"')
    )
    tag_folder(tmp_path, SKIING)
    exported = photo(tmp_path / "b.jpg", (tmp_path / "a.jpg.xmp").read_bytes())
    assert seed_of(exported) == ({"xmp:Label": "Red"}, ())


def test_a_sidecar_without_keywords_gets_the_photos(tmp_path):
    photo(tmp_path / "a.jpg", RICH)
    (tmp_path / "a.jpg.xmp").write_bytes(packet(attributes='xmp:Rating="2"'))
    before = contents(tmp_path)
    tag_folder(tmp_path, WEDDING)
    found = properties((tmp_path / "a.jpg.xmp").read_bytes())
    assert found["lr:hierarchicalSubject"] == ["People|Anna", "Flat", WEDDING.path]
    tag_folder(tmp_path, None)
    assert contents(tmp_path) == before


def test_the_jpeg_of_a_pair_keeps_what_it_showed_from_the_raws_sidecar(tmp_path):
    photo(tmp_path / "a.NEF")
    (tmp_path / "a.xmp").write_bytes(
        packet(array("dc:subject", "Raw"), attributes='xmp:Rating="5" tiff:Orientation="6"')
    )
    path = photo(tmp_path / "a.JPG", RICH)
    before = contents(tmp_path)
    assert seed_of(path) == ({"xmp:Rating": "5", "dc:description": ["Cake & candles"]}, ("People|Anna", "Raw", "Flat"))
    assert set(contents(tmp_path)) == {*before, "a.JPG.xmp"}
    tag_folder(tmp_path, None)
    assert contents(tmp_path) == before


def test_a_new_short_sidecar_carries_what_it_replaces_in_digikam(tmp_path):
    photo(tmp_path / "a.NEF")
    (tmp_path / "a.NEF.xmp").write_bytes(packet(array("dc:subject", "Raw"), attributes='darktable:history_end="3"'))
    photo(tmp_path / "a.JPG", RICH)
    tag_folder(tmp_path, WEDDING, "name.xmp")
    assert read_tags(str(tmp_path / "a.xmp")) == (WEDDING.path, False, ("People|Anna", "Flat", "Raw"))
    assert b"darktable" not in (tmp_path / "a.xmp").read_bytes()


def test_nothing_is_created_over_a_broken_short_sidecar(tmp_path):
    photo(tmp_path / "a.NEF"), photo(tmp_path / "a.JPG")
    (tmp_path / "a.xmp").write_bytes(RICH[:200])
    before = contents(tmp_path)
    for name, plan in plans(tmp_path).items():
        with pytest.raises(SidecarError, match=r"a\.xmp was left as it is"):
            set_tag(str(tmp_path / name), plan, WEDDING)
    assert contents(tmp_path) == before


def test_every_sample_format_is_tagged_in_silence(shared, tmp_path, capfd):
    for sample in (shared / "formats").iterdir():
        shutil.copyfile(sample, tmp_path / sample.name)
    (tmp_path / "empty.jpg").touch()
    before = contents(tmp_path)
    tag_folder(tmp_path, WEDDING)
    tags = {name: read_tags(str(tmp_path / f"{name}.xmp")) for name in before}
    assert {each.ours for each in tags.values()} == {WEDDING.path}
    assert tags["embedded_digikam_tags.jpg"].keywords == ("Berlin", "Shop")
    assert tags["embedded_picasa_tags.jpg"].keywords == ("Frost", "Yard")
    tag_folder(tmp_path, None)
    assert contents(tmp_path) == before
    assert capfd.readouterr() == ("", "")
