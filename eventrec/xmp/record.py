"""What we added to a sidecar, kept in the sidecar itself. docs/sidecars.md specifies the format."""

import hashlib
import json
from typing import NamedTuple

from eventrec.metadata.packet import Packet, Splice, Unparsable, escape

NAMESPACE = "urn:eventrec:xmp/"
_VERSION = "1"


class Record(NamedTuple):
    tag: str
    base: str = ""  # digest of the packet without our additions
    created: bool = False  # the file is ours
    added: tuple[str, ...] = ()  # the lists that did not have the tag
    copied: tuple[tuple[str, str], ...] = ()  # the lists that we made, each with a digest of what we copied in
    rebuilt: tuple[str, ...] = ()  # the lists that we wrote again in a form that hosts read
    restore: tuple[Splice, ...] = ()  # turns the base into the original bytes
    own: tuple[str, ...] = ()  # the user's keywords that share a level with one of our tags
    earlier: tuple[str, ...] = ()  # our former tags, which a host may write back from its database

    def markup(self) -> str:
        details = self._asdict() | {
            "tag": None,
            "copied": dict(self.copied),
            "restore": [(start, end, text.decode()) for start, end, text in self.restore],
        }
        undo = json.dumps({key: value for key, value in details.items() if value}, separators=(",", ":"))
        fields = {"Version": _VERSION, "Tag": self.tag, "Undo": undo}
        return "".join(f"\n   <eventrec:{name}>{escape(text)}</eventrec:{name}>" for name, text in fields.items())


def read_record(packet: Packet) -> Record | None:
    tag = packet.text(NAMESPACE + "Tag")
    if packet.text(NAMESPACE + "Version") not in (None, _VERSION):
        raise Unparsable("a newer version of eventrec has tagged it", "Upgrade eventrec.")
    if tag is None:
        return None
    try:
        details = json.loads(packet.text(NAMESPACE + "Undo") or "")
        return Record(
            tag=tag.strip(),
            base=details["base"],
            created=details.get("created") is True,
            copied=tuple(details.get("copied", {}).items()),
            restore=tuple(
                Splice(int(start), int(end), text.encode()) for start, end, text in details.get("restore", ())
            ),
            **{key: tuple(map(str.strip, details.get(key, ()))) for key in ("added", "rebuilt", "own", "earlier")},
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise Unparsable(
            "its eventrec:Undo property is damaged", "Remove its eventrec properties with a text editor."
        ) from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
