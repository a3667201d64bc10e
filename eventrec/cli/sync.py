"""The `sync` command."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventrec.cli.common import PARTLY_DONE, AsJson, complain, connect, print_json, subcommands
from eventrec.errors import EventrecError
from eventrec.wording import count, printable

if TYPE_CHECKING:
    from eventrec.hosts.digikam.sync import Report

app = subcommands("Bring a photo manager's database up to date.")


@app.command()
def digikam(
    config_dir: Annotated[
        Path | None, typer.Option(file_okay=False, help="The folder of digikamrc, if it is not in a usual place.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Take nothing there for your edit, as after restoring a backup.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring a closed digiKam's tags up to date, and learn from your edits there."""
    from eventrec.hosts.digikam.installing import chosen_installations
    from eventrec.hosts.digikam.settings import Settings
    from eventrec.hosts.digikam.sync import sync

    hosts, reports, problems = chosen_installations(config_dir), [], []
    with connect() as client:
        for host in [host for host in hosts if host.settings.exists()] or hosts:
            try:
                reports.append(sync(client, Settings(host.settings), overwrite=overwrite))
                problems += reports[-1].problems
            except EventrecError as error:
                problems.append(str(error))
    if as_json:
        print_json({"databases": list(map(asdict, reports)), "problems": problems})
    else:
        for report in reports:
            print(*map(printable, _lines(report)), sep="\n")
    for problem in problems:
        complain(f"eventrec: {problem}")
    if problems:
        raise typer.Exit(PARTLY_DONE)


def _lines(report: "Report") -> Iterator[str]:
    if report.backup:
        yield f"Saved a backup as {report.backup}."
    if report.answers:
        yield f"Took your tags in digiKam as the answer for {count(report.answers, 'album')}."
    if report.moved:
        yield f"Moved {count(report.moved, 'photo')} out of an album whose tag you took off in digiKam."
    changed = (
        f"Changed the tags of {count(report.changed, 'photo')}" if report.changed else "The tags are up to date already"
    )
    yield f"{changed} in {report.database}."
    if report.kept_off:
        yield f"Tags that you took off {count(report.kept_off, 'photo')} stay off. --overwrite puts them back."
    if report.collections_away:
        yield f"Left out: {count(report.collections_away, 'collection')} whose drive was not found."
