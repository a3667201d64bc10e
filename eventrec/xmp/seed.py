"""The start of a new sidecar: what hosts would no longer show of the photo's own metadata once it exists."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from eventrec.metadata import exiv2, movie
from eventrec.metadata.copies import KEYWORDS, NAMESPACE, Digests, digests_of, key_of, recorded_copies
from eventrec.metadata.embedded import Embedded
from eventrec.metadata.keywords import HIERARCHICAL, LIST_NAMES, SUBJECT, all_keywords, merge, tree_paths
from eventrec.metadata.packet import (
    RDF,
    Packet,
    Property,
    Unparsable,
    clean,
    description_markup,
    escape,
    read_leniently,
)
from eventrec.metadata.texts import Fields
from eventrec.xmp import properties
from eventrec.xmp.editing import without_tags
from eventrec.xmp.record import read_record

_START = f'<?xml version="1.0" encoding="UTF-8"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">'
_END = "\n </rdf:RDF>\n</x:xmpmeta>\n"


class Source(NamedTuple):
    """The user's metadata in one photo or sidecar."""

    xmp: list[tuple[Packet, list[Property]]]
    """Each packet with those of its properties that may be copied."""
    fields: Fields
    paths: list[str]
    flat: list[str]
    skipped_fields: tuple[str, ...] = ()
    is_sidecar: bool = False


class Seed(NamedTuple):
    packet: Packet
    digests: Digests
    keywords: list[str]


def photo_source(embedded: Embedded, own: bool, as_version_1: bool = False) -> Source:
    """`own` is false for the other file of a pair. `as_version_1` asks for what a record of that version stands for."""
    packets = [packet for data in embedded.packets if (packet := _untagged(data))]
    fields = embedded.fields
    if not packets and not as_version_1:
        return _without_xmp(fields)
    if as_version_1:
        packets, left_out, skipped = packets[:1], properties.NEVER_COPIED, properties.NEW_IN_VERSION_2
    else:
        left_out, skipped = properties.left_out(embedded.exif if own else None), properties.IGNORED_BESIDE_XMP
    xmp = [(packet, _copyable(packet, left_out)) for packet in packets]
    xmp[1:] = [(packet, properties.exportable(packet, props)) for packet, props in xmp[1:]]
    flat = [keyword for packet in packets for keyword in SUBJECT.entries(packet)] + properties.keywords_in(fields)
    return Source(xmp, fields, [path for packet in packets for path in tree_paths(packet)], flat, skipped)


def movie_source(found: movie.Movie) -> Source:
    elements = "".join(f"\n   <{name}>{escape(clean(text))}</{name}>" for name, text in found.properties.items())
    packet = _wrapped(description_markup(movie.NAMESPACES, elements))
    return Source([(packet, _copyable(packet, ()))], {}, [], [], is_sidecar=True)


def sidecar_source(packet: Packet, own: bool) -> Source:
    """Our copies in it are passed over: two sidecars that copied from each other would keep a stale value alive."""
    copies = recorded_copies(packet)
    base = without_tags(packet, read_record(packet))[0]
    ours = {key for key, value in digests_of(base).items() if copies.get(key) == value} if copies else set()
    left_out = properties.NEVER_COPIED + properties.OF_THE_DOCUMENT + (() if own else properties.OF_THE_PICTURE)
    props = [prop for prop in _copyable(base, left_out) if key_of(prop.name) not in ours]
    paths, flat = ([], []) if KEYWORDS in ours else (tree_paths(base), SUBJECT.entries(base))
    return Source([(base, props)], {}, paths, flat, is_sidecar=True)


def seed_of(sources: Sequence[Source], flat: bool = True, trusted: Mapping[str, str] | None = None) -> Seed:
    """A sidecar with all the sources' keywords, and each other property from the first source that has it.

    `flat` says whether to write dc:subject. A seed with the `trusted` digests has been shown to Exiv2 before.
    """
    if not any(source.xmp or source.fields for source in sources):
        return _empty_seed()
    seed = _joined(sources, flat)
    is_in_doubt = seed.digests and seed.digests != trusted and any(each.xmp for each in sources if not each.is_sidecar)
    if is_in_doubt and not exiv2.accepts(seed.packet.data):
        # No host shows such a packet in the photo, and in the sidecar it would spoil the rest.
        return _joined([each if each.is_sidecar else _without_xmp(each.fields) for each in sources], flat)
    return seed


def _joined(sources: Sequence[Source], with_flat: bool) -> Seed:
    taken: set[str] = set()
    descriptions, elements = "", ""
    for source in sources:
        for packet, props in source.xmp:
            descriptions += packet.descriptions_of(_not_yet_taken(props, taken))
        fields = {name: texts for name, texts in source.fields.items() if name not in source.skipped_fields}
        elements += "".join(properties.converted(fields, taken))
    flat = [keyword for source in sources for keyword in source.flat]
    if keywords := merge((path for source in sources for path in source.paths), flat):
        elements += SUBJECT.markup([*flat, *map(SUBJECT.spell, keywords)]) if with_flat else ""
        elements += HIERARCHICAL.markup(keywords)
    if elements:
        used = {prefix: uri for prefix, uri in properties.NAMESPACES.items() if f"<{prefix}:" in elements}
        descriptions += description_markup(used, elements)
    if not descriptions:
        return _empty_seed()
    packet = _wrapped(descriptions)
    return Seed(packet, digests_of(packet), keywords)


@cache
def _empty_seed() -> Seed:
    return Seed(_wrapped(""), {}, [])


def _wrapped(descriptions: str) -> Packet:
    return Packet((_START + descriptions + _END).encode())


def _untagged(data: bytes) -> Packet | None:
    """An exported photo carries the tags and the record of its original's sidecar."""
    if not (packet := read_leniently(data)):
        return None
    try:
        all_keywords(packet)
    except Unparsable:  # then no host shows the packet, and a sidecar hides nothing
        return None
    with suppress(Unparsable):
        return without_tags(packet, read_record(packet))[0]
    return packet


def _without_xmp(fields: Fields) -> Source:
    return Source([], fields, [], properties.keywords_in(fields))


def _copyable(packet: Packet, left_out: tuple[str, ...]) -> list[Property]:
    """Keyword lists are merged instead."""
    firsts = (found[0] for name, found in packet.properties.items() if name not in LIST_NAMES)
    return [prop for prop in firsts if not prop.name.startswith((NAMESPACE, *left_out)) and not prop.is_blank]


def _not_yet_taken(props: Iterable[Property], taken: set[str]) -> Iterator[Property]:
    for prop in props:
        if prop.name not in taken:
            taken.add(prop.name)
            yield prop
