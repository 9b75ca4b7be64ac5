"""Release 0.2.0 had one record for every kind of decision, in its log and in term.sqlite."""
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from grader.gradebook.decisions import TYPED, Edit, Give, Undo, Wording
from grader.gradebook.decisions.base import Decision
from grader.gradebook.decisions.comments import Line
from grader.gradebook.store import Store

FORMAT = 1
OLD_UPLOADS = "old upload"  # By the parts: an upload.csv of 0.1.0, which this release passed on.


class OldDecision(Struct, kw_only=True):
    id: str
    when: datetime
    who: str
    kind: Literal["points", "bonus", "mark", "set", "waive", "excuse", "extend", "remove", "undo",
                  "comment", "reword"]
    student: str = ""
    name: str
    part: str
    criterion: str = ""
    points: float = 0
    until: str = ""
    days: float = 0
    reason: str
    version: str = ""  # With a comment on a line, the digest of its file.
    gate_failed: bool | None = None
    comment: str = ""
    file: str = ""
    line: int = 0
    place: str = ""
    code: str = ""
    undoes: list[str] = []
    source: str = ""  # Only the file's name.
    rows: list[str] = []


def take_decisions(lines: dict[int, bytes]) -> list[Decision]:
    """Take this release's lines out of those of a log, to which any computer may have added."""
    entries = []
    for number, line in list(lines.items()):
        with suppress(msgspec.DecodeError, UnicodeError):
            entries.append(msgspec.json.decode(line, type=OldDecision))
            del lines[number]
    return list(_all_converted(entries).values())


def upgrade(term: Store) -> None:
    """Convert term.sqlite. Like any change, this is saved with the run or not at all."""
    if term.load("term", "format", int) != FORMAT:
        return
    entries = term.load_all("act", OldDecision)
    for key, decision in _all_converted(entries.values()).items():
        term.save("decision", key, decision)
    term.delete("act", entries)
    for assignment in term.load("term", "assignments", list[dict[str, Any]]) or []:
        term.save(OLD_UPLOADS, " ".join(assignment["part_ids"]), assignment["old_upload"])
    for key, row in term.load_all("row", dict[str, Any]).items():
        # A row is made again, but the history needs what it said until now.
        for part in row["parts"].values():
            part |= {"decisions": part.pop("acts"), "failed": []}
        term.save("row", key, row)


def _all_converted(entries: Iterable[OldDecision]) -> dict[str, Decision]:
    """Return decisions by id. Each keeps its id, so that logs of both releases merge."""
    entries = sorted(entries, key=lambda each: (each.when, each.id))
    decisions: dict[str, Decision] = {}
    for old in entries:
        for each in _converted(old):
            # Each comment had a copy of its wording. The first is from before any edit.
            decisions.setdefault(each.id, each)
    # Any extension replaced an earlier one, so an edited row was not logged as a correction.
    undone = {target for old in entries for target in old.undoes}
    earlier: dict[tuple[str, ...], list[str]] = {}
    for old in entries:
        if old.kind == "extend" and old.rows and old.id not in undone:
            row = old.student or old.name, old.part, old.source, old.who, old.reason
            decisions[old.id].corrected, earlier[row] = earlier.get(row, []), [old.id]
    return decisions


def _converted(old: OldDecision) -> Iterator[Decision]:
    fields: dict[str, Any] = msgspec.structs.asdict(old) | {
        "source": "" if old.source == "kept/adjust.csv" else old.source, "targets": old.undoes,
        "corrected": [] if old.kind == "undo" else old.undoes, "line": None}
    if old.kind == "comment":
        yield Wording(id=old.comment, when=old.when, who=old.who, reason=old.reason,
                      points=old.points)
        fields["reason"] = ""
        if old.file:
            fields["line"] = Line(file=old.file, digest=old.version, number=old.line,
                                  place=old.place, code=old.code)
    kinds: dict[str, type[Decision]] = {**TYPED, "undo": Undo, "comment": Give, "reword": Edit}
    kind = kinds[old.kind]
    yield kind(**{name: fields[name] for name in kind.__struct_fields__ if name in fields})
