"""Drives an ordinary Firefox through geckodriver. Playwright can only drive a patched build of its own."""

import json
import re
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager

from tests.driving import wait_for
from tests.review.tabs import PATIENCE, READY

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver")
ENTER, ESCAPE, RIGHT, DELETE = "\ue007", "\ue00c", "\ue014", "\ue017"
_JSON = {"Content-Type": "application/json"}


class Firefox:
    def __init__(self, url):
        self._url = url

    def send(self, route, method="POST", **body):
        request = urllib.request.Request(self._url + route, json.dumps(body).encode(), _JSON, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return json.load(response)["value"]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.send("/execute/sync", script=script, args=[selector])

    def has(self, selector, text=""):
        wait_for(lambda: any(text in each for each in self.texts(selector)), PATIENCE)

    def lacks(self, selector):
        wait_for(lambda: not self.texts(selector), PATIENCE)

    def type(self, keys):
        self.has(READY)
        actions = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self.send("/actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def click(self, selector):
        self.has(READY)
        (element,) = self.send("/element", using="css selector", value=selector).values()
        self.send(f"/element/{element}/click")


@contextmanager
def firefox():
    command = [GECKODRIVER, "--port", "0", "--websocket-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", driver.stdout.readline())[0]
            options = {"binary": FIREFOX, "args": ["-headless"]}
            sessions = f"http://{address}/session"
            session = Firefox(sessions).send("", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
            browser = Firefox(f"{sessions}/{session['sessionId']}")
            try:
                yield browser
            finally:
                browser.send("", "DELETE")
        finally:
            driver.terminate()
