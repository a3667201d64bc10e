"""Prints an evaluation for people to read."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from eventrec.evaluation.metrics import Estimate
from eventrec.evaluation.plot import as_matrix
from eventrec.evaluation.report import Evaluation


def print_evaluation(evaluation: Evaluation, backbone: str) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    taught = f"{evaluation.training_albums} training albums" if evaluation.training_albums else "untaught"
    seeds = f", {evaluation.seeds} seeds" if evaluation.seeds > 1 else ""
    console.print(f"{backbone}, {taught}, {evaluation.test_albums} test albums{seeds}. Per cent (95% interval).")

    def show(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, pad_edge=False)
        for row in rows:
            table.add_row(*row)
        if table.row_count:
            console.print(f"\n{title}", style="bold")
            console.print(table)

    show(
        "Methods",
        ("Method", "Accuracy", "Macro F1", "Precision", "Coverage", "False tags"),
        ((name, *map(_with_interval, vars(scores).values())) for name, scores in evaluation.methods.items()),
    )
    show(
        "The graphical model's ablation",
        ("Variant", "Accuracy", "Macro F1"),
        (
            (name, _with_interval(row.accuracy), _with_interval(row.macro_f1))
            for name, row in evaluation.ablation.items()
        ),
    )
    show(
        "Active selection's rounds",
        ("Trained on", "Photos", "Accuracy", "Macro F1"),
        (
            (name, f"{row.training_photos:.0f}", _with_interval(row.accuracy), _with_interval(row.macro_f1))
            for name, row in evaluation.rounds.items()
        ),
    )
    console.print("\nConfusion of the default method: events down, best guesses across", style="bold")
    console.print(_matrix_text(evaluation.confusion), soft_wrap=True)


def _with_interval(estimate: Estimate | None) -> str:
    return f"{100 * estimate.value:.3g} ({100 * estimate.low:.0f}–{100 * estimate.high:.0f})" if estimate else "–"


def _matrix_text(confusion: dict[str, dict[str, int]]) -> str:
    """Columns are numbered like the rows, since names would not fit across a terminal."""
    events, counts = as_matrix(confusion)
    left = max(map(len, events)) + 4
    width = len(str(max(len(events), *map(max, counts)))) + 1
    lines = [" " * left + "".join(f"{number:>{width}}" for number in range(1, len(events) + 1))]
    for index, event in enumerate(events):
        cells = counts[index] if index < len(counts) else []
        lines.append(f"{index + 1:>3} {event}".ljust(left) + "".join(f"{count or '·':>{width}}" for count in cells))
    return "\n".join(line.rstrip() for line in lines)
