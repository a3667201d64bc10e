"""Builds camera rolls whose photos show named subjects."""

import zlib

import numpy as np

from eventrec.albums.grouping import Shot, find_albums
from eventrec.arrays import unit
from eventrec.photos.capture import Capture

HOUR, DAY = 3600, 86400
START = 19_000 * DAY  # a Saturday
HOME, NEXT_TOWN, ROME, NAPLES = (48.14, 11.58), (48.26, 11.43), (41.9, 12.5), (40.85, 14.27)


def _direction(seed):
    return unit(np.random.default_rng(seed).normal(size=256).astype(np.float32))


class Roll:
    def __init__(self, scope="/Pictures/Camera"):
        self.scope = scope
        self.shots, self.labels, self.subjects, self.looks = [], [], [], []

    def add(self, label, day, hour=12, count=8, place=None, offset=None, shows=None, folder="", camera="", video=False):
        """`count` photos, ten minutes apart. A day of None leaves them undated."""
        for number in range(count):
            taken = None if day is None else START + day * DAY + hour * HOUR + number * 600
            capture = Capture(taken, offset, *(place or (None, None)), camera)
            self.shots.append(Shot(self.scope + folder, f"{len(self.shots):05}.jpg", capture, video))
            self.labels.append(label)
            self.subjects.append(shows or label)
        return self

    def add_daily_life(self, days, place=HOME, count=1):
        for day in days:
            self.add("stray", day, 8, count, place, shows=f"everyday {day}")
        return self

    def look(self, indices):
        """Photos of one subject have a cosine near 0.67 and others near 0.33."""
        self.looks.append(list(indices))
        subjects = (_direction(zlib.crc32(self.subjects[index].encode())) for index in indices)
        return unit(
            np.stack(
                [_direction(0) + subject + _direction(i + 1) for i, subject in zip(indices, subjects, strict=True)]
            )
        )

    def groups(self):
        return find_albums(self.scope, self.shots, self.look)

    def albums(self):
        """The labels in each group that is not stray, such as "video+wedding"."""
        return ["+".join(sorted({self.labels[i] for i in group.members})) for group in self.groups() if not group.stray]

    def strays(self):
        return {self.labels[index] for group in self.groups() if group.stray for index in group.members}
