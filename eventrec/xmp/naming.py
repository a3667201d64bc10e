"""Which sidecars describe which file, and which one to create."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from eventrec.errors import InvalidInput
from eventrec.photos.kinds import Kind, is_sidecar, kind_of
from eventrec.xmp.hosts import Hosts

NAMINGS = ("name.ext.xmp", "name.xmp")

_DUPLICATE = re.compile(r"(.+)_\d{2,}(\.[^.]+)", re.S)  # darktable's name_01.ext
_CLAIMS: dict[Kind | None, int] = {Kind.RAW: 0, Kind.IMAGE: 1, Kind.VIDEO: 2}  # to name.xmp, as in Lightroom


class Form(Enum):
    FULL = "name.ext.xmp"
    SHORT = "name.xmp"
    DUPLICATE = "name_01.ext.xmp"


class Plan(NamedTuple):
    """The sidecars of one photo or video. All names are within its folder."""

    existing: tuple[str, ...] = ()  # in the order in which hosts prefer them
    create: str | None = None  # unless it would do harm, which depends on what the photo holds
    full_seeds: tuple[str, ...] = ()  # the files whose metadata name.ext.xmp hides, the one that hosts show first
    short_seeds: tuple[str, ...] = ()  # the same for name.xmp
    namesakes: tuple[str, ...] = ()  # other photos and videos with a claim to the same name.xmp
    naming: str = NAMINGS[0]
    named_like_duplicate: bool = False  # darktable would take its name.ext.xmp for a version of another photo
    hosts: Hosts = Hosts()

    def seeds_of(self, sidecar: str, name: str) -> tuple[str, ...]:
        return (self.short_seeds if form_of(sidecar, name) is Form.SHORT else self.full_seeds) or (name,)


def plan_sidecars(
    media: Sequence[str], sidecars: Sequence[str], naming: str, hosts: Hosts | None = None
) -> dict[str, Plan]:
    """A plan for each photo and video of one folder, from file names alone.

    Every sidecar belongs to one file at most, so that two files with different tags never fight over it.
    """
    if naming not in NAMINGS:
        raise InvalidInput(f"The sidecar naming {naming!r} is unknown. Use {' or '.join(NAMINGS)}.")
    by_name, by_stem = _Index(media, str), _Index(media, _stem)
    full: dict[str, list[str]] = {}
    duplicates: dict[str, list[str]] = {}
    short: dict[str, list[str]] = {}
    for sidecar in sorted(sidecars, key=lambda name: (not name.endswith(".xmp"), name)):
        subject = _stem(sidecar)
        duplicate = _DUPLICATE.fullmatch(subject)
        if files := by_name.best(subject):
            full.setdefault(files[0], []).append(sidecar)
        elif files := by_stem.best(subject):
            short.setdefault(min(files, key=_claim), []).append(sidecar)
        elif duplicate and (files := by_name.best(duplicate[1] + duplicate[2])):
            duplicates.setdefault(files[0], []).append(sidecar)

    plans, names, hosts = {}, set(media), hosts or Hosts()
    for name in media:
        stem = _stem(name)
        namesakes = tuple(other for other in (*by_stem.all(stem), *by_name.all(stem)) if other != name)
        existing = (*full.get(name, ()), *duplicates.get(name, ()), *short.get(name, ()))
        borrowed = [sidecar for other in namesakes for sidecar in short.get(other, ())]
        create = None
        if naming == "name.xmp" and name not in short and not borrowed and _may_take_stem(name, namesakes):
            create = short_name(name)
        elif name not in full and name not in short:  # beside its own name.xmp, name.ext.xmp would mask that
            create = f"{name}.xmp"
        full_seeds = (*(short.get(name) or borrowed)[:1], name)
        # digiKam 7 reads name.xmp for the namesakes too, in place of what they have.
        short_seeds = tuple(seed for file in (name, *namesakes) for seed in (*full.get(file, ())[:1], file))
        is_like_duplicate = bool((numbered := _DUPLICATE.fullmatch(name)) and numbered[1] + numbered[2] in names)
        plans[name] = Plan(existing, create, full_seeds, short_seeds, namesakes, naming, is_like_duplicate, hosts)
    return plans


def related_to(names: Iterable[str]) -> Callable[[str], bool]:
    """Tells the names in a folder that can bear on the plans of these files."""

    def head(name: str) -> str:
        return folded(name).partition(".")[0]

    own = set(map(head, names))
    with_originals = own | {each.rpartition("_")[0] for each in own}
    return lambda name: (found := head(name)) in with_originals or found.rpartition("_")[0] in own


def short_name(name: str) -> str:
    return f"{_stem(name)}.xmp"


def form_of(sidecar: str, name: str) -> Form:
    """The form of one of the sidecars of the file `name`."""
    subject = _stem(sidecar)
    if subject == name or folded(subject) == folded(name):
        return Form.FULL
    return Form.SHORT if folded(subject) == folded(_stem(name)) else Form.DUPLICATE


def refresh(name: str, plan: Plan, exists: Callable[[str], bool]) -> Plan:
    """The plan for the folder as it is now, found by asking for the few names that can matter."""
    files = (name, *plan.namesakes)
    known = {*plan.existing, *filter(is_sidecar, plan.full_seeds + plan.short_seeds)}
    present = [sidecar for sidecar in known if exists(sidecar)]
    # exFAT answers to a name in any letter case, and saving under that would rename the file.
    spelled = set(map(folded, present))
    possible = {f"{subject}.xmp" for file in files for subject in (file, _stem(file))} - known
    new = [sidecar for sidecar in possible if exists(sidecar) and folded(sidecar) not in spelled]
    if len(present) == len(known) and not new:
        return plan
    fresh = plan_sidecars(files, present + new, plan.naming, plan.hosts)[name]
    create = fresh.create if plan.existing or plan.create else None
    return fresh._replace(create=create, named_like_duplicate=plan.named_like_duplicate)


def origins(sidecar: str) -> list[tuple[str, bool]]:
    """The sidecars from which darktable may have made this one, each with whether it is a name.xmp."""
    subject = _stem(sidecar)
    duplicate = _DUPLICATE.fullmatch(subject)
    originals = [duplicate[1] + duplicate[2]] if duplicate else []
    stems = [_stem(name) for name in (subject, *originals) if kind_of(name) is not None]
    return [(f"{name}.xmp", False) for name in originals] + [(s + end, True) for s in stems for end in (".xmp", ".XMP")]


class _Index:
    """Files by a part of their name, in any letter case and either Unicode form."""

    def __init__(self, files: Iterable[str], part: Callable[[str], str]) -> None:
        self._part = part
        self._files: dict[str, list[str]] = {}
        for file in sorted(files):
            self._files.setdefault(folded(part(file)), []).append(file)

    def all(self, text: str) -> list[str]:
        return self._files.get(folded(text), [])

    def best(self, text: str) -> list[str]:
        """The exact matches, if there are any."""
        files = self.all(text)
        return [file for file in files if self._part(file) == text] or files


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _kind(name: str) -> int:
    return _CLAIMS.get(kind_of(name), _CLAIMS[Kind.IMAGE])


def _claim(name: str) -> tuple[int, bool, str]:
    """Orders the files of one stem by their claim to name.xmp. A DNG keeps its metadata inside."""
    return _kind(name), name.lower().endswith(".dng"), name


def _may_take_stem(name: str, namesakes: Sequence[str]) -> bool:
    """Whether the namesakes are this RAW file's JPEGs. digiKam would read name.xmp for a video too, to its harm."""
    return all(_kind(name) < _kind(other) < _CLAIMS[Kind.VIDEO] and _stem(other) == _stem(name) for other in namesakes)
