"""An XMP packet that is edited by splicing its bytes, so that everything else stays exactly as it was.

A tree library would write the whole file again in its own style. Expat reports where each element lies instead.
Names are RDF names: the namespace followed by the local name, whatever prefix the file uses.
"""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, NoReturn
from xml.parsers import expat

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XML = "http://www.w3.org/XML/1998/namespace"
_KEPT_DEPTH = 24  # far below a face region's corners; anything deeper is only ever copied as bytes

_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_START_TAG = re.compile(rb"""<([^\s/>]+)(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>""")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](iso-8859-\d+|latin-?1|windows-125\d)["']""", re.I)
_NOT_XML_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Unparsable(Exception):
    """The bytes are not XMP that can be edited safely. The message gives the cause."""

    def __init__(self, cause: str, next_step: str = "Save it again from your photo manager, or move it away.") -> None:
        super().__init__(cause)
        self.next_step = next_step


class Splice(NamedTuple):
    """Replace the bytes from `start` to `end` by `text`."""

    start: int
    end: int
    text: bytes = b""


class Element:
    __slots__ = ("attributes", "children", "close", "name", "namespaces", "start", "text")

    def __init__(self, name: str, attributes: dict[str, str], namespaces: dict[str, str], start: int) -> None:
        self.name = name
        self.attributes = attributes
        self.namespaces = namespaces  # all prefixes in scope; "" is the default namespace
        self.start = start
        self.close = start  # where the end tag starts
        self.text = ""
        self.children: list[Element] = []


class Property(NamedTuple):
    """A top-level property. RDF allows it to be an element or, without one, an attribute of its description."""

    name: str
    description: Element
    element: Element | None

    @property
    def text(self) -> str:
        return self.element.text if self.element else self.description.attributes[self.name]

    @property
    def is_blank(self) -> bool:
        return _is_blank(self.element) if self.element else not self.text.strip()


class Packet:
    """Parsed UTF-8 XMP. Methods that edit return splices, which `edited` applies."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.rdf = _parse(data)
        self._spelled: dict[Element, dict[str, re.Match[bytes]]] = {}
        self.properties: dict[str, list[Property]] = {}
        for description in self.rdf.children:
            for name in description.attributes:
                if not name.startswith((RDF, XML)) and ":" in name:
                    self.properties.setdefault(name, []).append(Property(name, description, None))
            for child in description.children:
                self.properties.setdefault(child.name, []).append(Property(child.name, description, child))

    @property
    def about(self) -> str:
        """What the descriptions describe. Exiv2 rejects a packet in which they differ."""
        return self.rdf.children[0].attributes.get(RDF + "about", "") if self.rdf.children else ""

    def text(self, name: str) -> str | None:
        found = self.properties.get(name)
        return found[0].text if found else None

    def edited(self, splices: Iterable[Splice]) -> "Packet":
        pieces: list[bytes] = []
        position = 0
        for start, end, text in sorted(splices):
            pieces += self.data[position:start], text
            position = max(position, end)  # a cut may lie inside a larger one
        return Packet(b"".join((*pieces, self.data[position:]))) if pieces else self

    def cut_element(self, element: Element) -> Splice:
        """Remove an element with the white space before it: the exact inverse of `append`."""
        start = element.start
        while self.data[start - 1] in b" \t\r\n":
            start -= 1
        return Splice(start, self._end(element))

    def cut(self, prop: Property) -> Splice:
        return self.cut_element(prop.element) if prop.element else Splice(*self._attribute(prop).span())

    def emptied_by(self, doomed: Collection[Property]) -> set[Element]:
        """The descriptions that have no other properties than these."""
        gone = set(doomed)
        in_use = {prop.description for found in self.properties.values() for prop in found if prop not in gone}
        return {prop.description for prop in gone} - in_use

    def descriptions_of(self, props: Iterable[Property], about: str = "") -> str:
        """Markup that holds these properties in their own spelling, for another packet."""
        grouped: dict[Element, list[Property]] = {}
        for prop in props:
            grouped.setdefault(prop.description, []).append(prop)
        markup = ""
        for description, members in grouped.items():
            attributes = "".join(self.markup(prop) for prop in members if not prop.element)
            elements = "".join(self.markup(prop) for prop in members if prop.element)
            used = {
                prefix: uri
                for prefix, uri in description.namespaces.items()
                if not prefix or uri == RDF or f"{prefix}:" in attributes or f"{prefix}:" in elements
            }
            markup += description_markup(used, elements, attributes, about)
        return markup

    def cut_declarations(self, description: Element, namespace: str) -> list[Splice]:
        found = self._attributes(description)
        return [Splice(*each.span()) for each in found if _declares(each) and each[2][1:-1] == namespace.encode()]

    def markup(self, prop: Property) -> str:
        """The property as the file spells it, with the white space before it."""
        start, end, _ = self.cut(prop)
        return self.data[start:end].decode()

    def set_text(self, prop: Property, text: str) -> Splice:
        if prop.element:
            return Splice(self._start_tag(prop.element).end(), prop.element.close, escape(text).encode())
        return Splice(*self._attribute(prop).span(2), quote(text).encode())

    def append(self, parent: Element, markup: str) -> Splice:
        """Add markup after the last child, in the file's own line endings. The parent must have an end tag."""
        end = self._end(parent.children[-1]) if parent.children else self._start_tag(parent).end()
        return Splice(end, end, markup.replace("\n", "\r\n" if b"\r\n" in self.data else "\n").encode())

    def append_items(self, array: Element, texts: Iterable[str]) -> Splice:
        """Add items to an array that has some already, indented like the last."""
        last = array.children[-1]
        start, end, _ = self.cut_element(last)
        prefix, colon, _ = self._start_tag(array)[1].rpartition(b":")
        name = prefix + colon + b"li"
        indent = self.data[start : last.start]
        return Splice(
            end, end, b"".join(b"%s<%s>%s</%s>" % (indent, name, escape(each).encode(), name) for each in texts)
        )

    def opened(self, element: Element) -> list[Splice]:
        """Turn <a/> into <a></a>, so that it can take children."""
        tag = self._start_tag(element)
        return [Splice(tag.end() - 2, tag.end(), b"></%s>" % tag[1])] if tag[0].endswith(b"/>") else []

    def _start_tag(self, element: Element) -> re.Match[bytes]:
        tag = _START_TAG.match(self.data, element.start)
        assert tag, "expat has accepted this tag"
        return tag

    def _end(self, element: Element) -> int:
        tag = self._start_tag(element)
        return tag.end() if tag[0].endswith(b"/>") else self.data.index(b">", element.close) + 1

    def _attributes(self, element: Element) -> Iterator[re.Match[bytes]]:
        return _ATTRIBUTE.finditer(self.data, *self._start_tag(element).span())

    def _attribute(self, prop: Property) -> re.Match[bytes]:
        description = prop.description
        if description not in self._spelled:
            spelled = (each for each in self._attributes(description) if not _declares(each))
            self._spelled[description] = dict(zip(description.attributes, spelled, strict=True))
        return self._spelled[description][prop.name]


