"""Which albums train and which test."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.errors import InvalidInput
from eventrec.evaluation.albums import EmbeddedAlbum


@dataclass(frozen=True)
class Split:
    train: list[EmbeddedAlbum]
    test: list[EmbeddedAlbum]


def make_splits(
    albums: Sequence[EmbeddedAlbum], per_event: int | None, test_names: Collection[str] | None, seeds: int
) -> list[Split]:
    """The papers' protocols.

    With ``per_event``, that many training albums of each event are drawn for each seed. With ``test_names``, those are
    the test albums, and the training albums come from the others. With neither, nothing is taught.
    """
    rest = [album for album in albums if test_names is None or album.name not in test_names]
    given = [album for album in albums if test_names is not None and album.name in test_names]
    if per_event:
        drawn = [_draw(rest, per_event, spare=int(test_names is None), seed=seed) for seed in range(seeds)]
    else:
        drawn = [rest if test_names is not None and per_event is None else []]
    splits = []
    for train in drawn:
        taught = {album.name for album in train}
        splits.append(Split(train, given if test_names is not None else [a for a in rest if a.name not in taught]))
    if not splits[0].test:
        raise InvalidInput("No album is left to test on. Check the labels and the split.")
    return splits


def _draw(albums: Sequence[EmbeddedAlbum], per_event: int, spare: int, seed: int) -> list[EmbeddedAlbum]:
    """An event with too few albums trains on what it has, less ``spare`` to test on."""
    by_event = defaultdict(list)
    for album in albums:
        by_event[album.events[0]].append(album)
    random = np.random.default_rng(seed)
    return [
        group[index]
        for _, group in sorted(by_event.items())
        for index in random.permutation(len(group))[: min(per_event, len(group) - spare)]
    ]
