"""Compares digiKam's database with the daemon's tags and the last sync. It changes none of them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache

from eventrec.hosts.digikam.database import Database, Image
from eventrec.hosts.digikam.listing import Listing
from eventrec.hosts.digikam.native_plugin import with_plugins_delivery
from eventrec.hosts.digikam.records import Records
from eventrec.hosts.digikam.rules import (
    NO_TAGS,
    Delivery,
    Edits,
    Photo,
    Tags,
    Wanted,
    as_found,
    common_tags,
    edits_in,
    tags_after,
)
from eventrec.hosts.ledger import Ledger


class Holdings:
    """What digiKam's database holds of ours, and what the last sync left there."""

    def __init__(
        self, database: Database, collections: dict[int, str | None], records: Records, ours: set[str]
    ) -> None:
        self.images = {image.id: image for image in database.images(collections)}
        self.tags = database.tags()
        self.made = records.made()
        ours = ours | records.tags()
        names = {self.tags[tag].id: tag for tag in (ours | self.made) & self.tags.keys()}
        self.images_with = {names[tag]: images for tag, images in database.images_with(names).items()}
        held = defaultdict(list)
        for tag in ours & self.images_with.keys():
            for image in self.images_with[tag]:
                held[image].append(tag)
        shared = cache(lambda tags: frozenset(tags))  # most photos have the same as their neighbours
        self.held: dict[int, Tags] = {image: shared(tuple(tags)) for image, tags in held.items()}
        self.delivered, self.current = records.deliveries(self.images, self.held)


@dataclass
class Plan:
    attach: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    detach: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    deliveries: list[tuple[Image, Delivery]] = field(default_factory=list)
    """Those that are to be recorded."""
    adopted: set[str] = field(default_factory=set)
    """The tags of ours that reached digiKam by another way."""
    changed: int = 0
    """The number of photos whose tags change."""
    tagged: int = 0
    kept_off: int = 0


class Comparison:
    def __init__(
        self,
        holdings: Holdings,
        listing: Listing,
        kinds: Collection[str],
        plugin: Ledger | None,
        *,
        reads_sidecars: bool,
        overwrite: bool = False,
    ) -> None:
        self._holdings = holdings
        albums = defaultdict(list)
        for photo in self._photos(listing):
            if overwrite and photo.wanted.album_id:
                photo = photo._replace(last=None)
            elif plugin:
                photo = with_plugins_delivery(photo, holdings.images[photo.image_id], plugin)
            albums[photo.wanted.album_id].append(photo)
        self.edits: dict[str, Edits] = {}
        """By album."""
        self.found: dict[int, Delivery] = {}
        """By image."""
        for album_id, album in albums.items():
            edits = Edits() if overwrite else edits_in(album, kinds)
            if edits.new_kind or edits.taken_off:
                self.edits[album_id] = edits
            common = common_tags(album) if album_id else NO_TAGS
            for photo in album:
                self.found[photo.image_id] = as_found(
                    photo, common, edits.new_kind, reads_ours=reads_sidecars or overwrite
                )

    def plan(self, listing: Listing) -> Plan:
        """`listing` may be a later one, with the edits in it."""
        plan, holdings = Plan(), self._holdings
        new_kinds = {album_id: edits.new_kind for album_id, edits in self.edits.items() if edits.new_kind}
        for image, _, _, held, last, wanted in self._photos(listing):
            found = self.found.get(image)
            if found is None or new_kinds.get(wanted.album_id, wanted.kind) != wanted.kind:
                continue  # or the user's tag would be replaced before the daemon has taken it up
            if (tags := tags_after(held, found, wanted)) != held:
                plan.changed += 1
                for tag in tags - held:
                    plan.attach[tag].append(image)
                for tag in held - tags:
                    plan.detach[tag].append(image)
            plan.tagged += bool(wanted.tags)
            plan.kept_off += not wanted.tags <= tags
            plan.adopted |= found.tags - last.tags if last else found.tags
            delivery = Delivery(wanted.tags, found.theirs, wanted.order)
            if delivery != last or image not in holdings.current:
                plan.deliveries.append((holdings.images[image], delivery))
        return plan

    def _photos(self, listing: Listing) -> Iterator[Photo]:
        """One that the daemon says nothing of is left alone, unless it has been deleted or undone since its sync."""
        holdings = self._holdings
        for image, name, _, folder, is_deleted in holdings.images.values():
            held, last = holdings.held.get(image, NO_TAGS), holdings.delivered.get(image)
            if folder and not is_deleted and (listed := listing.find(folder, name)):
                yield Photo(image, listed.path, listed.shot, held, last, listed.wanted)
            elif last and is_deleted:
                yield Photo(image, "", 0, held, last, Wanted(order=last.order))
            elif last and folder and (undo := listing.undo_of(folder, name)) > last.order:
                yield Photo(image, "", 0, held, last, Wanted(order=undo))
