"""What each of one file's sidecars should hold. It reads files, and writes none."""

import os
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from eventrec.errors import SidecarError
from eventrec.metadata.copies import KEYWORDS, keywords_digest
from eventrec.metadata.embedded import Embedded, read_embedded
from eventrec.metadata.keywords import all_keywords
from eventrec.metadata.movie import Movie, read_movie
from eventrec.metadata.packet import Packet, Unparsable
from eventrec.photos.kinds import Kind, is_sidecar, kind_of
from eventrec.xmp import editing
from eventrec.xmp.darktable import LEFT_TO_PLUGIN
from eventrec.xmp.following import followed
from eventrec.xmp.harm import IMPORT_PRESET, VIDEO, harm_of, may_stand_in, stand_in_does_harm
from eventrec.xmp.holdings import would_be_lost
from eventrec.xmp.naming import NAMINGS, Form, Plan, form_of, origins, short_name
from eventrec.xmp.reading import explained, read_sidecar
from eventrec.xmp.record import VERSION, Record, Stamp, read_record
from eventrec.xmp.seed import Seed, Source, movie_source, photo_source, seed_of, sidecar_source


class Found(NamedTuple):
    """A sidecar as it is."""

    name: str
    packet: Packet
    record: Record | None
    inherited: bool
    """The record is that of the sidecar from which darktable made this one."""


class Withheld(Exception):
    """No harmless sidecar exists. The message says why."""


