"""Finding the photos for which darktable's library is the only record of the user's work.

When darktable imports a photo again it reloads name.ext.xmp, and deletes from its library the history, masks, tags,
rating, colour labels and captions that the sidecar lacks. Such photos must not be given that sidecar:

    held = edits.names_in(folder)
    safe = protect(plan) if name in held else plan
    if safe.create != plan.create:
        report(name, edits.reason)
"""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from eventrec.xmp.naming import protect

__all__ = ["LEFT_TO_PLUGIN", "DatabaseEdits", "darktable_libraries", "protect"]

LEFT_TO_PLUGIN = (
    "darktable keeps this photo's edits only in its library, and a new sidecar would make it drop them at the next "
    "import. Tag it with the eventrec panel in darktable, or press 'write sidecar files' there and run again."
)

_ATTEMPTS = 20
_STARS, _REJECTED = 7, 8  # bits of images.flags

# Every image has one tag of darktable's own, darktable|format|…. The tags' names are in another database.
_HELD = f"""
    SELECT CAST(filename AS BLOB) FROM images WHERE film_id = :roll AND (
        flags & {_STARS | _REJECTED} != :stars
        OR EXISTS (SELECT 1 FROM history WHERE imgid = images.id)
        OR EXISTS (SELECT 1 FROM masks_history WHERE imgid = images.id)
        OR EXISTS (SELECT 1 FROM color_labels WHERE imgid = images.id)
        OR EXISTS (SELECT 1 FROM meta_data WHERE meta_data.id = images.id AND value NOT IN ('', filename))
        OR (SELECT count(*) FROM tagged_images WHERE imgid = images.id) > 1
    )
"""


def darktable_libraries() -> list[Path]:
    """The library files of this user's darktable: native (macOS uses the same place), Flatpak and Snap."""
    found: list[Path] = []
    for config in _config_folders():
        found += config.glob("library*.db")  # each workspace has one
        found.append(config / _setting(config, "database", "library.db"))
    return sorted({path for path in found if os.path.isfile(path)})


class DatabaseEdits:
    """Asks darktable's libraries, without ever locking or writing them."""

    def __init__(self, libraries: Sequence[Path]) -> None:
        self._libraries = [_Library(path.absolute()) for path in libraries]
        self.reason = LEFT_TO_PLUGIN  # what to tell the user about the names last returned

    def names_in(self, folder: str) -> set[str]:
        """The files whose edits a library holds. If one cannot be read, that may be any file."""
        self.reason = LEFT_TO_PLUGIN
        names: set[str] = set()
        for library in self._libraries:
            try:
                names |= library.names_in(os.path.realpath(folder))
            except FileNotFoundError:
                continue
            except (sqlite3.Error, OSError) as error:
                self.reason = (
                    f"darktable's library {library.path} cannot be read ({error}), so a new sidecar might make "
                    "darktable drop this photo's edits. Start darktable to repair it, or move it away, and run again."
                )
                return set(os.listdir(folder)) if os.access(folder, os.R_OK) else names
        return names


class _Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._real_paths: dict[bytes, str] = {}
        self._rolls: dict[str, list[int]] = {}
        self._rolls_of: object = None  # the state of the file when they were read
        self._stars = _setting(path.parent, "ui_last/import_initial_rating", "1")

    def names_in(self, folder: str) -> set[str]:
        """darktable does not wait for a reader's lock: its write would fail. So read without one, and check after."""
        for _ in range(_ATTEMPTS):
            state = self._state()
            try:
                names = self._query(folder, state)
            except sqlite3.Error:
                if state == self._state():
                    raise
            else:
                if state == self._state():
                    return names
        raise sqlite3.OperationalError("it keeps changing")

    def _state(self) -> tuple[int, ...]:
        status = self.path.stat()
        log = Path(f"{self.path}-wal")
        return status.st_ino, status.st_size, status.st_mtime_ns, log.stat().st_mtime_ns if log.exists() else 0

    def _query(self, folder: str, state: tuple[int, ...]) -> set[str]:
        # A write-ahead log is read only by an ordinary connection, which in that mode blocks no writer.
        mode = "mode=ro" if os.path.exists(f"{self.path}-wal") else "mode=ro&immutable=1"
        with closing(sqlite3.connect(f"{self.path.as_uri()}?{mode}", uri=True)) as db:
            if state != self._rolls_of:
                self._rolls, self._rolls_of = self._read_rolls(db), state
            stars = int(self._stars) if self._stars.isdecimal() else 1
            found = (db.execute(_HELD, {"roll": roll, "stars": stars}) for roll in self._rolls.get(folder, ()))
            return {os.fsdecode(name) for rows in found for (name,) in rows if name}

    def _read_rolls(self, db: sqlite3.Connection) -> dict[str, list[int]]:
        """Film rolls by the folder that they really are, whatever links lead there."""
        rolls: dict[str, list[int]] = {}
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for roll, folder in db.execute("SELECT id, CAST(folder AS BLOB) FROM film_rolls").fetchall():
                if folder not in self._real_paths:
                    self._real_paths[folder] = os.path.realpath(os.fsdecode(folder))
                rolls.setdefault(self._real_paths[folder], []).append(roll)
        return rolls


def _config_folders() -> list[Path]:
    home = Path.home()
    bases = (".config", ".var/app/org.darktable.Darktable/config", "snap/darktable/current/.config")
    return [home / base / "darktable" for base in (os.environ.get("XDG_CONFIG_HOME") or bases[0], *bases)]


def _setting(config: Path, key: str, default: str) -> str:
    try:
        lines = os.fsdecode((config / "darktablerc").read_bytes()).splitlines()
    except OSError:
        return default
    return next((line.partition("=")[2] for line in lines if line.startswith(f"{key}=")), default)
