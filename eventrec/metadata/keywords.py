"""The six properties in which photo managers keep keywords, and their spellings."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from eventrec.metadata.packet import RDF, Element, Packet, Property, Splice, Unparsable, array_markup


class KeywordList(NamedTuple):
    prefix: str
    namespace: str
    name: str
    kind: str
    separator: str

    def properties(self, packet: Packet) -> list[Property]:
        found = packet.properties.get(self.namespace + self.name, [])
        if self is MICROSOFT:  # Windows and ExifTool leave out the namespace's last slash
            return found + packet.properties.get(self.namespace[:-1] + self.name, [])
        return found

    def entries(self, packet: Packet) -> list[str]:
        """The list's items as they are spelled."""
        if self is ACDSEE:
            return ["|".join(path) for prop in self.properties(packet) for path in _category_paths(prop.text)]
        return [entry for prop in self.properties(packet) for entry in _entries(prop) if entry]

    def paths(self, packet: Packet) -> list[str]:
        """The list's items with "|" between their levels."""
        return [entry.replace(self.separator, "|") for entry in self.entries(packet)]

    def spell(self, path: str) -> str:
        if self is SUBJECT:
            return path.rpartition("|")[2].strip() or path
        if self.separator == "/":
            return path.replace("/", "\\").replace("|", "/")  # as digiKam does with a slash inside a name
        return path

    def markup(self, entries: Iterable[str]) -> str:
        return array_markup(f"{self.prefix}:{self.name}", self.kind, dict.fromkeys(entries))

    def array(self, packet: Packet) -> Element | None:
        """The array to which an item can be added, if the list is in a form that the hosts read."""
        found = self.properties(packet)
        if len(found) != 1 or not (array := _array(found[0])) or not any(_entries(found[0])):
            return None
        return array if array.name in (RDF + "Bag", RDF + "Seq") else None

    def is_sequence(self, packet: Packet) -> bool:
        array = self.array(packet)
        return bool(array and array.name == RDF + "Seq")

    def cut_entries(self, packet: Packet, unwanted: Collection[str]) -> list[Splice]:
        """Remove these items. A property that loses its last item goes too."""
        splices = []
        for prop in self.properties(packet):
            if self is ACDSEE:
                paths = _category_paths(prop.text)
                kept = [path for path in paths if "|".join(path) not in unwanted]
                if kept != paths:
                    splices.append(packet.set_text(prop, _categories(kept)) if kept else packet.cut(prop))
                continue
            doomed = [entry in unwanted for entry in _entries(prop)]
            if doomed and all(doomed):
                splices.append(packet.cut(prop))
            elif array := _array(prop):
                splices += [packet.cut_element(item) for item, goes in zip(array.children, doomed, strict=True) if goes]
        return splices


SUBJECT = KeywordList("dc", "http://purl.org/dc/elements/1.1/", "subject", "Bag", "|")
HIERARCHICAL = KeywordList("lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject", "Bag", "|")
TAGS_LIST = KeywordList("digiKam", "http://www.digikam.org/ns/1.0/", "TagsList", "Seq", "/")
MICROSOFT = KeywordList("MicrosoftPhoto", "http://ns.microsoft.com/photo/1.0/", "LastKeywordXMP", "Bag", "/")
CATALOG_SETS = KeywordList("mediapro", "http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets", "Bag", "|")
ACDSEE = KeywordList("acdsee", "http://ns.acdsee.com/iptc/1.0/", "categories", "", "|")

TREES = (HIERARCHICAL, TAGS_LIST, MICROSOFT, CATALOG_SETS, ACDSEE)
LISTS = (SUBJECT, *TREES)
LIST_NAMES = frozenset({*(each.namespace + each.name for each in LISTS), MICROSOFT.namespace[:-1] + MICROSOFT.name})


def levels(paths: Iterable[str]) -> set[str]:
    return {level for path in paths for level in path.split("|")}


def tree_paths(packet: Packet) -> list[str]:
    return [path for tree in TREES for path in tree.paths(packet)]


def merge(paths: Iterable[str], flat: Iterable[str]) -> list[str]:
    """Each keyword once. A flat keyword that is a level of a path is only that path's shadow."""
    unique: dict[str, str] = {}
    for path in paths:
        unique.setdefault(comparable(path), path)
    shadows = levels(unique)
    for keyword in flat:
        if comparable(keyword) not in shadows:
            unique.setdefault(comparable(keyword), keyword)
    return list(unique.values())


def all_keywords(packet: Packet) -> list[str]:
    return merge(tree_paths(packet), SUBJECT.entries(packet))


def comparable(path: str) -> str:
    """digiKam's list spells a slash inside a name as a backslash."""
    return path.replace("\\", "/")


def _array(prop: Property) -> Element | None:
    element = prop.element
    if not element:
        return None
    if not element.children and not any(name.startswith(RDF) for name in element.attributes):
        return None
    if len(element.children) != 1 or element.children[0].name not in (RDF + "Bag", RDF + "Seq", RDF + "Alt"):
        raise Unparsable("its keywords are in a form of RDF that photo managers do not write")
    return element.children[0]


def _entries(prop: Property) -> list[str]:
    array = _array(prop)
    return [_value(item).strip() for item in array.children] if array else [prop.text.strip()]


def _value(item: Element) -> str:
    """An item's text. One with qualifiers keeps it in rdf:value."""
    for child in item.children:
        if child.name in (RDF + "value", RDF + "Description"):
            return _value(child)
    return item.attributes.get(RDF + "value", item.text)


# ACDSee nests markup inside a text value. digiKam does not escape the names in it, so it is not always XML.
_CATEGORY = re.compile(r'<Category Assigned="(\d)">(.*?)(?=</?Categor|\Z)|</Category>', re.S)
_DEEPEST_CATEGORY = 64


def _category_paths(text: str) -> list[tuple[str, ...]]:
    paths = []
    trail: list[str] = []
    for token in _CATEGORY.finditer(text):
        if token[1] is None:
            del trail[-1:]
            continue
        trail.append(token[2].strip())
        if len(trail) > _DEEPEST_CATEGORY:
            raise Unparsable(f"its ACDSee categories are more than {_DEEPEST_CATEGORY} levels deep")
        if token[1] == "1" and trail[-1]:
            paths.append(tuple(trail))
    return paths


def _categories(paths: list[tuple[str, ...]]) -> str:
    def branches(tails: list[tuple[str, ...]]) -> str:
        below: dict[str, list[tuple[str, ...]]] = {}
        for tail in filter(None, tails):
            below.setdefault(tail[0], []).append(tail[1:])
        return "".join(
            f'<Category Assigned="{int(() in rest)}">{name}{branches(rest)}</Category>' for name, rest in below.items()
        )

    return f"<Categories>{branches(paths)}</Categories>"
