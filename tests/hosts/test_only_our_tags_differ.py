"""Each host imports one library twice, untouched and tagged. All that it then knows may differ only by our tags."""

import json
import re
import subprocess
from contextlib import ExitStack

import pytest

from tests.hosts.harness import Darktable, DigiKam, lua_string
from tests.hosts.library import DESCRIBED_VIDEOS, VIDEOS, fill_twice
from tests.xmp.samples import WEDDING

pytestmark = pytest.mark.hosts

PRESET = {
    "ui_last/import_apply_metadata": "TRUE",
    "ui_last/import_last_creator": "Preset creator",
    "ui_last/import_last_rights": "Preset rights",
    "ui_last/import_last_tags": "Shoot|June,Client",
}
# A field that we copy for one host also shows in the other, which may not have read it in the photo. These are all.
GAINED_BY_DARKTABLE = re.compile(r"None became '(Boat|Quay)'|'' became 'Boat'")  # Exif's description, IPTC's title
# Exif's artist and copyright; and a video's details, in a digiKam that was built without FFmpeg.
GAINED_BY_DIGIKAM = re.compile(r"\('exif .*'ImageCopyright'\): \[\] became|\('filmed.*: (None|\[\]) became")
DARKTABLE_BOOKKEEPING = (
    "id",
    "group_id",
    "film_id",
    "position",
    "thumb_maxmip",
    "color_matrix",
)  # the last is not initialised
DIGIKAM_TABLES = (
    *("ImageInformation", "ImageMetadata", "VideoMetadata", "ImagePositions"),
    *("ImageComments", "ImageCopyright", "ImageProperties"),
)
EXPORTED = ("xmp jpg.jpg", "iptc jpg.jpg", "exif jpg.jpg", "edited.jpg", "theirs.jpg", "derived.jpg", "nine faces.jpg")
# digiKam hides IPTC behind a sidecar, so ours repeats it in XMP, which darktable exports beside the original.
IPTC_IN_XMP = ("XMP-photoshop:", "XMP-iptcCore:")


def rows(host, table, condition, *parameters, without=()):
    columns = [name for _, name, *_ in host.query(f"PRAGMA table_info({table})")]
    columns = [name for name in columns if name not in without and not name.endswith("_timestamp")]
    found = host.query(f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}", *parameters)
    return sorted((dict(zip(columns, row, strict=True)) for row in found), key=str)


def differences(untouched, tagged, path=()):
    if isinstance(untouched, list) and isinstance(tagged, list) and len(untouched) == len(tagged):
        untouched, tagged = dict(enumerate(untouched)), dict(enumerate(tagged))
    if isinstance(untouched, dict) and isinstance(tagged, dict):
        keys = sorted({*untouched, *tagged})
        return [each for key in keys for each in differences(untouched.get(key), tagged.get(key), (*path, key))]
    return [] if untouched == tagged else [f"{path}: {untouched!r} became {tagged!r}"]


def assert_same(untouched, tagged, gained):
    """A host that finds no camera in a HEIC file cannot read its metadata at all, and learns that from our copy."""
    unread = [name for name in untouched if name.endswith(".heic") and "Acme" not in str(untouched[name])]
    found = differences(*({name: known[name] for name in known if name not in unread} for known in (untouched, tagged)))
    unexpected = [line for line in found if not gained.search(line)]
    assert not unexpected, "\n".join(unexpected)


def known_to_darktable(darktable, name):
    versions = []
    for image, version in darktable.query("SELECT id, version FROM images WHERE filename = ?", name):
        known = {"tags": darktable.shown(name, version).tags - {WEDDING}}
        known["images"] = rows(darktable, "images", "id = ?", image, without=DARKTABLE_BOOKKEEPING)
        known["meta_data"] = dict(darktable.query("SELECT key, value FROM meta_data WHERE id = ?", image))
        for table in ("color_labels", "history", "masks_history"):
            known[table] = rows(darktable, table, "imgid = ?", image, without=["imgid"])
        versions.append(known)
    return versions


