"""Release 0.2.0 had one record for every kind of decision, in its log and in term.sqlite."""
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from grader.gradebook.decisions import TYPED, Edit, Give, Undo, Wording
from grader.gradebook.decisions.base import Decision
from grader.gradebook.decisions.comments import Line
from grader.gradebook.store import Store

FORMAT = 1


class Act(Struct, kw_only=True):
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


def converted(entries: Iterable[Decision | Act]) -> dict[str, Decision]:
    """Return decisions by id. Each act keeps its id, so that logs of both releases merge."""
    entries = sorted(entries, key=lambda each: (each.when, each.id))
    decisions: dict[str, Decision] = {}
    for entry in entries:
        for each in _converted(entry) if isinstance(entry, Act) else [entry]:
            # Each comment had a copy of its wording. The first is from before any edit.
            decisions.setdefault(each.id, each)
    # Any extension replaced an earlier one, so an edited row was not logged as a correction.
    acts = [each for each in entries if isinstance(each, Act)]
    undone = {target for act in acts for target in act.undoes}
    earlier: dict[tuple[str, ...], list[str]] = {}
    for act in acts:
        if act.kind == "extend" and act.rows and act.id not in undone:
            row = act.student or act.name, act.part, act.source, act.who, act.reason
            decisions[act.id].corrected, earlier[row] = earlier.get(row, []), [act.id]
    return decisions


def upgrade(term: Store) -> None:
    """Convert term.sqlite. Like any change, this is saved with the run or not at all."""
    if term.load("term", "format", int) != FORMAT:
        return
    acts = term.load_all("act", Act)
    for key, decision in converted(acts.values()).items():
        term.save("decision", key, decision)
    term.delete("act", acts)
    for key, row in term.load_all("row", dict[str, Any]).items():
        # A row is made again, but the history needs what it said until now.
        for part in row["parts"].values():
            part |= {"decisions": part.pop("acts"), "failed": []}
        term.save("row", key, row)


def _converted(act: Act) -> Iterator[Decision]:
    fields: dict[str, Any] = msgspec.structs.asdict(act) | {
        "source": "" if act.source == "kept/adjust.csv" else act.source, "targets": act.undoes,
        "corrected": [] if act.kind == "undo" else act.undoes, "line": None}
    if act.kind == "comment":
        yield Wording(id=act.comment, when=act.when, who=act.who, reason=act.reason,
                      points=act.points)
        fields["reason"] = ""
        if act.file:
            fields["line"] = Line(file=act.file, digest=act.version, number=act.line,
                                  place=act.place, code=act.code)
    kinds: dict[str, type[Decision]] = {**TYPED, "undo": Undo, "comment": Give, "reword": Edit}
    kind = kinds[act.kind]
    yield kind(**{name: fields[name] for name in kind.__struct_fields__ if name in fields})
