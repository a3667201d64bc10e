"""How absolute paths relate to each other, by their text alone."""

from collections.abc import Iterable, Iterator


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_within_any(path: str, folders: Iterable[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


def upwards(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    while path not in ("", "/"):
        yield path
        path = path.rpartition("/")[0]
    yield "/"
