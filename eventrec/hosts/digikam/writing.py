"""Carries a plan out in digiKam's tables."""

from collections.abc import Callable, Iterable
from itertools import accumulate

from eventrec.batches import batched
from eventrec.hosts.digikam.comparison import Holdings, Plan
from eventrec.hosts.digikam.database import Database

_ROWS_PER_STATEMENT = 40_000


class Writer:
    def __init__(self, database: Database, holdings: Holdings, plan: Plan) -> None:
        self._database, self._plan = database, plan
        self._ids = {path: tag.id for path, tag in holdings.tags.items()}
        self.made = _with_ancestors(plan.adopted) - holdings.made
        """The tags that are ours to delete from now on."""
        self.deleted = _left_empty(holdings, plan, holdings.made | self.made)
        self.refused: set[str] = set()
        """The tags whose names the database cannot hold."""

    @property
    def has_work(self) -> bool:
        return bool(self._plan.changed or self.deleted)

    def write(self, check: Callable[[], None]) -> None:
        """Call it in a transaction. Tags are deleted first, since MariaDB takes “wedding” and “Wedding” for one."""
        database, ids = self._database, self._ids
        for tag, images in self._plan.detach.items():
            database.detach(ids[tag], images)
        for tag in self.deleted:
            database.delete_tag(ids.pop(tag))
        for tag in sorted(_with_ancestors(self._plan.attach) - ids.keys()):
            parent, _, name = tag.rpartition("|")
            if parent not in self.refused and (created := database.create_tag(ids[parent] if parent else 0, name)):
                ids[tag] = created
                self.made.add(tag)
            else:
                self.refused.add(tag)
        rows = sorted((image, ids[tag]) for tag, images in self._plan.attach.items() if tag in ids for image in images)
        for part in batched(rows, _ROWS_PER_STATEMENT):
            check()
            database.attach(part)


def _left_empty(holdings: Holdings, plan: Plan, ours: set[str]) -> list[str]:
    """Children before their parents. A tag that the user has added anything to stays."""
    empty: dict[int, str] = {}
    for path in sorted((ours & holdings.tags.keys()) - _with_ancestors(plan.attach), reverse=True):
        tag, photos = holdings.tags[path], holdings.images_with.get(path, set())
        if photos.issubset(plan.detach.get(path, ())) and tag.children <= empty.keys() and not tag.is_customised:
            empty[tag.id] = path
    return list(empty.values())


def _with_ancestors(tags: Iterable[str]) -> set[str]:
    return {path for tag in tags for path in accumulate(tag.split("|"), "{}|{}".format)}
