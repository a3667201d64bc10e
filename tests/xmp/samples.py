"""Small photos and sidecars, made on the spot, and the daemon's way of tagging a folder."""

import os
import random
import struct
from typing import NamedTuple

from lxml import etree
from PIL import Image

from eventrec.errors import SidecarError
from eventrec.metadata.keywords import all_keywords
from eventrec.photos.kinds import is_sidecar
from eventrec.xmp.editing import missing_tags, without_tags
from eventrec.xmp.naming import NAMINGS, plan_sidecars
from eventrec.xmp.planning import Planner
from eventrec.xmp.reading import explained, read_sidecar
from eventrec.xmp.record import Stamp, read_record
from eventrec.xmp.sidecar import observe, write_stamp

WEDDING = "Auto Events|Wedding"
SKIING = "Auto Events|Skiing"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "stRef": "http://ns.adobe.com/xap/1.0/sType/ResourceRef#",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "darktable": "http://darktable.sf.net/",
}


def array(name, *items, kind="Bag"):
    language = ' xml:lang="x-default"' if kind == "Alt" else ""
    lines = "".join(f"\n     <rdf:li{language}>{item}</rdf:li>" for item in items)
    return f"\n   <{name}>\n    <rdf:{kind}>{lines}\n    </rdf:{kind}>\n   </{name}>"


def packet(*elements, attributes=""):
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">\n'
        f'  <rdf:Description rdf:about="" {declared} {attributes}>{"".join(elements)}</rdf:Description>\n'
        " </rdf:RDF>\n</x:xmpmeta>\n"
    ).encode()


def faces(count):
    regions = "".join(
        f'<rdf:li rdf:parseType="Resource"><mwg-rs:Name>Guest {n}</mwg-rs:Name><mwg-rs:Type>Face</mwg-rs:Type>'
        f'<mwg-rs:Area stArea:x="{(n + 1) / 16}" stArea:y="0.5" stArea:w="0.0625" stArea:h="0.25"/></rdf:li>'
        for n in range(count)
    )
    listed = f"<mwg-rs:RegionList><rdf:Bag>{regions}</rdf:Bag></mwg-rs:RegionList>"
    return f'<mwg-rs:Regions rdf:parseType="Resource">{listed}</mwg-rs:Regions>'


def photo(path, xmp=b"", exif=None, iptc=(), comment=None, taken=None):
    """A picture that differs from name to name. `iptc` holds (dataset, bytes) pairs, for a JPEG."""
    picture = Image.frombytes("RGB", (64, 48), random.Random(os.fsencode(path.name)).randbytes(64 * 48 * 3))
    tags = Image.Exif()
    tags.update({0x010F: "Acme"} | (exif or {}))
    if comment:
        tags.get_ifd(0x8769)[0x9286] = comment
    if taken:
        tags.get_ifd(0x8769).update({0x9003: taken, 0x9011: "+02:00"})
    picture.save(path, format=Image.registered_extensions().get(path.suffix.lower(), "JPEG"), xmp=xmp, exif=tags)
    if iptc:
        records = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(text)) + text for number, text in iptc)
        block = (
            b"Photoshop 3.0\0"
            + b"8BIM\4\4\0\0"
            + struct.pack(">I", len(records))
            + records
            + b"\0" * (len(records) % 2)
        )
        data = path.read_bytes()
        path.write_bytes(data[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + data[2:])
    return path


def plans(folder, naming=NAMINGS[0]):
    names = [name for name in os.listdir(folder) if not name.startswith(".")]
    return plan_sidecars([name for name in names if not is_sidecar(name)], list(filter(is_sidecar, names)), naming)


def set_tag(path, plan, tag):
    """`tag` is a path, a Stamp or None."""
    return write_stamp(path, plan, Stamp((tag,)) if isinstance(tag, str) else tag).changed


def seen(path, naming=NAMINGS[0]):
    return observe(str(path), plans(path.parent, naming)[path.name])


class SidecarTags(NamedTuple):
    ours: str | None
    erased: bool
    keywords: tuple[str, ...]


def read_tags(sidecar):
    """What one sidecar holds, whatever its photo: our first tag if all are there, and every other keyword."""
    with explained(sidecar):
        found = read_sidecar(sidecar)[1]
        record = read_record(found)
        erased = bool(record and missing_tags(found, record))
        ours = record.stamp.tags[0] if record and record.stamp.tags and not erased else None
        return SidecarTags(ours, erased, tuple(all_keywords(without_tags(found, record)[0])))


def tag_folder(folder, tag, naming=NAMINGS[0]):
    """Whether anything was written."""
    written = [set_tag(os.path.join(folder, name), plan, tag) for name, plan in plans(folder, naming).items()]
    return any(written)


def refusals(folder, tag=WEDDING, naming=NAMINGS[0]):
    """Tag a folder with every guard on. The result has the reason for each file that got no sidecar."""
    reasons = {}
    for name, plan in Planner(naming).plans(str(folder)).items():
        try:
            reasons[name] = write_stamp(os.path.join(folder, name), plan, Stamp((tag,))).withheld
        except SidecarError as error:
            reasons[name] = str(error)
    return {name: reason for name, reason in reasons.items() if reason}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def properties(data):
    """The top-level properties as lxml sees them, independently of our parser: arrays as lists, structures as XML."""
    prefixes = {uri: prefix for prefix, uri in NAMESPACES.items()} | {"urn:eventrec:xmp/": "eventrec"}
    found = {}
    for description in next(etree.fromstring(data).iter(f"{{{RDF}}}RDF")).iterchildren("*"):
        values = list(description.items())
        for element in description.iterchildren("*"):
            if (
                element.find(f"{{{RDF}}}Description") is None
                and not element.attrib
                and not element.xpath("*/*/*|*/*/@*[local-name()!='lang']")
            ):
                items = element.xpath("*/*")
                values.append((element.tag, [item.text for item in items] if len(element) else element.text))
            else:
                values.append((element.tag, etree.tostring(element, method="c14n", exclusive=True)))
        for name, value in values:
            name = etree.QName(name)
            if name.namespace != RDF:
                found[f"{prefixes.get(name.namespace, name.namespace)}:{name.localname}"] = value
    return found


def foreign(data):
    """The properties that tagging must leave alone."""
    ours = ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList", "eventrec:")
    return {
        name: value
        for name, value in properties(data).items()
        if not name.startswith(ours) and not name.endswith(":LastKeywordXMP")
    }


def resave(path, changes):
    """Save a sidecar as the hosts do: through Exiv2, which lays all of it out anew. None deletes a property."""
    import pyexiv2

    pyexiv2.set_log_level(4)
    pyexiv2.registerNs(NAMESPACES["darktable"], "darktable")
    with pyexiv2.ImageData(path.read_bytes()) as image:
        image.clear_exif(), image.clear_iptc()  # or Exiv2 would convert a deleted property back from these
        image.modify_xmp({f"Xmp.{name.replace(':', '.')}": value for name, value in changes.items()})
        path.write_bytes(image.get_bytes())


def save_in_darktable(path, *tags):
    """darktable writes its own tags into two lists, every level into the flat one, and leaves digiKam's stale."""
    flat = sorted({level for tag in tags for level in tag.split("|")})
    resave(
        path, {"darktable:xmp_version": "5", "dc:subject": flat or None, "lr:hierarchicalSubject": sorted(tags) or None}
    )
