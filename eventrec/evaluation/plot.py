"""Draws a confusion matrix."""

from pathlib import Path

import numpy as np

from eventrec.errors import InvalidInput

FORMATS = (".png", ".svg", ".pdf")


def check_destination(path: Path) -> None:
    """Fails before the long analysis rather than after it. An existing picture could be somebody's photo."""
    if path.suffix.lower() not in FORMATS:
        raise InvalidInput(f"{path}: the picture's name must end in {', '.join(FORMATS)}.")
    if path.exists():
        raise InvalidInput(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise InvalidInput(f"{path.parent} is no folder. Create it, or choose another place for the picture.")


def as_matrix(confusion: dict[str, dict[str, int]]) -> tuple[list[str], list[list[int]]]:
    """The columns' events, of which the first are also the rows', and the counts."""
    columns = [*confusion, *sorted({guess for row in confusion.values() for guess in row} - set(confusion))]
    return columns, [[row.get(column, 0) for column in columns] for row in confusion.values()]


def draw_confusion(confusion: dict[str, dict[str, int]], path: Path) -> None:
    from matplotlib.figure import Figure

    columns, rows = as_matrix(confusion)
    counts = np.array(rows)
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure = Figure(figsize=(2.5 + 0.4 * len(columns), 2 + 0.4 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(range(len(rows)), columns[: len(rows)], parse_math=False)
    axes.set(xlabel="Best guess", ylabel="Event")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    try:
        figure.savefig(path, dpi=150)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}. Choose another place.") from error
