"""Putting our tags into a packet and taking them out again. No files here."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from eventrec.metadata.copies import NAMESPACE, digest
from eventrec.metadata.keywords import (
    CATALOG_SETS,
    HIERARCHICAL,
    LISTS,
    MICROSOFT,
    SUBJECT,
    TAGS_LIST,
    KeywordList,
    all_keywords,
    comparable,
    levels,
    tree_paths,
)
from eventrec.metadata.packet import RDF, Packet, Splice, description_markup
from eventrec.xmp.record import Record, cut_comments, mark, read_record

DARKTABLE = "http://darktable.sf.net/"
_REMEMBERED_TAGS = 32


def saved_by_darktable(packet: Packet) -> bool:
    return DARKTABLE + "xmp_version" in packet.properties


def missing_tags(packet: Packet, record: Record) -> list[str]:
    """Those that a list lacks. Every list counts, since each host updates only some of them."""
    lists = [(each, each.entries(packet)) for each in _tag_lists(packet, record.stand_in)]
    return [tag for tag in record.stamp.tags if any(each.spell(tag) not in entries for each, entries in lists)]


def former_tags(packet: Packet, record: Record) -> set[str]:
    """Those that a host has written back from its database."""
    marks = set(record.earlier).difference(record.own)
    return {path for path in tree_paths(packet) if mark(path) in marks} if marks else set()


def may_inherit(packet: Packet) -> bool:
    """Whether darktable may have put our tags here from its library, where our record does not follow."""
    return saved_by_darktable(packet) and not read_record(packet) and bool(tree_paths(packet))


def inherit(packet: Packet, origin: Record, imported_flat: bool) -> Record | None:
    """The record for a sidecar that darktable made from one with the record `origin`, if a tag of ours came along.

    `imported_flat`: from a name.xmp, darktable takes each flat keyword as a tag of its own, ours too.
    """
    if _our_paths(packet, origin).isdisjoint(HIERARCHICAL.entries(packet)):
        return None
    flat = sorted(_added_entries(origin, SUBJECT)) if imported_flat else []
    return Record(origin.stamp, own=origin.own, earlier=(*origin.earlier, *map(mark, flat)))


def with_tags(packet: Packet, draft: Record, keywords: Sequence[str], old: Record | None) -> Packet:
    """Add the draft's tags, and its record once completed, to a packet that has nothing of ours.

    A list that we have to make starts with `keywords`, or it would hide them. `old` is the record that was here.
    """
    tags = draft.stamp.tags
    lists = {each: each.entries(packet) for each in _tag_lists(packet, draft.stand_in)} if tags else {}
    missing = [each for each in lists if not each.array(packet)]
    repairs = [packet.cut(prop) for each in missing for prop in each.properties(packet)] + packet.opened(packet.rdf)
    base = packet.edited(repairs)

    splices, new_lists, added, copied = [], "", {}, {}
    for each, present in lists.items():
        entries = present or [each.spell(keyword) for keyword in keywords]
        new = {place: entry for place, tag in enumerate(tags) if (entry := each.spell(tag)) not in entries}
        if new:
            added[each.name] = tuple(new)
        if each in missing:
            new_lists += each.markup([*entries, *new.values()])
            copied[each.name] = _digest_of(entries)
        elif new and (array := each.array(base)):
            splices.append(base.append_items(array, dict.fromkeys(new.values())))

    earlier = _earlier(old, tags) if old else ()
    our_levels, known = levels(tags), {*earlier, *(old.own if old else ())}
    own = (each for each in keywords if not our_levels.isdisjoint(each.split("|")) or (known and mark(each) in known))
    record = draft._replace(
        base=digest(base.data),
        added=added,
        copied=copied,
        rebuilt=tuple(each.name for each in missing if lists[each]),
        restore=_inverse(packet, repairs),
        own=tuple(map(mark, own)),
        earlier=earlier,
    )
    namespaces = {} if base.rdf.namespaces.get("rdf") == RDF else {"rdf": RDF}
    namespaces |= {each.prefix: each.namespace for each in missing} | {"eventrec": NAMESPACE}
    splices.append(base.append(base.rdf, description_markup(namespaces, new_lists + record.markup(), about=base.about)))
    return base.edited(splices)


def without_tags(packet: Packet, record: Record | None) -> tuple[Packet, bool]:
    """The packet without our tags and record, and whether it is a file that we created and nobody has changed."""
    if not record:
        return packet, False
    stripped = _strip(packet, record, partial(_added_entries, record), keep=())
    if digest(stripped.data) == record.base:
        return stripped.edited(record.restore), record.created
    # Someone has saved the file since. The original form of a rebuilt list has no place in it, so the new form stays.
    keep = {*record.rebuilt, *(each.name for each in _taken_over(packet, record))}
    return _strip(packet, record, partial(_our_entries, packet, record), keep), False


def derived_lists_are_stale(packet: Packet, record: Record) -> bool:
    """Whether a list that we made from the user's other lists no longer has their keywords, and so hides them."""
    made = [each for each in LISTS if each.name in record.copied and each.name not in record.rebuilt]
    if not made or not any(each.properties(packet) for each in LISTS if each not in made):
        return False
    base = without_tags(packet, record)[0]
    keywords = all_keywords(base)
    ours = (each for each in made if not each.properties(base))
    return any(record.copied[each.name] != _digest_of(map(each.spell, keywords)) for each in ours if keywords)


