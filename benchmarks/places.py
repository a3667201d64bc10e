"""Names the real trips, and counts those named for a place that their owner names or one within it.

    python benchmarks/places.py DATA

DATA holds embedded/rolls.tsv, rolls.npz and points.tsv. The output shows private people's travels: do not publish it.
"""

import csv
import sys
import tempfile
import time
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

import numpy as np

from eventrec.naming.gazetteer import Gazetteer
from eventrec.naming.places import describe

SET_ASIDE = ("r03", "s01")
"""Rolls that no rule was tuned on."""
CARIBBEAN = "AG AI AW BB BL BQ BS CU CW DM DO GD GP HT JM KN KY LC MF MQ MS PR SX TC TT VC VG VI"


def table(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_visits(folder):
    rolls = np.load(folder / "rolls.npz")
    points = [*zip(rolls["group"], rolls["taken"], rolls["latitude"], rolls["longitude"], strict=True)]
    points += [row.values() for row in table(folder / "points.tsv")]
    photos = defaultdict(Counter)
    for occasion, taken, latitude, longitude in points:
        if taken and np.isfinite(float(latitude or "nan")):
            photos[occasion][date.fromisoformat(taken[:10]).toordinal(), float(latitude), float(longitude)] += 1
    return {occasion: [(*visit, count) for visit, count in seen.items()] for occasion, seen in photos.items()}


def home_of(roll, occasions, visits):
    """The point seen on most days outside trips."""
    others = [row["occasion"] for row in occasions if row["occasion"].startswith(roll) and row["kind"] != "trip"]
    days = Counter(visit[1:3] for occasion in others for visit in visits.get(occasion, ()))
    return [point for point, _ in days.most_common(1)]


def is_within(whereabouts, owners):
    """Whether each name in the label is one of the owner's, or lies in one."""
    allowed = set(owners)
    for place in whereabouts.places:
        levels = [place.name, place.region, place.country, "Caribbean" if place.country_code in CARIBBEAN else ""]
        allowed.update(*(levels[:depth] for depth, level in enumerate(levels) if level in owners))
    return set(whereabouts.label.split(" and ")) <= allowed


def main():
    folder = Path(sys.argv[1], "embedded")
    occasions, visits = table(folder / "rolls.tsv"), read_visits(folder)
    with tempfile.TemporaryDirectory() as cache:
        for step in ("Making the gazetteer", "Loading it"):
            started = time.process_time()
            gazetteer = Gazetteer.load(Path(cache))
            print(f"{step}: {(time.process_time() - started) * 1000:.0f} ms")
    results = defaultdict(list)
    for row in occasions:
        name, roll = row["occasion"], row["occasion"][:3]
        if row["kind"] == "trip" and row["place"] != "unknown" and name in visits:
            found = describe(visits[name], gazetteer, home_of(roll, occasions, visits), "en")
            right = is_within(found, row["place"].split("; "))
            results["set aside" if roll in SET_ASIDE else "tuned"].append(right)
            print(name, "right" if right else "WRONG", found.label, f"({row['place']})", sep="\t")
    for part, marks in results.items():
        print(f"{part}: {sum(marks)} of {len(marks)}")
    for kind, is_trip in (("An album", False), ("A trip", True)):
        chosen = [
            visits[r["occasion"]] for r in occasions if r["occasion"] in visits and (r["kind"] == "trip") == is_trip
        ]
        gazetteer, started = Gazetteer.load(), time.process_time()
        for each in chosen:
            describe(each, gazetteer, [(48.1, 11.6)], "en")
        print(f"{kind}: {(time.process_time() - started) / len(chosen) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
