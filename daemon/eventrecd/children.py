"""Child processes that exchange Python objects with their parent over a private socket.

They are spawned, never forked: neither gRPC nor LibRaw survives a fork.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

_ENVIRONMENT = {
    # The threads setting is to be the only source of parallelism.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"),
    # Huge pages for the weights, and photo-sized buffers that are reused rather than mapped anew each time.
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{option}" for option in ("hugetlb=1", "mmap_threshold=0x1000000", "trim_threshold=0x2000000")
    ),
}


class Failure(NamedTuple):
    """In place of the result for one item."""

    reason: str


def spawn(
    module: str, *arguments: str, keep_open: Sequence[int] = (), **options: Any
) -> "tuple[subprocess.Popen[bytes], Connection[Any, Any]]":
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(theirs.fileno()), *arguments],
            pass_fds=[theirs.fileno(), *keep_open],
            stdin=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            **options,
        )
    return process, Connection(ours.detach())


def connection_to_parent() -> "Connection[Any, Any]":
    return Connection(int(sys.argv[1]))
