"""digiKam's "Open With" entry: the review page, and then word of how its answers reach digiKam."""

import html
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from eventrec.home import find_home
from eventrec.hosts.digikam.consent import agreed
from eventrec.hosts.digikam.installing import SYNC, system_copy
from eventrec.hosts.places import eventrec_command
from eventrec.uris import readable

_PLAIN_PUNCTUATION = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "…": "..."})


def review_for_digikam(paths: Sequence[Path]) -> None:
    photos = [str(path.absolute()) for path in paths]
    review = subprocess.run([*eventrec_command(), "review", *photos], stderr=subprocess.PIPE, errors="replace")
    if review.returncode and review.stderr.strip():
        _tell(review.stderr.strip().splitlines()[-1])
    elif not (agreed(find_home()) or system_copy()):
        _tell(f"{SYNC} to bring the tags in.")


def _tell(text: str) -> None:
    """There is no terminal behind a desktop entry."""
    text = readable(text)
    print(text, file=sys.stderr)
    markup = html.escape(text, quote=False)
    commands: list[list[str | bytes]] = [
        ["kdialog", "--title", "eventrec", "--msgbox", f"<qt>{markup.replace(chr(10), '<br>')}</qt>"],
        ["zenity", "--info", "--title=eventrec", "--no-markup", f"--text={text}"],
        ["notify-send", "--urgency=critical", "eventrec", markup],
        ["xmessage", "-center", "-xrm", "*Text.wrap: word", "-geometry", "600x200", _latin_1(text)],
    ]
    for command in commands:
        if shutil.which(command[0]):
            subprocess.run(command)
            return


def _latin_1(text: str) -> bytes:
    """xmessage takes each byte for a character of Latin-1, whatever the locale."""
    return text.translate(_PLAIN_PUNCTUATION).encode("latin-1", errors="replace")
