"""The functions that run in a sandbox. Each imports its library late: a sandbox often needs only one of them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from eventrec.errors import SidecarError
from eventrec.photos.capture import Capture
from eventrec.vision.backbones import Backbone
from eventrec.xmp.naming import Plan
from eventrec.xmp.record import Stamp
from eventrec.xmp.tag import Tag

UNKNOWN_TAG = "?"
"""In place of a tag, where a file's sidecars disagree or are being changed."""


class Reading(NamedTuple):
    fingerprint: bytes
    capture: Capture
    keywords: tuple[str, ...]
    written: str | None
    erased: bool
    sidecar_problem: str | None


class Edited(NamedTuple):
    changed: bool
    sidecars: list[tuple[str, int, int]]
    """Each one's name, size and time afterwards, by which a scan knows the change as ours."""


def read_file(path: str, sidecars: Iterable[str]) -> Reading:
    from eventrec.photos.examine import examine

    paths = [os.path.join(os.path.dirname(path), name) for name in sidecars]
    facts = examine(path, paths)
    keywords, written, erased, problem = list(facts.keywords), None, False, None
    if paths:
        from eventrec.xmp.sidecar import observe

        try:
            seen = observe(path, Plan(tuple(sidecars)))
        except SidecarError as error:
            problem = str(error)
        else:
            keywords += seen.keywords
            erased = bool(seen.erased)
            if seen.stamp and seen.stamp.tags and not erased:
                written = UNKNOWN_TAG if seen.outdated else seen.stamp.tags[0]
    return Reading(facts.fingerprint, facts.capture, tuple(dict.fromkeys(keywords)), written, erased, problem)


def read_pixels(path: str, backbone: Backbone) -> bytes:
    from eventrec.vision.pixels import load_pixel_bytes

    return load_pixel_bytes(path, backbone)


def edit_sidecars(path: str, plan: Plan, tag: Tag | None) -> Edited:
    from eventrec.xmp.sidecar import write_stamp

    changed = write_stamp(path, plan, tag and Stamp((tag.path,))).changed
    sidecars = []
    for name in filter(None, (*plan.existing, plan.create)):
        with suppress(FileNotFoundError):
            status = os.stat(os.path.join(os.path.dirname(path), name))
            sidecars.append((name, status.st_size, status.st_mtime_ns))
    return Edited(changed, sidecars)
