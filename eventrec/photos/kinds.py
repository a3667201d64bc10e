"""Tells photos, videos and sidecars apart by name. What a file really holds is settled when it is read."""

from enum import IntEnum


class Kind(IntEnum):
    """The values order the files of one shot by how cheaply they decode."""

    IMAGE = 0
    RAW = 1
    VIDEO = 2


_EXTENSIONS = {
    Kind.IMAGE: "jpg jpeg jpe jfif mpo heic heif hif avif webp png tif tiff jxl",
    Kind.RAW: "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf ori pef raf rw2 rwl sr2 srf srw",
    Kind.VIDEO: "mp4 m4v mov qt 3gp 3g2 avi mkv webm mts m2ts mpg mpeg wmv",
}
_KINDS = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}


def kind_of(name: str) -> Kind | None:
    """The kind of file that this name promises, in any letter case; None for anything else."""
    stem, _, extension = name.rpartition(".")
    return _KINDS.get(extension.lower()) if stem else None


def is_sidecar(name: str) -> bool:
    return name[-4:].lower() == ".xmp"
