"""Searches a library of real photos with invented names, dates and places, and times a search of 20,000 albums.

    python benchmarks/search.py DATA [--cache FILE.npz] [--tuned-only]

DATA holds albums/ and embedded/. Albums have their labelled kinds, so that this measures the search alone.
"""

import argparse
import statistics
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from places import table
from search_cases import FACTS, HOME, NOTHING, QUERIES, STRAYS

from eventrec.arrays import unit
from eventrec.naming.gazetteer import Gazetteer
from eventrec.naming.languages import TRIP, kind_name
from eventrec.naming.places import describe
from eventrec.naming.titles import album_title, trip_title
from eventrec.search.known import KnownFacts, Searchable
from eventrec.search.ranking import search
from eventrec.search.seen import PhotoEmbeddings, ScoredPhoto
from eventrec.vision.network import open_network
from eventrec.vision.pixels import load_pixels

DAY = 86400


def embed_albums(data, network, cache):
    """The embeddings of each album in albums/, in the order of the files' names."""
    if cache and cache.exists():
        return dict(np.load(cache))
    albums = {
        folder.name: network.embed([load_pixels(path, network.backbone) for path in sorted(folder.glob("*.jpg"))])
        for folder in sorted(filter(Path.is_dir, (data / "albums").iterdir()))
    }
    if cache:
        np.savez(cache, **albums)
    return albums


def make_records(data, albums):
    labels = table(data / "albums" / "labels.tsv") + table(data / "embedded" / "albums.tsv")
    stated = {row[0]: row[1:] for line in FACTS.strip().splitlines() if (row := [*map(str.strip, line.split("|")), ""])}
    gazetteer, records, trips = Gazetteer.load(), [], {}
    for number, label in enumerate(labels):
        name, kind = label["album"], label["events"].split(";")[0]
        date, point, folder, trip, *_ = stated.get(
            name, (f"{2005 + number % 7}-{1 + number % 12:02}-15", "", "Camera", "")
        )
        start, size = datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp(), len(albums[name])
        visits = [(start // DAY, *map(float, point.split()), size)] if point else []
        where, kind = describe(visits, gazetteer, HOME, "en"), None if kind in ("none", TRIP) else kind
        stray, telling = name in STRAYS, folder.replace("Camera", "")
        title = album_title(kind and kind_name(kind, "en"), where.label, telling, start, start, "en", stray)
        records.append(
            Searchable(name, title, size, [folder], where.places, kind, "", start, start, stray, trip or None)
        )
        if trip:
            trips.setdefault(trip, []).extend(visits)
    for trip, visits in trips.items():
        where, start, end = describe(visits, gazetteer, HOME, "en"), min(visits)[0] * DAY, max(visits)[0] * DAY
        title = trip_title(where.label, "", start, end, "en")
        records.append(Searchable(trip, title, 0, (), where.places, TRIP, "", start, end))
    return records


def in_memory(space, albums):
    vectors = unit(np.concatenate(list(albums.values())).astype(np.float32))
    owners = np.repeat(list(albums), [len(photos) for photos in albums.values()])

    def best(vector, album_ids):
        rows = np.arange(len(owners)) if album_ids is None else np.flatnonzero(np.isin(owners, list(album_ids)))
        scores = vectors @ vector
        return [ScoredPhoto(float(scores[r]), str(owners[r]), r) for r in rows[np.argsort(-scores[rows])[:500]]]

    return PhotoEmbeddings(space, best)


def score(title, cases, facts, embeddings):
    right = 0
    for text, accepted in cases:
        found = [hit.id for hit in search(text, facts, embeddings, 200).albums]
        if found[0] in accepted.split() if found else not accepted:
            right += 1
        else:
            print(f"  {text!r}: {' '.join(found[:4]) or 'nothing'}, and not {accepted or 'nothing'}")
    print(f"{title}: {right} of {len(cases)}")


def time_facts(records):
    copies = [
        record._replace(id=f"{record.id}-{copy}", title=f"{record.title} {copy}")
        for copy in range(20_000 // len(records) + 1)
        for record in records
    ]
    started = time.process_time()
    facts = KnownFacts(copies)
    print(f"Indexing {len(copies)} albums: {time.process_time() - started:.2f} s")
    times = []
    for text in QUERIES:
        started = time.process_time()
        search(text, facts, None, 20)
        times.append((time.process_time() - started) * 1000)
    print(f"Searching their facts: {statistics.median(times):.1f} ms, at most {max(times):.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--tuned-only", action="store_true", help="leave the queries that are set aside unseen")
    options, network = parser.parse_args(), open_network()
    stored = dict(np.load(options.data / "embedded" / "albums.npz"))
    albums = embed_albums(options.data, network, options.cache)
    albums |= {str(name): stored["full"][stored["group"] == name] for name in np.unique(stored["group"])}
    records = make_records(options.data, albums)
    facts, embeddings = KnownFacts(records), in_memory(network.space, albums)
    print(f"{len(albums)} albums, {sum(map(len, albums.values()))} photos")
    for title, cases in (
        ("Right album first", [*QUERIES.items()]),
        ("Nothing found", [(text, "") for text in NOTHING]),
    ):
        score(f"{title}, tuned", [case for number, case in enumerate(cases) if number % 3 != 2], facts, embeddings)
        if not options.tuned_only:
            score(f"{title}, set aside", cases[2::3], facts, embeddings)
    time_facts(records)


if __name__ == "__main__":
    main()
