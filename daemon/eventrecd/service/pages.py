"""Pagination. A token is opaque to clients: the place after which the list goes on."""

import base64
from collections.abc import Sequence
from typing import TypeVar

from eventrec.errors import InvalidInput
from eventrec.v1 import eventrec_pb2 as pb

Item = TypeVar("Item")
USUAL_SIZE, LARGEST_SIZE = 100, 1000
_BAD_TOKEN = "The page token is not one that this list gave. Start again without a token."


def size_of(page: pb.Page) -> int:
    if page.size < 0:
        raise InvalidInput("The page size cannot be negative. Leave it out for the default.")
    return min(page.size or USUAL_SIZE, LARGEST_SIZE)


def token_for(place: str | int) -> str:
    return base64.urlsafe_b64encode(f"after {place}".encode()).decode()


def place_of(page: pb.Page) -> str | None:
    if not page.token:
        return None
    try:
        before, place = base64.urlsafe_b64decode(page.token).decode().split("after ", 1)
    except ValueError:
        raise InvalidInput(_BAD_TOKEN) from None
    if before:
        raise InvalidInput(_BAD_TOKEN)
    return place


def span_of(page: pb.Page) -> tuple[int, int]:
    """Start and stop, for a list that is paged by counting."""
    start = place_of(page) or "0"
    if not (start.isdecimal() and len(start) < 10):
        raise InvalidInput(_BAD_TOKEN)
    return int(start), int(start) + size_of(page)


def page_of(items: Sequence[Item], page: pb.Page) -> tuple[Sequence[Item], str]:
    """The page's items, and the next token."""
    start, stop = span_of(page)
    return items[start:stop], token_for(stop) if len(items) > stop else ""
