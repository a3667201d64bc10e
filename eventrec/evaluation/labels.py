"""Finds labelled albums: folders ``<event>/<album>/``, or folders listed in a labels.tsv."""

import csv
import difflib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from eventrec.errors import InvalidInput, NotFound
from eventrec.photos.walk import Exclusions
from eventrec.recognition.catalogue import NO_EVENT, Catalogue

LABELS_FILE = "labels.tsv"
_LARGEST_FILE = 20_000_000
_HEADINGS = {"album": "album", "albums": "album", "event": "events", "events": "events", "fit": "fit"}


@dataclass(frozen=True)
class Label:
    name: str
    """The album's folder, relative to the data set."""
    folder: Path
    events: tuple[str, ...]
    """The right answers. The first is the one to train on."""
    scored: bool = True


def read_labels(path: Path, catalogue: Catalogue) -> list[Label]:
    """``path`` is the data set's folder, or its table of labels under any name."""
    if not path.exists():
        raise NotFound(f"{path} does not exist. Give a folder of labelled albums.")
    table = path / LABELS_FILE if path.is_dir() else path
    labels = list(_from_table(table, catalogue) if table.exists() else _from_folders(path, catalogue))
    if not any(label.scored for label in labels):
        raise InvalidInput(
            f"{path} holds no album to score. Arrange them as <event>/<album>/, "
            f"or list them in a {LABELS_FILE} with the columns album and events."
        )
    return labels


def read_split(path: Path, labels: Sequence[Label]) -> set[str]:
    """The names of the test albums, from a file with one on each line: ``album``, or ``event/album``."""
    names: dict[str, list[str]] = {}
    for label in labels:
        for spelling in {label.name, label.folder.name}:
            names.setdefault(_tidy(spelling), []).append(label.name)
    chosen = set()
    for number, line in enumerate(_lines(path), start=1):
        if not (name := _tidy(line).replace("\\", "/").rstrip("/")) or (name[0] == "#" and name not in names):
            continue
        if len(names.get(name, ())) != 1:
            cause = (
                "names several albums. Write it as event/album" if name in names else "is no labelled album. Correct it"
            )
            raise InvalidInput(f"{path}, line {number}: {name!r} {cause}.")
        chosen.add(names[name][0])
    return chosen


def check_known(labels: Sequence[Label], catalogue: Catalogue) -> None:
    """Without training albums, an event outside the catalogue could only ever be scored as wrong."""
    for label in labels:
        if not any(event in catalogue.columns for event in label.events):
            close = difflib.get_close_matches(label.events[0], catalogue.columns, n=1)
            advice = f"Did you mean {close[0]!r}? Otherwise" if close else "Use an id from `eventrec events`, or"
            raise InvalidInput(
                f"{label.name} has the unknown event {label.events[0]!r}. {advice} teach it with --train."
            )


def _from_folders(root: Path, catalogue: Catalogue) -> Iterator[Label]:
    for event in _subfolders(root):
        for album in _subfolders(event):
            yield Label(f"{event.name}/{album.name}", album, (_event_id(event.name, catalogue),))


def _subfolders(folder: Path) -> list[Path]:
    litter = Exclusions()
    try:
        return sorted(path for path in folder.iterdir() if path.is_dir() and not litter.excludes(str(path)))
    except OSError as error:
        raise InvalidInput(f"{folder} cannot be listed: {error.strerror}. Check its permissions.") from error


def _from_table(table: Path, catalogue: Catalogue) -> Iterator[Label]:
    first_line: dict[str, int] = {}
    for number, row in _rows(table):
        where, name = f"{table}, line {number}", row.get("album", "").rstrip("/")
        folder = table.parent / name
        events = tuple(_event_id(word, catalogue) for word in re.split("[;,|]", row.get("events", "")) if word.strip())
        if not name or not events:
            raise InvalidInput(f"{where}: give an album and its events, or '{NO_EVENT}' for no event.")
        if not os.path.isdir(folder):
            raise InvalidInput(f"{where}: there is no folder {name!r} beside it. Correct or remove the line.")
        if first_line.setdefault(name, number) != number:
            raise InvalidInput(f"{where}: {name!r} is also on line {first_line[name]}. Keep one, with events a;b.")
        if (fit := row.get("fit", "").lower()) not in ("", "ok", "weak"):
            raise InvalidInput(f"{where}: fit is {fit!r}. Make it 'ok', or 'weak' to leave the album out.")
        yield Label(name, folder, events, scored=fit != "weak")


def _rows(table: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below the heading, which also shows whether the table was saved with tabs, commas or semicolons."""
    lines = _lines(table)
    for start, line in enumerate(lines):
        for delimiter in "\t,;|":
            heading = [_HEADINGS.get(_tidy(cell).strip('"').lower(), "") for cell in line.split(delimiter)]
            if "album" in heading and "events" in heading:
                yield from _rows_under(heading, lines, start + 1, delimiter, table)
                return
    raise InvalidInput(f"{table} has no heading with the columns album and events, separated by a tab. Add one.")


def _rows_under(
    heading: list[str], lines: list[str], start: int, delimiter: str, table: Path
) -> Iterator[tuple[int, dict[str, str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            number, cells = start + reader.line_num, [_tidy(cell) for cell in cells]
            if cells and cells[0].startswith("#") and not os.path.isdir(table.parent / cells[0]):
                continue
            if any(cells[len(heading) :]):
                raise InvalidInput(f"{table}, line {number} has more cells than the heading. Put quotes around a;b.")
            if any(cells) and [_HEADINGS.get(cell.lower(), "") for cell in cells] != heading:
                yield number, dict(zip(heading, cells, strict=False))
    except csv.Error as error:
        raise InvalidInput(f"{table}, line {start + reader.line_num}: {error}. Check its quotes.") from error


def _lines(path: Path) -> list[str]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InvalidInput(f"{path} is over {_LARGEST_FILE // 10**6} MB, too large for a list of albums.")
        return path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _tidy(cell: str) -> str:
    return "".join(character for character in cell if unicodedata.category(character) != "Cf").strip()


def _event_id(word: str, catalogue: Catalogue) -> str:
    """The catalogue's id for any spelling of it, such as PEC's ``saint_patricks_day``."""
    slug = "-".join(word.lower().replace("_", " ").split())
    return NO_EVENT if slug in (NO_EVENT, "no-event") else catalogue.event_called(word) or slug