def _tag_lists(packet: Packet, stand_in: bool) -> list[KeywordList]:
    """The lists that get our tags.

    digiKam prefers its own list, then Microsoft's. We make neither: darktable leaves them stale, and exports them with
    the user's private tags. A stand-in has no flat list, of which darktable would make tags of their own.
    """
    lists = [HIERARCHICAL] if stand_in and not SUBJECT.entries(packet) else [SUBJECT, HIERARCHICAL]
    if TAGS_LIST.entries(packet):
        lists.append(TAGS_LIST)
    if MICROSOFT.entries(packet) and not TAGS_LIST.is_sequence(packet):  # digiKam skips its own in any other form
        lists.append(MICROSOFT)
    return lists


def _earlier(old: Record, tags: Sequence[str]) -> tuple[str, ...]:
    marks = dict.fromkeys((*old.earlier, *map(mark, old.stamp.tags)))
    current = {*old.own, *map(mark, tags)}
    return tuple(each for each in marks if each not in current)[-_REMEMBERED_TAGS:]


def _taken_over(packet: Packet, record: Record) -> tuple[KeywordList, ...]:
    """The lists that a host now keeps up to date. If we made them, they are no longer ours to remove."""
    if not _our_paths(packet, record).isdisjoint(CATALOG_SETS.paths(packet)):  # only digiKam puts them there
        return LISTS
    return (SUBJECT, HIERARCHICAL) if saved_by_darktable(packet) else ()


def _strip(packet: Packet, record: Record, ours_in: Callable[[KeywordList], set[str]], keep: Collection[str]) -> Packet:
    doomed = [prop for name, found in packet.properties.items() if name.startswith(NAMESPACE) for prop in found]
    descriptions = {prop.description for prop in doomed}
    splices = cut_comments(packet)
    for each in LISTS:
        if not each.properties(packet):
            continue
        unwanted = ours_in(each)
        if each.name not in keep and _is_our_copy(packet, record, each, unwanted):
            doomed += each.properties(packet)
        else:
            splices += each.cut_entries(packet, unwanted)
    emptied = descriptions & packet.emptied_by(doomed)
    splices += [packet.cut(prop) for prop in doomed if prop.description not in emptied]
    splices += map(packet.cut_element, emptied)
    for description in descriptions - emptied:
        splices += packet.cut_declarations(description, NAMESPACE)
    return packet.edited(splices)


def _is_our_copy(packet: Packet, record: Record, where: KeywordList, ours: set[str]) -> bool:
    """Whether we made this list and it has the keywords that we copied in, and no others."""
    copied = record.copied.get(where.name)
    return bool(copied) and copied == _digest_of(set(where.entries(packet)) - ours)


def _our_paths(packet: Packet, record: Record) -> set[str]:
    return {tag for tag in record.stamp.tags if mark(tag) not in record.own} | former_tags(packet, record)


def _added_entries(record: Record, where: KeywordList) -> set[str]:
    places = record.added.get(where.name, ())
    return {where.spell(tag) for place, tag in enumerate(record.stamp.tags) if place in places}


def _our_entries(packet: Packet, record: Record, where: KeywordList) -> set[str]:
    """The items of a list that are there because of us, whether we or a host wrote them."""
    ours = _our_paths(packet, record)
    added = _added_entries(record, where)
    if where is not SUBJECT:
        return added.union(map(where.spell, ours))
    # darktable writes every level of every tag into the flat list. A level stays if the user has a claim to it too.
    paths = tree_paths(packet)
    users = set(map(comparable, paths)).difference(map(comparable, ours))
    since = users.difference(comparable(path) for path in paths if mark(path) in record.own)
    derived = {level for level in levels(ours) - levels(users) if mark(level) not in record.own}
    return derived | (added - levels(since))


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
