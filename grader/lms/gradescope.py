"""Gradescope's Export Submissions, where only a YAML file says whose each folder is."""
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec

from grader.errors import UsageError
from grader.lms.base import Download, Lms
from grader.lms.download import Item
from grader.lms.submitter import HandIn, Submitter
from grader.read.attempts import Uncounted
from grader.read.entries import DAMAGE

INDEX = "submission_metadata.yml"
RECORD = re.compile(r"[\w\"'][^:]*:\s*$")
FIELD = re.compile(r"( *(?:- )?):(\w+):")


class Gradescope(Lms):
    name = "Gradescope"

    def owns(self, item: Item) -> bool:
        return item.name == INDEX

    def read_download(self, items: list[Item]) -> Download:
        import yaml  # It is slow to import.

        # A base loader leaves every value as text, so the id 00123 keeps its zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        folders = {item.name: item for item in items}
        found: dict[str, Submitter] = {}
        try:
            with io.TextIOWrapper(folders.pop(INDEX).open(), "utf-8-sig") as lines:
                for text in _records(lines):
                    for name, record in (yaml.load(text, loader) or {}).items():
                        if record.get(":submitters"):
                            _add(found, record, name, folders.pop(name, None))
        except (*DAMAGE, yaml.YAMLError, msgspec.ValidationError, AttributeError,
                TypeError) as error:
            raise UsageError(f"{INDEX} cannot be read ({error}). Export it again.") from None
        return Download(self, list(found.values()), list(folders))


def _records(lines: Iterable[str]) -> Iterator[str]:
    """Yield a record at a time, without its old results: they are nearly all of the file.

    Of those, only the `uncounted` that our autograder passes on in `extra_data` is kept.
    """
    kept: list[str] = []
    results_indent, previous, in_uncounted = None, "", False
    for line in lines:
        field = FIELD.match(line)
        if RECORD.match(line):
            yield "".join(kept)
            kept, results_indent = [line], None
        elif field and (results_indent is None or len(field[1]) <= results_indent):
            results_indent = len(field[1]) if field[2] == "results" else None
            kept.append(line if results_indent is None else f"{field[0]}\n")
            in_uncounted = False
        elif results_indent is not None:
            margin = " " * (results_indent + 2)
            in_uncounted = in_uncounted and line.startswith(f"{margin}    ") or (
                previous == f"{margin}extra_data:\n" and line == f"{margin}  uncounted:\n")
            if in_uncounted:
                kept.append(line)
        elif line.rstrip() not in ("...", "---"):
            kept.append(line)
        previous = line
    yield "".join(kept)


def _add(found: dict[str, Submitter], record: dict[str, Any], source: str,
         folder: Item | None) -> None:
    time = _moment(record[":created_at"]) if record.get(":created_at") else None
    hand_in = HandIn([folder] if folder else [], time)  # A group's members share it.
    for person in record[":submitters"]:
        name, email, sid = (person.get(key, "") for key in (":name", ":email", ":sid"))
        ids = {kind: text for kind, text in (("sid", sid), ("email", email)) if text}
        submitter = found.setdefault(email or sid or name,
                                     Submitter(name, sid or email or name, ids=ids, source=source))
        submitter.hand_ins.append(hand_in)
        submitter.hand_ins.sort(key=lambda each: each.time.timestamp() if each.time else 0)
        submitter.hand_ins_not_shown += _earlier_hand_ins(record)


def _earlier_hand_ins(record: dict[str, Any]) -> Iterator[set[str]]:
    """Yield, for each earlier run that counts, the parts that it was no submission of."""
    history = record.get(":history") or []
    if all(run.get(":created_at") for run in history):
        history = sorted(history, key=lambda run: _moment(run[":created_at"]))
    uncounted = [msgspec.convert(run[":results"]["uncounted"], Uncounted, strict=False)
                 for run in (record, *history) if run.get(":results")]
    for place, run in enumerate(history):
        # A run that the autograder failed is no fault of the student's.
        if run.get(":status", "processed") == "processed" and not any(
                place in each.faults for each in uncounted):
            yield {part_id for each in uncounted for part_id, places in each.absent.items()
                   if place in places}


def _moment(text: str) -> datetime:
    text = re.sub(r"\.\d+|\s+(?=[-+Z])", "", text).replace("T", " ")
    return datetime.strptime(text, "%Y-%m-%d %H:%M:%S%z")
