"""Tells the properties that eventrec copied into a sidecar from those that someone has put or changed there.

The sidecar lists a digest of each copy. Hosts lay XMP out anew when they save, so a digest covers only the value.
"""

import hashlib
from collections.abc import Iterable, Iterator

from eventrec.metadata.keywords import LIST_NAMES, all_keywords, comparable
from eventrec.metadata.packet import RDF, XML, Element, Packet

NAMESPACE = "urn:eventrec:xmp/"
KEYWORDS = "keywords"
"""The key of all the keyword lists together."""

Digests = dict[str, str]
"""A digest of each property's value, under a digest of its name."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def key_of(name: str) -> str:
    return KEYWORDS if name in LIST_NAMES else digest(name.encode())[:6]


def keywords_digest(keywords: Iterable[str]) -> str:
    return _digest_of(set(map(comparable, keywords)))


def digests_of(packet: Packet) -> Digests:
    found = {key_of(name): _value_digest(packet, name) for name in packet.properties if name not in LIST_NAMES}
    if keywords := all_keywords(packet):
        found[KEYWORDS] = keywords_digest(keywords)
    return found


def recorded_copies(packet: Packet) -> Digests:
    pairs = (pair.partition(":") for pair in (packet.text(NAMESPACE + "Copies") or "").split())
    return {key: value for key, _, value in pairs}


def spell_copies(copies: Digests) -> str:
    return " ".join(f"{key}:{value}" for key, value in sorted(copies.items()))


def stated_text(packet: Packet, name: str) -> str | None:
    """A simple property's text, unless it is a copy of ours, which may be older than its original."""
    text = packet.text(name)
    if text is None or NAMESPACE + "Version" not in packet.properties:
        return text
    if packet.text(NAMESPACE + "Version") == "1":  # it lists no copies, but every program that saves XMP signs it
        is_copy = '"created":true' in (packet.text(NAMESPACE + "Undo") or "") and b":xmptk=" not in packet.data
    else:
        is_copy = recorded_copies(packet).get(key_of(name)) == _value_digest(packet, name)
    return None if is_copy else text


def _value_digest(packet: Packet, name: str) -> str:
    prop = packet.properties[name][0]
    return _digest_of(_leaves(prop.element, "") if prop.element else [f"={prop.text.strip()}"])


def _leaves(element: Element, path: str) -> Iterator[str]:
    """Each text with the fields that lead to it, whether they are written as elements or as attributes."""
    for name, text in element.attributes.items():
        if name in (RDF + "resource", RDF + "value"):
            yield f"{path}={text.strip()}"
        elif not name.startswith((RDF, XML)):
            yield f"{path} {name}={text.strip()}"
    if element.text.strip():
        yield f"{path}={element.text.strip()}"
    is_list_of_structures = element.name.startswith(RDF) and any(item.children for item in element.children)
    for place, child in enumerate(element.children):
        step = f" {child.name}" if not child.name.startswith(RDF) else ""
        numbered = child.name == RDF + "li" and (is_list_of_structures or not child.text.strip())
        yield from _leaves(child, f"{path} {place}" if numbered else path + step)


def _digest_of(texts: Iterable[str]) -> str:
    return digest("\0".join(sorted(texts)).encode())[:10]