class Reviser:
    def __init__(self, photo: str, plan: Plan) -> None:
        self._photo, self._plan = photo, plan
        self._folder, self._name = os.path.split(photo)

    def found(self, sidecar: str, packet: Packet) -> Found:
        for origin, is_short in origins(sidecar) if editing.may_inherit(packet) else ():
            if origin in self._plan.existing:
                with suppress(OSError, Unparsable):
                    if record := read_record(read_sidecar(self._path(origin))[1]):
                        inherited = editing.inherit(packet, record, imported_flat=is_short)
                        return Found(sidecar, packet, inherited, inherited is not None)
        return Found(sidecar, packet, read_record(packet), False)

    def new(self, sidecar: str, stamp: Stamp) -> tuple[str, Packet]:
        """The name and content of the sidecar that the plan wants created. Raises Withheld and SidecarError."""
        plan = self._plan
        seed = self._seed(sidecar)
        draft = Record(stamp, created=True, seeded=True)
        if reason := self._harm(sidecar, seed):
            if not self._may_stand_in(seed):
                raise Withheld(reason)
            sidecar, draft = short_name(self._name), draft._replace(stand_in=True)
            seed = self._seed(sidecar, draft)
        elif form_of(sidecar, self._name) is Form.FULL:
            if plan.hosts.unreadable_library:
                raise SidecarError(plan.hosts.unreadable_library)
            if any(would_be_lost(each, self._photo, self._embedded, seed, stamp) for each in plan.hosts.holdings):
                raise SidecarError(LEFT_TO_PLUGIN)
        if not seed.digests:
            return sidecar, _with_only_tags(seed.packet, stamp, draft.stand_in)
        return sidecar, editing.with_tags(seed.packet, draft._replace(copies=seed.digests), seed.keywords, None)

    def revised(self, found: Found, stamp: Stamp, restore_erased: bool = True) -> Packet | None:
        """The sidecar with this stamp: the same object if it is right already, and None if it should be deleted."""
        sidecar, packet, old, inherited = found
        seed = self._seed(sidecar, old) if old and old.seeded else None
        must_go = bool(old and seed and old.created and self._must_go(sidecar, old, seed))
        is_current = (
            old is not None
            and (old.version, old.stamp, inherited) == (VERSION, stamp, False)
            and not (restore_erased and editing.missing_tags(packet, old))
            and not editing.former_tags(packet, old)
            and not editing.derived_lists_are_stale(packet, old)
        )
        if old and is_current and not must_go and self._copies_match(old, seed):
            return packet

        base, only_ours = editing.without_tags(packet, old)
        if only_ours and must_go and not os.path.islink(self._path(sidecar)):
            return None
        draft = Record(stamp, created=only_ours, seeded=seed is not None, stand_in=bool(old and old.stand_in))
        copies = {}
        if seed and only_ours:
            base, copies = seed.packet, seed.digests
        elif seed and old:
            known = old.copies if old.version == VERSION else self._seed(sidecar, old, as_version_1=True).digests
            base, copies = followed(base, known, seed)
        keywords = all_keywords(base)
        # darktable lists all its tags, so there a lack of keywords means that the user has removed the photo's.
        if stamp.tags and not (keywords or seed or editing.saved_by_darktable(base)):
            keywords = self._photo_keywords
            copies = {KEYWORDS: keywords_digest(keywords)}
        if old and is_current and (copies == old.copies or not (seed or copies)):
            return packet
        return editing.with_tags(base, draft._replace(copies=copies), keywords, old)

    def is_stray(self, found: Found) -> bool:
        """Whether we made this sidecar for a photo that has gone, and it only looks like a duplicate of this one."""
        if not (found.record and found.record.created and form_of(found.name, self._name) is Form.DUPLICATE):
            return False
        return editing.without_tags(found.packet, found.record)[1]

    def _copies_match(self, record: Record, seed: Seed | None) -> bool:
        if seed:
            return seed.digests == record.copies
        return KEYWORDS not in record.copies or record.copies[KEYWORDS] == keywords_digest(self._photo_keywords)

    def _must_go(self, sidecar: str, record: Record, seed: Seed) -> bool:
        """Whether a sidecar that we created does harm. Another installation must not come to create it again."""
        plan, form = self._plan, form_of(sidecar, self._name)
        if form is Form.DUPLICATE:
            return True
        if form is Form.SHORT and any(kind_of(other) is Kind.VIDEO for other in plan.namesakes):
            return True
        if record.stand_in and plan.naming == NAMINGS[0]:
            # digiKam 7 would show it in place of the sidecar that darktable has made since.
            is_replaced = any(form_of(each, self._name) is Form.FULL for each in plan.existing)
            return is_replaced or stand_in_does_harm(self._name, plan, seed)
        reason = self._harm(sidecar, seed)
        if reason == IMPORT_PRESET:  # a setting of this machine only
            return self._may_stand_in(seed) or record.version < VERSION
        return bool(reason)

    def _harm(self, sidecar: str, seed: Seed) -> str:
        if self._movie:
            return "" if self._movie.is_whole and not self._embedded.packets else VIDEO
        return harm_of(sidecar, self._name, self._plan, seed)

    def _may_stand_in(self, seed: Seed) -> bool:
        return may_stand_in(self._name, self._plan, seed, self._embedded.fields)

    @cached_property
    def _embedded(self) -> Embedded:
        with explained(self._photo):
            return read_embedded(self._photo)

    @cached_property
    def _movie(self) -> Movie | None:
        with explained(self._photo):
            return read_movie(self._photo) if kind_of(self._name) is Kind.VIDEO else None

    @cached_property
    def _photo_keywords(self) -> list[str]:
        return seed_of([photo_source(self._embedded, own=True)]).keywords

    def _seed(self, sidecar: str, record: Record | None = None, as_version_1: bool = False) -> Seed:
        names = self._plan.seeds_of(sidecar, self._name)
        sources = [self._source(name, as_version_1) for name in names if name == self._name or self._exists(name)]
        if self._movie and not as_version_1:
            sources.append(movie_source(self._movie))
        return seed_of(sources, not (record and record.stand_in), record.copies if record else None)

    def _source(self, name: str, as_version_1: bool) -> Source:
        if name == self._name:
            return photo_source(self._embedded, True, as_version_1)
        with explained(path := self._path(name)):
            if is_sidecar(name):
                return sidecar_source(read_sidecar(path)[1], own=name in self._plan.existing)
            return photo_source(read_embedded(path), False, as_version_1)

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self._path(name))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)


@lru_cache(maxsize=16)  # most photos have nothing to copy, so a whole album's sidecars are the same
def _with_only_tags(empty: Packet, stamp: Stamp, stand_in: bool) -> Packet:
    return editing.with_tags(empty, Record(stamp, created=True, seeded=True, stand_in=stand_in), [], None)
