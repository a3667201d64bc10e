"""Shares the native plugin's ledger, so that neither it nor the sync takes the other's work for the user's."""

import os
from collections.abc import Iterable

from eventrec.hosts.digikam.database import Image
from eventrec.hosts.digikam.rules import Delivery, Photo
from eventrec.hosts.ledger import Ledger

CATALOGUE = "digikam"


def with_plugins_delivery(photo: Photo, image: Image, ledger: Ledger) -> Photo:
    """The ledger does not say which database it is about, so it is believed only where digiKam shows a change."""
    last = photo.last or Delivery()
    if photo.held == last.tags | last.theirs or (tags := ledger.delivered(_path(image))) is None:
        return photo
    order = photo.wanted.order if set(tags) == photo.wanted.tags else last.order
    return photo._replace(last=Delivery(frozenset(tags), last.theirs, order))


def tell_plugin(deliveries: Iterable[tuple[Image, Delivery]], ledger: Ledger) -> None:
    ledger.record((_path(image), sorted(delivery.tags)) for image, delivery in deliveries if image.folder)


def _path(image: Image) -> str:
    return os.path.join(image.folder or "", image.name)
