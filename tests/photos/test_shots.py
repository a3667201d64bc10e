import pytest

from eventrec.photos.capture import Capture
from eventrec.photos.shots import group_shots

NOW = Capture(1_654_952_701.0, camera="Canon EOS 6D")


def shots(files):
    listed = list(files.items())
    return [[listed[index][0] for index in shot] for shot in group_shots(listed)]


@pytest.mark.parametrize("capture", [NOW, Capture()])
@pytest.mark.parametrize(
    "names",
    [
        ["a.JPG", "A.dng"],
        ["IMG_1.HEIC", "IMG_1.MOV"],
        ["a.jpg", "a.NEF", "a.mov"],
        ["PXL_1.RAW-01.MP.COVER.jpg", "PXL_1.RAW-02.ORIGINAL.dng"],
        ["a.CR2.jpg", "a.CR2"],
    ],
)
def test_the_files_of_a_shot_come_best_first(names, capture):
    assert shots(dict.fromkeys(reversed(names), capture)) == [names]


def test_an_edit_belongs_to_its_original():
    assert shots({"IMG_E0001.JPG": NOW, "IMG_0001.JPG": NOW}) == [["IMG_0001.JPG", "IMG_E0001.JPG"]]


def test_a_live_clip_may_be_stamped_in_another_zone():
    assert shots({"a.jpg": NOW, "a.mov": Capture(NOW.taken - 7202, 0)}) == [["a.jpg", "a.mov"]]


@pytest.mark.parametrize(
    "files",
    [
        {"a.NEF": NOW, "a.jpg": NOW._replace(taken=NOW.taken + 86400 * 300)},
        {"a.NEF": NOW._replace(camera="NIKON D90"), "a.jpg": NOW},
        {"a.jpg": NOW, "a.mov": Capture(NOW.taken + 400)},
        {"1.jpg": Capture(), "1.png": Capture()},
        {"a.mov": NOW, "a.mp4": NOW},
        {"a.jpg": NOW, "b.jpg": NOW},
    ],
)
def test_unrelated_files_stay_apart(files):
    assert shots(files) == [[name] for name in files]
