"""Every change of a total, with when and why."""
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from grader.gradebook.records import Student
from grader.gradebook.rows import PART_COLUMNS, PartRow, Row
from grader.lms.sheets import Cell, points_text


class Change(Struct, kw_only=True):
    when: str
    student: str
    id: str
    before: Cell
    after: Cell
    why: str
    parts: list[str]
    is_first: bool  # No part had a score before.

    def __str__(self) -> str:
        who = self.student if self.student == self.id else f"{self.student} ({self.id})"
        return f"{who}: {_text(self.before)} -> {_text(self.after)}. {self.why}"


def change_between(student: Student, old: Row | None, new: Row | None,
                   removal: str = "") -> Change | None:
    """Return what happened to a student's total, if anything. A removed student has no row."""
    before, after = old.parts if old else {}, new.parts if new else {}
    changed = [part_id for part_id, part in after.items() if _shown(part) != _shown(
        before.get(part_id))]
    why = [f"Part {part_id}, {_shown(before.get(part_id))} -> {_shown(after[part_id])}: "
           f"{'; '.join(_causes(before.get(part_id), after[part_id]))}." for part_id in changed]
    if not why and (new or not old):
        return None
    return Change(when=datetime.now().astimezone().isoformat(" ", "seconds"),
                  student=student.name, id=student.id, before=_total(old), after=_total(new),
                  why=" ".join(why) or f"Taken out: {removal}.",
                  parts=changed, is_first=bool(new) and before.keys().isdisjoint(changed))


def history_rows(changes: Iterable[Change]) -> Iterator[list[Cell]]:
    yield ["when", "student", "id", "from", "to", "why"]
    for change in changes:
        yield [change.when, change.student, change.id, change.before, change.after, change.why]


def _causes(old: PartRow | None, new: PartRow) -> list[str]:
    causes = []
    if not old or old.status == "grader fault" and not old.earned:
        causes.append("first graded" if new.earned else "nothing handed in")
    elif old.version != new.version and old.earned != new.earned:
        causes.append("new work")
    elif old.earned != new.earned and (
            (old.decisions, old.penalties) == (new.decisions, new.penalties)
            or _criteria(old) != _criteria(new)):
        causes.append("graded again, as the checks, the course or the grader changed")
    before = old.decisions if old else {}
    causes += [text for key, text in new.decisions.items() if before.get(key) != text]
    causes += [f"undone: {text}" for key, text in before.items() if key not in new.decisions]
    for name, was, now in zip(("submissions", "lateness"), old.penalties if old else (0, 0),
                              new.penalties):
        if was != now:
            causes.append(f"penalty for {name} {points_text(was)} -> {points_text(now)}")
    return causes or ["the course's rules changed"]


def _criteria(part: PartRow) -> list[Cell]:
    return list(part.cells.values())[:-len(PART_COLUMNS)]


def _shown(part: PartRow | None) -> str:
    if not part or part.status == "grader fault" and not part.earned:
        return "none"
    return "excused" if part.status == "excused" else points_text(part.score)


def _total(row: Row | None) -> Cell:
    return None if not row else "excused" if row.status == "excused" else row.score


def _text(total: Cell) -> str:
    return "none" if total is None else total if isinstance(total, str) else points_text(total)
