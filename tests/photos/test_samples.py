"""Files from real cameras, phones and programs."""

import shutil

import pytest

from eventrec.albums.grouping import Group, Shot, find_albums
from eventrec.errors import UnreadablePhoto
from eventrec.photos.decode import decode
from eventrec.photos.examine import examine
from tests.albums.rolls import Roll
from tests.photos.pictures import clock, difference, exiftool, needs_exiftool


@pytest.fixture
def sample(shared):
    return lambda name: str(shared / "formats" / name)


def test_every_file_is_read_or_reported_as_incomplete(shared, capfd):
    for path in (shared / "formats").iterdir():
        if path.name.startswith("stub_"):
            with pytest.raises(UnreadablePhoto, match="incomplete"):
                examine(str(path))
        else:
            assert len(examine(str(path)).fingerprint) == 16
            assert path.suffix == ".mp4" or decode(str(path), 224).mode == "RGB"
    assert capfd.readouterr() == ("", "")


def test_all_orientations_show_the_same(sample):
    pictures = [decode(sample(f"orient_{number}.jpg"), 224) for number in range(9)]
    assert max(difference(picture, pictures[1]) for picture in pictures) < 1


def test_heic_without_a_container_rotation_is_a_portrait_with_the_sky_on_top(sample):
    picture = decode(sample("iphone_7.heic"), 224)
    red, _, blue = picture.resize((1, 4)).getpixel((0, 0))
    assert picture.height > picture.width and blue > red + 30


def test_sonys_preview_stands_in(sample):
    assert decode(sample("sony_mpf_preview.jpg"), 224).size == (1616 // 4, 1080 // 4)


@pytest.mark.parametrize("name", ["date_zero.jpg", "date_blank.jpg", "no_exif.jpg"])
def test_odd_dates_are_unknown(sample, name):
    assert examine(sample(name)).capture.taken is None


def test_dates_places_and_keywords(sample, shared):
    assert examine(sample("date_priority.jpg")).capture.taken == clock("2023-02-02 02:00")
    assert examine(sample("canon_eos_6d.dng")).capture.taken == clock("2019-06-06 07:29:51")
    assert examine(sample("gps_null.jpg")).capture.latitude is None
    assert examine(sample("embedded_digikam_tags.jpg")).keywords == ("Berlin", "Shop")
    assert examine(sample("embedded_picasa_tags.jpg")).keywords == ("Frost", "Yard")
    capture = examine(sample("no_exif.jpg"), [str(shared / "sidecars/apple_photos_date.heic.xmp")]).capture
    assert capture[:4] == pytest.approx((clock("2022-09-03 17:48:26"), -7 * 3600, 47.6754, -122.3174), abs=1e-3)


def test_photos_with_and_without_an_offset_are_one_event(sample):
    names = ["offset_plus1.jpg", "no_offset_gps_utc.jpg"]
    shots = [Shot("/Camera", name, examine(sample(name)).capture, False) for name in names]
    assert find_albums("/Camera", shots, Roll(), homes=()) == [Group([1, 0], False)]


@needs_exiftool
@pytest.mark.parametrize("name", ["iphone_7.heic", "sony_mpf_preview.jpg", "stereo.mpo", "canon_eos_6d.dng"])
def test_fingerprints_survive_new_keywords(sample, tmp_path, name):
    copy = str(shutil.copyfile(sample(name), tmp_path / name))
    exiftool(copy, "-XMP-dc:Subject=Zoo")
    assert examine(copy) == examine(sample(name))._replace(keywords=("Zoo",))
