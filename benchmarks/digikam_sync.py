"""Times `eventrec sync digikam` as a whole process: python -m benchmarks.digikam_sync ALBUMS [--photos N]

ALBUMS holds folders of real JPEGs. It needs digiKam, for its schema, and MariaDB's server.
"""

import argparse
import json
import os
import tempfile
from functools import partial
from pathlib import Path

import psutil

from benchmarks.libraries import make_library, real_embeddings
from benchmarks.measuring import command, median_seconds, seconds_of, show, show_time
from eventrec.client.api import Client
from eventrec.home import find_home
from tests.driving import wait_for, wait_until_idle
from tests.plugins.digikam_library import DigikamLibrary, MariaDB


def make_digikam(config, pictures, server=None):
    """As in a real library, each photo has tags already."""
    digikam = DigikamLibrary(config, pictures, server)
    digikam.scan(sorted(pictures.rglob("*.jpg")))
    for tag in map(digikam.create_tag, ("People|Anna", "Places|Home")):
        digikam.sql("INSERT INTO ImageTags SELECT id, ? FROM Images", tag)
    return digikam


def sync(digikam):
    output = command("sync", "digikam", "--config-dir", digikam.settings.path.parent, "--json")
    return json.loads(output)["databases"][0]["changed"]


def time_change(name, digikam):
    changed = []
    seconds = seconds_of(lambda: changed.append(sync(digikam)))
    show_time(f"{name}: {changed[0]:,} photos changed", seconds)


def measure(client, pictures, digikams):
    client.tag([pictures])
    wait_until_idle(client)
    for name, digikam in digikams.items():
        time_change(f"{name}, first sync with its backup", digikam)
        show_time(f"{name}, no change", median_seconds(partial(sync, digikam)))
    client.label(next(pictures.rglob("*.jpg")), "graduation")
    wait_until_idle(client)
    for name, digikam in digikams.items():
        time_change(f"{name}, after an answer", digikam)
    client.undo([pictures])
    wait_until_idle(client)
    time_change("MariaDB, after undo", digikams["MariaDB"])
    command("plugin", "install", "digikam", "--sync", "--config-dir", digikams["SQLite"].settings.path.parent)
    wait_for(lambda: "Auto Events" not in digikams["SQLite"].tag_ids())
    resident = psutil.Process(client.status().pid).memory_info().rss
    show("the daemon after it has synced the undo to SQLite", f"{resident / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("albums", type=Path)
    parser.add_argument("--photos", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, MariaDB(Path(scratch, "server")).running() as server:
        os.environ |= {"EVENTREC_HOME": f"{scratch}/home", "XDG_DATA_HOME": f"{scratch}/data"}
        home, pictures = find_home(), Path(scratch, "pictures")
        home.make_private()
        home.settings.write_text("threshold = 0.05\n")  # so that nearly every album has tags
        make_library(pictures, home.index_file, arguments.photos, real_embeddings(arguments.albums))
        servers = {"SQLite": None, "MariaDB": server}
        digikams = {name: make_digikam(Path(scratch, name), pictures, each) for name, each in servers.items()}
        try:
            with Client() as client:
                measure(client, pictures, digikams)
        finally:
            command("stop")


if __name__ == "__main__":
    main()
