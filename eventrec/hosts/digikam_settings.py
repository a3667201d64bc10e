"""digiKam's digikamrc. Only one line of it is ever changed: the one that has digiKam read sidecars."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from eventrec.errors import EventrecError
from eventrec.hosts.places import write_users_file

_METADATA = "Metadata Settings"
_READING = "Use XMP Sidecar For Reading"
_SAVING = ("Save Tags", "Save Rating", "Save EXIF Comments", "Save Pick Label", "Save Color Label", "Save FaceTags")
_MODES_WITH_SIDECARS = ("1", "2")  # sidecar only; photo and sidecar


class Settings:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.backup = path.with_name(f"{path.name}.before-eventrec")

    def value(self, group: str, key: str) -> str:
        text = self._text()
        line = _line(key).search(text, *_span(text, group))
        return line[1].strip() if line else ""

    @property
    def reads_sidecars(self) -> bool:
        return self._is_on(_READING)

    @property
    def clears_on_reread(self) -> bool:
        return self._is_on("Clear Metadata If Rescan")

    @property
    def writes_sidecars(self) -> bool:
        return self.value(_METADATA, "Metadata Writing Mode") in _MODES_WITH_SIDECARS

    @property
    def writes_only_photos(self) -> bool:
        """Then a sidecar grows stale, and reading it would undo the user's later work."""
        return any(map(self._is_on, _SAVING)) and not self.writes_sidecars

    def switch_on_reading(self) -> None:
        _require_closed()
        shutil.copy2(self.path, self.backup)
        self._set_reading("true")

    def restore_reading(self) -> bool:
        """Take back `switch_on_reading`, unless the user has since come to keep their own work in sidecars."""
        if not self.backup.exists():
            return False
        restoring = self.reads_sidecars and not self.writes_sidecars
        if restoring:
            _require_closed()
            self._set_reading(Settings(self.backup).value(_METADATA, _READING))
        self.backup.unlink()
        return restoring

    def _is_on(self, key: str) -> bool:
        return self.value(_METADATA, key).lower() in ("true", "on", "yes", "1")

    def _text(self) -> str:
        return os.fsdecode(self.path.read_bytes()) if self.path.exists() else ""

    def _set_reading(self, value: str) -> None:
        text = self._text()
        if _span(text, _METADATA) == (0, 0):
            text += f"\n[{_METADATA}]\n"
        start, end = _span(text, _METADATA)
        if old := _line(_READING).search(text, start, end):
            start, text = old.start(), text[: old.start()] + text[old.end() :]
        line = f"{_READING}={value}\n" if value else ""
        write_users_file(self.path, os.fsencode(text[:start] + line + text[start:]))


def _span(text: str, group: str) -> tuple[int, int]:
    found = re.search(rf"^\[{re.escape(group)}\]\r?\n((?:(?!\[).*\n?)*)", text, re.M)
    return found.span(1) if found else (0, 0)


def _line(key: str) -> re.Pattern[str]:
    return re.compile(rf"^{re.escape(key)}(?:\[\$e\])? *=(.*)\n?", re.M)


def _require_closed() -> None:
    """digiKam writes all its settings back as it quits."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            program = Path(os.fsdecode((process / "cmdline").read_bytes().partition(b"\0")[0]))
            if program.name == "digikam" and process.stat().st_uid == os.getuid():
                raise EventrecError("digiKam is running, so its settings were not changed. Quit it and run this again.")
