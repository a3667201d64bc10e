"""The date and place that AVCHD camcorders write into the H.264 stream of an MTS file."""

import struct
from collections import defaultdict

from eventrec.metadata.containers.source import Source
from eventrec.photos.capture import Capture, located_at
from eventrec.photos.dates import parse_stamp

_HEAD = 256 << 10
_PACKET, _SYNC = 188, 0x47
_SIGNATURE = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
_DATE, _TIME, _LATITUDE, _LONGITUDE = 0x18, 0x19, 0xB1, 0xB5
_ENTRY = struct.Struct("B4s")


def read_avchd(source: Source) -> Capture:
    for stream in _streams(source.read_up_to(0, _HEAD)):
        # H.264 puts a 3 after two zeros, so that data never looks like the start of a unit.
        if data := stream.partition(_SIGNATURE)[2][:2048].replace(b"\0\0\3", b"\0\0"):
            count = min(data[0], (len(data) - 1) // _ENTRY.size)
            entries = dict(_ENTRY.iter_unpack(data[1 : 1 + count * _ENTRY.size]))
            place = located_at(_degrees(entries, _LATITUDE), _degrees(entries, _LONGITUDE))
            return _clock(entries).completed_by(place)
    return Capture()


def _streams(head: bytes) -> list[bytes]:
    """The payload of each stream. Camcorders put four bytes of time before each packet."""
    lead = 4 if head[4:5] == head[_PACKET + 8 : _PACKET + 9] == bytes([_SYNC]) else 0
    streams: dict[int, bytearray] = defaultdict(bytearray)
    for start in range(lead, len(head) - _PACKET + 1, lead + _PACKET):
        sync, stream, flags, adaptation = struct.unpack_from(">BHBB", head, start)
        if sync != _SYNC:
            break
        streams[stream & 0x1FFF] += head[start + (5 + adaptation if flags & 0x20 else 4) : start + _PACKET]
    return [bytes(stream) for stream in streams.values()]


def _clock(entries: dict[int, bytes]) -> Capture:
    """The digits are decimal, two to a byte. The zone before them is left aside, as few owners ever set it."""
    digits = (entries.get(_DATE, b"")[1:] + entries.get(_TIME, b"")).hex(":")
    return parse_stamp(f"{digits[:2]}{digits[3:11]} {digits[12:]}")


def _degrees(entries: dict[int, bytes], hemisphere: int) -> float | None:
    """Three fractions follow the hemisphere's letter."""
    fractions = [struct.unpack(">HH", entries.get(hemisphere + step, bytes(4))) for step in (1, 2, 3)]
    if not fractions[0][1]:
        return None
    degrees: float = sum(top / bottom / 60**power for power, (top, bottom) in enumerate(fractions) if bottom)
    return -degrees if entries.get(hemisphere, b"")[:1] in (b"S", b"W") else degrees
