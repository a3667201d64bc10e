"""The commands on the catalogue of events."""

from typing import Annotated, Any

import typer

from eventrec.cli import documents
from eventrec.cli.common import AsJson, connect, finish, print_json, subcommands
from eventrec.cli.text import table

app = subcommands("List the events, or change them.")
EventId = Annotated[str, typer.Argument(metavar="ID")]


@app.callback(invoke_without_command=True)
def list_events(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    with connect() as client:
        from eventrec.v1 import eventrec_pb2 as pb

        events = [
            event for page in client.pages(client.stub.ListEvents, pb.ListEventsRequest()) for event in page.events
        ]
    if as_json:
        print_json({"events": list(map(documents.event, events))})
    else:
        rows = [
            (event.id, event.name, "disabled" if event.disabled else "yours" if event.own else "") for event in events
        ]
        print(table(("Id", "Tag", ""), rows))


@app.command()
def add(
    event: EventId,
    describe: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What its photos show, in any language. May be repeated.")
    ] = None,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="Its tag; by default made from the id.", show_default=False)
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Add an event of your own. Describe it, or label one album with it, or both."""
    _change("AddEvent", "Added", as_json, id=event, name=name, descriptions=describe or [])


@app.command()
def rename(event: EventId, name: Annotated[str, typer.Argument(metavar="NAME")], as_json: AsJson = False) -> None:
    """Give an event another tag, in every sidecar. Its id stays."""
    _change("UpdateEvent", "Renamed", as_json, id=event, name=name or " ")


@app.command()
def describe(
    event: EventId, texts: Annotated[list[str], typer.Argument(metavar="TEXT...")], as_json: AsJson = False
) -> None:
    """Replace your descriptions of an event."""
    _change("UpdateEvent", "Described", as_json, id=event, descriptions=texts)


@app.command()
def remove(event: EventId, as_json: AsJson = False) -> None:
    """Remove an event of your own, or disable a built-in one, and take its tag out of every sidecar."""
    _change("RemoveEvent", "Removed", as_json, id=event)


@app.command()
def merge(event: EventId, into: Annotated[str, typer.Argument(metavar="INTO")], as_json: AsJson = False) -> None:
    """Give the answers and descriptions of your own event to another one, and remove it."""
    _change("MergeEvents", "Merged into", as_json, id=event, into=into)


@app.command()
def disable(event: EventId, as_json: AsJson = False) -> None:
    """Never tag this event, and take its tag out of every sidecar."""
    _change("UpdateEvent", "Disabled", as_json, id=event, disabled=True)


@app.command()
def enable(event: EventId, as_json: AsJson = False) -> None:
    """Tag this event again."""
    _change("UpdateEvent", "Enabled", as_json, id=event, disabled=False)


def _change(call: str, verb: str, as_json: bool, **fields: Any) -> None:
    with connect() as client:
        from eventrec.v1 import eventrec_pb2 as pb

        request = getattr(pb, f"{call}Request")(**fields)
        event: pb.Event = client.call(getattr(client.stub, call), request)
    if as_json:
        print_json({"event": documents.event(event), "problems": list(map(documents.problem, event.problems))})
    else:
        print(f"{verb} {event.id} ({event.name}).")
    finish(event.problems)
