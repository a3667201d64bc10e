"""Tells a host which tags to attach and detach, and which to drop from its list of tags."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from eventrec.hosts.catalogues import Catalogue
from eventrec.hosts.ledger import Ledger
from eventrec.hosts.library import Library
from eventrec.hosts.lines import Reply, as_field

ALL_OURS = "*"
"""Among the tags to detach, it stands for every tag of ours that is not due. A real tag has several levels."""


class Change(NamedTuple):
    """For one photo."""

    path: str
    due: Sequence[str]
    attach: Sequence[str]
    detach: Sequence[str]


class Delivery:
    """A tag goes to the host once, so that the user can detach it there."""

    def __init__(self, catalogue: Catalogue, ledger: Ledger, library: Library, reply: Reply) -> None:
        self._catalogue, self._ledger, self._library, self._reply = catalogue, ledger, library, reply

    def update(self, album_ids: Iterable[str], again: Container[str] = ()) -> None:
        """The photos in `again` also get back the tags that the user has detached."""
        photos = (each for album_id in album_ids for each in self._library.photos(album_id))
        self._send(self._change(path, tuple(photo.tags), again=path in again) for path, photo in photos)

    def clear(self, paths: Iterable[str]) -> None:
        known = ((path, self._ledger.delivered(path), self._ledger.offered(path)) for path in paths)
        self._send(Change(path, (), (), [*(had or ()), *(offered or ()), ALL_OURS]) for path, had, offered in known)

    def _change(self, path: str, due: tuple[str, ...], *, again: bool) -> Change | None:
        delivered, offered = self._ledger.delivered(path), self._ledger.offered(path)
        states = [delivered or (), *([] if offered is None else [offered])]  # the host may be in either
        attach = [tag for tag in due if again or not all(tag in state for state in states)]
        detach = sorted({tag for state in states for tag in state}.difference(due))
        if delivered is None:  # it may have read any of our tags from a sidecar that has changed since
            detach.append(ALL_OURS)
        return Change(path, due, attach, detach) if attach or detach else None

    def _send(self, each_photo: Iterable[Change | None]) -> None:
        changes = [change for change in each_photo if change]
        if not changes:
            return
        self._ledger.offer((change.path, change.due) for change in changes)
        leaving = {tag for change in changes for tag in change.detach}
        if ALL_OURS in leaving:
            ours = self._library.our_tags()
            leaving = (leaving - {ALL_OURS}) | ours
            for tag in sorted(ours):
                self._reply("ours", tag)
        for path, *lists in changes:
            self._reply("tags", path, *map(as_field, lists))
        leaving.difference_update(tag for change in changes for tag in change.due)
        for tag in self._catalogue.deletable(_with_levels(leaving, self._library.tag_root())):
            self._reply("prune", tag)


def _with_levels(tags: Collection[str], root: str) -> list[str]:
    """Each tag before the levels that hold it, up to the root. What lies above that is the user's."""
    return sorted({level for tag in tags for level in _levels(tag, root) if level}, reverse=True)


def _levels(tag: str, root: str) -> Iterator[str]:
    """Of a former root, only the last level is sure to be ours."""
    yield tag
    above = tag.rpartition("|")[0]
    yield above
    year = above.rpartition("|")[2]
    is_name_tag = above != root and (above == f"{root}|{year}" or tag.startswith(f"{above}|{year}-"))
    if is_name_tag and "|" in above:
        yield above.rpartition("|")[0]
