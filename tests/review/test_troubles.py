"""What is not saved or not written is never shown as if it were."""

import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.review.tabs import PATIENCE, Tab, kinds_in, make_albums, photos_in, stored

pytestmark = pytest.mark.browser
NOT_WRITTEN = "tags are not written yet"


def test_a_drive_that_is_unmounted_is_told_of_and_written_when_it_returns(review, client, tmp_path, mount):
    [folder] = make_albums(tmp_path / "disk", "Party")
    (drive := tmp_path / "drive").mkdir()
    mount("--bind", tmp_path / "disk", drive)
    [album] = client.tag([drive]).albums
    subprocess.run(["umount", drive], check=True)
    tab = review(at=f"#album?id={album.id}")
    tab.has(".tile >> nth=0", "Its drive may be unplugged")
    tab.choose("e", "wedding")
    tab.has("#notices", NOT_WRITTEN)
    expect(tab.find("#last-answer .icon.warning")).to_be_visible()

    mount("--bind", tmp_path / "disk", drive)
    expect(tab.find(".tile img")).to_have_count(3)
    tab.lacks(".notice")
    tab.saved("Wedding")
    assert kinds_in(folder) == ["Wedding"] * 3
    tab.click("#done")
    assert tab.command.wait(PATIENCE) == 0


def test_an_answer_for_a_renamed_folder_is_reported_to_the_end(review, pictures):
    [folder] = make_albums(pictures, "Party")
    tab = review(folder)
    folder.rename(pictures / "Renamed")
    tab.press("1")
    tab.has("#notices", NOT_WRITTEN)
    tab.page.reload()
    tab.has("#notices", NOT_WRITTEN)
    tab.click("#done")
    tab.shows("Some tags are not written yet")
    assert tab.command.wait(PATIENCE) == 1
    assert str(folder) in tab.command.stderr.read()


def test_the_warning_on_a_read_only_folder_goes_when_that_is_mended(review, pictures, mount):
    [folder] = make_albums(pictures, "Party")
    mount("--bind", "-o", "ro", folder, folder)
    tab = review(folder)
    tab.press("1")
    tab.has("#notices", str(folder))
    tab.has("#problems", "1 problem")
    subprocess.run(["mount", "-o", "remount,bind,rw", folder], check=True)
    tab.find("#notices button", has_text="Try again").evaluate_all("all => all[0]?.click()")
    tab.lacks(".notice, #problems")
    assert kinds_in(folder) == ["Zoo"] * 3


def test_a_sidecar_that_cannot_be_written_is_left_alone_and_reported_at_ctrl_c(review, pictures):
    [folder] = make_albums(pictures, "Party")
    broken = folder / f"{photos_in(folder)[0].name}.xmp"
    broken.write_text("<not xmp")
    tab = review(folder)
    tab.press("1")
    tab.has("#notices", photos_in(folder)[0].name)
    tab.command.send_signal(signal.SIGINT)
    assert tab.command.wait(PATIENCE) == 1
    assert photos_in(folder)[0].name in tab.command.stderr.read()
    tab.has("#notices", "no longer running")
    assert broken.read_text() == "<not xmp"


def test_after_a_failed_request_the_page_stays_and_undo_is_kept(review, client, pictures):
    tab = review(*make_albums(pictures, "One", "Two"))
    first = tab.title()
    for call, key, answers in [("AnswerAlbum", "0", ["none"]), ("RetractAnswer", "u", [])]:
        title, before = tab.title(), stored(client)
        tab.page.route(
            f"**/{call}", lambda route: route.fulfill(status=409, json={"error": "The disk is full."}), times=1
        )
        tab.press(key)
        tab.has("#notices", "The disk is full.")
        assert (tab.title(), stored(client)) == (title, before)
        tab.press(key)
        tab.lacks(".notice")
        assert tab.title() != title
        assert stored(client) == answers
    tab.shows(first)


def test_many_tabs_stay_alive_and_up_to_date_and_none_overwrites_an_answer(review, context, client, pictures):
    [folder] = make_albums(pictures, "Party")
    tabs = [review(at=f"#album?id={client.tag([folder]).albums[0].id}")]
    for _ in range(7):
        tabs.append(Tab(context.new_page()))
        tabs[-1].page.goto(tabs[0].page.url)
    tabs.pop(0).page.close()  # it held the stream
    first, second, last = tabs[0], tabs[1], tabs[-1]
    second.type_in_dialog("e", "concert")
    last.choose("e", "wedding")
    last.saved("Wedding")
    first.has(".reason", "You answered: Wedding")

    second.press("Enter")
    second.has("#notices", "answered elsewhere")
    second.has(".reason", "You answered: Wedding")
    assert stored(client) == ["wedding"]
