"""Linux's limit on watched folders, which all of a user's programs share."""

from pathlib import Path

LIMIT_FILE = Path("/proc/sys/fs/inotify/max_user_watches")
RAISE_THE_LIMIT = "To raise the limit: sudo sysctl fs.inotify.max_user_watches=1048576 (keep it in /etc/sysctl.d)."


def watch_budget() -> int:
    """How many watches one folder tree may take."""
    return int(LIMIT_FILE.read_bytes()) // 2
