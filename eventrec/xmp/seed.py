"""The start of a new sidecar. Both hosts show a sidecar in place of the photo's own metadata, so it must hold that."""

from collections.abc import Iterator, Sequence

from eventrec.metadata import exiv2
from eventrec.metadata.embedded import Embedded
from eventrec.metadata.keywords import HIERARCHICAL, SUBJECT, TREES, merge, tree_paths
from eventrec.metadata.packet import (
    RDF,
    Element,
    Packet,
    Property,
    Unparsable,
    array_markup,
    clean,
    description_markup,
    escape,
)
from eventrec.metadata.texts import Fields
from eventrec.xmp.editing import DARKTABLE, without_tag

_NAMESPACES = {
    "dc": SUBJECT.namespace,
    "lr": HIERARCHICAL.namespace,
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
}
_IPTC, _EXIF, _COMMENT = "Iptc.", "", "UserComment"

# XMP property, its kind of array if any, and the fields that it is taken from, best first.
_CONVERSIONS = (
    ("xmp:Rating", "", (_EXIF + "Rating",)),
    ("dc:description", "Alt", (_IPTC + "Caption", _EXIF + "ImageDescription", _COMMENT, _EXIF + "XPComment")),
    ("dc:title", "Alt", (_IPTC + "ObjectName", _EXIF + "XPTitle")),
    ("dc:creator", "Seq", (_IPTC + "Byline", _EXIF + "Artist", _EXIF + "XPAuthor")),
    ("dc:rights", "Alt", (_IPTC + "Copyright", _EXIF + "Copyright")),
    ("photoshop:Headline", "", (_IPTC + "Headline",)),
    ("photoshop:CaptionWriter", "", (_IPTC + "Writer",)),
    ("photoshop:AuthorsPosition", "", (_IPTC + "BylineTitle",)),
    ("photoshop:Credit", "", (_IPTC + "Credit",)),
    ("photoshop:Source", "", (_IPTC + "Source",)),
    ("photoshop:Instructions", "", (_IPTC + "SpecialInstructions",)),
    ("photoshop:TransmissionReference", "", (_IPTC + "TransmissionReference",)),
    ("photoshop:Category", "", (_IPTC + "Category",)),
    ("photoshop:SupplementalCategories", "Bag", (_IPTC + "SuppCategory",)),
    ("photoshop:City", "", (_IPTC + "City",)),
    ("photoshop:State", "", (_IPTC + "ProvinceState",)),
    ("photoshop:Country", "", (_IPTC + "CountryName",)),
    ("Iptc4xmpCore:CountryCode", "", (_IPTC + "CountryCode",)),
    ("Iptc4xmpCore:Location", "", (_IPTC + "SubLocation",)),
)
_CAMERA_CAPTIONS = ("OLYMPUS DIGITAL CAMERA", "MINOLTA DIGITAL CAMERA", "KONICA MINOLTA DIGITAL CAMERA", "SONY DSC")

_NEVER_COPIED = (
    # An exported JPEG carries the development that made it. From a sidecar, darktable would apply it a second time.
    DARKTABLE,
    "http://ns.adobe.com/camera-raw-settings/1.0/",
    # Pictures and pointers that belong inside the photo's file.
    "http://ns.adobe.com/xap/1.0/Thumbnails",
    "http://ns.adobe.com/xap/1.0/mm/History",  # darktable skips a name.xmp whose history starts outside Lightroom
    "http://ns.adobe.com/xmp/note/",
    "http://ns.adobe.com/photoshop/1.0/DocumentAncestors",
    "http://ns.google.com/photos/1.0/image/",
    "http://ns.google.com/photos/1.0/depthmap/",
    "http://ns.google.com/photos/1.0/audio/",
    "http://ns.google.com/photos/1.0/camera/hdrp_makernote",
    "http://ns.google.com/photos/1.0/camera/HdrPlusMakernote",
    # These are merged instead.
    *(each.namespace + each.name for each in (SUBJECT, *TREES)),
    "http://ns.microsoft.com/photo/1.0LastKeywordXMP",
)
_NOT_FROM_OTHER_FILES = tuple(
    f"http://ns.adobe.com/tiff/1.0/{name}" for name in ("Orientation", "ImageWidth", "ImageLength")
)

