"""Where eventrec keeps its files."""

import hashlib
import os
import stat
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote_from_bytes

from eventrec.errors import EventrecError

_LONGEST_SOCKET_PATH = 103  # macOS; Linux allows 107


class Home(NamedTuple):
    settings: Path
    data: Path
    """Closed to other users. It holds the socket too: a runtime folder would differ between a desktop and cron."""

    @property
    def index_file(self) -> Path:
        return self.data / "index.db"

    @property
    def lock(self) -> Path:
        """Held by the daemon for as long as it lives."""
        return self.data / "daemon.lock"

    @property
    def log(self) -> Path:
        return self.data / "eventrec.log"

    @property
    def socket(self) -> Path:
        path = self.data / "socket"
        if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
            return path
        return Path("/tmp", f"eventrec-{os.getuid()}", hashlib.sha256(os.fsencode(path)).hexdigest()[:16])

    @property
    def address(self) -> str:
        return f"unix://{quote_from_bytes(os.fsencode(self.socket))}"

    def make_private(self) -> None:
        """Create the data and socket folders, and make sure that they are ours alone."""
        for folder in dict.fromkeys((self.data, self.socket.parent)):
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                status = folder.stat() if folder == self.data else folder.lstat()
                if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
                    raise EventrecError(f"{folder} is not your own folder. Set EVENTREC_HOME to one that is.")
                if status.st_mode & 0o077:
                    folder.chmod(0o700)
            except OSError as error:
                raise EventrecError(f"Cannot use {folder}: {error.strerror}. Set EVENTREC_HOME to another.") from error


def find_home() -> Home:
    if chosen := os.environ.get("EVENTREC_HOME"):
        folder = Path(chosen).expanduser().resolve()
        return Home(folder / "settings.toml", folder / "data")
    import platformdirs

    return Home(platformdirs.user_config_path("eventrec") / "settings.toml", platformdirs.user_data_path("eventrec"))
