"""Tells the user's edits in digiKam from our own tags. Tags here are only those that eventrec could have written."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from eventrec.photos.kinds import Kind, kind_of

Tags = frozenset[str]
NO_TAGS: Tags = frozenset()


class Wanted(NamedTuple):
    """What the daemon says of a photo."""

    tags: Tags = NO_TAGS
    kind: str = ""
    order: int = 0
    """Of the user's latest word to eventrec about it."""
    album_id: str = ""
    album_photos: int = 0


class Delivery(NamedTuple):
    """How a sync left a photo."""

    tags: Tags = NO_TAGS
    """Those that it was given. One that is missing now was taken off in digiKam."""
    theirs: Tags = NO_TAGS
    """Those that the user gave it. They are never removed."""
    order: int = 0


class Photo(NamedTuple):
    image_id: int
    path: str
    shot: int
    held: Tags
    """What it has in digiKam."""
    last: Delivery | None
    wanted: Wanted

    @property
    def has_later_word(self) -> bool:
        """Since the last sync, the user has told eventrec itself something else. That beats an edit in digiKam."""
        last = self.last or Delivery()
        return self.wanted.order > last.order and (self.last is None or self.wanted.tags != last.tags)


class Edits(NamedTuple):
    new_kind: str = ""
    """The tag that most of the album has in place of ours."""
    taken_off: Sequence[Photo] = ()
    """The few photos that have lost its kind. Where most have, that says nothing of them, as in the sidecars."""


def edits_in(album: Sequence[Photo], kinds: Collection[str]) -> Edits:
    size = album[0].wanted.album_photos
    changed = (photo for photo in album if photo.held != photo.wanted.tags and not photo.has_later_word)
    photos = [photo for photo in changed if size and kind_of(photo.path) is not Kind.VIDEO]
    shots, new = defaultdict(set), set[str]()
    for photo in photos:
        last, held = photo.last or Delivery(), {tag for tag in photo.held if tag in kinds}
        if held.isdisjoint(last.tags | photo.wanted.tags):
            new |= held - last.theirs
            for tag in held:
                shots[tag].add(photo.shot)
    on_most = [tag for tag in new if 2 * len(shots[tag]) > size]
    new_kind = on_most[0] if len(on_most) == 1 else ""
    lost = [each for each in photos if each.last and each.wanted.kind in each.last.tags - each.held]
    lost = [photo for photo in lost if new_kind not in photo.held]
    return Edits(new_kind, lost if 2 * len({photo.shot for photo in lost}) < size else ())


def common_tags(album: Sequence[Photo]) -> Tags:
    counts = Counter(tag for photo in album for tag in photo.held)
    return frozenset(tag for tag, count in counts.items() if 2 * count > len(album))


def as_found(photo: Photo, common: Tags, new_kind: str, *, reads_ours: bool) -> Delivery:
    """The last delivery, with each tag that has come since counted either as ours or as the user's.

    With `reads_ours`, our tags also reach digiKam by another way, so one that most of the album has may be an old one.
    """
    held, wanted, last = photo.held, photo.wanted.tags, photo.last or Delivery()
    ours = NO_TAGS
    if photo.last or reads_ours or held == wanted:
        ours = held & ((wanted - last.theirs) | {new_kind})
    has_changed = photo.last is None or wanted != last.tags
    if (reads_ours and has_changed) or (photo.last and photo.has_later_word):
        ours |= (held & common) - last.theirs
    theirs = held - (last.tags - last.theirs) - ours
    return Delivery(last.tags | ours, theirs, last.order)


def tags_after(held: Tags, found: Delivery, wanted: Wanted) -> Tags:
    """A tag that was taken off stays off, until the user answers for the album again."""
    taken_off = NO_TAGS if wanted.order > found.order else found.tags - held
    return (wanted.tags - taken_off) | found.theirs
