"""What we copied into a sidecar follows the photo, until someone changes it there."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventrec.photos.examine import examine
from eventrec.xmp.naming import NAMINGS
from eventrec.xmp.sidecar import remove_orphan
from tests.photos.pictures import clock
from tests.xmp.samples import WEDDING, array, faces, foreign, packet, photo, properties, resave, seen, tag_folder


def described(caption, rating, *keywords, more=""):
    lists = array("dc:subject", *keywords) if keywords else ""
    text = array("dc:description", caption, kind="Alt") if caption else ""
    return packet(lists, text, more, attributes=f'xmp:Rating="{rating}"')


@pytest.fixture
def path(tmp_path):
    photo(tmp_path / "a.jpg", described("Old", 1, "Anna"))
    tag_folder(tmp_path, WEDDING)
    return tmp_path / "a.jpg"


def sidecar_of(path):
    return path.with_name(f"{path.name}.xmp")


def renewed(path):
    assert seen(path).outdated
    assert tag_folder(path.parent, WEDDING)
    assert not seen(path).outdated and not tag_folder(path.parent, WEDDING)
    return properties(sidecar_of(path).read_bytes())


def test_an_edit_or_another_photo_under_the_same_name_is_followed(path):
    assert seen(path)[2:] == (False, ())
    photo(path, described("", 4, "Ben"), iptc=[(90, b"Oslo")])
    assert seen(path).keywords == ()
    assert renewed(path)["lr:hierarchicalSubject"] == ["Ben", WEDDING]
    assert foreign(sidecar_of(path).read_bytes()) == {"xmp:Rating": "4", "photoshop:City": "Oslo"}
    tag_folder(path.parent, None)
    assert not sidecar_of(path).exists()


def test_a_field_that_was_changed_or_deleted_in_the_sidecar_is_the_users(path):
    resave(sidecar_of(path), {"xmp:Rating": "5", "dc:description": None})
    assert not seen(path).outdated
    photo(path, described("New", 4, "Ben"), iptc=[(90, b"Oslo")])
    assert renewed(path)["dc:subject"] == ["Ben", "Wedding"]
    tag_folder(path.parent, None)
    assert foreign(sidecar_of(path).read_bytes()) == {"xmp:Rating": "5", "photoshop:City": "Oslo"}


def test_keywords_that_were_changed_in_the_sidecar_are_the_users(path):
    resave(sidecar_of(path), {"lr:hierarchicalSubject": ["Anna", "Mine", WEDDING]})
    photo(path, described("Old", 1, "Ben"))
    assert seen(path)[2:] == (False, ("Anna", "Mine"))


def test_a_host_that_writes_the_old_value_back_has_the_last_word(path):
    resave(sidecar_of(path), {})
    photo(path, described("Old", 4, "Anna"))
    assert renewed(path)["xmp:Rating"] == "4"
    resave(sidecar_of(path), {"xmp:Rating": "1"})
    assert not seen(path).outdated


def test_faces_are_followed_after_a_host_has_laid_them_out_anew_but_never_up_to_ten(tmp_path):
    path = photo(tmp_path / "a.jpg", packet(faces(2)))
    tag_folder(tmp_path, WEDDING)
    resave(sidecar_of(path), {"xmp:Rating": "5"})
    photo(path, packet(faces(3)))
    assert str(renewed(path)).count("Guest") == 3
    photo(path, packet(faces(10)))
    assert not tag_folder(tmp_path, WEDDING)


def test_the_keywords_that_the_users_sidecar_got_from_the_photo_follow_it(tmp_path):
    path = photo(tmp_path / "a.jpg")
    sidecar_of(path).write_bytes(packet())
    tag_folder(tmp_path, WEDDING)
    for keyword in ("Anna", "Ben"):
        photo(path, described("", 1, keyword))
        assert renewed(path)["dc:subject"] == [keyword, "Wedding"]
        assert seen(path).keywords == ()
    tag_folder(tmp_path, None)
    assert sidecar_of(path).read_bytes() == packet()


def test_the_sidecars_of_a_pair_keep_no_stale_value_alive_between_them(tmp_path):
    photo(tmp_path / "a.NEF")
    photo(tmp_path / "a.JPG", described("Old", 1, "Anna"))
    tag_folder(tmp_path, WEDDING, NAMINGS[1])
    assert not tag_folder(tmp_path, WEDDING, NAMINGS[1])
    photo(tmp_path / "a.JPG")
    tag_folder(tmp_path, WEDDING, NAMINGS[1])
    assert [foreign(each.read_bytes()) for each in tmp_path.glob("*.xmp")] == [{}, {}]


def test_eventrec_itself_reads_past_its_copy_but_not_past_a_correction(tmp_path):
    def dated(year):
        return packet(attributes=f'exif:DateTimeOriginal="{year}-05-04T03:02:01"')

    def taken():
        return examine(str(path), [str(sidecar_of(path))]).capture.taken

    path = photo(tmp_path / "a.jpg", dated(2020))
    tag_folder(tmp_path, WEDDING)
    photo(path, dated(2021))
    assert taken() == clock("2021-05-04 03:02:01")
    sidecar_of(path).write_bytes(sidecar_of(path).read_bytes().replace(b"2020-", b"2019-"))
    assert taken() == clock("2019-05-04 03:02:01")


def test_an_orphan_goes_only_if_it_is_ours_and_unchanged(path):
    ours = sidecar_of(path).read_bytes()
    path.unlink()
    for data in (ours.replace(b">Old<", b">Mine<"), packet(), b"", ours[:100]):
        sidecar_of(path).write_bytes(data)
        assert not remove_orphan(str(sidecar_of(path))) and sidecar_of(path).read_bytes() == data
    sidecar_of(path).write_bytes(ours)
    assert remove_orphan(str(sidecar_of(path))) and not list(path.parent.iterdir())
    assert not remove_orphan(str(sidecar_of(path)))


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["photo", "rate", "resave"]), st.integers(1, 4)), max_size=6))
def test_in_any_order_of_edits_each_field_shows_its_owners_latest_value(tmp_path_factory, steps):
    path = photo(tmp_path_factory.mktemp("order") / "a.jpg", described("0", 0))
    tag_folder(path.parent, WEDDING)
    photos, users = 0, None
    for step, number in steps:
        if step == "photo":
            photo(path, described(str(photos := number), number))
        else:
            users = "5" if step == "rate" else users
            resave(sidecar_of(path), {"xmp:Rating": "5"} if step == "rate" else {})
        assert seen(path).outdated == tag_folder(path.parent, WEDDING)
        expected = {"dc:description": [str(photos)], "xmp:Rating": users or str(photos)}
        assert foreign(sidecar_of(path).read_bytes()) == expected
