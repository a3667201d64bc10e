"""Copies or links albums into one folder each. Nothing is moved or overwritten, and a second run adds nothing."""

import errno
import filecmp
import itertools
import os
import re
import shutil
import unicodedata
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eventrec.naming.titles import date_of, one_line
from eventrec.photos.kinds import is_sidecar, kind_of
from eventrec.xmp.naming import NAMINGS, folded, plan_sidecars

_LONGEST_FOLDER_BYTES = 120
_RESERVED_ON_WINDOWS = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?= *\.|$)")
_NEXT_STEPS = {
    errno.ENOSPC: "Free some space and export again, which adds only what is missing.",
    errno.EDQUOT: "Free some space and export again, which adds only what is missing.",
    errno.ENOENT: "Check that the photo's drive is connected, and export again.",
    errno.EPERM: "Check the permissions. Some drives cannot hold links: export copies to those.",
}


class ExportProblem(NamedTuple):
    path: str
    message: str


@dataclass
class ExportReport:
    folders: list[Path] = field(default_factory=list)
    """One for each album, in their order."""
    added: int = 0
    """Photos and videos, as is `already_there`."""
    already_there: int = 0
    sidecars_added: int = 0
    problems: list[ExportProblem] = field(default_factory=list)


class _Namesakes(NamedTuple):
    """The files of one folder that share a stem. They are renamed together, so that they stay a pair."""

    folder: Path
    stem: str
    sidecars_by_photo: dict[str, Sequence[str]]

    def renamed(self, name: str, suffix: str) -> str:
        if not suffix:
            return name
        stem, name = (unicodedata.normalize("NFC", text) for text in (self.stem, name))
        return stem + suffix + name[len(stem) :]


def export(albums: Sequence[tuple[str, float | None, Sequence[str]]], destination: Path, link: bool) -> ExportReport:
    """An album is a title, a start, and the paths of its photos and videos, with both files of a RAW+JPEG pair.

    With `link` these become symbolic links. Sidecars are always copies, so that edits stay out of the library.
    """
    report = ExportReport()
    for title, start, files in albums:
        groups = _with_sidecars(files)
        name = folder_name(title, start)
        taken = {folded(folder.name) for folder in report.folders}
        free = (destination / (name + suffix) for suffix in _suffixes() if folded(name + suffix) not in taken)
        report.folders.append(folder := next(folder for folder in free if _may_fill(folder, groups)))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _fill(folder, groups, link, report)
        except OSError as error:
            message = f"The folder cannot be used: {error.strerror}. Choose another destination."
            report.problems.append(ExportProblem(str(folder), message))
    return report


def folder_name(title: str, start: float | None) -> str:
    """The date and the title, in a form that Windows, macOS, Linux and memory cards all accept."""
    date = "" if start is None else date_of(start).date().isoformat()
    name = one_line(re.sub(r'[<>:"/\\|?*]', " ", title if title.startswith(date) else f"{date} {title}"))
    name = name.encode()[:_LONGEST_FOLDER_BYTES].decode(errors="ignore").strip(". ")
    return _RESERVED_ON_WINDOWS.sub(r"\1_", name) or "Album"


def _with_sidecars(files: Sequence[str]) -> list[_Namesakes]:
    wanted: dict[Path, list[str]] = defaultdict(list)
    for file in sorted({Path(file).absolute() for file in files}):
        wanted[file.parent].append(file.name)
    groups = []
    for folder, names in wanted.items():
        listed = _listing(folder)
        media = {*names, *(name for name in listed if kind_of(name) is not None)}
        plans = plan_sidecars(sorted(media), [*filter(is_sidecar, listed)], NAMINGS[0])
        by_stem: dict[str, dict[str, Sequence[str]]] = defaultdict(dict)
        for name in names:
            by_stem[Path(name).stem][name] = plans[name].existing
        groups += [_Namesakes(folder, stem, photos) for stem, photos in by_stem.items()]
    return groups


def _may_fill(folder: Path, groups: Sequence[_Namesakes]) -> bool:
    """Whether the folder is new, empty, or an earlier export of this album."""
    if not os.path.isdir(folder):
        return not os.path.lexists(folder)
    photos = ((group.folder, name) for group in groups for name in group.sidecars_by_photo)
    visible = [name for name in _listing(folder) if not name.startswith(".")]
    return not visible or any(_same(source / name, folder / name) for source, name in photos)


def _fill(folder: Path, groups: Sequence[_Namesakes], link: bool, report: ExportReport) -> None:
    earlier: dict[str, list[str]] = defaultdict(list)
    for name in os.listdir(folder):
        stem = Path(name).stem
        earlier[folded(Path(stem).stem if is_sidecar(name) and kind_of(stem) is not None else stem)].append(name)
    taken: set[str] = set()
    for group in groups:
        for suffix in _suffixes():
            stem = folded(group.stem + suffix)
            if stem not in taken and _are_copies(group, folder, earlier[stem]):
                break
        taken.add(stem)
        for photo, sidecars in group.sidecars_by_photo.items():
            source = group.folder / photo
            try:
                added = _add(source, folder / group.renamed(photo, suffix), link)
                report.added += added
                report.already_there += not added
                for source in (group.folder / sidecar for sidecar in sidecars):
                    report.sidecars_added += _add(source, folder / group.renamed(source.name, suffix), link=False)
            except OSError as error:
                step = _NEXT_STEPS.get(error.errno or 0, "Check the file and the destination, and export again.")
                report.problems.append(ExportProblem(str(source), f"Not exported: {error.strerror or error}. {step}"))


def _are_copies(group: _Namesakes, folder: Path, names: Sequence[str]) -> bool:
    """Whether these files came from the group. Beside its photo, a sidecar may have been edited since."""
    if photos := [name for name in names if not is_sidecar(name)]:
        return all(_same(group.folder / (group.stem + Path(name).suffix), folder / name) for name in photos)
    return all(_same(group.folder / name, folder / name) for name in names)


def _add(source: Path, target: Path, link: bool) -> bool:
    if os.path.lexists(target):
        return False
    status = source.stat()
    if link:
        target.symlink_to(source)
        return True
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        shutil.copyfile(source, partial)
        with open(partial, "r+b") as file:
            os.fsync(file.fileno())  # some drives admit only now that they are full
        os.utime(partial, ns=(status.st_atime_ns, status.st_mtime_ns))
        if os.path.lexists(target):  # it came during the copy
            return False
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
    return True


def _same(source: Path, copy: Path) -> bool:
    with suppress(OSError):
        return source.samefile(copy) or filecmp.cmp(source, copy, shallow=False)
    return False


def _listing(folder: Path) -> list[str]:
    with suppress(OSError):  # reported for each file, when that is copied
        return os.listdir(folder)
    return []


def _suffixes() -> Iterator[str]:
    """Not "_02", which darktable reads as a duplicate's sidecar."""
    return itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
