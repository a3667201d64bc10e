"""What digiKam's digikamrc says about sidecars."""

import os
import re
from pathlib import Path

from eventrec.xmp.configuration import config_folders

METADATA = "Metadata Settings"
READING = "Use XMP Sidecar For Reading"
_SAVING = (
    *("Save Tags", "Save FaceTags", "Save Rating", "Save Pick Label", "Save Color Label", "Save EXIF Comments"),
    *("Save Position", "Save Date Time", "Save Template"),
)
_MODES_WITH_SIDECARS = ("1", "2")  # sidecar only; photo and sidecar


class SidecarSettings:
    def __init__(self, path: Path) -> None:
        self.path = path

    def value(self, group: str, key: str) -> str:
        text = self._text()
        line = line_of(key).search(text, *span_of(text, group))
        return line[1].strip() if line else ""

    @property
    def reads_sidecars(self) -> bool:
        return self._is_on(READING)

    @property
    def uses_short_names(self) -> bool:
        """Whether its sidecars are called name.xmp. digiKam 8 then reads no name.ext.xmp."""
        return self._is_on("Use Compatible File Name")

    @property
    def skips_short_names(self) -> bool:
        """digiKam 7 reads both names, and later ones only the name that they write."""
        is_old = self.value("General Settings", "Version").startswith("7.")
        return self.reads_sidecars and not self.uses_short_names and not is_old

    @property
    def clears_on_reread(self) -> bool:
        return self._is_on("Clear Metadata If Rescan")

    @property
    def writes_sidecars(self) -> bool:
        return self.value(METADATA, "Metadata Writing Mode") in _MODES_WITH_SIDECARS

    @property
    def writes_only_photos(self) -> bool:
        """Then a sidecar grows stale, and reading it would undo the user's later work."""
        return any(map(self._is_on, _SAVING)) and not self.writes_sidecars

    def _is_on(self, key: str) -> bool:
        return self.value(METADATA, key).lower() in ("true", "on", "yes", "1")

    def _text(self) -> str:
        return os.fsdecode(self.path.read_bytes()) if self.path.exists() else ""


def all_settings() -> list[SidecarSettings]:
    paths = (folder / "digikamrc" for folder in config_folders("org.kde.digikam", "digikam"))
    return [SidecarSettings(path) for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]


def span_of(text: str, group: str) -> tuple[int, int]:
    found = re.search(rf"^\[{re.escape(group)}\]\r?\n((?:(?!\[).*\n?)*)", text, re.M)
    return found.span(1) if found else (0, 0)


def line_of(key: str) -> re.Pattern[str]:
    return re.compile(rf"^{re.escape(key)}(?:\[\$e\])? *=(.*)\n?", re.M)
