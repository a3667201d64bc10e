"""What real darktable and real digiKam make of our sidecars, and we of theirs."""

import pytest

from eventrec.hosts.places import plugin_sources
from eventrec.xmp.darktable import LEFT_TO_PLUGIN
from eventrec.xmp.record import Stamp
from tests.hosts.harness import Darktable, DigiKam, Shown, lua_string
from tests.xmp.samples import (
    SKIING,
    WEDDING,
    array,
    faces,
    packet,
    photo,
    properties,
    read_tags,
    refusals,
    seen,
    tag_folder,
)

pytestmark = pytest.mark.hosts

XMP = packet(
    array("dc:subject", "Anna"),
    array("lr:hierarchicalSubject", "People|Anna"),
    array("dc:description", "Grüße &amp; cake", kind="Alt"),
    attributes='xmp:Rating="4"',
)
EXPECTED = {
    "xmp.jpg": Shown({"People|Anna"}, 4, "Grüße & cake"),
    "iptc.jpg": Shown({"Frost", "Yard"}, 3, "Harbour"),
    "exif.jpg": Shown(set(), 2, "Boat"),
    "flat.jpg": Shown({"Krokus"}, 5, None),
}
STAMP = Stamp((WEDDING,), '{"answer":"a&b","order":[1,2]}')
HISTORY = """<darktable:history><rdf:Seq><rdf:li darktable:num="0" darktable:operation="flip" darktable:enabled="1"
    darktable:modversion="2" darktable:params="05000000" darktable:multi_name="" darktable:multi_priority="0"/>
    </rdf:Seq></darktable:history>"""
DEVELOPED = packet(
    HISTORY,
    attributes='darktable:xmp_version="5" darktable:history_end="1" darktable:auto_presets_applied="1" '
    'darktable:iop_order_version="2"',
)


def fill(folder):
    """Photos with keywords, rating and caption in each place where they are kept."""
    photo(folder / "xmp.jpg", XMP)
    photo(folder / "iptc.jpg", exif={0x4746: 3}, iptc=[(25, b"Frost"), (25, b"Yard"), (120, b"Harbour")])
    photo(folder / "exif.jpg", exif={0x4746: 2, 0x010E: "Boat"})
    photo(folder / "flat.jpg")
    (folder / "flat.jpg.xmp").write_bytes(
        packet(array("dc:subject", "Krokus", kind="Seq"), attributes='xmp:Rating="5"')
    )
    photo(folder / "lightroom.jpg")
    (folder / "lightroom.xmp").write_bytes(XMP)


def tagged(shown):
    return shown._replace(tags=shown.tags | {WEDDING})


def require_saving(darktable):
    if not darktable.saves_as_library:
        pytest.skip("needs a darktable that saves sidecars without its interface")


def each_image(statement):
    return f"for _, image in ipairs(dt.database) do {statement} end"


def is_rewritten(sidecar):
    """Whether digiKam has written all of it."""
    text = sidecar.read_text()
    return "acdsee:categories" in text and "</x:xmpmeta>" in text


def assert_no_trace_of_us(folder):
    for sidecar in folder.glob("*.xmp"):
        assert not any(word in sidecar.read_text() for word in ("Wedding", "Auto Events", "eventrec")), sidecar.name


@pytest.mark.darktable
def test_darktable_shows_the_users_metadata_with_our_tag_and_undo_outlives_its_rewrite():
    with Darktable() as darktable:
        folder = darktable.pictures
        fill(folder)
        tag_folder(folder, STAMP)
        darktable.import_photos(*EXPECTED, "lightroom.jpg")
        assert {name: darktable.shown(name) for name in EXPECTED} == {n: tagged(s) for n, s in EXPECTED.items()}
        lightroom = darktable.shown("lightroom.jpg")
        assert lightroom.tags >= {"People|Anna", WEDDING} and lightroom[1:] == EXPECTED["xmp.jpg"][1:]

        require_saving(darktable)
        darktable.lua(each_image('dt.tags.attach(dt.tags.create("Later"), image)') + " dt.database[1]:duplicate()")
        darktable.lua(each_image("image.rating = 5"))
        sidecars = list(folder.glob("*.xmp"))
        assert len(sidecars) == 7
        for name in (*EXPECTED, "lightroom.jpg"):
            observed = seen(folder / name)
            assert observed[:2] == (STAMP, ()) and "Wedding" not in observed.keywords, name
        tag_folder(folder, None)
        assert_no_trace_of_us(folder)
        darktable.import_photos(*EXPECTED)
        for name, before in EXPECTED.items():
            assert darktable.shown(name) == Shown(before.tags | {"Later"}, 5, before.caption)


