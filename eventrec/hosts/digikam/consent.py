"""The digiKams whose databases the user has agreed to have synced in the background. The daemon imports this."""

import json
from pathlib import Path

from eventrec.files import write_whole
from eventrec.home import Home


def agreed(home: Home) -> list[Path]:
    """Each one's digikamrc. A damaged file is no consent."""
    try:
        return [Path(path) for path in json.loads(_file(home).read_bytes())["settings"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def set_agreed(home: Home, settings: Path, *, agrees: bool) -> None:
    paths = [str(path) for path in agreed(home) if path != settings] + ([str(settings)] if agrees else [])
    if paths:
        home.make_private()
        write_whole(_file(home), json.dumps({"format": 1, "settings": paths}).encode())
    else:
        _file(home).unlink(missing_ok=True)


def _file(home: Home) -> Path:
    return home.data / "digikam-sync.json"
