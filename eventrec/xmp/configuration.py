"""Where a host may keep its settings."""

import os
from pathlib import Path


def config_folders(flatpak_id: str, snap: str) -> list[Path]:
    """Those of the native program, which macOS shares, and of its Flatpak and its Snap."""
    bases = (".config", f".var/app/{flatpak_id}/config", f"snap/{snap}/current/.config")
    return list(dict.fromkeys(Path.home() / base for base in (os.environ.get("XDG_CONFIG_HOME") or bases[0], *bases)))
