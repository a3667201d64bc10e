"""The real command, daemon and sidecars, through Chromium."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from eventrec.v1 import eventrec_pb2 as pb
from tests.pictures import make_album
from tests.review.browsing import CHROMIUM, chromium, reviewing

pytestmark = [pytest.mark.browser, pytest.mark.model, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]

MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 90
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, home):
    """Fails the test on a script's error, an alert, a breach of the content policy or a request that goes outside."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.accept()))
        page.on(
            "console", lambda message: re.search("Security Policy|Trusted", message.text) and faults.append(message)
        )
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request))
        yield page
    assert faults == []


def albums(root, *names, count=3):
    for seed, name in enumerate(names):
        make_album(root / "photos" / name, count, seed)
    return [root / "photos" / name for name in names]


def photos(folder):
    return sorted(folder.glob("*.jpg"))


def tags(folder):
    """The event in each sidecar that has one."""
    found = (re.search(r"Auto Events\|([^<]+)", sidecar.read_text()) for sidecar in sorted(folder.glob("*.xmp")))
    return [match[1] for match in found if match]


def heading(page):
    return page.locator("main:not([inert]) h1").first


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer(page, typed):
    press(page, "e")
    page.keyboard.type(typed)
    press(page, "Enter")


def saved(page, text):
    expect(page.locator("#last-answer:has(.icon.check)")).to_contain_text(text)


def stored(client):
    return [(each.kind, each.event) for each in client.call(client.stub.ListAnswers, pb.ListAnswersRequest()).answers]


def test_from_question_to_sidecar_and_back_with_markup_for_a_name(page, client, tmp_path):
    [folder] = albums(tmp_path, MARKUP)
    with reviewing("--no-browser", folder) as review:
        page.goto(review.url)
        expect(heading(page)).to_have_text(MARKUP)
        expect(page.locator(".tile img").first).not_to_have_js_property("naturalWidth", 0)
        assert not list(folder.glob("*.xmp"))

        answer(page, "wedd")
        saved(page, f"Wedding {MARKUP}")
        expect(heading(page)).to_have_text("That was the last album")
        assert tags(folder) == ["Wedding"] * 3

        press(page, "u")
        guess = page.locator(".guess b").nth(1).inner_text()
        press(page, "2")
        saved(page, guess)
        assert len(stored(client)) == 1

        press(page, "l")
        expect(page.locator(".card b")).to_have_text(MARKUP)
        assert page.locator("img[src=x]").count() == 0
        press(page, "Shift+D")
        expect(heading(page)).to_have_text("All done")
        assert review.wait(PATIENCE) == 0
    assert tags(folder) == [guess] * 3


def test_a_tag_that_was_erased_becomes_a_question(page, client, tmp_path):
    [folder] = albums(tmp_path, "erased")
    client.tag([folder], dry_run=True)
    client.label(folder, "wedding")
    for sidecar in folder.glob("*.xmp"):
        sidecar.write_text(re.sub("<rdf:li>.*</rdf:li>", "", sidecar.read_text()))
    client.tag([folder])
    with reviewing("--no-browser") as review:
        page.goto(review.url)
        expect(page.locator(".reason")).to_contain_text("removed our tag")
        press(page, "s")
        expect(heading(page)).to_have_text("No questions")
        assert stored(client)[0] == ("skip", "")
        press(page, "u")
        expect(heading(page)).to_have_text("erased")
        answer(page, "wedding")
        saved(page, "Wedding")
    assert tags(folder) == ["Wedding"] * 3


def test_closing_the_page_ends_the_command_with_every_answer_written(page, tmp_path):
    folders = albums(tmp_path, "one", "two", "not chosen")
    with reviewing("--no-browser", photos(folders[0])[0], *photos(folders[1])) as review:
        page.goto(review.url)
        page.reload()
        expect(page.locator(".corner")).to_have_text("Album 1 of 2")
        with page.expect_response("**/answers"):
            answer(page, "hiking")
        expect(page.locator(".corner")).to_have_text("Album 2 of 2")
        with page.expect_response("**/answers"):
            answer(page, "hiking")
        page.close()
        assert review.wait(PATIENCE) == 0
    assert [tags(folder) for folder in folders] == [["Hiking"] * 3, ["Hiking"] * 3, []]


