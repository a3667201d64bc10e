"""The albums that accuracy.py and learning.py measure on: real ones, and ones built from single photos."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eventrec.arrays import Floats
from eventrec.evaluation.albums import EmbeddedAlbum, embed_albums
from eventrec.evaluation.labels import Label, read_labels
from eventrec.progress import ignore_progress
from eventrec.recognition.catalogue import NO_EVENT, load_catalogue
from eventrec.recognition.evidence import Evidence
from eventrec.vision.network import Network, open_network
from eventrec.vision.space import Space

SPORT = ("sports-match", "playing-sport")
ACCEPTED = {
    "award-ceremony": ("award-ceremony",),
    "basketball": SPORT,
    "concert": ("concert", "show"),
    "conference": ("conference",),
    "family-gathering": ("family-gathering",),
    "festival": ("parade", "show", "religious-ceremony", "holi", "lunar-new-year"),
    "ice-skating": ("playing-sport", "sports-match", "show"),
    "parade": ("parade",),
    "party": ("party",),
    "picnic": ("picnic", "family-gathering"),
    "press-conference": ("conference",),
    "protest": ("protest",),
    "running": ("playing-sport", "sports-match"),
    "soccer": SPORT,
}
"""The catalogue's events that count as right for each class of single photos."""


@dataclass(frozen=True)
class Samples:
    space: Space
    real: list[EmbeddedAlbum]
    weak: list[EmbeddedAlbum]
    """Real albums in which the event barely shows."""
    classes: dict[str, Floats]
    """The single photos' embeddings."""

    @property
    def everyday(self) -> Floats:
        return np.concatenate([album.evidence.embeddings for album in self.real if NO_EVENT in album.events])

    @property
    def unrelated(self) -> list[EmbeddedAlbum]:
        """The real albums of events that none of the classes shows."""
        shown = {event for events in ACCEPTED.values() for event in events} - {"playing-sport"}
        return [album for album in self.real if shown.isdisjoint(album.events)]

    def cut(self, random: np.random.Generator, size: int = 8) -> dict[str, list[Floats]]:
        """Each class shuffled and cut into albums that share no photo."""
        shuffled = {name: random.permutation(photos) for name, photos in self.classes.items()}
        return {name: [p[i : i + size] for i in range(0, len(p) - size + 1, size)] for name, p in shuffled.items()}


def album_of(name: str, events: Sequence[str], *parts: Floats) -> EmbeddedAlbum:
    embeddings = np.concatenate(parts)
    return EmbeddedAlbum(name, tuple(events), Evidence(embeddings, np.full(len(embeddings), np.nan), len(embeddings)))


def pick(random: np.random.Generator, photos: Floats, count: int) -> Floats:
    return photos[random.permutation(len(photos))[:count]]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds albums/ with its labels.tsv, and event-photos/<class>/")
    parser.add_argument("--cache", type=Path, help="a folder to keep embeddings in between runs")
    return parser


def arguments(description: str | None, backbones: Sequence[str]) -> argparse.Namespace:
    parser = parser_for(description)
    parser.add_argument("--backbones", nargs="+", default=backbones)
    parser.add_argument("--seeds", type=int, default=10)
    return parser.parse_args()


def load_samples(data: Path, backbone: str, cache: Path | None, precision: str = "auto") -> Samples:
    network = open_network(backbone, precision)
    real = read_labels(data / "albums", load_catalogue())
    singles = [Label(name, data / "event-photos" / name, (name,)) for name in ACCEPTED]
    embeddings = _embeddings(real + singles, network, cache and cache / f"{backbone}-{precision}.npz")
    clear, weak = (
        [album_of(label.name, label.events, embeddings[label.name]) for label in real if label.scored == scored]
        for scored in (True, False)
    )
    return Samples(network.space, clear, weak, {name: embeddings[name] for name in ACCEPTED})


def _embeddings(labels: list[Label], network: Network, file: Path | None) -> dict[str, Floats]:
    if file and file.exists():
        return dict(np.load(file))
    embeddings = {a.name: a.evidence.embeddings for a in embed_albums(labels, network, 1, ignore_progress)[0]}
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file, **embeddings)
    return embeddings


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def spread(values: Sequence[float], sign: str = "") -> str:
    """Shares over seeds as per cent: mean ± standard deviation."""
    return f"{100 * np.mean(values):{sign}.1f} ± {100 * np.std(values):.1f}"
