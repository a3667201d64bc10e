"""Which of a photo's properties belong in its sidecar, and how Exif's and IPTC's texts are spelled there."""

from collections.abc import Iterator, Sequence

from eventrec.metadata.containers.source import Exif
from eventrec.metadata.keywords import HIERARCHICAL, SUBJECT, TAGS_LIST
from eventrec.metadata.packet import RDF, Element, Packet, Property, array_markup, clean, escape
from eventrec.metadata.texts import Fields
from eventrec.photos.stated import exif_captures
from eventrec.xmp.editing import DARKTABLE

NAMESPACES = {
    "dc": SUBJECT.namespace,
    "lr": HIERARCHICAL.namespace,
    "digiKam": TAGS_LIST.namespace,
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
}


def full_name(short: str) -> str:
    prefix, _, local = short.partition(":")
    return NAMESPACES[prefix] + local


def _names(shorts: str) -> tuple[str, ...]:
    return tuple(map(full_name, shorts.split()))


# XMP property, its kind of array if any, and the fields that it is taken from, best first.
CONVERSIONS = (
    ("xmp:Rating", "", ("Rating", "RatingPercent")),
    ("dc:description", "Alt", ("Iptc.Caption", "UserComment", "ImageDescription")),
    ("dc:title", "Alt", ("Iptc.ObjectName",)),
    ("dc:creator", "Seq", ("Iptc.Byline", "Artist", "OwnerName")),
    ("dc:rights", "Alt", ("Iptc.Copyright", "Copyright")),
    ("photoshop:Headline", "", ("Iptc.Headline",)),
    ("photoshop:CaptionWriter", "", ("Iptc.Writer",)),
    ("photoshop:AuthorsPosition", "", ("Iptc.BylineTitle",)),
    ("photoshop:Credit", "", ("Iptc.Credit",)),
    ("photoshop:Source", "", ("Iptc.Source",)),
    ("photoshop:Urgency", "", ("Iptc.Urgency",)),
    ("photoshop:Instructions", "", ("Iptc.SpecialInstructions",)),
    ("photoshop:TransmissionReference", "", ("Iptc.TransmissionReference",)),
    ("photoshop:Category", "", ("Iptc.Category",)),
    ("photoshop:SupplementalCategories", "Bag", ("Iptc.SuppCategory",)),
    ("photoshop:City", "", ("Iptc.City",)),
    ("photoshop:State", "", ("Iptc.ProvinceState",)),
    ("photoshop:Country", "", ("Iptc.CountryName",)),
    ("Iptc4xmpCore:CountryCode", "", ("Iptc.CountryCode",)),
    ("Iptc4xmpCore:Location", "", ("Iptc.SubLocation",)),
)
NEW_IN_VERSION_2: tuple[str, ...] = ("Iptc.Source", "Iptc.Urgency", "RatingPercent", "OwnerName")
# darktable ignores these in a photo that has XMP, and digiKam reads them with a sidecar as without.
IGNORED_BESIDE_XMP: tuple[str, ...] = ("Rating", "RatingPercent")
DARKTABLE_LABELS = {"Red": 0, "Yellow": 1, "Green": 2, "Blue": 3, "Purple": 4}
_CAMERA_CAPTIONS = ("OLYMPUS DIGITAL CAMERA", "MINOLTA DIGITAL CAMERA", "KONICA MINOLTA DIGITAL CAMERA", "SONY DSC")

# These tuples hold the starts of names.
NEVER_COPIED = (
    # An exported JPEG carries the development that made it. From a sidecar, darktable would apply it a second time.
    DARKTABLE,
    "http://ns.adobe.com/camera-raw-settings/1.0/",
    # Pictures and pointers that belong inside the photo's file. darktable skips a name.xmp whose history starts
    # outside Lightroom.
    *_names("xmp:Thumbnails xmpMM:History photoshop:DocumentAncestors"),
    "http://ns.adobe.com/xmp/note/",
    "http://ns.google.com/photos/1.0/image/",
    "http://ns.google.com/photos/1.0/depthmap/",
    "http://ns.google.com/photos/1.0/audio/",
    "http://ns.google.com/photos/1.0/camera/hdrp_makernote",
    "http://ns.google.com/photos/1.0/camera/HdrPlusMakernote",
)
# How an editor put the file together. darktable cannot save a sidecar in which DerivedFrom is a structure.
OF_THE_DOCUMENT = _names(
    "xmpMM:DerivedFrom xmpMM:Ingredients xmpMM:Pantry xmpMM:Manifest xmpMM:Versions photoshop:TextLayers"
)
OF_THE_PICTURE = _names("tiff:Orientation tiff:ImageWidth tiff:ImageLength")
_ORIGINAL_DATES = _names("exif:DateTimeOriginal photoshop:DateCreated")
_LESSER_DATES = _names(
    "xmp:CreateDate xmp:ModifyDate xmp:MetadataDate exif:DateTimeDigitized exif:GPSTimeStamp tiff:DateTime"
)
_PLACE = _names("exif:GPS")
_LABELS = _names("digiKam:ColorLabel xmp:Label")
_ORIENTATION_TAG = 0x0112

