"""Answering: no answer is given unseen, and each can be taken back."""

import re

import pytest
from playwright.sync_api import expect

from tests.review.tabs import PATIENCE, kinds_in, make_albums, make_unsure_albums, photos_in, stored

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
# The second press comes in the very moment in which the next album is shown.
PRESS_TWICE = """async (key) => {
  const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const album = () => document.querySelector("main:not([inert]) .album")?.dataset.album;
  const first = album();
  press();
  press();
  while (!album() || album() === first) await new Promise((resolve) => setTimeout(resolve));
  press();
}"""


def test_from_question_to_sidecar_and_back_with_markup_for_a_name(review, client, pictures):
    [folder] = make_albums(pictures, MARKUP)
    tab = review(folder)
    assert "<img src=x" in tab.title()
    expect(tab.find(".tile img").first).not_to_have_js_property("naturalWidth", 0)
    tab.has(".tags", "None")
    assert not list(folder.glob("*.xmp"))

    tab.choose("e", "wedd")
    tab.saved("Wedding")
    tab.shows("That was the last album")
    assert kinds_in(folder) == ["Wedding"] * 3

    tab.press("u")
    tab.saved("Taken back: Wedding")
    tab.has(".reason", "Recognised as Zoo")
    tab.has(".guess.likely", "Zoo")
    tab.press("1")
    tab.saved("Zoo")
    assert stored(client) == ["zoo"]

    tab.press("l")
    tab.has(".card b", "<img src=x")
    tab.lacks("img[src=x]")
    tab.press("Shift+D", "Enter")
    tab.shows("All done")
    assert tab.command.wait(PATIENCE) == 0


def test_a_slip_answers_nothing_unseen(review, client, unsure):
    tab = review()
    first = tab.title()
    tab.page.evaluate(PRESS_TWICE, "0")
    second = tab.title()
    assert stored(client) == ["none"]

    tab.type_in_dialog("e", "")
    tab.page.keyboard.press("Enter")
    tab.click("dialog button", "Close")
    tab.lacks("dialog")
    assert (tab.title(), stored(client)) == (second, ["none"])

    tab.ready().page.get_by_role("button", name="No event").dblclick()
    tab.saved(second)
    tab.ready().page.get_by_role("button", name="Undo").dblclick()
    tab.saved("Taken back")
    tab.has("#last-answer button", first)
    assert (tab.title(), stored(client)) == (second, ["none"])

    tab.page.set_viewport_size({"width": 400, "height": 330})
    tab.press("0")
    expect(tab.page.get_by_role("button", name="No event").first).to_be_in_viewport()
    assert (tab.title(), stored(client)) == (second, ["none"])


def test_questions_count_down_and_back_and_reload_keep_the_place(review, client, unsure):
    tab = review()
    first = tab.title()
    tab.has(".corner", "3 questions left")
    tab.has(".reason", "It could be")
    tab.press("s")
    tab.has(".corner", "2 questions left")
    second = tab.title()
    expect(tab.page).to_have_title(f"Question: {second} – eventrec")
    tab.press("1")
    tab.has(".corner", "1 question left")

    tab.ready().page.go_back()
    tab.shows(second)
    tab.has(".reason", "You answered")
    tab.page.reload()
    tab.shows(second)
    tab.has(".tags", kinds_in(unsure[second])[0])
    tab.click(".said button", "Take back")
    tab.saved("Taken back")
    assert (stored(client), kinds_in(unsure[second])) == (["skip"], [])

    tab.press("s")
    assert tab.title() not in (first, second)
    tab.press("0")
    tab.shows("No questions")
    tab.has(".state p", "You gave 1 answer.")


def test_a_tag_that_was_erased_becomes_a_question(review, client, pictures):
    [folder] = make_albums(pictures, "Erased")
    client.label(folder, "wedding")
    for sidecar in folder.glob("*.xmp"):
        sidecar.write_text(re.sub("<rdf:li>.*</rdf:li>", "", sidecar.read_text()))
    client.tag([folder])
    tab = review()
    tab.has(".reason", "removed our tag")
    tab.choose("e", "wedding")
    tab.saved("Wedding")
    assert kinds_in(folder) == ["Wedding"] * 3