@pytest.mark.darktable
def test_darktable_erases_a_tag_that_it_has_not_read_and_keeps_its_history():
    with Darktable() as darktable:
        require_saving(darktable)
        sidecar = photo(darktable.pictures / "a.jpg").with_suffix(".jpg.xmp")
        sidecar.write_bytes(DEVELOPED)
        darktable.import_photos("a.jpg")
        tag_folder(darktable.pictures, WEDDING)
        darktable.lua(each_image("image.rating = 3"))
        assert read_tags(str(sidecar)) == (None, True, ())
        tag_folder(darktable.pictures, SKIING)
        darktable.import_photos("a.jpg")
        assert darktable.shown("a.jpg") == Shown({SKIING}, 3, None)
        assert darktable.query("SELECT operation FROM history") == [("flip",)]


@pytest.mark.darktable
@pytest.mark.parametrize(
    ("naming", "protected", "survives"),
    [("name.ext.xmp", True, True), ("name.ext.xmp", False, False), ("name.xmp", False, True)],
)
def test_edits_held_only_in_darktables_library(naming, protected, survives):
    edits = {
        "history.jpg": "",
        "tag.jpg": 'dt.tags.attach(dt.tags.create("Mine"), image)',
        "stars.jpg": "image.rating = 5",
        "rejected.jpg": "image.rating = -1",
        "label.jpg": "image.red = true",
        "caption.jpg": 'image.description = "Mine"',
    }
    with Darktable(write_sidecar_files="never") as darktable:
        folder = darktable.pictures

        def work_on(name):
            rows = "SELECT count(*) FROM {} JOIN images ON imgid = images.id WHERE filename = ?"
            counts = [darktable.query(rows.format(table), name) for table in ("history", "color_labels")]
            shown = darktable.shown(name)
            return shown._replace(tags=shown.tags - {WEDDING}), counts

        paths = {name: lua_string(photo(folder / name)) for name in (*edits, "untouched.jpg")}
        (folder / "history.jpg.xmp").write_bytes(DEVELOPED)
        darktable.lua("\n".join(f"image = dt.database.import({path}) {edits.get(n, '')}" for n, path in paths.items()))
        (folder / "history.jpg.xmp").unlink()
        before = {name: work_on(name) for name in edits}

        with darktable.as_ours():
            if protected:
                assert refusals(folder) == dict.fromkeys(edits, LEFT_TO_PLUGIN)
            else:
                tag_folder(folder, WEDDING, naming)
        darktable.import_photos(*paths)
        assert {name: work_on(name) == before[name] for name in edits} == dict.fromkeys(edits, survives)
        if protected:
            assert darktable.shown("untouched.jpg").tags == {WEDDING}


@pytest.mark.darktable
def test_the_library_is_read_while_darktable_runs():
    with Darktable(write_sidecar_files="never") as darktable:
        path = lua_string(photo(darktable.pictures / "a.jpg"))
        (darktable.config / "luarc").write_text(f'require("darktable").database.import({path}).red = true')
        with darktable.running() as program, darktable.as_ours():
            darktable.wait_for(lambda: darktable.query("SELECT 1 FROM color_labels"), "the colour label")
            assert refusals(darktable.pictures) == {"a.jpg": LEFT_TO_PLUGIN}
            assert program.poll() is None


@pytest.mark.darktable
def test_what_darktable_imports_from_a_photo_is_not_taken_for_an_edit():
    with Darktable(write_sidecar_files="after edit") as darktable, darktable.as_ours():
        folder = darktable.pictures
        fill(folder)
        photo(folder / "artist.jpg", exif={0x013B: "Zoe", 0x8298: "Zoe 2022"}, comment=b"ASCII\0\0\0Boat")
        photo(folder / "no stars.jpg", exif={0x4746: 0})
        photo(
            folder / "rejected.jpg",
            packet(array("dc:creator", "A", "B", kind="Seq"), attributes='xmp:Rating="-1" xmp:Label="Blue"'),
        )
        photo(folder / "both.jpg", XMP, iptc=[(25, b"Anna")])
        names = [path.name for path in folder.glob("*.jpg")]
        darktable.import_photos(*names)
        assert not (folder / "artist.jpg.xmp").exists()
        assert refusals(folder) == {}


