"""`eventrec evaluate`: accuracy on labelled albums. It runs in this process, and writes no tag and no index."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from eventrec.evaluation.albums import EmbeddedAlbum, Problems
    from eventrec.evaluation.labels import Label
    from eventrec.settings import Settings
    from eventrec.vision.space import Space


def evaluate(
    path: Annotated[
        Path, typer.Argument(metavar="DIR", help="Holds <event>/<album>/ folders, or albums and a labels.tsv.")
    ],
    train: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Teach with N albums of each event, and test on the others.")
    ] = None,
    split: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test on the albums listed here, and teach with the others.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How often to draw the albums for --train.")] = 5,
    backbone: Annotated[
        str | None, typer.Option(help="siglip2, vgg16 or resnet50, instead of the one in the settings.")
    ] = None,
    confusion: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the confusion matrix into a new .png, .svg or .pdf file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Measure accuracy on labelled albums, with both papers' experiments."""
    from eventrec.evaluation.labels import check_known, read_labels, read_split
    from eventrec.evaluation.plot import check_destination, draw_confusion
    from eventrec.home import find_home
    from eventrec.recognition.catalogue import load_catalogue
    from eventrec.settings import load_settings

    settings = load_settings(find_home().settings)
    if backbone not in (None, settings.backbone):
        settings = settings._replace(backbone=backbone, model_folder="", precision="auto")
    catalogue = load_catalogue()
    labels = read_labels(path, catalogue)
    test_names = read_split(split, labels) if split else None
    scored = [label for label in labels if label.scored]
    if train == 0 or (train is None and split is None):
        check_known(scored, catalogue)
    if confusion:
        check_destination(confusion)

    # Only now, so that a mistake in the arguments does not wait for scikit-learn.
    from eventrec.evaluation.protocol import make_splits
    from eventrec.evaluation.report import evaluate_splits
    from eventrec.evaluation.tables import print_evaluation

    albums, problems, space = _analyse(scored, settings)
    if not as_json or not albums:
        for where, reason in problems.items():
            typer.echo(f"{where}: {reason}", err=True)
    evaluation = evaluate_splits(make_splits(albums, train, test_names, seeds), catalogue, space, settings.threshold)
    if as_json:
        listed = [{"path": where, "reason": reason} for where, reason in problems.items()]
        typer.echo(json.dumps({"backbone": settings.backbone, **asdict(evaluation), "problems": listed}))
    else:
        print_evaluation(evaluation, settings.backbone)
    if confusion:
        draw_confusion(evaluation.confusion, confusion)
    if problems:
        raise typer.Exit(1)


def _analyse(labels: "list[Label]", settings: "Settings") -> "tuple[list[EmbeddedAlbum], Problems, Space]":
    from rich.console import Console
    from rich.progress import Progress as Bars

    from eventrec.evaluation.albums import embed_albums
    from eventrec.progress import Progress
    from eventrec.vision.network import open_network

    chosen, threads, console = settings.chosen_backbone, settings.thread_count, Console(stderr=True)
    with Bars(console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task("Starting", total=None)

        def report(progress: Progress) -> None:
            bars.update(bar, description=progress.stage, completed=progress.done, total=progress.total or 1)

        network = open_network(chosen.name, settings.precision, threads, model_folder=chosen.folder, report=report)
        return *embed_albums(labels, network, threads, report), network.space
