"""Brings a photo into the shape that a backbone was trained on."""

import os
from typing import TYPE_CHECKING

from PIL import Image, ImageOps

from eventrec.photos.decode import decode
from eventrec.vision.backbones import SIDE, Backbone

if TYPE_CHECKING:
    from eventrec.arrays import Pixels


def load_pixel_bytes(path: str, backbone: Backbone) -> bytes:
    """SIDE × SIDE RGB pixels, row by row. Bytes, so that a process that only decodes need not import NumPy."""
    picture = decode(path, SIDE)
    if backbone.understands_text:  # SigLIP was trained on squashed pictures, the CNNs on central squares
        return picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()
    return ImageOps.fit(picture, (SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()


def as_pixels(pixel_bytes: bytes) -> "Pixels":
    import numpy as np

    return np.frombuffer(pixel_bytes, np.uint8).reshape(SIDE, SIDE, 3)


def load_pixels(path: str | os.PathLike[str], backbone: Backbone) -> "Pixels":
    return as_pixels(load_pixel_bytes(os.fspath(path), backbone))
