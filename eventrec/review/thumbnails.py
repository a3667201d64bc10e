"""Small JPEGs of photos, made in processes of their own so that a crashing or hanging decoder costs one picture."""

import io
import multiprocessing
import os
import queue
import signal
from functools import lru_cache
from multiprocessing.connection import Connection

from eventrec.errors import UnreadablePhoto

SIDES = {"small": 360, "medium": 720, "large": 1400}
"""The shorter side in pixels. JPEG's cheap eighth, quarter and half of a 12-megapixel photo just cover them."""
_CACHED = {"small": 1500, "medium": 100, "large": 12}
_WIDEST = 3
"""A panorama's longer side, in shorter sides. With `_CACHED`, it bounds the memory."""
DECODE_SECONDS = 30


class Thumbnails:
    """May be shared between threads."""

    def __init__(self) -> None:
        self._decoders = [_Decoder() for _ in range(min(4, os.cpu_count() or 1))]
        self._idle: queue.LifoQueue[_Decoder] = queue.LifoQueue()
        for decoder in self._decoders:
            self._idle.put(decoder)
        self._cached = {size: lru_cache(count)(self._make) for size, count in _CACHED.items()}

    def jpeg(self, path: str, size: str) -> bytes:
        try:
            status = os.stat(path)
        except OSError as error:
            raise UnreadablePhoto(f"It cannot be read: {error.strerror}.") from error
        made = self._cached[size](path, SIDES[size], (status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        if isinstance(made, str):
            raise UnreadablePhoto(made)
        return made

    def close(self) -> None:
        for decoder in self._decoders:
            decoder.stop()

    def _make(self, path: str, side: int, _version: object) -> bytes | str:
        """The picture, or why there is none: failures are cached too, until the file changes."""
        decoder = self._idle.get()
        try:
            return decoder.make(path, side)
        finally:
            self._idle.put(decoder)


class _Decoder:
    def __init__(self) -> None:
        self._start()

    def make(self, path: str, side: int) -> bytes | str:
        if not self._process.is_alive():
            self._start()
        try:
            self._pipe.send((path, side))
            if self._pipe.poll(DECODE_SECONDS):
                made: bytes | str = self._pipe.recv()
                return made
        except (EOFError, OSError):
            pass
        self.stop()
        return "Its decoder crashed or hung. The file may be damaged."

    def stop(self) -> None:
        self._process.kill()
        self._process.join(1)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    from PIL import Image

    from eventrec.photos.decode import decode

    while True:
        try:
            path, side = pipe.recv()
        except EOFError:
            return
        try:
            image = decode(path, side)
        except UnreadablePhoto as error:
            pipe.send(str(error))
            continue
        box = (side * _WIDEST, side) if image.width > image.height else (side, side * _WIDEST)
        image.thumbnail(box, Image.Resampling.HAMMING)
        encoded = io.BytesIO()
        image.save(encoded, "JPEG", quality=82)
        pipe.send(encoded.getvalue())
