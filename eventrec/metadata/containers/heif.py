"""HEIC, HIF and AVIF: a table of items, of which one is the picture, often made of tiles."""

from eventrec.metadata.containers.boxes import Fields, boxes, find_box
from eventrec.metadata.containers.source import MAX_PARTS, Contents, Damaged, Format, Incomplete, Source, Span
from eventrec.metadata.containers.tiff import read_exif

_FULL_BOX = 4
"""Bytes of version and flags that open most boxes."""


def read_heif(source: Source, file_format: Format) -> Contents:
    meta = find_box(source, b"meta")
    if meta is None:
        raise Incomplete
    parts = dict(boxes(source, meta, _FULL_BOX))
    if not {b"pitm", b"iloc", b"iinf", b"iprp"} <= parts.keys():
        raise Damaged("it holds no still picture")
    primary = int.from_bytes(source.read_metadata(*parts[b"pitm"])[_FULL_BOX:])
    places = _item_places(source.read_metadata(*parts[b"iloc"]), parts.get(b"idat", (0, 0))[0])
    references = _references(source, parts[b"iref"]) if b"iref" in parts else []

    contents = Contents(file_format)
    for label, body in _properties(source, parts[b"iprp"], primary):
        if label == b"ispe":
            contents.width, contents.height = source.unpack(">II", body[0] + _FULL_BOX)
        elif label in (b"irot", b"imir", b"clap"):
            contents.picture += label + source.read_metadata(*body)
            contents.turned_by_container |= label != b"clap"

    tiles = [tile for label, item, targets in references if (label, item) == (b"dimg", primary) for tile in targets]
    spans = [span for item in tiles or [primary] for span in places.get(item, [])]
    if not spans:
        raise Damaged("it holds no picture data")
    contents.picture += source.digest(spans)

    # Depth and gain maps have metadata of their own.
    foreign = {item for label, item, targets in references if label == b"cdsc" and primary not in targets}
    for item, description in _item_types(source, parts[b"iinf"]):
        is_exif = description.startswith(b"Exif")
        if (is_exif or b"rdf+xml" in description) and item not in foreign:
            data = b"".join(source.read_metadata(*span) for span in places.get(item, [])[:8])
            if is_exif:
                contents.exif = read_exif(data)
            else:
                contents.xmp = data
    return contents


def _item_places(table: bytes, inline_data: int) -> dict[int, list[Span]]:
    fields = Fields(table)
    version = fields.take(_FULL_BOX) >> 24
    offset_size, length_size = divmod(fields.take(1), 16)
    base_size, index_size = divmod(fields.take(1), 16)
    id_size = 4 if version == 2 else 2
    places: dict[int, list[Span]] = {}
    total = 0
    for _ in range(fields.take(id_size)):
        spans = places[fields.take(id_size)] = []
        is_inline = version > 0 and fields.take(2) % 16 == 1
        fields.take(2)
        base = fields.take(base_size) + (inline_data if is_inline else 0)
        count = fields.take(2)
        total += count
        if total > MAX_PARTS:
            raise Damaged("its index never ends")
        for _ in range(count):
            fields.take(index_size if version else 0)
            spans.append((base + fields.take(offset_size), fields.take(length_size)))
    return places


def _references(source: Source, table: Span) -> list[tuple[bytes, int, list[int]]]:
    id_size = 4 if source.read(table[0], 1) != b"\0" else 2
    references = []
    for label, body in boxes(source, table, _FULL_BOX):
        fields = Fields(source.read_metadata(*body))
        references.append((label, fields.take(id_size), [fields.take(id_size) for _ in range(fields.take(2))]))
    return references


def _item_types(source: Source, table: Span) -> list[tuple[int, bytes]]:
    """Each item's number, and its type followed by its name and media type."""
    count_size = 4 if source.read(table[0], 1) != b"\0" else 2
    items = []
    for _, body in boxes(source, table, _FULL_BOX + count_size):
        entry = source.read_metadata(*body)
        id_end = _FULL_BOX + (4 if entry.startswith(b"\3") else 2)
        items.append((int.from_bytes(entry[_FULL_BOX:id_end]), entry[id_end + 2 :]))
    return items


def _properties(source: Source, table: Span, item: int) -> list[tuple[bytes, Span]]:
    parts = dict(boxes(source, table))
    if b"ipco" not in parts or b"ipma" not in parts:
        return []
    properties = list(boxes(source, parts[b"ipco"]))
    fields = Fields(source.read_metadata(*parts[b"ipma"]))
    version, flags = fields.take(1), fields.take(3)
    index_size, index_mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)
    for _ in range(fields.take(4)):
        owner = fields.take(4 if version else 2)
        indices = [fields.take(index_size) & index_mask for _ in range(fields.take(1))]
        if owner == item:
            return [properties[index - 1] for index in indices if 0 < index <= len(properties)]
    return []