def exported(darktable):
    """The metadata of each export, without our tag and record."""
    command = ["exiftool", "-j", "-G1", "-struct", "-XMP:all", "-IPTC:all", "-EXIF:all", darktable.home / "out"]
    files = {}
    for tags in json.loads(subprocess.run(command, capture_output=True, check=True).stdout):
        name = tags.pop("SourceFile").rpartition("/")[2]
        record = str([tags.pop(key) for key in list(tags) if key.startswith("XMP-eventrec:")])
        assert not any(word in record for word in ("Anna", "Secret", "Frost", "/")), record
        for key in ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject"):
            entries = tags.pop(key, [])
            tags[key] = {*([entries] if isinstance(entries, str) else entries)} - {WEDDING, *WEDDING.split("|")}
        originals = str([value for key, value in tags.items() if key.startswith("IPTC:")])
        files[name] = {
            key: value
            for key, value in tags.items()
            if not key.endswith(("_timestamp", "ModifyDate"))
            and (key, value) != ("XMP-digiKam:ColorLabel", 0)
            and not (key.startswith(IPTC_IN_XMP) and str(value).strip("[]") in originals)
        }
    return files


@pytest.mark.darktable
@pytest.mark.parametrize("settings", [{}, PRESET], ids=["default", "apply metadata"])
def test_in_darktable(settings):
    with Darktable(**settings) as untouched, Darktable(**settings) as tagged:
        names, withheld = fill_twice(untouched, tagged)
        names = [name for name in names if name not in VIDEOS]
        assert withheld == DESCRIBED_VIDEOS | {
            name for name in names if settings and re.search("^exif|^edited|dng$", name)
        }
        known = []
        for darktable in (untouched, tagged):
            darktable.import_photos(*names)
            known.append({name: known_to_darktable(darktable, name) for name in names})
            (darktable.home / "out").mkdir()
            darktable.lua(f"""
                local format = dt.new_format("jpeg")
                local wanted = {{{", ".join(f"[{lua_string(name)}] = true" for name in EXPORTED)}}}
                for _, image in ipairs(dt.database) do
                    image.notes = "Saved"
                    dt.tags.attach(dt.tags.create("Added"), image)
                    if wanted[image.filename] then format:write_image(image, "out/" .. image.filename, false) end
                end""")
            known[-1]["exports"] = exported(darktable)
            known[-1]["saved"] = {
                path.name for path in darktable.pictures.glob("*.*.xmp") if "Added<" in path.read_text()
            }
        assert set(known[0]["exports"]) == set(EXPORTED)
        assert known[0]["saved"] >= {f"{name}.xmp" for name in EXPORTED if untouched.saves_as_library}
        assert_same(*known, GAINED_BY_DARKTABLE)
        assert {name for name in names if WEDDING not in tagged.shown(name).tags} == withheld - VIDEOS
        assert ("Preset creator" in str(known[1]["plain.jpg"])) == bool(settings)


def known_to_digikam(digikam, name):
    [(image,)] = digikam.query("SELECT id FROM Images WHERE name = ?", name)
    known = {table: rows(digikam, table, "imageid = ?", image, without=["id", "imageid"]) for table in DIGIKAM_TABLES}
    if not known["ImageInformation"][0]["digitizationDate"]:
        known["ImageInformation"][0]["creationDate"] = None  # the time at which the file was copied
    named = "SELECT name, {} FROM {} JOIN Tags ON tagid = Tags.id WHERE imageid = ?"
    known["regions"] = sorted(digikam.query(named.format("property, value", "ImageTagProperties"), image))
    known["labels"] = {tag for tag, _ in digikam.query(named.format("0", "ImageTags"), image)} - {
        "Wedding",
        "Color Label None",
    }
    return known | {"tags": digikam.shown(name).tags - {WEDDING}}


@pytest.mark.digikam
def test_in_digikam():
    with DigiKam() as untouched, DigiKam() as tagged, ExitStack() as running:
        names, withheld = fill_twice(untouched, tagged)
        known = []
        for digikam in (untouched, tagged):
            running.enter_context(digikam.running())
            digikam.wait_for(lambda digikam=digikam: all(map(digikam.shown, names)), "the files to be scanned")
            known.append({name: known_to_digikam(digikam, name) for name in names})
            running.close()
        assert len(known[0]["ten faces.jpg"]["regions"]) >= 10
        assert_same(*known, GAINED_BY_DIGIKAM)
        assert {name for name in names if WEDDING not in tagged.shown(name).tags} == withheld
        assert withheld & VIDEOS == DESCRIBED_VIDEOS
