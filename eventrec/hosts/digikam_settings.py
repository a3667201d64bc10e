"""The one change that we make to digiKam's digikamrc: the line that has digiKam read sidecars."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from eventrec.errors import EventrecError
from eventrec.files import write_users_file
from eventrec.xmp.digikam import METADATA, READING, SidecarSettings, line_of, span_of


class Settings(SidecarSettings):
    @property
    def backup(self) -> Path:
        return self.path.with_name(f"{self.path.name}.before-eventrec")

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
            self._set_reading(Settings(self.backup).value(METADATA, READING))
        self.backup.unlink()
        return restoring

    def _set_reading(self, value: str) -> None:
        text = self._text()
        if span_of(text, METADATA) == (0, 0):
            text += f"\n[{METADATA}]\n"
        start, end = span_of(text, METADATA)
        if old := line_of(READING).search(text, start, end):
            start, text = old.start(), text[: old.start()] + text[old.end() :]
        line = f"{READING}={value}\n" if value else ""
        write_users_file(self.path, os.fsencode(text[:start] + line + text[start:]))


def _require_closed() -> None:
    """digiKam writes all its settings back as it quits."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            program = Path(os.fsdecode((process / "cmdline").read_bytes().partition(b"\0")[0]))
            if program.name == "digikam" and process.stat().st_uid == os.getuid():
                raise EventrecError("digiKam is running, so its settings were not changed. Quit it and run this again.")
