"""digiKam's "Open With" entry: the review page, then a reread, then word of anything left to do by hand."""

import html
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from eventrec.client.api import Client
from eventrec.hosts import digikam
from eventrec.hosts.digikam_database import DigikamDatabase
from eventrec.hosts.digikam_settings import Settings
from eventrec.hosts.library import Library
from eventrec.hosts.places import eventrec_command
from eventrec.metadata.embedded import read_embedded
from eventrec.metadata.packet import Packet, Unparsable
from eventrec.uris import readable
from eventrec.wording import count
from eventrec.xmp.naming import short_name
from eventrec.xmp.seed import photo_source, seed_of

_BY_HAND = "To bring the tags in all the same, choose Album > Reread Metadata From Files."
_PROPERTIES = {
    "rating": "http://ns.adobe.com/xap/1.0/Rating",
    "caption": "http://purl.org/dc/elements/1.1/description",
    "title": "http://purl.org/dc/elements/1.1/title",
}


def review_for_digikam(paths: Sequence[Path]) -> None:
    photos = [str(path.absolute()) for path in paths]
    review = subprocess.run([*eventrec_command(), "review", *photos], stderr=subprocess.PIPE, errors="replace")
    notes = review.stderr.splitlines()[-1:] if review.returncode else []
    try:
        with Client() as client:
            notes += _update_digikam(client, photos)
    finally:
        if notes:
            _tell("\n\n".join(notes))


def _update_digikam(client: Client, photos: Sequence[str]) -> Iterator[str]:
    native = [host for host in digikam.installations() if not host.flatpak]
    if not native or not (service := _running_digikam()):
        return
    settings = Settings(native[0].settings)
    if not settings.reads_sidecars:
        yield f"digiKam ignores the sidecars that hold the tags. Switch on reading in {digikam.SIDECARS_PAGE}."
        return
    try:
        with closing(DigikamDatabase(settings)) as database:
            yield from _stale_tags(client, database, photos)
            danger = _danger_of_rereading(settings, database)
    except sqlite3.Error as error:
        danger = f"eventrec cannot see in its database whether that is safe ({error})."
    if danger:
        yield f"digiKam was not asked to reread the photos: {danger} {_BY_HAND}"
        return
    for action in ("album_read_metadata", "image_read_metadata"):  # some views have no album
        if "boolean true" in _dbus(service, "/Digikam", "org.kde.KMainWindow.activateAction", f"string:{action}"):
            return


def _stale_tags(client: Client, database: DigikamDatabase, photos: Sequence[str]) -> Iterator[str]:
    """A reread only adds tags."""
    library = Library(client, ())
    ours, held = library.our_tags(), database.tags_under(client.status().tag_root)
    for album in library.albums_of(photos)[0]:
        files = [(path, photo.tag) for path, photo in library.photos(album)]
        stale = [(tag, path) for path, wanted in files for tag in held.get(path, set()) & ours - {wanted}]
        for tag in sorted({tag for tag, _ in stale}):
            paths = [path for each, path in stale if each == tag]
            yield (
                f"digiKam keeps the old tag “{tag.replace('|', '/')}” on {count(len(paths), 'photo')} in "
                f"{os.path.dirname(paths[0])}. Select them there, right-click, and choose Remove Tag."
            )


def _danger_of_rereading(settings: Settings, database: DigikamDatabase) -> str:
    """The user may have moved on to any album meanwhile, so the whole library must be safe."""
    if settings.clears_on_reread:
        return "it is set to clear its database on a rescan, which drops what is not in the files."
    if settings.writes_only_photos:
        return f"it saves your work only in photos, so a sidecar may be out of date. {digikam.WRITE_SIDECARS}"
    for path, (kind, value) in database.users_work():
        if _in_file(path, kind) not in (None, value.strip()):
            return f"a reread replaces what differs from the files, such as your {kind} of {path}."
    return ""


def _in_file(photo: str, kind: str) -> str | None:
    """What digiKam would read: a sidecar's value before the photo's own."""
    packets = []
    for sidecar in (short_name(photo), f"{photo}.xmp"):
        with suppress(OSError, Unparsable):
            packets.append(Packet(Path(sidecar).read_bytes()))
    with suppress(OSError, Unparsable):
        packets.append(seed_of([photo_source(read_embedded(photo), own=True)]).packet)
    for found in (prop for packet in packets for prop in packet.properties.get(_PROPERTIES[kind], ())):
        if found.is_blank:
            continue
        languages = [item for array in found.element.children for item in array.children] if found.element else []
        return (languages[0].text if languages else found.text).strip()
    return None


def _running_digikam() -> str | None:
    names = _dbus("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
    return next(iter(re.findall(r'"(org\.kde\.digikam-\d+)"', names)), None)


def _dbus(service: str, *call: str) -> str:
    if not shutil.which("dbus-send"):
        return ""
    command = ["dbus-send", "--session", "--print-reply", f"--dest={service}", *call]
    return subprocess.run(command, capture_output=True, errors="replace").stdout


def _tell(text: str) -> None:
    """There is no terminal behind a desktop entry."""
    text = readable(text)
    print(text, file=sys.stderr)
    markup = html.escape(text, quote=False)
    for command in (
        ["kdialog", "--title", "eventrec", "--msgbox", f"<qt>{markup.replace(chr(10), '<br>')}</qt>"],
        ["zenity", "--info", "--title=eventrec", "--no-markup", f"--text={text}"],
        ["notify-send", "--urgency=critical", "eventrec", markup],
        ["xmessage", "-center", "-xrm", "*Text.wrap: word", "-geometry", "600x200", text],
    ):
        if shutil.which(command[0]):
            subprocess.run(command)
            return
