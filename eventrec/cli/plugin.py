"""The `plugin` commands."""

import sys
from collections.abc import Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventrec.errors import EventrecError, InvalidInput, NotFound

if TYPE_CHECKING:
    from eventrec.hosts.places import Installation

app = typer.Typer(no_args_is_help=True, help="Add eventrec to darktable or digiKam.")


class Host(StrEnum):
    DARKTABLE = auto()
    DIGIKAM = auto()


HostArgument = Annotated[Host, typer.Argument(case_sensitive=False, show_default=False)]
ConfigFolder = Annotated[
    Path | None, typer.Option(file_okay=False, help="darktable: its --configdir, if you start it with one.")
]


@app.command()
def install(
    host: HostArgument,
    config_dir: ConfigFolder = None,
    source: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="digiKam: build the native plugin against its source here."),
    ] = None,
    read_sidecars: Annotated[
        bool | None, typer.Option(help="digiKam: switch on its sidecar reading. The default is to ask.")
    ] = None,
) -> None:
    """Install or update the plugin. Your own scripts and settings are kept."""
    from eventrec.hosts import darktable, digikam

    if host is Host.DARKTABLE and (source or read_sidecars is not None):
        raise InvalidInput("--source and --read-sidecars are for digiKam. Leave them out for darktable.")

    def agrees() -> bool:
        if read_sidecars is not None:
            return read_sidecars
        question = "digiKam ignores sidecars, and so eventrec's tags. Switch on its sidecar reading?"
        return sys.stdin.isatty() and typer.confirm(question, default=True)

    for found in _installations(host, config_dir):
        if host is Host.DARKTABLE:
            _tell(darktable.install(found))
        else:
            _tell(digikam.install(found, source))
            _tell(digikam.offer_sidecar_reading(found, agrees))


@app.command()
def uninstall(host: HostArgument, config_dir: ConfigFolder = None) -> None:
    """Take back what `install` did. Tags stay; `eventrec undo` removes those."""
    from eventrec.hosts import darktable, digikam

    for found in _installations(host, config_dir):
        _tell(darktable.uninstall(found) if host is Host.DARKTABLE else digikam.uninstall(found))


def _installations(host: Host, config_dir: Path | None) -> "list[Installation]":
    from eventrec.hosts import darktable, digikam
    from eventrec.hosts.places import Installation

    if config_dir and host is Host.DIGIKAM:
        raise InvalidInput("--config-dir is for darktable. Leave it out for digiKam.")
    if config_dir:
        return [Installation(config_dir.absolute())]
    if found := darktable.installations() if host is Host.DARKTABLE else digikam.installations():
        return found
    raise NotFound(f"Found neither {host} nor its settings. Install it, start it once, and run this again.")


def _tell(steps: Iterator[str]) -> None:
    from eventrec.uris import readable

    try:
        for message in steps:
            typer.echo(readable(message))
    except OSError as error:
        raise EventrecError(f"Cannot use {error.filename}: {error.strerror}. Fix that and run this again.") from error
