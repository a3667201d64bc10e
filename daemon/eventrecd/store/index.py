"""The index: what is on disk, and what the model makes of it. All of it can be worked out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eventrecd.store.albums import Albums
from eventrecd.store.database import Database
from eventrecd.store.embeddings import Embeddings
from eventrecd.store.files import Files
from eventrecd.store.folders import Folders
from eventrecd.store.stamps import Stamps
from eventrecd.store.trips import Trips, Visits


class Index:
    def __init__(self, path: Path, *, writer: bool = False) -> None:
        self._db = Database(path, writer=writer)
        self.folders = Folders(self._db)
        self.files = Files(self._db)
        self.albums = Albums(self._db)
        self.embeddings = Embeddings(self._db)
        self.stamps = Stamps(self._db)
        self.trips = Trips(self._db)
        self.visits = Visits(self._db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self._db.transaction():
                yield
        except BaseException:
            self.stamps.forget_cached()
            raise

    def checkpoint(self, stage: str) -> str | None:
        """The key of the inputs that a stage has last finished with."""
        key: str | None = self._db.value("SELECT value FROM checkpoints WHERE name = ?", stage)
        return key

    def set_checkpoint(self, stage: str, key: str) -> None:
        self._db.execute("REPLACE INTO checkpoints VALUES (?, ?)", [stage, key])

    def version(self) -> int:
        """Changes when another connection has committed."""
        return int(self._db.value("PRAGMA data_version"))

    def close(self) -> None:
        self._db.close()
