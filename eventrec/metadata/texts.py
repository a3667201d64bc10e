"""The texts that people put into Exif and IPTC: captions, credits, places and keywords."""

import re
import struct

from eventrec.metadata.containers.source import Exif
from eventrec.metadata.containers.tiff import TEXT_TAGS

Fields = dict[str, list[str]]
"""Texts by the name that Exiv2 gives their tag or dataset. Exif and IPTC share only "Copyright", hence "Iptc."."""

_IPTC_RESOURCE = re.compile(rb"8BIM\x04\x04")
_IPTC_APPLICATION_RECORD = 2
_IPTC_DATASETS = {
    5: "ObjectName",
    10: "Urgency",
    15: "Category",
    20: "SuppCategory",
    25: "Keywords",
    40: "SpecialInstructions",
    80: "Byline",
    85: "BylineTitle",
    90: "City",
    92: "SubLocation",
    95: "ProvinceState",
    100: "CountryCode",
    101: "CountryName",
    103: "TransmissionReference",
    105: "Headline",
    110: "Credit",
    115: "Source",
    116: "Copyright",
    120: "Caption",
    122: "Writer",
}


def iptc_fields(block: bytes) -> Fields:
    """Read bare IPTC records, or those among Photoshop's resources."""
    offset = 0
    if resource := _IPTC_RESOURCE.search(block):
        name_length = int.from_bytes(block[resource.end() : resource.end() + 1])
        offset = resource.end() + (name_length + 2) // 2 * 2 + 4
    fields: Fields = {}
    while offset + 5 <= len(block) and block[offset] == 0x1C:
        record, dataset, length = struct.unpack_from(">BBH", block, offset + 1)
        offset += 5
        if length & 0x8000:  # the rest of it counts the bytes of the real length
            start, offset = offset, offset + (length & 0x7FFF)
            length = int.from_bytes(block[start:offset])
        if record == _IPTC_APPLICATION_RECORD and dataset in _IPTC_DATASETS:
            fields.setdefault(f"Iptc.{_IPTC_DATASETS[dataset]}", []).append(decode(block[offset : offset + length]))
        offset += length
    return fields


def exif_fields(exif: Exif) -> Fields:
    return {name: _exif_texts(name, exif.main[tag]) for tag, name in TEXT_TAGS.items() if exif.main.get(tag)}


def decode(data: bytes) -> str:
    """Exif and IPTC seldom say which encoding they use. Like digiKam, take it as UTF-8 if it is valid as such."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _exif_texts(name: str, data: bytes | tuple[int, ...]) -> list[str]:
    if name.startswith("Rating"):
        return [str(data[0])]
    if isinstance(data, tuple):
        return []
    if name == "XPKeywords":
        return data.decode("utf-16-le", "ignore").rstrip("\0").split(";")
    if name == "UserComment":
        charset, data = data[:8], data[8:]
        if charset == b"UNICODE\0":
            return [data.decode(_utf16_codec(data), "ignore")]
        if charset.rstrip(b"\0 ") != b"ASCII" and any(0 < byte < 9 for byte in data):
            return []  # some makers keep binary data here
    return [decode(data.partition(b"\0")[0])]


def _utf16_codec(data: bytes) -> str:
    """Writers do not keep to the file's byte order. In any one script, the high bytes vary less than the low."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    first, second = ((len(set(half)), -half.count(0)) for half in (data[::2], data[1::2]))
    return "utf-16-be" if first < second else "utf-16-le"
