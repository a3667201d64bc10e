"""Ids for what the user says, by which the daemon knows a retry."""

import secrets
from datetime import UTC, datetime


def new_id() -> str:
    """The time in it is for people. The daemon does not go by it."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{secrets.token_hex(3)}"
