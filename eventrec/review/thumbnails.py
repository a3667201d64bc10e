"""Small JPEGs of photos, made in processes of their own so that a crashing or hanging decoder costs one picture."""

import importlib
import io
import os
from functools import lru_cache

from eventrec.errors import UnreadablePhoto
from eventrec.processes import Failure, ProcessPool

SIDES = {"small": 360, "medium": 720, "large": 1400}
"""The shorter side in pixels. JPEG's cheap eighth, quarter and half of a 12-megapixel photo just cover them."""
_CACHED = {"small": 1500, "medium": 100, "large": 12}
_WIDEST = 3
"""A panorama's longer side, in shorter sides. With `_CACHED`, it bounds the memory."""
DECODE_SECONDS = 30


class Thumbnails:
    """May be shared between threads."""

    def __init__(self) -> None:
        self._pool = ProcessPool(min(4, os.cpu_count() or 1), hang_seconds=DECODE_SECONDS)
        self._pool.start(_load_decoders)
        self._cached = {size: lru_cache(count)(self._make) for size, count in _CACHED.items()}

    def jpeg(self, path: str, size: str) -> bytes:
        try:
            status = os.stat(path)
        except FileNotFoundError as error:
            raise UnreadablePhoto("It is not there. Its drive may be unplugged, or its folder renamed.") from error
        except OSError as error:
            raise UnreadablePhoto(f"It cannot be read: {error.strerror}.") from error
        made = self._cached[size](path, SIDES[size], (status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        if isinstance(made, Failure):
            raise UnreadablePhoto(made.reason)
        return made

    def close(self) -> None:
        self._pool.close()

    def _make(self, path: str, side: int, _version: object) -> bytes | Failure:
        """Failures are cached too, until the file changes."""
        return self._pool.call(_thumbnail, path, side)


def _load_decoders() -> None:
    importlib.import_module("eventrec.photos.decode")


def _thumbnail(path: str, side: int) -> bytes:
    from PIL import Image

    from eventrec.photos.decode import decode

    image = decode(path, side)
    box = (side * _WIDEST, side) if image.width > image.height else (side, side * _WIDEST)
    image.thumbnail(box, Image.Resampling.HAMMING)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=82)
    return encoded.getvalue()
