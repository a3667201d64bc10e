"""Keeps album ids stable while photos come and go."""

from collections import Counter
from collections.abc import Sequence


def inherit_ids(groups: Sequence[Sequence[int]], previous: Sequence[str | None]) -> list[str | None]:
    """Each group's id, or None for a new album. `previous` holds each shot's former album id.

    An id goes to the group with most of its shots. A group that wins several keeps the one with most shots in it;
    the others end, rather than pass to a splinter of their album.
    """
    heirs: dict[str, tuple[int, int]] = {}
    for position, members in enumerate(groups):
        for album, count in Counter(previous[shot] for shot in members).items():
            if album is not None and count > heirs.get(album, (0, 0))[0]:
                heirs[album] = (count, position)
    ids: list[str | None] = [None] * len(groups)
    for album, (_, position) in sorted(heirs.items(), key=lambda heir: (-heir[1][0], heir[0])):
        if ids[position] is None:
            ids[position] = album
    return ids
