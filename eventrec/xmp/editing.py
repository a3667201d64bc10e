"""Putting our tag into a packet and taking it out again. No files here."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from eventrec.metadata.keywords import (
    CATALOG_SETS,
    HIERARCHICAL,
    SUBJECT,
    TAGS_LIST,
    TREES,
    WRITTEN,
    KeywordList,
    all_keywords,
    comparable,
    levels,
    tree_paths,
)
from eventrec.metadata.packet import RDF, Packet, Splice, description_markup
from eventrec.xmp.record import NAMESPACE, Record, digest, read_record

DARKTABLE = "http://darktable.sf.net/"
_DARKTABLE_MARK = DARKTABLE + "xmp_version"


def has_tag(packet: Packet, path: str) -> bool:
    """Whether every list that we write has the tag. One is not enough: darktable never updates digiKam's."""
    return all(each.spell(path) in each.entries(packet) for each in WRITTEN)


def may_inherit(packet: Packet) -> bool:
    """Whether darktable may have put our tag here from its library, where our record does not follow."""
    return _DARKTABLE_MARK in packet.properties and not read_record(packet) and bool(tree_paths(packet))


def inherit(packet: Packet, origin: Record, imported_flat: bool) -> Record | None:
    """The record for a sidecar that darktable made from one with the record `origin`, if our tag came along.

    `imported_flat`: from a name.xmp, darktable takes each flat keyword as a tag of its own, ours too.
    """
    if _our_paths(origin).isdisjoint(HIERARCHICAL.entries(packet)):
        return None
    flat = (SUBJECT.spell(origin.tag),) if imported_flat and SUBJECT.name in origin.added else ()
    return Record(origin.tag, own=origin.own, earlier=origin.earlier + flat)


def with_tag(
    packet: Packet,
    path: str,
    photo_keywords: Callable[[], list[str]],
    inherited: Record | None = None,
    created: bool = False,
) -> Packet:
    """The packet with `path` as our only tag; the same object if it is so already.

    `photo_keywords` is asked only if the packet has no keywords. `created` says that the file is new.
    """
    earlier: tuple[str, ...] = ()
    if old := inherited or read_record(packet):
        ours = _our_paths(old)
        alone = (ours - {path}).isdisjoint(tree_paths(packet))
        if old.tag == path and alone and has_tag(packet, path) and not inherited and not _copy_hides(packet, old):
            return packet
        packet, created = without_tag(packet, inherited)
        earlier = tuple(sorted(ours - {path}))

    keywords = all_keywords(packet) or photo_keywords()
    missing = {each: each.entries(packet) for each in WRITTEN if not each.array(packet)}
    repairs = [packet.cut(prop) for each in missing for prop in each.properties(packet)] + packet.opened(packet.rdf)
    base = packet.edited(repairs)

    splices, new_lists, added, copied = [], "", [], []
    for each in WRITTEN:
        entries = each.entries(packet) or [each.spell(keyword) for keyword in keywords]
        entry = each.spell(path)
        if entry not in entries:
            added.append(each.name)
        if each in missing:
            new_lists += each.markup([*entries, entry])
            copied.append((each.name, _digest_of(entries)))
        elif entry not in entries and (array := each.array(base)):
            splices.append(base.append_item(array, entry))

    our_levels = levels([path, *earlier])
    record = Record(
        tag=path,
        base=digest(base.data),
        created=created,
        added=tuple(added),
        copied=tuple(copied),
        rebuilt=tuple(each.name for each, entries in missing.items() if entries),
        restore=_inverse(packet, repairs),
        own=tuple(keyword for keyword in keywords if not our_levels.isdisjoint(keyword.split("|"))),
        earlier=earlier,
    )
    namespaces = {} if base.rdf.namespaces.get("rdf") == RDF else {"rdf": RDF}
    namespaces |= {each.prefix: each.namespace for each in missing} | {"eventrec": NAMESPACE}
    about = base.rdf.children[0].attributes.get(RDF + "about", "") if base.rdf.children else ""
    splices.append(base.append(base.rdf, description_markup(namespaces, new_lists + record.markup(), about=about)))
    return base.edited(splices)


