"""The harness's hosts with eventrec's plugins installed, and ways to work their interfaces."""

import itertools
import os
import re
import shlex
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from eventrec.uris import uri_of
from eventrec.v1 import eventrec_pb2 as pb
from tests.hosts.harness import Darktable, DigiKam, lua_string, require
from tests.pictures import make_album

FIRST_ALBUM = 1000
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


def album(host, name, seed, count=4):
    folder = host.pictures / name
    return [path.rename(folder / f"{name} {path.name}") for path in make_album(folder, count, seed)]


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
        self.env |= {name: value for name, value in os.environ.items() if name.startswith(("EVENTREC_", "HF_"))}
        for name in ("eventrec", "huggingface"):
            (self.home / "cache" / name).symlink_to(platformdirs.user_cache_path(name))

    def eventrec(self, *arguments):
        return self.run(sys.executable, "-m", "eventrec", *arguments)

    def tags(self, photos):
        """The different sets of tags that these photos have."""
        return {frozenset(shown.tags) if (shown := self.shown(photo.name)) else None for photo in photos}

    def wait_for_tags(self, photos, *tags):
        self.wait_for(lambda: self.tags(photos) == {frozenset(tags)}, f"the tags {tags} on {photos[0].parent.name}")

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
        super().__init__(**quiet | settings)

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

    def install_native(self, source):
        printed = self.eventrec("plugin", "install", "digikam", "--source", source)
        *_, library, system_folder = shlex.split(re.search("sudo install .*", printed)[0])
        self.env["DK_PLUGIN_PATH"] = f"{Path(library).parent};{Path(system_folder).parent}"

    @contextmanager
    def open(self, photo):
        """Start in this photo's album."""
        self._create_collection()
        with closing(sqlite3.connect(self.database)) as db, db:
            place = f"/{photo.parent.relative_to(self.pictures)}"
            db.execute(
                "INSERT INTO Albums(id, albumRoot, relativePath) SELECT ?, id, ? FROM AlbumRoots", (FIRST_ALBUM, place)
            )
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
