"""Small photos and sidecars, made on the spot, and the daemon's way of tagging a folder."""

import os
import random
import struct

from lxml import etree
from PIL import Image

from eventrec.photos.kinds import is_sidecar
from eventrec.xmp.naming import NAMINGS, plan_sidecars
from eventrec.xmp.sidecar import set_tag
from eventrec.xmp.tag import Tag

WEDDING = Tag("Auto Events", "Wedding")
SKIING = Tag("Auto Events", "Skiing")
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


def photo(path, xmp=b"", exif=None, iptc=(), comment=None):
    """A picture that differs from name to name. `iptc` holds (dataset, bytes) pairs, for a JPEG."""
    picture = Image.frombytes("RGB", (64, 48), random.Random(os.fsencode(path.name)).randbytes(64 * 48 * 3))
    tags = Image.Exif()
    tags.update({0x010F: "Acme"} | (exif or {}))
    if comment:
        tags.get_ifd(0x8769)[0x9286] = comment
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


def tag_folder(folder, tag, naming=NAMINGS[0]):
    """Whether anything was written."""
    written = [set_tag(os.path.join(folder, name), plan, tag) for name, plan in plans(folder, naming).items()]
    return any(written)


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
    return {name: value for name, value in properties(data).items() if not name.startswith(ours)}


def resave(path, changes):
    """Save a sidecar as the hosts do: through Exiv2, which lays all of it out anew. None deletes a property."""
    import pyexiv2

    pyexiv2.set_log_level(4)
    with pyexiv2.ImageData(path.read_bytes()) as image:
        image.modify_xmp({f"Xmp.{name.replace(':', '.')}": value for name, value in changes.items()})
        path.write_bytes(image.get_bytes())


def save_in_darktable(path, *tags):
    """darktable writes its own tags into two lists, every level into the flat one, and leaves digiKam's stale."""
    flat = sorted({level for tag in tags for level in tag.split("|")})
    resave(
        path, {"darktable:xmp_version": "5", "dc:subject": flat or None, "lr:hierarchicalSubject": sorted(tags) or None}
    )
