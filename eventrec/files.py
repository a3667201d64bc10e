"""Whole-file writes for eventrec's own files."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file, so that a kill or a power cut leaves either its old content or the new."""
    partial = path.with_name(f".{path.name}.partial")
    with open(partial, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(partial, path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
