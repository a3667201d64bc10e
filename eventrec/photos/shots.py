"""Finds the files of a folder that are one press of the shutter."""

import re
from collections import defaultdict
from collections.abc import Sequence

from eventrec.photos.capture import Capture
from eventrec.photos.dates import zone_between
from eventrec.photos.kinds import Kind, kind_of

# Pixel phones name a pair x.RAW-01.COVER.jpg and x.RAW-02.ORIGINAL.dng; iPhones call an edit of IMG_1 IMG_E1;
# Google's export adds "-edited"; some converters keep the old extension, as in x.NEF.jpg.
_VARIANT = re.compile(r"\.raw-\d\d\..*|\.mp$|-edited$|_hevc$|(?<=^img_)e(?=\d{4}$)|\.(?:nef|cr[23]|arw|dng|heic)$")
_SAME_MOMENT = 2
_LIVE_CLIP = 10


def group_shots(files: Sequence[tuple[str, Capture]]) -> list[list[int]]:
    """Group the indices of one folder's files into shots, each with the file that is best to decode first."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, (name, _) in enumerate(files):
        namesakes[_VARIANT.sub("", name.rpartition(".")[0].lower())].append(index)
    shots: list[list[int]] = []
    for indices in namesakes.values():
        found: list[list[int]] = []
        for index in sorted(indices, key=lambda index: _decoding_order(files[index][0])):
            shot = next((shot for shot in found if all(_same_shot(files[i], files[index]) for i in shot)), None)
            if shot is None:
                found.append([index])
            else:
                shot.append(index)
        shots += found
    return sorted(shots, key=lambda shot: files[shot[0]][0])


def _decoding_order(name: str) -> tuple[int, bool, int, str]:
    return kind_of(name) or 0, not name.lower().endswith((".jpg", ".jpeg")), len(name), name


def _same_shot(first: tuple[str, Capture], second: tuple[str, Capture]) -> bool:
    """Whether two namesakes belong together. `first` comes earlier in decoding order."""
    (first_name, a), (second_name, b) = first, second
    first_kind, second_kind = kind_of(first_name), kind_of(second_name)
    if first_kind is Kind.VIDEO:
        return False
    if a.taken is None or b.taken is None:
        # An export may have lost its date. But 1.jpg and 1.png, with nothing to go by, are two pictures.
        return first_kind is not second_kind
    if second_kind is Kind.VIDEO:
        return zone_between(a.taken, b.taken, _LIVE_CLIP) is not None  # the clip's zone is often a guess
    if a.camera and b.camera and a.camera.split()[0].lower() != b.camera.split()[0].lower():
        return False
    if first_kind is not second_kind:
        return zone_between(a.taken, b.taken, _SAME_MOMENT) is not None  # only one may have had its zone corrected
    return abs(a.taken - b.taken) <= _SAME_MOMENT