def without_tag(packet: Packet, inherited: Record | None = None) -> tuple[Packet, bool]:
    """The packet without anything of ours, and whether it is a file that we created and nobody has changed."""
    record = inherited or read_record(packet)
    if not record:
        return packet, False
    stripped = _strip(packet, record, partial(_added_entries, record), keep=())
    if digest(stripped.data) == record.base:
        return stripped.edited(record.restore), record.created
    # Someone has saved the file since. The original form of a rebuilt list has no place in it, so the new form stays.
    keep = {*record.rebuilt, *(each.name for each in _taken_over(packet, record))}
    return _strip(packet, record, partial(_our_entries, packet, record), keep), False


def _taken_over(packet: Packet, record: Record) -> tuple[KeywordList, ...]:
    """The lists that a host now keeps up to date. If we made them, they are no longer ours to remove."""
    if record.tag not in record.own and record.tag in CATALOG_SETS.paths(packet):  # only digiKam puts it there
        return WRITTEN
    return (SUBJECT, HIERARCHICAL) if _DARKTABLE_MARK in packet.properties else ()


def _strip(packet: Packet, record: Record, ours_in: Callable[[KeywordList], set[str]], keep: Collection[str]) -> Packet:
    doomed = [prop for name, found in packet.properties.items() if name.startswith(NAMESPACE) for prop in found]
    descriptions = {prop.description for prop in doomed}
    splices = []
    for each in (SUBJECT, *TREES):
        unwanted = ours_in(each)
        if each.name not in keep and _is_our_copy(packet, record, each, unwanted):
            doomed += each.properties(packet)
        else:
            splices += each.cut_entries(packet, unwanted)
    splices += map(packet.cut, doomed)

    gone = set(doomed)
    in_use = {prop.description for found in packet.properties.values() for prop in found if prop not in gone}
    for description in descriptions:
        if description in in_use:
            splices += packet.cut_declarations(description, NAMESPACE)
        else:
            splices.append(packet.cut_element(description))
    return packet.edited(splices)


def _is_our_copy(packet: Packet, record: Record, where: KeywordList, ours: set[str]) -> bool:
    """Whether we made this list and it has the keywords that we copied in, and no others."""
    copied = dict(record.copied).get(where.name)
    return bool(copied) and copied == _digest_of(set(where.entries(packet)) - ours)


def _copy_hides(packet: Packet, record: Record) -> bool:
    """Whether darktable has added keywords that digiKam cannot see, because it prefers the list that we made."""
    hidden = set(map(TAGS_LIST.spell, HIERARCHICAL.entries(packet))).difference(TAGS_LIST.entries(packet))
    if not hidden or TAGS_LIST.name in record.rebuilt:
        return False
    return _is_our_copy(packet, record, TAGS_LIST, _added_entries(record, TAGS_LIST))


def _our_paths(record: Record) -> set[str]:
    return {record.tag, *record.earlier}.difference(record.own)


def _added_entries(record: Record, where: KeywordList) -> set[str]:
    return {where.spell(record.tag)} if where.name in record.added else set()


def _our_entries(packet: Packet, record: Record, where: KeywordList) -> set[str]:
    """The items of a list that are there because of us, whether we or a host wrote them."""
    ours = _our_paths(record)
    added = _added_entries(record, where)
    if where is not SUBJECT:
        return added.union(map(where.spell, ours))
    # darktable writes every level of every tag into the flat list. A level stays if the user has a claim to it too.
    users = set(map(comparable, tree_paths(packet))).difference(map(comparable, ours))
    derived = levels(ours) - levels(users) - set(record.own)
    return derived | (added - levels(users.difference(map(comparable, record.own))))


def _digest_of(entries: Iterable[str]) -> str:
    return digest("\0".join(sorted(set(entries))).encode())  # hosts reorder lists


def _inverse(packet: Packet, splices: list[Splice]) -> tuple[Splice, ...]:
    """The splices that undo these."""
    inverse: list[Splice] = []
    shift = 0
    for start, end, text in sorted(splices):
        undo = Splice(start + shift, start + shift + len(text), packet.data[start:end])
        if inverse and inverse[-1].end == undo.start:  # neighbours become one, or their order would be lost
            before = inverse.pop()
            undo = Splice(before.start, undo.end, before.text + undo.text)
        inverse.append(undo)
        shift += len(text) - (end - start)
    return tuple(inverse)