def read_leniently(data: bytes) -> Packet | None:
    """For XMP that is only read. None if it cannot be."""
    try:
        return Packet(data.decode(encoding_of(data), "replace").lstrip().encode()) if data else None
    except (Unparsable, LookupError):
        return None


def encoding_of(data: bytes) -> str:
    """The codec that turns a sidecar into text and back, byte-order mark included."""
    if data.startswith((codecs.BOM_UTF16_LE, b"<\0")):
        return "utf-16-le"
    if data.startswith((codecs.BOM_UTF16_BE, b"\0<")):
        return "utf-16-be"
    declared = _DECLARED_ENCODING.match(data)
    return declared[1].decode() if declared else "utf-8"


def clean(text: str) -> str:
    """Text without the characters that XML cannot hold."""
    return _NOT_XML_TEXT.sub("", text)


def escape(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("\r", "&#xD;").replace("\n", "&#xA;").replace("\t", "&#x9;")


def quote(text: str) -> str:
    return '"' + escape(text).replace('"', "&quot;") + '"'


def array_markup(name: str, kind: str, items: Iterable[str]) -> str:
    """A property that holds a Bag, a Seq, or an Alt in the default language."""
    language = ' xml:lang="x-default"' if kind == "Alt" else ""
    lines = "".join(f"\n     <rdf:li{language}>{escape(item)}</rdf:li>" for item in items)
    return f"\n   <{name}>\n    <rdf:{kind}>{lines}\n    </rdf:{kind}>\n   </{name}>"


def description_markup(namespaces: dict[str, str], elements: str, attributes: str = "", about: str = "") -> str:
    """An rdf:Description. `namespaces` must give a prefix to RDF, unless "rdf" is in scope already."""
    rdf = next((prefix for prefix, uri in namespaces.items() if prefix and uri == RDF), "rdf")
    declared = "".join(f"\n    xmlns{prefix and ':'}{prefix}={quote(uri)}" for prefix, uri in namespaces.items())
    return f"\n  <{rdf}:Description {rdf}:about={quote(about)}{declared}{attributes}>{elements}\n  </{rdf}:Description>"


def _is_blank(element: Element) -> bool:
    has_values = any(not name.startswith(XML) for name in element.attributes)
    return not has_values and not element.text.strip() and all(map(_is_blank, element.children))


def _declares(attribute: re.Match[bytes]) -> bool:
    return attribute[1].partition(b":")[0] == b"xmlns"


def _refuse_doctype(*_: object) -> NoReturn:
    raise Unparsable("it has a DOCTYPE, which XMP does not allow")  # and without one there are no entities


def _parse(data: bytes) -> Element:
    """The rdf:RDF element."""
    parser = expat.ParserCreate("utf-8", namespace_separator="")
    stack = [Element("", {}, {}, 0)]
    declared: dict[str, str] = {}
    found: list[Element] = []
    depth = 0

    def declare(prefix: str | None, uri: str | None) -> None:
        declared[prefix or ""] = uri or ""

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth <= _KEPT_DEPTH:
            parent = stack[-1]
            namespaces = parent.namespaces | declared if declared and depth <= 3 else parent.namespaces
            element = Element(name, attributes, namespaces, parser.CurrentByteIndex)
            parent.children.append(element)
            stack.append(element)
            if depth <= 2 and name == RDF + "RDF":
                found.append(element)
        declared.clear()

    def end(_: str) -> None:
        nonlocal depth
        if depth <= _KEPT_DEPTH:
            stack.pop().close = parser.CurrentByteIndex
        depth -= 1

    def characters(text: str) -> None:
        if depth <= _KEPT_DEPTH and not stack[-1].children:
            stack[-1].text += text

    parser.buffer_text = True
    parser.buffer_size = max(len(data), 1)  # one call for each text, however long
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartNamespaceDeclHandler = declare
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = characters
    try:
        parser.Parse(data.rstrip(b"\0"), True)  # some writers store the C string's terminator
    except expat.ExpatError as error:
        raise Unparsable(f"its XML is broken at line {error.lineno}, {expat.ErrorString(error.code)}") from None
    finally:
        parser.StartElementHandler = parser.EndElementHandler = None  # they refer to the parser: free it now
    if len(found) != 1:
        raise Unparsable("it is XML, but not one XMP packet")
    return found[0]