_WRITTEN_ANEW_BY_DARKTABLE = _names("dc:description dc:title dc:creator dc:rights dc:publisher")
_EXPORTABLE_BYTES = 16 << 10  # a quarter of the JPEG segment into which all of an export's XMP must fit
_LONGEST_SORTED_ARRAY = 9


def left_out(exif: Exif | None) -> tuple[str, ...]:
    """What not to copy from the XMP of a photo with this Exif, or with None from that of another photo.

    Hosts go on reading Exif's date, place and orientation. A date in a sidecar makes Immich drop Exif's, zone and all.
    """
    names = NEVER_COPIED + OF_THE_DOCUMENT
    if exif is None:
        return names + OF_THE_PICTURE + _ORIGINAL_DATES + _LESSER_DATES + _PLACE
    capture, digitised = exif_captures(exif)
    if capture.taken is not None:
        names += _ORIGINAL_DATES
    if capture.taken is not None or digitised.taken is not None:
        names += _LESSER_DATES
    if capture.latitude is not None:
        names += _PLACE
    if _ORIENTATION_TAG in exif.main:
        names += _names("tiff:Orientation")
    return names


def exportable(extension: Packet, props: Sequence[Property]) -> list[Property]:
    """Those of a JPEG's extended XMP that leave darktable room to write an export's metadata. Neither host reads
    the extension, so leaving one out hides nothing."""
    kept, room = [], _EXPORTABLE_BYTES
    for prop in sorted(props, key=lambda prop: len(extension.markup(prop))):
        if prop.name not in _WRITTEN_ANEW_BY_DARKTABLE:
            room -= len(extension.markup(prop))
        if room >= 0 or prop.name in _WRITTEN_ANEW_BY_DARKTABLE:
            kept.append(prop)
    return kept


def stops_darktable(prop: Property) -> bool:
    """Whether darktable could not save a sidecar with this property, such as ten face regions.

    It sorts Exiv2's keys as text, which puts item 10 of an array before item 1. Only an array of plain texts has a
    single key.
    """
    return bool(prop.element and _has_long_array(prop.element))


def _has_long_array(element: Element) -> bool:
    items = element.children
    if len(items) > _LONGEST_SORTED_ARRAY and items[0].name == RDF + "li":
        is_languages = element.name == RDF + "Alt"
        if any(item.children or len(item.attributes) > is_languages for item in items):
            return True
    return any(map(_has_long_array, items))


def keywords_in(fields: Fields) -> list[str]:
    return _meaningful([*fields.get("Iptc.Keywords", ()), *fields.get("XPKeywords", ())])


def has_exif_text(fields: Fields, name: str) -> bool:
    """Whether Exif has a value for this property."""
    keys = (key for each, _, keys in CONVERSIONS if each == name for key in keys if not key.startswith("Iptc."))
    return any(_meaningful(fields.get(key, ())) for key in keys)


def converted(fields: Fields, taken: set[str]) -> Iterator[str]:
    """Markup for the fields whose properties are not yet taken, which they then are."""
    for name, kind, keys in CONVERSIONS if fields else ():
        for key in filter(fields.__contains__, keys):
            if (values := _meaningful(fields[key])) and full_name(name) not in taken:
                taken.add(full_name(name))
                if kind:
                    yield array_markup(name, kind, values[:1] if kind == "Alt" else values)
                else:
                    yield f"\n   <{name}>{escape(_stars(values[0]) if key == 'RatingPercent' else values[0])}</{name}>"
                if key == "Iptc.Urgency" and taken.isdisjoint(_LABELS):
                    # digiKam takes IPTC's urgency for a rating, but XMP's for a colour label unless there is another.
                    yield "\n   <digiKam:ColorLabel>0</digiKam:ColorLabel>"
                    taken.update(_LABELS)


def _stars(percent: str) -> str:
    """Windows writes 1, 25, 50, 75 and 99 for one to five stars."""
    return str((min(int(percent), 99) + 37) // 25) if percent.isdecimal() and int(percent) else "0"


def _meaningful(texts: Sequence[str]) -> list[str]:
    stripped = (clean(text).strip() for text in texts)
    return [text for text in stripped if text and text not in _CAMERA_CAPTIONS]
