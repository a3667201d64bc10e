"""The system's table of mounted file systems."""

import os
from pathlib import Path

_TABLE = Path("/proc/self/mounts")


def mount_table(table: Path = _TABLE) -> dict[str, str]:
    """Each mount point with the type of its file system. It is empty on a system that has no such table."""
    mounts = {}
    for line in table.read_bytes().splitlines() if table.exists() else ():
        _, place, kind, *_ = line.split()
        if kind != b"autofs":  # a place where something may be mounted, and nothing is yet
            mounts[os.fsdecode(place.decode("unicode_escape").encode("latin-1"))] = kind.decode()
    return mounts
