"""The harness's hosts with eventrec's plugins installed, and ways to work their interfaces."""

import itertools
import os
import re
import shlex
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import platformdirs

from eventrec.uris import uri_of
from eventrec.v1 import eventrec_pb2 as pb
from tests.hosts.harness import Darktable, DigiKam, lua_string, require
from tests.pictures import make_album, make_roll

ROOT = "Auto Events"
WEDDING, SKIING, TRIP = (f"{ROOT}|{kind}" for kind in ("Wedding", "Skiing", "Trip"))
TUSCANY, IN_SIENA = f"{ROOT}|2022|2022-06 Tuscany", f"{ROOT}|2022|2022-06-10 Wedding in Siena"
IN_MARCH, IN_MAY = f"{ROOT}|2022|2022-03-12 Wedding", f"{ROOT}|2022|2022-05-07 Wedding"
FIRST_ALBUM, WEDDING_ID = 1000, 2000
TOGGLE_WEDDING = f"tagshortcut-{WEDDING_ID}"
AWKWARD = 'Zoë\'s "big" $(touch pwned) `id` 100%25'

# Runs before the plugin, keeps its widgets, and carries out the Lua that a test leaves in a file.
DRIVER = """
dt, widgets = require "darktable", {}
local new_widget = dt.new_widget
dt.new_widget = function(kind)
  local make = new_widget(kind)
  return function(fields)
    local widget = make(fields)
    widgets[kind == "button" and fields.label or kind] = widget
    if kind:match("label") then table.insert(widgets, widget) end
    return widget
  end
end
dt.control.dispatch(function()
  local home = os.getenv("HOME")
  while not dt.control.ending do
    local order = loadfile(home .. "/order.lua")
    if order then
      os.remove(home .. "/order.lua")
      local ok, result = pcall(order)
      io.open(home .. "/result.part", "w"):write(ok and "+" or "-", tostring(result)):close()
      os.rename(home .. "/result.part", home .. "/result")
    end
    dt.control.sleep(30)
  end
end)
"""


def album(host, name, seed, count=4, shows=None):
    folder = host.pictures / name
    return [path.rename(folder / f"{name} {path.name}") for path in make_album(folder, count, seed, shows=shows)]


def tags_as(kind, seed):
    """Those of the album with this seed, if it is of this kind."""
    return f"{ROOT}|{kind}", f"{ROOT}|2022|{datetime(2022, 6, 11) + timedelta(days=9 * seed):%Y-%m-%d} {kind}"


def three_weddings(folder):
    """A camera roll with two at home in Munich, and one on a trip. By part."""
    in_may = make_album(folder, 12, 2, datetime(2022, 5, 7, 13), shows="wedding", place=(48.14, 11.58))
    return make_roll(folder) | {"in May": in_may}


def answers(client):
    """The events answered so far, oldest first."""
    return [answer.event for answer in client.call(client.stub.ListAnswers, pb.ListAnswersRequest()).answers][::-1]


def answer(client, path, event):
    client.tag([path], dry_run=True)
    request = pb.AnswerAlbumRequest(album=pb.AlbumRef(uri=uri_of(path)), event=event, wait=True)
    return client.call(client.stub.AnswerAlbum, request)


class Plugged:
    def __init__(self, *arguments, **settings):
        """A daemon that the host starts is the test's own, and finds the models that are already downloaded."""
        super().__init__(*arguments, **settings)
        inherited = ("EVENTREC_", "HF_", "PYTHONPATH", "FAKE_NETWORK_")
        self.env |= {name: value for name, value in os.environ.items() if name.startswith(inherited)}
        for name in ("eventrec", "huggingface"):
            (self.home / "cache" / name).symlink_to(platformdirs.user_cache_path(name))

    def eventrec(self, *arguments):
        return self.run(sys.executable, "-m", "eventrec", *arguments)

    def tags(self, photos):
        """The different sets of tags that these photos have."""
        return {frozenset(shown.tags) if (shown := self.shown(photo.name)) else None for photo in photos}

    def wait_for_tags(self, photos, *tags):
        self.wait_for(lambda: self.tags(photos) == {frozenset(tags)}, f"the tags {tags} on {photos[0].parent.name}")

    def wait_for_weddings(self, roll):
        """Each under its own name, and no tag tells where home is."""
        self.wait_for_tags(roll["in Siena"], WEDDING, IN_SIENA, TRIP, TUSCANY)
        self.wait_for_tags(roll["at home"], WEDDING, IN_MARCH)
        self.wait_for_tags(roll["in May"], WEDDING, IN_MAY)
        assert self.tags(roll["everyday"]) == {frozenset()}
        assert not [tag for tag in self.listed() if re.search("Munich|Bavaria|Germany", tag)]

    def wait_until_unlisted(self, *tags):
        self.wait_for(lambda: self.listed().isdisjoint(tags), f"{tags} to leave the list of tags")

    def keys(self, *keys):
        self.run("xdotool", "key", *keys)

    @contextmanager
    def keyboard(self):
        """Without a window manager, no window gets the keys."""
        require("openbox", "xdotool")
        self.start_display()
        with self.process("openbox"):
            yield


