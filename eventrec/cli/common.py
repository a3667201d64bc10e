"""What the commands share. gRPC is imported only when a command needs the daemon, which keeps --help quick."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eventrec.client.launch import Launch
from eventrec.home import find_home

if TYPE_CHECKING:
    from eventrec.client.api import Client
    from eventrec.v1 import eventrec_pb2 as pb

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
PARTLY_DONE, WRONG_INPUT = 1, 2


def connect() -> "Client":
    home = find_home()
    launch = Launch(home)
    from eventrec.client.api import Client

    launch.wait()
    return Client(home)


def subcommands(description: str) -> typer.Typer:
    return typer.Typer(help=description, rich_markup_mode=None)


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document))


def complain(text: str) -> None:
    from eventrec.wording import printable

    print(printable(text), file=sys.stderr)


def finish(problems: "Iterable[pb.Problem]") -> None:
    """Name each problem on a line of its own, and let the exit status say whether there were any."""
    from eventrec.cli.text import problem_line

    lines = [problem_line(problem) for problem in problems]
    for line in lines:
        complain(line)
    if lines:
        raise typer.Exit(PARTLY_DONE)
