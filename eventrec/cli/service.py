"""Has the system start the daemon at login."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from eventrec.cli.common import subcommands
from eventrec.cli.control import stop_daemon
from eventrec.client.launch import daemon_command
from eventrec.errors import EventrecError
from eventrec.home import Home, find_home

app = subcommands("Start the daemon at login, or no longer.")
_PLACES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HF_HOME", "HF_HUB_CACHE")
"""A service does not see the shell's environment, and must find the same model and darktable library."""


class Service(NamedTuple):
    file: Path
    content: bytes
    start: list[list[str]]
    stop: list[str]


@app.command()
def install() -> None:
    """Install and start a systemd user unit, or a launchd agent on macOS."""
    service = _service()
    service.file.parent.mkdir(parents=True, exist_ok=True)
    service.file.write_bytes(service.content)
    _run(service.stop)
    stop_daemon()  # it would hold the lock
    for command in service.start:
        if failure := _run(command):
            raise EventrecError(
                f"{service.file} is written, but `{' '.join(command)}` failed: {failure} Run this again from a desktop "
                "or login session, or have another supervisor run `eventrec daemon`."
            )
    print(f"Installed and started {service.file}.")
    if sys.platform == "linux":
        print("To keep it running while you are logged out: loginctl enable-linger")


@app.command()
def uninstall() -> None:
    """Stop the service and remove it. Tags, answers and settings stay."""
    service = _service()
    if not service.file.exists():
        print("The service is not installed.")
        return
    _run(service.stop)
    service.file.unlink()
    print(f"Removed {service.file}.")


def systemd_service(home: Home, environment: dict[str, str]) -> Service:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'

    lines = [
        "[Unit]",
        "Description=eventrec, which tags the occasions in a photo library",
        "",
        "[Service]",
        "ExecStart=" + " ".join(quoted(word).replace("$", "$$") for word in daemon_command(home)),
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in environment.items()),
        "Restart=on-failure",
        "RestartSec=30",
        "IOSchedulingPriority=7",
        "",
        "[Install]",
        "WantedBy=default.target\n",
    ]
    folder = Path(environment.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    unit, systemctl = "eventrec.service", ["systemctl", "--user"]
    start = [[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", unit]]
    return Service(folder / unit, os.fsencode("\n".join(lines)), start, [*systemctl, "disable", "--now", unit])


def launchd_service(home: Home, environment: dict[str, str]) -> Service:
    agent = {
        "Label": "eventrec",
        "ProgramArguments": daemon_command(home),
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    file, domain = Path.home() / "Library" / "LaunchAgents" / "eventrec.plist", f"gui/{os.getuid()}"
    start = [["launchctl", "bootstrap", domain, str(file)]]
    return Service(file, plistlib.dumps(agent), start, ["launchctl", "bootout", f"{domain}/eventrec"])


def _service() -> Service:
    environment = {name: os.environ[name] for name in _PLACES if name in os.environ}
    return (launchd_service if sys.platform == "darwin" else systemd_service)(find_home(), environment)


def _run(command: list[str]) -> str | None:
    """What went wrong, if anything."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        return f"{command[0]} is not installed."
    return f"{result.stderr.strip().rstrip('.') or result.returncode}." if result.returncode else None