class PluggedDarktable(Plugged, Darktable):
    def __init__(self, **settings):
        quiet = {"ui/show_welcome_screen": "FALSE", "show_splash_screen": "FALSE"}
        # darktable 5.0's first filter hides each photo that had a sidecar when Lua imported it.
        super().__init__(**quiet | {"plugins/lighttable/filtering/off0": 1} | settings)

    def install(self):
        self.eventrec("plugin", "install", "darktable")
        luarc = self.config / "luarc"
        luarc.write_text(DRIVER + luarc.read_text())

    @contextmanager
    def open(self, *arguments):
        with self.running(*arguments) as process:
            self.wait_for(lambda: self.do("return package.loaded['eventrec.session']") == "true", "the panel")
            yield process

    def do(self, script):
        """Run Lua in the open program, and return its result as text."""
        result = self.home / "result"
        result.unlink(missing_ok=True)
        (self.home / "order.part").write_text(script)
        (self.home / "order.part").rename(self.home / "order.lua")
        text = self.wait_for(lambda: result.exists() and result.read_text(), f"darktable to run {script}")
        assert text.startswith("+"), text
        return text[1:]

    def listed(self):
        """The tags in its list, whether or not a photo has them."""
        return {name for (name,) in self.query("SELECT name FROM data.tags") if not name.startswith("darktable|")}

    def type(self, text):
        self.do(f"widgets.entry.text = {lua_string(text)}")

    def detach(self, photo, tag):
        """As in the tagging module, which acts on the selection."""
        self.select(photo)
        self.do("dt.control.sleep(500)")  # the plugin takes up a selection once it has rested
        self.do(f"dt.gui.selection()[1]:detach_tag(dt.tags.find({lua_string(tag)}))")

    def select(self, *photos):
        wanted = ", ".join(f"[{lua_string(photo)}] = true" for photo in photos)
        self.do(f"""local wanted, images = {{{wanted}}}, {{}}
            for _, image in ipairs(dt.database) do
              if wanted[image.path .. "/" .. image.filename] then table.insert(images, image) end
            end
            dt.gui.selection(images)""")

    def press(self, button):
        """Returns when the button's work is done."""
        self.do(f"widgets[{lua_string(button)}].clicked_callback()")

    def panel(self):
        script = "local all = '' for _, widget in ipairs(widgets) do all = all .. ' ' .. widget.label end return all"
        return " ".join(self.do(script).split())

    def wait_for_text(self, text):
        self.wait_for(lambda: text in self.panel(), f"the panel to say {text!r}")


class PluggedDigiKam(Plugged, DigiKam):
    """digiKam's default settings. It runs as the daemon's own user, since nobody else may reach its socket."""

    def __init__(self, settings=None):
        defaults = {"Use XMP Sidecar For Reading": "false", "Rescan File If Modified": "false"}
        opened = {"Selection": FIRST_ALBUM, "CurrentIndex": FIRST_ALBUM, "InitialAlbumID": FIRST_ALBUM}
        groups = {"Metadata Settings": defaults, "AlbumFolderView Sidebar": opened, "MainWindow": opened}
        super().__init__(groups | (settings or {}))
        no_downloads = "[System]\nenableFaceEngine=false\nenableAesthetic=false\nenableAutoTags=false\n"
        (self.home / "config" / "digikam_systemrc").write_text(no_downloads)
        if self.account:
            self.account = None
            self.env["QTWEBENGINE_DISABLE_SANDBOX"] = "1"  # it does not start as root otherwise

    def listed(self):
        """The tags and levels in its tree under our root, whether or not a photo has them."""
        paths = """WITH RECURSIVE Paths(id, path) AS (
            SELECT id, name FROM Tags WHERE pid=0 AND name=?
            UNION SELECT Tags.id, path || '|' || name FROM Tags JOIN Paths ON pid=Paths.id
        ) SELECT path FROM Paths"""
        return {path for (path,) in self.query(paths, ROOT)}

    def type(self, text):
        """And press Enter."""
        self.run("xdotool", "type", "--delay", "40", text)
        self.keys("Return")

    def install_native(self, source):
        printed = self.eventrec("plugin", "install", "digikam", "--source", source)
        *_, library, system_folder = shlex.split(re.search("sudo install .*", printed)[0])
        self.env["DK_PLUGIN_PATH"] = f"{Path(library).parent};{Path(system_folder).parent}"

    @contextmanager
    def open(self, photo, with_shortcut=False):
        """Start in this photo's album. The user's shortcut for the tag Wedding is the action TOGGLE_WEDDING."""
        self._create_collection()
        with closing(sqlite3.connect(self.database)) as db, db:
            place = f"/{photo.parent.relative_to(self.pictures)}"
            db.execute(
                "INSERT INTO Albums(id, albumRoot, relativePath) SELECT ?, id, ? FROM AlbumRoots", (FIRST_ALBUM, place)
            )
            if with_shortcut:
                tags = [(WEDDING_ID - 1, 0, ROOT), (WEDDING_ID, WEDDING_ID - 1, "Wedding")]
                db.executemany("INSERT INTO Tags(id, pid, name) VALUES(?, ?, ?)", tags)
                db.execute("INSERT INTO TagProperties VALUES(?, 'tagKeyboardShortcut', 'Ctrl+Alt+F7')", [WEDDING_ID])
        with self.running() as process:
            self.wait_for(lambda: self.shown(photo.name), "the scan")
            self.wait_for(lambda: self.trigger("selectAll"), "the main window")
            yield process

    def repeat(self, actions, condition):
        """digiKam does not say when its selection has settled, so take the actions in turn until they have worked."""
        turns, due = itertools.cycle(actions), 0

        def has_worked():
            nonlocal due
            if condition():
                return True
            if time.monotonic() > due:
                assert self.trigger(next(turns))
                due = time.monotonic() + 2
            return False

        self.wait_for(has_worked, f"{actions} to work")
