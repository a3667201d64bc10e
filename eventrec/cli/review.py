"""The `review` command."""

from pathlib import Path
from typing import Annotated

import typer

from eventrec.cli.common import PARTLY_DONE, complain, connect
from eventrec.cli.progress_bar import progress_bar
from eventrec.cli.text import is_everyday, problem_line
from eventrec.errors import NotFound


def review(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Go through the albums of these folders or photos.", readable=False),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 is any free one.")] = 0,
) -> None:
    """Answer questions, correct albums and browse the library in a local web page."""
    from eventrec.review.selection import albums_at
    from eventrec.review.session import run_review

    with connect() as client:
        with progress_bar() as report:
            chosen = albums_at(client, paths or [], report)
        for problem in chosen.problems:
            complain(problem_line(problem))
        if paths and not chosen.albums:
            raise NotFound("There are no photos to review there. Name a folder that holds some.")
        occasions = [album for album in chosen.albums if not is_everyday(album)]
        album_ids = [album.id for album in occasions or chosen.albums]
        troubles = run_review(client, album_ids, port=port, open_browser=not no_browser, announce=_announce)
    for line in dict.fromkeys(each if isinstance(each, str) else problem_line(each) for each in troubles):
        complain(line)
    if troubles:
        raise typer.Exit(PARTLY_DONE)


def _announce(url: str) -> None:
    print(url, flush=True)
    complain("To finish, press Done on the page, close it, or press Ctrl-C here.")