@pytest.mark.darktable
def test_darktable_saves_beside_a_stand_in_which_then_goes():
    with Darktable() as darktable:
        path = photo(darktable.pictures / "a.jpg", packet(faces(10)))
        tag_folder(path.parent, STAMP)
        (darktable.config / "luarc").write_text(f'require("darktable").database.import({lua_string(path)}).rating = 5')
        saved = path.with_name("a.jpg.xmp")
        with darktable.running():
            darktable.wait_for(lambda: saved.exists() and 'Rating="5"' in saved.read_text(), "darktable to save")
        (darktable.config / "luarc").unlink()
        assert seen(path)[:3] == (STAMP, (), True)
        tag_folder(path.parent, STAMP)
        assert [each.name for each in path.parent.glob("*.xmp")] == ["a.jpg.xmp"]
        assert seen(path)[:3] == (STAMP, (), False)
        darktable.import_photos("a.jpg")
        assert darktable.shown("a.jpg") == Shown({WEDDING}, 5, None)


@pytest.mark.darktable
def test_the_plugin_gives_back_a_preset_that_was_chosen_after_tagging():
    preset = {"apply_metadata": "TRUE", "last_rights": "© $(EXIF.YEAR)", "last_tags": "Shoot|June, Client"}
    with Darktable(**{f"ui_last/import_{key}": value for key, value in preset.items()}) as darktable:
        path = photo(darktable.pictures / "a.jpg", taken="2022:06:11 13:05:01")
        tag_folder(path.parent, WEDDING)
        script = lua_string(plugin_sources("darktable") / "preset.lua")
        (darktable.config / "luarc").write_text(
            f'dofile({script}) require("darktable").database.import({lua_string(path)})'
        )
        with darktable.running():
            darktable.wait_for(
                lambda: darktable.shown("a.jpg") == ({WEDDING, "Shoot|June", "Client"}, 1, None), "the tags"
            )
            assert darktable.query("SELECT value FROM meta_data") == [("© 2022",)]


@pytest.mark.darktable
def test_a_raw_file_is_developed_as_it_is_without_our_sidecar(shared):
    exports = []
    for tag in (None, WEDDING):
        with Darktable() as darktable:
            raw = darktable.pictures / "a.dng"
            raw.write_bytes((shared / "formats" / "canon_eos_6d.dng").read_bytes())
            tag_folder(darktable.pictures, tag)
            darktable.run("darktable-cli", raw, "out.ppm", "--width", "200", "--core", "--configdir", darktable.config)
            exports.append((darktable.home / "out.ppm").read_bytes())
    assert exports[0] == exports[1]


@pytest.mark.digikam
def test_digikam_shows_the_users_metadata_with_our_tag_and_undo_outlives_its_rewrite():
    writing = {"Save Tags": "true", "Metadata Writing Mode": "1"}
    open_album = {"AlbumFolderView Sidebar": {"CurrentIndex": 1, "Selection": 1}, "MainWindow": {"InitialAlbumID": 1}}
    with DigiKam({"Metadata Settings": writing} | open_album) as digikam:
        if not digikam.version.startswith("7."):
            pytest.skip("needs digiKam 7, which reads name.xmp and writes an album's metadata when asked over D-Bus")
        folder = digikam.pictures
        fill(folder)
        tag_folder(folder, STAMP)
        expected = EXPECTED | {"lightroom.jpg": EXPECTED["xmp.jpg"]}
        with digikam.running():
            for name, shown in expected.items():
                assert digikam.wait_for(lambda name=name: digikam.shown(name), f"{name} to be scanned") == tagged(shown)
            digikam.wait_for(lambda: digikam.trigger("album_write_metadata"), "digiKam's menus")
            digikam.wait_for(lambda: all(map(is_rewritten, folder.glob("*.xmp"))), "digiKam to write the sidecars")
        sidecar = folder / "xmp.jpg.xmp"
        assert sidecar.read_text().count("Wedding") >= 6
        assert read_tags(str(sidecar)) == (WEDDING, False, ("People|Anna",))
        assert [seen(folder / name)[:3] for name in expected] == [(STAMP, (), False)] * len(expected)
        tag_folder(folder, None)
        assert_no_trace_of_us(folder)
        assert properties(sidecar.read_bytes())["digiKam:TagsList"] == ["People/Anna"]


@pytest.mark.digikam
def test_the_tag_reaches_a_digikam_that_uses_compatible_file_names():
    with DigiKam({"Metadata Settings": {"Use Compatible File Name": "true"}}) as digikam, digikam.as_ours():
        photo(digikam.pictures / "xmp.jpg", XMP)
        assert refusals(digikam.pictures) == {}
        with digikam.running():
            assert digikam.wait_for(lambda: digikam.shown("xmp.jpg"), "the scan") == tagged(EXPECTED["xmp.jpg"])
