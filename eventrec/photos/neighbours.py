"""Settles the dates that only a look at the whole folder can settle."""

from collections import defaultdict
from collections.abc import Sequence

from eventrec.photos.capture import Capture
from eventrec.photos.dates import DAY, Readings, date_in_name, readings_of

_FILES_PER_STUCK_CLOCK = 4
_CLEARLY_CLOSER = 4


def settle_dates(files: Sequence[tuple[str, Capture]]) -> list[Capture]:
    """The captures of one folder's files, as `examine` gave them, with what their neighbours add.

    A stamp that many files share gives way to the days in their names, and names such as "05-06-22" are read in the
    order that suits all names of their shape.
    """
    captures = [capture for _, capture in files]
    sharing: dict[float | None, list[int]] = defaultdict(list)
    for index, capture in enumerate(captures):
        sharing[capture.taken].append(index)
    for stamp, indices in sharing.items():
        if stamp is not None and len(indices) >= _FILES_PER_STUCK_CLOCK:
            named = {index: date_in_name(files[index][0]) for index in indices}
            if len({each.taken // DAY for each in named.values() if each.taken is not None}) > 1:
                for index, capture in named.items():
                    captures[index] = capture.completed_by(captures[index].undated())
    if any(readings_of(files[index][0]) for index in sharing.get(None, ())):
        _read_alike([name for name, _ in files], captures)
    return captures


def _read_alike(names: list[str], captures: list[Capture]) -> None:
    by_shape: dict[str, dict[int, Readings]] = defaultdict(dict)
    for index, name in enumerate(names):
        if readings := readings_of(name):
            by_shape[readings.shape][index] = readings
    known = [capture.taken for capture in captures if capture.taken is not None]
    for alike in by_shape.values():
        if order := _best_order(list(alike.values()), known):
            for index, readings in alike.items():
                captures[index] = captures[index].completed_by(Capture(readings.by_order[order]))


def _best_order(alike: list[Readings], known: list[float]) -> str | None:
    """The order in which all are dates or, of several, that which puts them clearly closest to the rest."""

    def spread(order: str) -> float:
        times = sorted(readings.by_order[order] for readings in alike)
        return DAY + times[-1] - times[0] + min((abs(times[0] - other) for other in known), default=0)

    if len(alike) == 1 and alike[0].may_be_a_time:
        return None
    orders = sorted((order for order in alike[0].by_order if all(order in each.by_order for each in alike)), key=spread)
    is_clear = len(orders) == 1 or (orders and spread(orders[0]) * _CLEARLY_CLOSER < spread(orders[1]))
    return orders[0] if is_clear else None
