import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.pictures import make_roll
from tests.review.browsing import CHROMIUM, chromium, reviewing
from tests.review.tabs import PATIENCE, Tab, make_unsure_albums


@pytest.fixture(autouse=True)
def _always_the_fake_network(fake_network):
    """The page is the same whatever the network sees."""


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=1000 * PATIENCE)
    with chromium() as launched:
        yield launched


@pytest.fixture
def context(browser):
    """Fails the test on a script's error, an alert, a breach of the content policy or a request that goes outside."""
    faults = []
    with browser.new_context(locale="en-GB", permissions=["clipboard-read", "clipboard-write"]) as made:
        made.set_default_timeout(1000 * PATIENCE)
        made.on("weberror", lambda error: faults.append(error.error))
        made.on("dialog", lambda dialog: (faults.append(dialog), dialog.accept()))
        made.on("console", lambda line: re.search("Security Policy|Trusted", line.text) and faults.append(line))
        made.on("request", lambda request: re.match("(blob:)?http://127.0.0.1:", request.url) or faults.append(request))
        yield made
    assert faults == []


@pytest.fixture
def review(context, home):
    """Runs the command on these paths, and returns its tab. The process is the tab's `command`."""
    with ExitStack() as stack:

        def start(*paths, at=""):
            tab = Tab(context.new_page())
            tab.command = stack.enter_context(reviewing("--no-browser", *paths))
            tab.page.goto(tab.command.url + at)
            return tab.ready()

        yield start


@pytest.fixture
def pictures(tmp_path):
    return tmp_path / "Pictures"


@pytest.fixture
def roll(pictures, client):
    parts = make_roll(pictures / "Camera")
    client.tag([pictures], complete=True)
    return parts


@pytest.fixture
def unsure(pictures, client):
    folders = make_unsure_albums(pictures)
    client.tag([pictures])
    return folders
