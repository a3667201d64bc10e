"""The photos whose tags were undone, by fingerprint, so that they stay untagged wherever they move."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from eventrec.files import write_whole
from eventrecd.store.documents import BadDocument, document_bytes, read_document

FILE = "undone.json"


class UndonePhotos(NamedTuple):
    order: int
    folders: list[str]
    """Where they were. A photo that is still there has not moved, but been copied."""
    photos: list[str]


def load_undone(data: Path) -> list[UndonePhotos]:
    """From old to new."""
    try:
        return [UndonePhotos(**each) for each in read_document(data / FILE)["undos"]]
    except FileNotFoundError:
        return []
    except (KeyError, TypeError) as error:
        raise BadDocument(f"{data / FILE} is incomplete ({error}). Restore it from a backup, or delete it.") from error


def add_undone(data: Path, added: Iterable[UndonePhotos]) -> None:
    """Only a photo's latest undo is kept, so the file never outgrows the library."""
    undos: list[UndonePhotos] = []
    later: set[str] = set()
    for undo in sorted((*load_undone(data), *added), reverse=True):
        if photos := sorted(set(undo.photos) - later):
            undos.insert(0, undo._replace(photos=photos))
            later.update(photos)
    write_whole(data / FILE, document_bytes(undos=[undo._asdict() for undo in undos]))
