"""The main paths, in Firefox."""

import pytest

from tests.driving import tags_of
from tests.review.browsing import reviewing
from tests.review.firefox import DELETE, ENTER, ESCAPE, FIREFOX, GECKODRIVER, RIGHT, firefox
from tests.review.tabs import PATIENCE, kinds_in, stored

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not (FIREFOX and GECKODRIVER), reason="needs firefox and geckodriver on PATH"),
]
SAVED = "#last-answer:has(.icon.check)"


@pytest.fixture(scope="module")
def tab():
    with firefox() as launched:
        yield launched


def test_firefox_answers_takes_back_and_finishes(tab, client, unsure):
    with reviewing("--no-browser") as command:
        tab.send("/url", url=command.url)
        tab.has(".corner", "3 questions left")
        [title] = tab.texts("h1")
        tab.type(f"eHochzeit{ENTER}")
        tab.has(SAVED, "Wedding")
        assert kinds_in(unsure[title]) == ["Wedding"] * 6
        tab.type("u")
        tab.has(SAVED, "Taken back")
        tab.type("0")
        tab.has(SAVED, f"No event {title}")
        tab.send("/back")
        tab.has(".reason", "You answered: No event")
        tab.click("#done")
        tab.has("h1", "All done")
        assert command.wait(PATIENCE) == 0
    assert stored(client) == ["none"]


def test_firefox_finds_renames_views_and_takes_a_photo_out(tab, roll):
    with reviewing("--no-browser") as command:
        tab.send("/url", url=f"{command.url}#library")
        tab.click(".card")
        tab.has(".day", "June")
        tab.type(f"/wedding in Siena{ENTER}")
        tab.has(".results .card b", "Wedding in Siena")
        tab.click(".card")
        tab.has(".album h1", "Wedding in Siena")
        tab.type(f"rAnna and Ben{ENTER}")
        tab.has("h1", "Anna and Ben")

        tab.click(".look")
        tab.type(RIGHT)
        tab.has("dialog h2", "2 of 12")
        tab.send("/refresh")
        tab.has(".facts", "Siena")
        tab.type(f"x{ESCAPE}")
        tab.lacks("dialog")
        tab.type(DELETE)
        tab.has(SAVED, "1 photo taken out")
        tab.type("p")
        tab.has("[aria-current].tab", "Best")
        tab.has(".all .tile")
    assert tags_of(roll["in Siena"][1]) == ()
    assert "Auto Events|2022|2022-06-10 Anna and Ben" in tags_of(roll["in Siena"][0])
