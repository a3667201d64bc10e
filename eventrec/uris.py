"""Paths as they travel in the API. File names need not be UTF-8, and protobuf's strings must be."""

import os
from urllib.parse import quote_from_bytes, unquote_to_bytes

from eventrec.errors import InvalidInput

_SCHEME = "file://"


def uri_of(path: str | bytes | os.PathLike[str]) -> str:
    """A relative path is taken from the current folder."""
    raw = os.fsencode(path)
    return _SCHEME + quote_from_bytes(raw if raw.startswith(b"/") else os.path.join(os.getcwdb(), raw))


def path_of(uri: str) -> str:
    raw = unquote_to_bytes(uri.removeprefix(_SCHEME))
    if not uri.startswith(f"{_SCHEME}/") or b"\0" in raw:
        raise InvalidInput(f"{uri!r} is not a file URI. Write a path as file:///home/me/My%20Pictures.")
    return os.fsdecode(raw)


def readable(text: str) -> str:
    """Text that holds a path, with undecodable bytes written as \\xNN so that it can be stored, sent and shown."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
