"""Within an album: its name, its photos and the viewer."""

import zipfile
from datetime import datetime

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.driving import tags_of
from tests.photos.pictures import dng, mp4
from tests.pictures import make_album
from tests.review.tabs import make_albums, photos_in, stored

pytestmark = pytest.mark.browser


def test_albums_and_trips_are_renamed_in_place_and_a_trip_is_corrected(review, client, roll):
    tab = review(at=f"#album?id={client.photo(roll['in Siena'][0]).album_id}")
    tab.press("r")
    tab.page.keyboard.type("Not this")
    tab.press("Escape")
    tab.shows("Wedding in Siena")
    tab.press("r")
    tab.page.keyboard.type("Anna <b>und</b> Ben\n")
    tab.shows("Anna <b>und</b> Ben")
    tab.click("header a", "Trip")
    tab.shows("Tuscany")
    tab.click("button", "Rename")
    tab.page.keyboard.type("Honeymoon\n")
    tab.shows("Honeymoon")
    tab.has(".tags", "2022-06 Honeymoon")
    assert tags_of(roll["tour"][0])[-1].endswith("Honeymoon")
    tab.page.reload()
    tab.click(".said button", "Take back")
    tab.shows("Tuscany")
    tab.click("button", "This is not a trip")
    tab.saved("Not a trip")
    assert (stored(client), client.trips()) == (["name", "no-trip"], [])
    tab.press("u")
    tab.shows("Tuscany")
    tab.press("b")
    tab.click(".look >> nth=36")
    tab.saved("Split")
    assert [trip.photos for trip in client.trips()] == [24, 36]


def test_selected_photos_are_taken_out_or_moved_and_come_back(review, client, roll):
    photos = roll["in Siena"]
    tab = review(at=f"#album?id={client.photo(photos[0]).album_id}")
    tab.click(".select >> nth=0")
    tab.click(".look >> nth=2", modifiers=["Shift"])
    tab.has(".toolbar", "3 selected")
    tab.press("Delete")
    tab.saved("3 photos taken out")
    tab.has(".album > header p", "9 photos")
    assert [bool(tags_of(photo)) for photo in photos[:4]] == [False, False, False, True]

    tab.press("ArrowRight", "x")
    for typed in ("2022-03", "March"):
        tab.type_in_dialog("m", typed)
        tab.has(".options", "Wedding in Munich")
        tab.press("Escape")
        tab.lacks("dialog")
    tab.choose("m", "wedding March")
    tab.saved("1 photo moved to “Wedding in Munich”")
    assert client.photo(photos[3]).album_id == client.photo(roll["at home"][0]).album_id

    tab.press("ArrowRight", "Enter", "Delete")
    tab.has("dialog h2", "1 of 7")
    tab.press("Escape")
    tab.lacks("dialog")

    tab.page.reload()
    tab.click(".said li:has-text('3 photos moved') button")
    tab.has(".album > header p", "10 photos")
    assert tags_of(photos[0]) == tags_of(photos[-1])


def test_the_viewer_reaches_every_photo_and_back_closes_it_and_dialogs(review, pictures):
    [folder] = make_albums(pictures, "Long day", count=125)
    tab = review(folder)
    tab.click(".look")
    tab.has("dialog h2", "of 125")
    tab.page.go_back()
    tab.lacks("dialog")
    tab.press("e")
    tab.page.go_back()
    tab.lacks("dialog")
    tab.shows("Long day")

    tab.press("a")
    tab.click(".look >> nth=119")
    tab.press(*["ArrowRight"] * 6)
    tab.has("dialog h2", "125 of 125")
    expect(tab.page.get_by_role("button", name="Next")).to_be_disabled()
    tab.page.reload()
    tab.has(".path", photos_in(folder)[-1].name)
    tab.press("ArrowLeft", "Escape")
    expect(tab.find(".look").nth(123)).to_be_focused()
    expect(tab.find(".look").nth(123)).to_be_in_viewport()


def test_marks_are_shown_again_and_outlast_the_next_answer(review, client, pictures):
    def marks():
        return tab.ready().find(".tile").evaluate_all("tiles => tiles.map((tile) => tile.dataset.mark)")

    [folder] = make_albums(pictures, "School", count=40)
    tab = review(at=f"#album?id={client.tag([folder]).albums[0].id}")
    tab.press("ArrowRight", "t", "ArrowRight", "Enter", "i", "Escape")
    tab.lacks("dialog")
    tab.press("1")
    tab.saved("Zoo")
    tab.page.reload()
    assert marks()[:3] == ["typical", "irrelevant", ""]

    tab.find(".look").last.focus()
    top = tab.scrolled()
    tab.choose("e", "hiking")
    tab.saved("Hiking")
    assert tab.scrolled() == top > 0
    tab.press("t", "k")
    tab.lacks(".hint button")
    tab.ready().page.reload()
    assert [mark for mark in marks() if mark] == ["typical", "irrelevant", "typical"]


def test_a_raw_file_and_a_video_go_with_their_album_and_the_best_are_saved(review, client, pictures):
    photos = make_album(pictures / "Outing", 8, start=datetime(2022, 6, 11, 13), shows="zoo")
    for photo in photos:
        photo.with_suffix(".dng").write_bytes(dng(Image.open(photo)))
    video = photos[0].with_name("VID_20220611_131000.mp4")
    video.write_bytes(mp4(None))
    tab = review(pictures)
    tab.has(".album > header p", "8 photos, 1 video")
    tab.press("a")
    expect(tab.find(".all .tile")).to_have_count(8)
    tab.press("1")
    tab.saved("Zoo")
    assert tags_of(photos[0].with_suffix(".dng")) == tags_of(photos[0]) == tuple(client.photo(video).tags) != ()

    tab.page.go_back()
    tab.has(".reason", "You answered")
    tab.press("p")
    tab.find("select").select_option("6")
    expect(tab.find(".all .tile")).to_have_count(6)
    shown = tab.find(".look").evaluate_all("all => all.map((look) => look.ariaLabel)")
    with tab.page.expect_download() as download:
        tab.click("button", "Save as ZIP")
    with zipfile.ZipFile(download.value.path()) as archive:
        saved = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    assert sorted(name for name in saved if name.endswith(".jpg")) == sorted(shown)
    assert saved[shown[0]] == video.with_name(shown[0]).read_bytes()
    assert {shown[0].replace(".jpg", ".dng"), f"{shown[0]}.xmp"} < saved.keys()