_START = f'<?xml version="1.0" encoding="UTF-8"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">'
_END = "\n </rdf:RDF>\n</x:xmpmeta>\n"


class Metadata:
    """The user's metadata in one sidecar or photo. `own` is false if that file describes another photo."""

    def __init__(self, packet: Packet | None, fields: Fields, own: bool) -> None:
        self.packet = without_tag(packet)[0] if packet else None
        self.fields = fields
        self.excluded = _NEVER_COPIED if own else _NEVER_COPIED + _NOT_FROM_OTHER_FILES
        self.paths = tree_paths(self.packet) if self.packet else []
        self.flat = SUBJECT.entries(self.packet) if self.packet else []
        windows = [keyword for text in fields.get(_EXIF + "XPKeywords", ()) for keyword in text.split(";")]
        self.flat += _meaningful([*fields.get(_IPTC + "Keywords", ()), *windows])

    @classmethod
    def of_photo(cls, embedded: Embedded, own: bool) -> "Metadata":
        try:
            return cls(
                Packet(embedded.packets[0]) if embedded.packets and exiv2.accepts(embedded.packets[0]) else None,
                embedded.fields,
                own,
            )
        except Unparsable:  # then no host shows it, and a sidecar hides nothing
            return cls(None, embedded.fields, own)


def keywords_of(sources: Sequence[Metadata]) -> list[str]:
    paths = (path for source in sources for path in source.paths)
    return merge(paths, (keyword for source in sources for keyword in source.flat))


def seeded(sources: Sequence[Metadata]) -> Packet:
    """A sidecar with all the sources' keywords, and each other property from the first source that has it."""
    taken: set[str] = set()
    descriptions, elements = "", ""
    for source in sources:
        descriptions += "".join(_copied(source, taken))
        elements += "".join(_converted(source.fields, taken))
    if keywords := keywords_of(sources):
        flat = [keyword for source in sources for keyword in source.flat]
        elements += SUBJECT.markup([*flat, *map(SUBJECT.spell, keywords)]) + HIERARCHICAL.markup(keywords)
    if elements:
        used = {prefix: uri for prefix, uri in _NAMESPACES.items() if f"<{prefix}:" in elements}
        descriptions += description_markup(used, elements)
    return Packet((_START + descriptions + _END).encode())


def _copied(source: Metadata, taken: set[str]) -> Iterator[str]:
    """The source's XMP properties in their own spelling, one description for each of its own."""
    if not source.packet:
        return
    wanted: dict[Element, list[Property]] = {}
    for name, (prop, *_) in source.packet.properties.items():
        if name not in taken and not name.startswith(source.excluded) and not prop.is_blank:
            taken.add(name)
            wanted.setdefault(prop.description, []).append(prop)
    for description, props in wanted.items():
        attributes = "".join(source.packet.markup(prop) for prop in props if not prop.element)
        elements = "".join(source.packet.markup(prop) for prop in props if prop.element)
        used = {
            prefix: uri
            for prefix, uri in description.namespaces.items()
            if not prefix or uri == RDF or f"{prefix}:" in attributes or f"{prefix}:" in elements
        }
        yield description_markup(used, elements, attributes)


def _converted(fields: Fields, taken: set[str]) -> Iterator[str]:
    for name, kind, keys in _CONVERSIONS if fields else ():
        values = next(filter(None, (_meaningful(fields[key]) for key in keys if key in fields)), None)
        prefix, _, local = name.partition(":")
        if values and _NAMESPACES[prefix] + local not in taken:
            taken.add(_NAMESPACES[prefix] + local)
            if kind:
                yield array_markup(name, kind, values[:1] if kind == "Alt" else values)
            else:
                yield f"\n   <{name}>{escape(values[0])}</{name}>"


def _meaningful(texts: Sequence[str]) -> list[str]:
    stripped = (clean(text).strip() for text in texts)
    return [text for text in stripped if text and text not in _CAMERA_CAPTIONS]
