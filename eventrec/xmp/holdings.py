"""Whether darktable's library holds more for a photo than importing it gave.

When darktable imports a photo again it reloads name.ext.xmp, and deletes from its library the history, masks, tags,
rating, colour labels and texts that the sidecar lacks. Such a photo must not be given that sidecar.
"""

from eventrec.metadata import exiv2
from eventrec.metadata.embedded import Embedded
from eventrec.metadata.keywords import levels
from eventrec.xmp.hosts import Holding
from eventrec.xmp.properties import DARKTABLE_LABELS, full_name
from eventrec.xmp.record import Stamp
from eventrec.xmp.seed import Seed


def would_be_lost(holding: Holding, photo: str, embedded: Embedded, seed: Seed, stamp: Stamp) -> bool:
    rating = (seed.packet.text(full_name("xmp:Rating")) or "").strip()
    stars = int(rating) if rating.removeprefix("-").isdecimal() and holding.reads_rating else holding.initial_stars
    label = DARKTABLE_LABELS.get(seed.packet.text(full_name("xmp:Label")) or "")
    # darktable splits a keyword at its commas, and makes a tag of each that IPTC repeats from XMP.
    keywords = [*seed.keywords, *(part.strip() for keyword in seed.keywords for part in keyword.split(","))]
    repeated = levels(keywords).intersection(embedded.fields.get("Iptc.Keywords", ()))
    return (
        holding.developed
        or holding.stars != stars
        or not holding.labels <= {label}
        or not holding.tags <= {*keywords, *repeated, *stamp.tags}
        or not _are_the_photos(holding.texts, photo)
    )


def _are_the_photos(texts: frozenset[str], photo: str) -> bool:
    """darktable takes texts from many places, maker notes among them, and has them as Exiv2 prints them."""
    return not texts or {text.strip() for text in texts} <= exiv2.all_texts(photo)