def test_a_celebration_shows_its_tag_and_is_asked_for_its_kind(review, client, pictures):
    make_unsure_albums(pictures, {"Garden": ("wedding", "birthday")})
    client.tag([pictures])
    tab = review()
    tab.has(".tags", "Auto Events › Celebration")
    tab.has(".reason", "the kind is open")
    assert sorted(tab.find(".guess b").all_inner_texts()[:2]) == ["Birthday", "Wedding"]
    tab.press("l")
    tab.has(".badge", "Celebration")


def test_leaving_ends_the_command_with_every_answer_and_undo_written(review, pictures):
    folders = make_albums(pictures, "One", "Two", "Not chosen")
    tab = review(photos_in(folders[0])[0], *photos_in(folders[1]))
    answered, undone = sorted(folders[:2], key=lambda folder: folder.name != tab.title())
    tab.choose("e", "hiking")
    tab.ready().page.reload()
    tab.has(".corner", "Album 2 of 2")
    tab.choose("e", "concert")
    with tab.page.expect_response("**/RetractAnswer"):
        tab.press("u")
    tab.page.close()
    assert tab.command.wait(PATIENCE) == 0
    assert [kinds_in(folder) for folder in (answered, folders[2])] == [["Hiking"] * 3, []]
    assert "Concert" not in kinds_in(undone)


def test_done_waits_for_an_undo(review, client, pictures):
    [folder] = make_albums(pictures, "Party")
    client.tag([folder])
    tab = review(folder)
    tab.choose("e", "wedding")
    tab.saved("Wedding")
    tab.page.evaluate("['#last-answer button', '#done'].forEach((each) => document.querySelector(each).click())")
    tab.shows("All done")
    assert kinds_in(folder) == ["Zoo"] * 3
    assert tab.command.wait(PATIENCE) == 0


def test_typed_words_find_an_event_or_name_the_album_before_they_make_a_new_event(review, client, pictures):
    [folder] = make_albums(pictures, "School")
    tab = review(folder)
    tab.type_in_dialog("n", "Anna and Ben")
    tab.has("[role=option]", ["Name this album “Anna and Ben”", "New kind of event"])
    tab.press("Enter")
    tab.shows("Anna and Ben")
    assert (stored(client), kinds_in(folder)) == (["name"], ["Zoo"] * 3)

    for key, typed, name in [("n", "Wedding", "Wedding"), ("e", "Weihnachten", "Christmas")]:
        tab.choose(key, typed)
        tab.saved(name)
        tab.press("u")

    for name, event in [("Hochzeit", "Wedding"), ("Erster Schultag", "Erster Schultag")]:
        tab.type_in_dialog("n", "School, first day")
        tab.press("ArrowDown", "Enter")
        tab.click("dialog button", "Add and answer")
        tab.has(".complaint", "Leave that character out")
        tab.page.get_by_label("Name", exact=True).fill(name)
        tab.press("Enter")
        tab.lacks("dialog")
        tab.saved(event)
        assert kinds_in(folder) == [event] * 3
        tab.press("u")


def test_a_split_its_skips_and_a_join_that_asks_which_answer_holds(review, client, unsure):
    def sizes():
        tab.ready()
        return sorted(album.photos for album in client.albums())

    tab = review()
    folder = unsure[tab.title()]
    tab.press("b")
    tab.has(".toolbar", "first photo of the second part")
    tab.press("Escape")
    tab.has(".toolbar", "Split")
    tab.press("b")
    tab.click(".look >> nth=2")
    tab.lacks("dialog")
    tab.saved("Split")
    assert sizes() == [2, 4, 6, 6]

    tab.press("s")
    tab.has(".album > header p", "4 photos")
    tab.choose("e", "wedding")
    tab.saved("Wedding")
    assert stored(client) == ["split", "skip", "wedding"]

    client.label(photos_in(folder)[0], "birthday")
    tab.page.goto(f"{tab.command.url}#album?id={client.photo(photos_in(folder)[0]).album_id}")
    tab.has(".reason", "You answered: Birthday")
    tab.choose("j", "wedding")
    tab.has("dialog h2", "They differ")
    assert sizes() == [2, 4, 6, 6]
    tab.click("[role=option]", "Birthday")
    tab.saved("Joined")
    assert (sizes(), kinds_in(folder)) == ([6, 6, 6], ["Birthday"] * 6)
    tab.press("u")
    tab.saved("Taken back")
    assert kinds_in(folder) == ["Birthday"] * 2 + ["Wedding"] * 4
