"""A tab of the review page as its user works it, and the libraries that it is tried on."""

import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from eventrec.v1 import eventrec_pb2 as pb
from tests.driving import tags_of
from tests.pictures import make_album, make_photo

PATIENCE = 60
READY = "body:not([data-held]) main:not([inert]) :is(.album, .library, .results, .state:not(.waiting))"
"""The view is shown, and has been for long enough to be answered."""
_UNSURE = {
    "Harbour": ("concert", "hiking"),
    "Meadow": ("zoo", "skiing"),
    "Quarry": ("beach", "conference"),
}


class Tab:
    def __init__(self, page):
        self.page = page
        self.find = page.locator

    def ready(self):
        self.page.wait_for_selector(READY)
        return self

    def press(self, *keys):
        for key in keys:
            self.ready().page.keyboard.press(key)

    def click(self, selector, text=None, **options):
        self.ready().find(selector, has_text=text).first.click(**options)

    def type_in_dialog(self, key, text):
        self.press(key)
        self.page.keyboard.type(text)
        expect(self.find(".options:not([aria-busy])")).to_be_attached()

    def choose(self, key, text):
        """Opens a list with the key, and takes its first option for the text."""
        self.type_in_dialog(key, text)
        options = self.find(".options").element_handle()
        self.page.keyboard.press("Enter")
        options.wait_for_element_state("hidden")

    def search(self, text):
        self.press("/")
        self.page.keyboard.type(f"{text}\n")
        self.shows(f"“{text}”")

    def shows(self, title):
        expect(self.find("main:not([inert]) h1").first).to_have_text(title)

    def has(self, selector, text):
        expect(self.find(selector).filter(visible=True)).to_contain_text(text)

    def lacks(self, selector):
        expect(self.find(selector).filter(visible=True)).to_have_count(0)

    def saved(self, text):
        self.ready().has("#last-answer:has(.icon.check) > span", text)

    def title(self):
        return self.ready().find("h1").first.inner_text()

    def cards(self, titles):
        expect(self.find("main:not([inert]) .card b")).to_have_text(titles)

    def scrolled(self):
        return self.ready().find("main").evaluate("main => Math.round(main.scrollTop)")


def make_albums(root, *names, count=3, shows="zoo"):
    for seed, name in enumerate(names):
        make_album(root / name, count, seed, shows=shows)
    return [root / name for name in names]


def make_unsure_albums(root, albums=_UNSURE):
    """Each shows two events by turns, so each is a question."""
    for seed, (name, events) in enumerate(albums.items()):
        for number in range(6):
            taken = datetime(2022, 2, 11, 13) + timedelta(days=9 * seed, minutes=number)
            make_photo(root / name / f"{number}.jpg", (name, number), taken, shows=events[number % 2])
    return {name: root / name for name in albums}


def photos_in(folder):
    return sorted(folder.glob("*.jpg"))


def kinds_in(folder):
    """The kind's tag on each photo that has one."""
    tags = (tag for photo in photos_in(folder) for tag in tags_of(photo))
    return [match[1] for tag in tags if (match := re.fullmatch(r"Auto Events\|([^|]+)", tag))]


def stored(client):
    """The answers, from old to new."""
    answers = client.call(client.stub.ListAnswers, pb.ListAnswersRequest()).answers
    return [answer.event or answer.kind for answer in reversed(answers)]
