"""Keeps what we copied into a sidecar equal to the photo, field by field, unless someone has changed that field."""

from collections.abc import Mapping

from eventrec.metadata.copies import Digests, digests_of, key_of
from eventrec.metadata.packet import Packet
from eventrec.xmp.properties import stops_darktable
from eventrec.xmp.seed import Seed


def followed(packet: Packet, copies: Mapping[str, str], seed: Seed) -> tuple[Packet, Digests]:
    """The packet, which has none of our tags, with its `copies` renewed from the seed; and their new digests.

    A field that was changed or deleted keeps its old digest, which marks it as the user's from then on.
    """
    present = digests_of(packet)
    wanted = [found[0] for found in seed.packet.properties.values()]
    unsafe = {key_of(prop.name) for prop in wanted if stops_darktable(prop)}
    behind = {
        key
        for key in {*copies, *seed.digests} - unsafe
        if present.get(key) == copies.get(key) and copies.get(key) != seed.digests.get(key)
    }
    renewed = {key: value for key, value in copies.items() if key not in behind}
    renewed |= {key: value for key, value in seed.digests.items() if key in behind}

    stale = [prop for name, found in packet.properties.items() if key_of(name) in behind for prop in found]
    emptied = packet.emptied_by(stale)
    splices = [
        *(packet.cut(prop) for prop in stale if prop.description not in emptied),
        *map(packet.cut_element, emptied),
    ]
    if markup := seed.packet.descriptions_of((prop for prop in wanted if key_of(prop.name) in behind), packet.about):
        splices.append(packet.append(packet.rdf, markup))
    return packet.edited(splices), renewed
