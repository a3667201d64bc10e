"""Tagging, untagging and reading sidecar files. docs/sidecars.md states the guarantees."""

import errno
import os
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from eventrec.errors import SidecarError
from eventrec.metadata.embedded import read_embedded
from eventrec.metadata.keywords import HIERARCHICAL, all_keywords
from eventrec.metadata.packet import Packet, Unparsable, encoding_of
from eventrec.photos.kinds import is_sidecar
from eventrec.xmp import atomic
from eventrec.xmp.editing import has_tag, inherit, may_inherit, with_tag, without_tag
from eventrec.xmp.naming import Plan, origins, refresh
from eventrec.xmp.record import Record, read_record
from eventrec.xmp.seed import Metadata, keywords_of, seeded
from eventrec.xmp.tag import Tag

_PAUSES = (0, 0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4)  # seconds before each attempt, while a host is saving
_NEXT_STEPS = {
    errno.ENOSPC: "Free some space and run again.",
    errno.EFBIG: "Raise the limit on file sizes and run again.",
    errno.EDQUOT: "Free some space and run again.",
    errno.EROFS: "Mount the disk for writing and run again.",
    errno.EACCES: "Change the permissions and run again.",
    errno.EPERM: "Change the permissions and run again.",
    errno.ENAMETOOLONG: "Give the photo a shorter name.",
    errno.EINVAL: "Move it away and run again.",
}


class SidecarTags(NamedTuple):
    ours: str | None  # the path of the tag that we wrote, if it is still there
    erased: bool  # we wrote a tag, and it has gone
    keywords: tuple[str, ...]  # the user's own, with "|" between levels


def read_tags(sidecar: str) -> SidecarTags:
    with _explained(sidecar):
        packet = _parse(atomic.read(sidecar).data)
        record = read_record(packet)
        inherited = _inherited(sidecar, packet)
        keywords = tuple(all_keywords(without_tag(packet, inherited)[0]))
        if inherited and inherited.tag in HIERARCHICAL.entries(packet):
            return SidecarTags(inherited.tag, False, keywords)
        ours = record.tag if record and has_tag(packet, record.tag) else None
        return SidecarTags(ours, bool(record and not ours), keywords)


def set_tag(photo: str, plan: Plan, tag: Tag | None) -> bool:
    """Make `tag` our only tag in each of the photo's sidecars; None undoes. Returns whether anything was written.

    Raises SidecarError for the sidecars that had to be left as they were, after doing the others.
    """
    if tag:
        tag.check()
    photo = photo if os.path.isabs(photo) else os.path.abspath(photo)
    folder, name = os.path.split(photo)
    inside = partial(os.path.join, folder)
    written = False
    problems: dict[str, SidecarError] = {}
    for pause in _PAUSES:
        if pause:
            time.sleep(pause)
        current = refresh(name, plan, lambda sidecar: os.path.lexists(inside(sidecar)))
        problems, contested = {}, False
        if not current.existing and not current.create:  # a killed undo may have been deleting its only sidecar
            atomic.remove_litter(f"{photo}.xmp")
        # Longest name first: a sidecar that darktable made from another needs that one's record.
        for sidecar in filter(None, (*sorted(current.existing, key=len, reverse=True), current.create)):
            path = inside(sidecar)
            try:
                with _explained(path):
                    atomic.remove_litter(path)
                    if sidecar in current.existing:
                        written |= _edit(path, photo, current, tag)
                    elif tag:
                        _create(path, photo, [inside(seed) for seed in current.seeds or (name,)], tag)
                        written = True
            except atomic.Changed:
                contested = True
                problems[path] = SidecarError(f"{path}: another program keeps saving it. Run again when that is done.")
            except SidecarError as error:
                problems[path] = error
        if not contested:
            break
    if problems:
        raise SidecarError(" ".join(map(str, problems.values())))
    return written


def _edit(path: str, photo: str, plan: Plan, tag: Tag | None) -> bool:
    old = _read(path)
    with _unless_being_saved(old):
        packet = _parse(old.data)
    inherited = _inherited(path, packet, among=plan.existing)
    if tag:
        edited = with_tag(packet, tag.path, lambda: keywords_of([_metadata(photo, photo)]), inherited)
    else:
        edited, only_ours = without_tag(packet, inherited)
        if only_ours and old.path == path:  # whoever made a link to it wants it to be there
            atomic.delete(old)
            return True
    if edited.data == packet.data:
        return False
    atomic.replace(old, _checked(edited, tag).decode().encode(encoding_of(old.data), "xmlcharrefreplace"))
    return True


def _create(path: str, photo: str, seeds: list[str], tag: Tag) -> None:
    with _explained(photo):
        status = os.stat(photo)
    sources = [_metadata(seed, photo) for seed in seeds if seed == photo or os.path.lexists(seed)]
    atomic.create(path, _checked(with_tag(seeded(sources), tag.path, list, created=True), tag), like=status)


def _metadata(path: str, photo: str) -> Metadata:
    with _explained(path):
        if not is_sidecar(path):
            return Metadata.of_photo(read_embedded(path), own=path == photo)
        version = _read(path)
        with _unless_being_saved(version):
            return Metadata(_parse(version.data), {}, own=path.startswith(photo))


def _inherited(path: str, packet: Packet, among: Container[str] | None = None) -> Record | None:
    folder, name = os.path.split(path)
    for origin, is_short in origins(name) if may_inherit(packet) else ():
        if among is None or origin in among:
            with suppress(OSError, Unparsable):
                if record := read_record(_parse(atomic.read(os.path.join(folder, origin)).data)):
                    return inherit(packet, record, imported_flat=is_short)
    return None


def _checked(packet: Packet, tag: Tag | None) -> bytes:
    """The last look before writing, at a packet that has been parsed again since it was edited."""
    record = read_record(packet)
    if not (record and has_tag(packet, tag.path) if tag else record is None):
        raise Unparsable("the edited version did not read back correctly")
    if len(packet.data) > atomic.MAX_BYTES:
        raise Unparsable("it would become too large")
    return packet.data


def _read(path: str) -> atomic.Version:
    try:
        return atomic.read(path)
    except FileNotFoundError:
        if os.path.islink(path):
            raise OSError(errno.EINVAL, "it is a link to a file that is missing") from None
        raise atomic.Changed from None


def _parse(data: bytes) -> Packet:
    if not data:
        raise Unparsable("it is empty", "Delete it and run again.")
    try:
        return Packet(data.decode(encoding_of(data)).encode())
    except (UnicodeError, LookupError):
        raise Unparsable(f"it is not {encoding_of(data).upper()} text") from None


@contextmanager
def _unless_being_saved(version: atomic.Version) -> Iterator[None]:
    """Hosts save in place, so a sidecar that looks broken may only be half written."""
    try:
        yield
    except Unparsable:
        atomic.require_unchanged(version.path, version)
        raise


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except Unparsable as error:
        raise SidecarError(f"{path} was left as it is: {error}. {error.next_step}") from None
    except OSError as error:
        cause = error.strerror or str(error)
        step = _NEXT_STEPS.get(error.errno or 0, "Check the file and its disk, and run again.")
        raise SidecarError(f"{path}: {cause[:1].lower()}{cause[1:]}. {step}") from None
