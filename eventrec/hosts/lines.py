"""What the plugins and `eventrec host` say to each other. plugins/README.md lists the records.

A record is one line: its kind and its fields, joined by tabs. Fields are raw bytes, with "%" and control characters
percent-encoded.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

PROTOCOL = "2"
"""A plugin names the one that it speaks. Those of the first release name none."""

_RESERVED = re.compile(rb"[%\x00-\x1f]")


def encode(kind: str, *fields: str) -> bytes:
    escaped = (_RESERVED.sub(lambda found: b"%%%02X" % found[0][0], os.fsencode(field)) for field in (kind, *fields))
    return b"\t".join(escaped) + b"\n"


def as_field(tags: Iterable[str]) -> str:
    """A tag holds no line break."""
    return "\n".join(tags)


def from_field(field: str) -> tuple[str, ...]:
    return tuple(field.split("\n")) if field else ()


class Records:
    """Lines that were read, by kind."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self.rows: defaultdict[str, list[list[str]]] = defaultdict(list)
        for line in lines:
            kind, *fields = (os.fsdecode(unquote_to_bytes(field)) for field in line.rstrip(b"\n").split(b"\t"))
            if fields:
                self.rows[kind].append(fields)

    def all(self, kind: str) -> list[str]:
        return [fields[0] for fields in self.rows[kind]]

    def first(self, kind: str) -> str:
        return next(iter(self.all(kind)), "")


class Reply:
    def __init__(self, output: BinaryIO) -> None:
        self.output = output

    def __call__(self, kind: str, *fields: str) -> None:
        self.output.write(encode(kind, *fields))
