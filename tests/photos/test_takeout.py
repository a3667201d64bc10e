import json

import pytest

from eventrec.photos.capture import Capture
from eventrec.photos.examine import examine
from tests.photos.pictures import clock, exif, mp4, save

TAKEN = clock("2022-06-11 13:05:01")
LONG = "a very long name that someone gave to this photo of theirs"


def write_record(path, taken=TAKEN, **more):
    path.write_text(
        json.dumps(
            {"creationTime": {"timestamp": "1700000000"}, "photoTakenTime": {"timestamp": str(int(taken))}, **more}
        )
    )


def instant(capture):
    return capture.taken - capture.utc_offset


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-ha editado(1).jpg", "a.jpg(1).json"),
        (f"{LONG[:35]}.jpg", f"{LONG[:35]}.jpg.supple.json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        ("a.MP4", "a.HEIC.supplemental-metadata.json"),
    ],
)
def test_every_spelling_of_a_record_is_found(tmp_path, name, record):
    path = tmp_path / name
    path.write_bytes(mp4(None)) if name.endswith("MP4") else save(path)
    write_record(tmp_path / record)
    assert instant(examine(str(path)).capture) == TAKEN


def test_a_duplicate_does_not_take_the_record_of_its_namesake(tmp_path):
    write_record(tmp_path / "a.jpg.json")
    assert examine(save(tmp_path / "a(1).jpg")).capture == Capture()


def test_a_record_adds_a_place_and_does_not_replace_the_cameras_date(tmp_path):
    nowhere, rome = {"latitude": 0.0, "longitude": 0.0}, {"latitude": 41.9, "longitude": 12.5}
    write_record(tmp_path / "a.jpg.json", geoData=nowhere, geoDataExif=rome)
    capture = examine(save(tmp_path / "a.jpg", exif=exif("2020:02:02 10:00:00"))).capture
    assert capture[:4] == (clock("2020-02-02 10:00"), None, 41.9, 12.5)


def test_a_record_adds_the_hour_to_a_day_in_the_name_unless_it_is_that_of_a_later_upload(tmp_path):
    photo = save(tmp_path / "IMG-20220611-WA0003.jpg")
    write_record(tmp_path / "IMG-20220611-WA0003.jpg.json")
    assert instant(examine(photo).capture) == TAKEN
    write_record(tmp_path / "IMG-20220611-WA0003.jpg.json", clock("2023-01-05"))
    assert examine(photo).capture.taken == clock("2022-06-11 12:00")


@pytest.mark.parametrize("text", ["", "{", "[]", '{"photoTakenTime": 5}', '{"photoTakenTime": {"timestamp": 1e999}}'])
def test_another_programs_json_says_nothing(tmp_path, text):
    (tmp_path / "a.jpg.json").write_text(text)
    assert examine(save(tmp_path / "a.jpg")).capture == Capture()
