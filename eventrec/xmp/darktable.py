"""Finding the photos for which darktable's library is the only record of the user's work.

When darktable imports a photo again it reloads name.ext.xmp, and what the sidecar lacks is deleted from the library.
Such photos must not be given that sidecar:

    if name in edits.names_in(folder):
        plan = protect(plan)  # if that changes plan.create, tell the user LEFT_TO_PLUGIN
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

_HELD = """
    SELECT CAST(filename AS BLOB) FROM images WHERE film_id = ? AND (
        id IN (SELECT imgid FROM history WHERE imgid = images.id)
        OR id IN (SELECT imgid FROM masks_history WHERE imgid = images.id)
    )
"""


def darktable_libraries() -> list[Path]:
    """The library files of this user's darktable installations."""
    home = Path.home()
    bases = [os.environ.get("XDG_CONFIG_HOME"), home / ".config", home / ".var/app/org.darktable.Darktable/config"]
    return [path for base in bases if base and (path := Path(base, "darktable", "library.db")).exists()]


class DatabaseEdits:
    def __init__(self, libraries: Sequence[Path]) -> None:
        self._libraries = libraries

    def names_in(self, folder: str) -> set[str]:
        names: set[str] = set()
        for library in self._libraries:
            with closing(sqlite3.connect(f"{library.absolute().as_uri()}?mode=ro", uri=True)) as db:
                for (roll,) in db.execute(
                    "SELECT id FROM film_rolls WHERE folder = CAST(? AS TEXT)", (os.fsencode(folder),)
                ):
                    names.update(os.fsdecode(name) for (name,) in db.execute(_HELD, (roll,)))
        return names
