"""Putting our tag into a packet and taking it out again. No files here."""

from collections.abc import Callable, Collection, Iterable

from eventrec.xmp.keywords import SUBJECT, TREES, WRITTEN, KeywordList, all_keywords, levels, tree_paths
from eventrec.xmp.packet import RDF, Packet, Splice, description_markup
from eventrec.xmp.record import NAMESPACE, Record, digest, read_record


def has_tag(packet: Packet, path: str) -> bool:
    """Whether every list that we write has the tag. One is not enough: darktable never updates digiKam's."""
    return all(each.spell(path) in each.entries(packet) for each in WRITTEN)


def with_tag(packet: Packet, path: str, photo_keywords: Callable[[], list[str]], created: bool = False) -> Packet:
    """The packet with `path` as our only tag; the same object if it is so already.

    `photo_keywords` is asked only if the packet has no keywords. `created` says that the file is new.
    """
    earlier: tuple[str, ...] = ()
    if old := read_record(packet):
        ours = _our_paths(old)
        if old.tag == path and has_tag(packet, path) and (ours - {path}).isdisjoint(tree_paths(packet)):
            return packet
        packet, created = without_tag(packet)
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


def without_tag(packet: Packet) -> tuple[Packet, bool]:
    """The packet without anything of ours, and whether it is a file that we created and nobody has changed."""
    record = read_record(packet)
    if not record:
        return packet, False
    stripped = _strip(packet, record, keep=())
    if digest(stripped.data) == record.base:
        return stripped.edited(record.restore), record.created
    # The original form of a rebuilt list cannot be put back into a changed file, so the new form stays.
    return (_strip(packet, record, keep=record.rebuilt) if record.rebuilt else stripped), False


def _strip(packet: Packet, record: Record, keep: Collection[str]) -> Packet:
    copied = dict(record.copied)
    doomed = [prop for name, found in packet.properties.items() if name.startswith(NAMESPACE) for prop in found]
    descriptions = {prop.description for prop in doomed}
    splices = []
    for each in (SUBJECT, *TREES):
        unwanted = _our_entries(packet, record, each)
        rest = (entry for entry in each.entries(packet) if entry not in unwanted)
        if each.name in copied and each.name not in keep and _digest_of(rest) == copied[each.name]:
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


def _our_paths(record: Record) -> set[str]:
    return {record.tag, *record.earlier}.difference(record.own)


def _our_entries(packet: Packet, record: Record, where: KeywordList) -> set[str]:
    """The items of a list that are there because of us, whether we or a host wrote them."""
    ours = _our_paths(record)
    added = {where.spell(record.tag)} if where.name in record.added else set()
    if where is not SUBJECT:
        return added.union(map(where.spell, ours))
    # darktable writes every level of every tag into the flat list. A level stays if the user has a claim to it too.
    users = set(tree_paths(packet)) - ours
    derived = levels(ours) - levels(users) - set(record.own)
    return derived | (added - levels(users.difference(record.own)))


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
