"""The API's messages as text for people."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from eventrec.uris import path_of, readable
from eventrec.wording import count, percent, printable

if TYPE_CHECKING:
    from eventrec.v1 import eventrec_pb2 as pb


def shown_path(uri: str) -> str:
    path, home = path_of(uri), str(Path.home())
    return printable("~" + path.removeprefix(home) if path.startswith(f"{home}/") else path)


def problem_line(problem: "pb.Problem") -> str:
    path = readable(path_of(problem.uri))
    names_its_file = problem.reason.startswith(os.path.dirname(path) + "/")
    return problem.reason if names_its_file else f"{path}: {problem.reason}"


def dates_of(album: "pb.Album") -> str:
    start, end = album.start[:10], album.end[:10]
    return start if start == end else f"{start} to {end[5:] if start[:4] == end[:4] else end}"


def place_of(album: "pb.Album") -> str:
    more = len(album.folder_uris) - 1
    return shown_path(album.folder_uris[0]) + (f" (+{count(more, 'folder')})" if more else "")


def event_of(album: "pb.Album") -> str:
    if album.event:
        return album.tag.rpartition("|")[2]
    if album.source == "user":
        return "no event"
    if album.stray:
        return "everyday"
    if not album.candidates:
        return "not judged yet"
    best = album.candidates[0]
    return f"({best.name}?)" if best.probability >= 0.25 else "-"


def album_table(albums: "Sequence[pb.Album]") -> str:
    rows = [
        (
            event_of(album),
            "you" if album.source == "user" else percent(album.confidence) if album.event else "",
            str(album.photos),
            dates_of(album),
            place_of(album),
        )
        for album in sorted(albums, key=lambda album: (album.start or "~", album.folder_uris[0]))
    ]
    return table(("Event", "Sure", "Photos", "Date", "Folder"), rows, right={1, 2})


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: set[int] | None = None) -> str:
    """Plain columns, never wrapped or cut, so that grep works on them. Columns without content are left out."""
    rows = [list(map(printable, row)) for row in rows]
    used = [column for column in range(len(header)) if any(row[column] for row in rows)]
    widths = {column: max(_width(row[column]) for row in (header, *rows)) for column in used}

    def cell(row: Sequence[str], column: int) -> str:
        padding = " " * (widths[column] - _width(row[column]))
        return padding + row[column] if right and column in right else row[column] + padding

    return "\n".join("  ".join(cell(row, column) for column in used).rstrip() for row in (header, *rows))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
