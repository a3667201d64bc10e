"""Embeds labelled albums."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from eventrec.albums.extent import extent_of
from eventrec.arrays import Floats
from eventrec.errors import UnreadablePhoto
from eventrec.evaluation.labels import Label
from eventrec.photos.capture import Capture
from eventrec.photos.examine import examine
from eventrec.photos.kinds import Kind, kind_of
from eventrec.photos.shots import group_shots
from eventrec.photos.walk import Exclusions, walk
from eventrec.progress import Progress, Report
from eventrec.recognition.evidence import Evidence, LabelledAlbum
from eventrec.recognition.sampling import spread_order
from eventrec.vision.network import Network
from eventrec.vision.pixels import load_pixels

Problems = dict[str, str]
"""Why each path was left out."""


@dataclass(frozen=True)
class EmbeddedAlbum:
    name: str
    events: tuple[str, ...]
    """The right answers. The first is the one to train on."""
    evidence: Evidence

    @property
    def labelled(self) -> LabelledAlbum:
        return LabelledAlbum(self.evidence, self.events[0])


def embed_albums(
    labels: Sequence[Label], network: Network, threads: int, report: Report
) -> tuple[list[EmbeddedAlbum], Problems]:
    """The evidence holds no folder name, which would give the answer away."""
    problems: Problems = {}

    def embed(path: str) -> Floats | None:
        try:
            return np.squeeze(network.embed([load_pixels(path, network.backbone)]), axis=0)
        except UnreadablePhoto as error:
            problems[path] = str(error)
            return None

    albums = []
    pool = ThreadPoolExecutor(threads)
    try:
        for done, label in enumerate(labels):
            report(Progress("Analysing albums", done, len(labels)))
            shots = _shots(str(label.folder), problems)
            embedded = zip(pool.map(embed, [path for path, _ in shots]), shots, strict=True)
            if photos := [(vector, capture) for vector, (_, capture) in embedded if vector is not None]:
                albums.append(EmbeddedAlbum(label.name, label.events, _evidence(photos)))
            else:
                problems[str(label.folder)] = "The album holds no readable photo, and is left out."
    finally:
        pool.shutdown(cancel_futures=True)
    return albums, problems


def _shots(folder: str, problems: Problems) -> list[tuple[str, Capture]]:
    """One file for each shot, in sampling order."""
    shots = []
    for listing in walk(folder, Exclusions()):
        if listing.error:
            problems[listing.folder] = listing.error
        files = []
        for name in (entry.name for entry in listing.media if kind_of(entry.name) is not Kind.VIDEO):
            try:
                files.append((name, examine(os.path.join(listing.folder, name)).capture))
            except UnreadablePhoto as error:
                problems[os.path.join(listing.folder, name)] = str(error)
        shots += [(os.path.join(listing.folder, files[shot[0]][0]), files[shot[0]][1]) for shot in group_shots(files)]
    shots.sort(key=lambda shot: shot[1].taken or 0)
    return [shots[index] for index in spread_order(len(shots))]


def _evidence(photos: list[tuple[Floats, Capture]]) -> Evidence:
    captures = [capture for _, capture in photos]
    times = np.array([capture.taken for capture in captures], dtype=np.float64)
    return Evidence(np.stack([vector for vector, _ in photos]), times, len(photos), *extent_of(captures))
