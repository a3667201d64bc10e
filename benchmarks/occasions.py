"""Times trips, names, search, best photos and export in one large camera roll with places.

    python -m benchmarks.occasions ALBUMS [--photos 100000]

ALBUMS holds folders of real JPEGs, whose embeddings are stored for the roll's tiny files.
"""

import argparse
import itertools
import os
import tempfile
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.libraries import HOME, make_roll, real_embeddings, tiny_jpeg
from benchmarks.measuring import command, median_seconds, seconds_of, show, show_time
from eventrec.client.api import Client
from eventrec.home import find_home
from tests.driving import wait_until_idle


def measure(client, roll):
    show_time("first tag, all but the network", seconds_of(partial(client.tag, [roll])))
    wait_until_idle(client)
    albums, trips = client.albums(), client.trips()
    show("albums, trips", f"{len(albums):,}, {len(trips):,}")
    numbers = itertools.count(1)

    def add_a_photo():
        number = next(numbers)
        taken = datetime.fromisoformat(albums[0].end) + timedelta(days=number)
        (path := roll / f"new{number}.jpg").write_bytes(tiny_jpeg(np.random.default_rng(number), taken, HOME))
        client.tag([path])

    show_time("tag of one photo that is known", median_seconds(partial(client.tag, [roll / "IMG_0_0.jpg"]), 3))
    show_time("tag of one new photo", median_seconds(add_a_photo, 3))
    client.search("a first search")
    show_time("search by facts, warm, gRPC", median_seconds(partial(client.search, "trip to Italy in 2004")))
    show_time("search by content, warm, gRPC", median_seconds(lambda: client.search(f"{next(numbers)} dogs in Paris")))
    trip = trips[0].id
    show_time("eventrec name, of a trip", median_seconds(lambda: command("name", trip, f"Tour {next(numbers)}")))
    show_time("eventrec photos --best 20", median_seconds(partial(command, "photos", trip, "--best", "20")))
    show_time("eventrec export", seconds_of(partial(command, "export", trip, roll.with_name("export"))))
    show_time("eventrec move", seconds_of(partial(command, "move", roll / "IMG_0_1.jpg", "--to", "none")))
    show_time("eventrec albums", median_seconds(partial(command, "albums"), 3))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("albums", type=Path)
    parser.add_argument("--photos", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENTREC_HOME"] = str(Path(scratch, "home"))
        home, roll = find_home(), Path(scratch, "Camera")
        home.make_private()
        make_roll(roll, home.index_file, options.photos, real_embeddings(options.albums))
        with Client() as client:
            measure(client, roll)
        command("stop")


if __name__ == "__main__":
    main()
