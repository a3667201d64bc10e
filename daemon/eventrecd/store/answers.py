"""The user's answers. Each is a small file of its own, so that damage costs one answer and not all."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from eventrec.errors import InvalidInput
from eventrec.files import write_whole
from eventrec.uris import path_of
from eventrecd.intent.answers import JOIN, Answer, Subject
from eventrecd.store.documents import FORMAT, BadDocument, read_document

_FINGERPRINT = re.compile(r"[0-9a-f]{32}")
SubjectOf = Callable[[str], Subject | None]


class AnswerFiles:
    def __init__(self, data: Path) -> None:
        self._folder = data / "answers"
        self._subjects: dict[str, Subject] = {}
        self.damaged: dict[str, Path] = {}
        """By id, the files that could not be read, and have not been replaced since."""

    def read_all(self) -> dict[str, Answer]:
        return {path.stem: found[0] for path in self._folder.glob("[!.]*.json") if (found := self.read(path.stem))}

    def read(self, answer_id: str) -> tuple[Answer, Subject] | None:
        path = self._path(answer_id)
        try:
            answer, subject = answer_from_json(read_document(path)["answer"])
            if answer.id == answer_id:
                return answer, subject
        except (BadDocument, OSError, ValueError, KeyError):
            pass
        self.damaged[answer_id] = path
        return None

    def subject_of(self, answer_id: str) -> Subject | None:
        """For the worker, which asks again and again. An answer's subject never changes."""
        if answer_id not in self._subjects and (found := self.read(answer_id)):
            self._subjects[answer_id] = found[1]
        return self._subjects.get(answer_id)

    def write(self, answer: Answer, subject: Subject) -> None:
        self._folder.mkdir(exist_ok=True)
        path = self._path(answer.id)
        if answer.id in self.damaged and path.exists():
            path.replace(path.with_suffix(".damaged"))
        write_whole(path, json.dumps({"format": FORMAT, "answer": answer_as_json(answer, subject)}).encode())
        self.damaged.pop(answer.id, None)

    def _path(self, answer_id: str) -> Path:
        return self._folder / f"{answer_id}.json"


def answer_as_json(answer: Answer, subject: Subject) -> dict[str, Any]:
    return answer._asdict() | subject._asdict()


def answer_from_json(fields: Any) -> tuple[Answer, Subject]:
    """Raises ValueError for anything that is not a whole answer."""
    try:
        values: Any = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
        if "order" not in values:
            values |= _order_from_id(values["id"])
        answer = Answer(**{name: values.pop(name) for name in Answer._fields if name in values}).checked()
        subject = Subject(**values)
        texts = (subject.album_id, subject.given, subject.start, subject.end, subject.title, *subject.other_album_ids)
        "".join(texts).encode()  # fails unless all are text
        for uri in (*subject.folder_uris, *subject.copy_uris):
            path_of(uri)
        fingerprints = (*subject.photos, *subject.typical, *subject.irrelevant, *subject.joined)
        has_photos = subject.photos and (subject.joined or answer.kind != JOIN)
        if has_photos and all(map(_FINGERPRINT.fullmatch, fingerprints)):
            return answer, subject
    except InvalidInput as error:
        raise ValueError(str(error)) from error
    except (TypeError, AttributeError, KeyError) as error:
        raise ValueError(f"an answer has missing, unknown or mistyped fields ({error})") from error
    raise ValueError(f"the answer {answer.id!r} has a wrong or missing fingerprint")


def _order_from_id(answer_id: str) -> dict[str, Any]:
    """Format 1 ordered answers by the time at the start of their ids."""
    given = datetime.strptime(answer_id[:21], "%Y%m%dT%H%M%S%f").replace(tzinfo=UTC)
    order = (given - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)
    return {"order": order, "revised": order, "given": given.isoformat(timespec="seconds")}