def test_a_new_event_with_marked_photos(page, client, tmp_path):
    [folder] = albums(tmp_path, "school")
    with reviewing("--no-browser", folder) as review:
        page.goto(review.url)
        expect(heading(page)).to_have_text("school")
        press(page, "ArrowRight", "t", "ArrowRight", "Enter", "i", "Escape")
        expect(page.locator(".hint")).to_contain_text("1 typical · 1 irrelevant")
        press(page, "n")
        page.keyboard.type("School, first day\n")
        expect(page.locator(".complaint")).to_contain_text(",")
        page.get_by_label("Name").fill("Erster Schultag")
        with page.expect_request("**/answers") as sent:
            press(page, "Enter")
        saved(page, "Erster Schultag")
    assert [len(sent.value.post_data_json[field]) for field in ("typicalUris", "irrelevantUris")] == [1, 1]
    assert tags(folder) == ["Erster Schultag"] * 3


def test_split_join_and_undo(page, client, tmp_path):
    [folder] = albums(tmp_path, "weekend", count=6)

    def shows(sizes):
        expect(page.locator("main:not([inert]) .album > header p")).to_contain_text(f"{sizes[0]} photos")
        assert sorted(album.photos for album in client.albums()) == sizes

    with reviewing("--no-browser", folder) as review:
        page.goto(review.url)
        shows([6])
        press(page, "b")
        expect(page.locator(".all .tile")).to_have_count(6)
        press(page, "ArrowRight", "ArrowRight", "ArrowRight", "b")
        shows([2, 4])
        expect(page.locator(".corner")).to_have_text("Album 1 of 2")
        press(page, "j")
        expect(page.get_by_role("option")).to_contain_text("4 photos")
        press(page, "Enter")
        shows([6])
        press(page, "u")
        shows([2, 4])
        press(page, "u")
        shows([6])
    assert stored(client) == []


def test_a_sidecar_that_cannot_be_written_is_reported_on_the_page_and_at_the_end(page, tmp_path):
    [folder] = albums(tmp_path, "party")
    broken = folder / f"{photos(folder)[0].name}.xmp"
    broken.write_text("<not xmp")
    with reviewing("--no-browser", folder) as review:
        page.goto(review.url)
        expect(heading(page)).to_have_text("party")
        answer(page, "concert")
        expect(page.locator(".notice")).to_contain_text(photos(folder)[0].name)
        review.send_signal(signal.SIGINT)
        assert review.wait(PATIENCE) == 1
        assert photos(folder)[0].name in review.stderr.read()
        expect(page.locator("#notices")).to_contain_text("no longer running")
    assert broken.read_text() == "<not xmp"


def test_the_library_fills_pages_filters_searches_and_corrects_at_phone_width(page, client, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    with reviewing("--no-browser") as review:
        page.goto(f"{review.url}#library")
        expect(heading(page)).to_have_text("No photos yet")
        odd = os.fsdecode(b"caf\xe9" + b"_long" * 20)
        folders = albums(tmp_path, odd, *(f"day {number}" for number in range(61)), count=1)
        client.tag([tmp_path / "photos"], dry_run=True)
        client.label(folders[0], "wedding")
        expect(heading(page)).to_have_text("All albums")
        page.reload()
        expect(page.locator(".card")).to_have_count(60)
        press(page, "End")
        expect(page.locator(".card")).to_have_count(62)

        press(page, "/")
        page.keyboard.type("colourful shapes\n")
        expect(page.locator(".results")).to_contain_text("Searched all 62 photos")

        page.get_by_role("navigation", name="Events").get_by_text("Wedding").click()
        expect(heading(page)).to_have_text("Wedding")
        page.locator(".card", has_text="caf").press("Enter")
        expect(heading(page)).to_contain_text(r"caf\xe9_long")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_role("button", name="No event").click()
        saved(page, "No event")
        expect(heading(page)).to_have_text("Wedding")
        expect(page.locator(".card", has_text="caf")).to_have_count(0)
    assert tags(folders[0]) == []
