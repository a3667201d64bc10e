"""The nested boxes of ISO base media files: HEIF, AVIF, Canon's CR3, JPEG XL's container, MP4 and QuickTime."""

from collections.abc import Iterator

from eventrec.metadata.containers.source import MAX_PARTS, Damaged, Source, Span

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def boxes(source: Source, within: Span | None = None, skip: int = 0) -> Iterator[tuple[bytes, Span]]:
    """Each box's label and body, after `skip` leading bytes. A body may reach past the end of a cut-off file."""
    start, length = within or (0, source.size)
    offset, end = start + skip, start + length
    for _ in range(MAX_PARTS):
        if offset + 8 > end:
            return
        size, label = source.unpack(">I4s", offset)
        header = 8
        if size == 1:
            size, header = source.unpack(">Q", offset + 8)[0], 16
        elif size == 0:
            size = end - offset
        if size < header:
            return
        yield label, (offset + header, size - header)
        offset += size


def find_box(source: Source, label: bytes, within: Span | None = None, skip: int = 0) -> Span | None:
    return next((body for found, body in boxes(source, within, skip) if found == label), None)


class Fields:
    """Reads big-endian numbers one after another."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = 0

    def take(self, size: int) -> int:
        start, self._offset = self._offset, self._offset + size
        if self._offset > len(self._data):
            raise Damaged("an index is cut short")
        return int.from_bytes(self._data[start : self._offset])
