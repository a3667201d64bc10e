"""Installing the "Open With" entry and the native plugin."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from eventrec.errors import EventrecError
from eventrec.files import write_users_file
from eventrec.hosts.digikam_settings import Settings
from eventrec.hosts.lines import encode
from eventrec.hosts.places import (
    Installation,
    data_home,
    eventrec_command,
    find_installations,
    plugin_sources,
)

INSTALL = "Run “eventrec plugin install digikam”"
SIDECARS_PAGE = "Settings > Configure digiKam > Metadata > Sidecars"
WRITE_SIDECARS = f"In {SIDECARS_PAGE}, switch on “Write to sidecar files” for item and sidecar."

_ENTRY = "eventrec-review.desktop"
_LIBRARY = "Generic_Eventrec_Plugin.so"
_PLUGIN_FOLDERS = ("usr/lib*/qt6/plugins/digikam/generic", "usr/lib/*/qt6/plugins/digikam/generic")


def installations() -> list[Installation]:
    return find_installations("digikam", "digikamrc", "org.kde.digikam")


def install(host: Installation, source: Path | None) -> Iterator[str]:
    if host.flatpak:
        yield (
            "The digiKam Flatpak sees neither outside plugins nor “Open With” entries. Answer with “eventrec review”, "
            "then choose Album > Reread Metadata From Files. Or install your distribution's digiKam."
        )
        return
    for path, content in _files().items():
        write_users_file(path, content)
    yield "Installed “Review Event (eventrec)” in the “Open With” menu of digiKam's photos."
    if source:
        library = _build(source)
        folder = next(_plugin_folders(), Path("QT_PLUGINS/digikam/generic"))
        command = shlex.join(("sudo", "install", "-m644", str(library), str(folder)))
        yield f"Built the plugin. To put it where digiKam looks, run this and restart digiKam:\n  {command}"


def offer_sidecar_reading(host: Installation, agrees: Callable[[], bool]) -> Iterator[str]:
    settings = Settings(host.settings)
    if settings.reads_sidecars:
        return
    if not settings.path.exists():
        yield "digiKam has no settings yet. Start it once, quit it, and run this again to have it read sidecars."
    elif settings.writes_only_photos:
        yield f"Sidecar reading stays off: it would hide work that digiKam saves only in photos. {WRITE_SIDECARS}"
    elif agrees():
        settings.switch_on_reading()
        yield f"digiKam now reads sidecars. Its former settings are in {settings.backup}."
    else:
        yield "Sidecar reading stays off, so only the native plugin brings tags. Add --read-sidecars to switch it on."


def uninstall(host: Installation) -> Iterator[str]:
    if Settings(host.settings).restore_reading():
        yield f"Switched sidecar reading off again in {host.settings}."
    if host.flatpak:
        return
    present = [path for path in (*_files(), _own_folder() / _LIBRARY) if path.exists()]
    for path in present:
        path.unlink()
    if _own_folder().is_dir() and not any(_own_folder().iterdir()):
        _own_folder().rmdir()
    yield "Removed the “Open With” entry. Your tags stay." if present else "Not installed for digiKam."
    if copy := system_copy():
        yield f"The native plugin is now inactive for you. To delete it:\n  sudo rm {shlex.quote(str(copy))}"


def is_current() -> bool:
    return all(path.exists() and path.read_bytes() == content for path, content in _files().items())


def system_copy() -> Path | None:
    return next((folder / _LIBRARY for folder in _plugin_folders() if (folder / _LIBRARY).exists()), None)


def _plugin_folders() -> Iterator[Path]:
    return (folder for pattern in _PLUGIN_FOLDERS for folder in Path("/").glob(pattern))


def _own_folder() -> Path:
    return data_home() / "eventrec-digikam"


def _files() -> dict[Path, bytes]:
    command = eventrec_command()
    entry = (plugin_sources("digikam") / _ENTRY).read_bytes()
    return {
        data_home() / "applications" / _ENTRY: entry.replace(b"@COMMAND@", os.fsencode(" ".join(map(_word, command)))),
        _own_folder() / "command": encode("command", *command),
    }


def _word(text: str) -> str:
    """Quoted for a desktop entry's Exec key, where the value's own escapes come on top of the quoting."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", text)
    return '"' + quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'


def _build(source: Path) -> Path:
    if not shutil.which("cmake"):
        raise EventrecError("Building the plugin needs CMake, a C++ compiler and Qt 6's headers. Install them first.")
    with tempfile.TemporaryDirectory() as build:
        configure = ["-S", str(plugin_sources("digikam")), "-B", build, f"-DDIGIKAM_SOURCE_DIR={source.resolve()}"]
        for step in ([*configure, "-DCMAKE_BUILD_TYPE=Release"], ["--build", build]):
            result = subprocess.run(["cmake", *step], capture_output=True, text=True, errors="replace")
            if result.returncode:
                raise EventrecError(f"The plugin could not be built:\n{result.stderr[-2000:].strip()}")
        write_users_file(_own_folder() / _LIBRARY, Path(build, _LIBRARY).read_bytes())
    return _own_folder() / _LIBRARY
