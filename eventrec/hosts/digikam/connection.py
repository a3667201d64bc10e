"""What the sync needs of a database, whichever kind it is."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

WRITTEN = ("Tags", "TagsTree", "ImageTags")


def is_written(table: str) -> bool:
    """Some servers keep the names of tables in lower case."""
    return table.lower() in map(str.lower, WRITTEN)


class Connection(Protocol):
    """Statements mark their values with "?"."""

    backup_suffix: str

    def rows(self, sql: str, *values: object) -> Sequence[Any]: ...

    def insert(self, sql: str, *values: object) -> int | None:
        """The new row's id, or None if the table cannot hold these values."""

    def digest(self, table: str, columns: Sequence[str]) -> str:
        """Changes when these columns do."""

    def triggers(self) -> Sequence[tuple[str, str]]:
        """Each with its table."""

    def back_up(self, target: Path) -> None: ...

    def transaction(self) -> AbstractContextManager[None]:
        """Refuses while another program is seen to use the database. Closing without its end takes all back."""
