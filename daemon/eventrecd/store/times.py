"""A camera's wall clock as text. It has no zone, so none is ever applied."""

from datetime import datetime, timedelta

_EPOCH = datetime(1970, 1, 1)


def as_text(seconds: float | None) -> str:
    return "" if seconds is None else (_EPOCH + timedelta(seconds=seconds)).isoformat(timespec="seconds")


def as_seconds(text: str) -> float | None:
    return (datetime.fromisoformat(text) - _EPOCH).total_seconds() if text else None
