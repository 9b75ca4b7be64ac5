"""Reads Gradescope's Export Submissions, where only a YAML file says whose each folder is."""
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import yaml

from grader.errors import UsageError
from grader.lms.download import Item
from grader.lms.student import Attempt, Student
from grader.read.entries import DAMAGE

# A base loader leaves every value as text, so the id 00123 keeps its zeros.
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
RECORD = re.compile(r"[\w\"'][^:]*:\s*$")
FIELD = re.compile(r"( *(?:- )?):(\w+):")


def read_export(index: Item, items: list[Item]) -> tuple[list[Student], list[str]]:
    """Return the students, and the names of the items that are nobody's."""
    unclaimed = {item.name: item for item in items if item is not index}
    students: dict[str, Student] = {}
    try:
        with io.TextIOWrapper(index.open(), "utf-8-sig") as lines:
            for text in _records(lines):
                for folder, record in (yaml.load(text, LOADER) or {}).items():
                    if record.get(":submitters"):
                        _add(students, record, unclaimed.pop(folder, None))
    except (*DAMAGE, yaml.YAMLError, AttributeError, TypeError) as error:
        raise UsageError(f"{index.name} cannot be read ({error}). Export it again.") from None
    return list(students.values()), list(unclaimed)


def _records(lines: Iterable[str]) -> Iterator[str]:
    """Yield a record at a time, without its old results: they are nearly all of the file."""
    kept: list[str] = []
    results_indent = None
    for line in lines:
        field = FIELD.match(line)
        if RECORD.match(line):
            yield "".join(kept)
            kept, results_indent = [line], None
        elif field and (results_indent is None or len(field[1]) <= results_indent):
            results_indent = len(field[1]) if field[2] == "results" else None
            kept.append(line if results_indent is None else f"{field[0]}\n")
        elif results_indent is None and line.rstrip() not in ("...", "---"):
            kept.append(line)
    yield "".join(kept)


def _add(students: dict[str, Student], record: dict[str, Any], folder: Item | None) -> None:
    time = _moment(record[":created_at"]) if record.get(":created_at") else None
    attempt = Attempt([folder] if folder else [], time)  # A group's members share it.
    for person in record[":submitters"]:
        name, email, sid = (person.get(key, "") for key in (":name", ":email", ":sid"))
        student = students.setdefault(email or sid or name,
                                      Student(name, sid or email or name, aliases=[email]))
        student.attempts.append(attempt)
        student.attempts.sort(key=lambda attempt: attempt.time.timestamp() if attempt.time else 0)
        # A run that the autograder failed is no fault of the student's.
        student.attempts_not_shown += sum(earlier.get(":status", "processed") == "processed"
                                          for earlier in record.get(":history") or [])


def _moment(text: str) -> datetime:
    text = re.sub(r"\.\d+|\s+(?=[-+Z])", "", text).replace("T", " ")
    return datetime.strptime(text, "%Y-%m-%d %H:%M:%S%z")
