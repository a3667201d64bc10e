"""Follows the settings file as the user edits it."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from eventrec.files import write_users_file
from eventrec.settings import SettingsError, read_settings

SECONDS_TO_REAPPEAR = 1
"""Some editors save by moving the old file away, and then writing a new one."""


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = self._state_now()
        self._missing_since: float | None = None

    @property
    def is_being_replaced(self) -> bool:
        return self._missing_since is not None

    def has_changed(self) -> bool:
        """Since the last call."""
        state = self._state_now()
        if state is None and self._state is not None:
            self._missing_since = self._missing_since or time.monotonic()
            if time.monotonic() - self._missing_since < SECONDS_TO_REAPPEAR:
                return False
        self._missing_since, former, self._state = None, self._state, state
        return state != former

    def read(self, in_force: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that the file gives. An empty file is more often a save that was cut short than a wish."""
        if in_force and self._state and not self.path.read_bytes().strip(b"\0 \t\r\n"):
            former = "; ".join(_line(key, value) for key, value in in_force.items())
            raise SettingsError(
                f"{self.path} is empty, but it had these settings: {former}. Save it again, or delete it to go back "
                "to the defaults."
            )
        return read_settings(self.path)

    def add(self, settings: Mapping[str, Any]) -> None:
        """They must not be in the file yet."""
        text = self.path.read_text("utf-8-sig") if self.path.exists() else ""
        lines = "".join(f"\n{_line(key, value)}" for key, value in settings.items())
        write_users_file(self.path, f"{text.rstrip()}\n\n# From an imported backup.{lines}\n".lstrip().encode())

    def _state_now(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            status = self.path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None


def _line(key: str, value: Any) -> str:
    """JSON's texts, numbers and lists are TOML's too."""
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"
