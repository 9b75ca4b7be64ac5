"""A row per student: all that the tables need, so that they read no report."""
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct

from grader.gradebook.decisions.ruling import Tally, is_awaited
from grader.gradebook.mistakes import Failed, Signature, failures_in, mistakes_in, signature_of
from grader.gradebook.records import PartRules, Student
from grader.lms.sheets import Cell, points_text
from grader.record import Criterion

# Of a student's parts, the status that comes first here is that of their row.
RowStatus = Literal["grader fault", "awaiting review", "unreadable", "graded", "empty",
                    "no submission", "excused"]
STATUSES: tuple[RowStatus, ...] = get_args(RowStatus)
PART_COLUMNS = ("penalty", "late", "adjustment", "total")


class PartRow(Struct, kw_only=True):
    status: RowStatus
    score: float
    max_score: float
    cells: dict[str, Cell]  # By column.
    notes: list[str]
    shortfall: str = ""  # Why it earned nothing, in words that follow the part's name.
    failed: list[Failed]
    is_stale: bool = False  # Its work has changed since it was marked.
    is_lost: bool = False  # Work was handed in, and the folder no longer has it.
    is_decided: bool  # Staff have given points or a score.
    # What the score rests on, from which the history tells why it changed.
    version: str
    earned: str
    penalties: list[float]
    decisions: dict[str, str]  # Described, by id.
    signatures: dict[str, Signature] = {}  # By mistake. They agree for those who fail alike.


class Row(Struct, kw_only=True):
    digest: str = ""  # Changes with anything that it is made from.
    parts: dict[str, PartRow] = {}

    def only(self, part_ids: Sequence[str]) -> "Row":
        return Row(parts={name: part for name, part in self.parts.items() if name in part_ids})

    @property
    def status(self) -> RowStatus:
        return min((part.status for part in self.parts.values()), key=STATUSES.index)

    @property
    def score(self) -> float:
        """Return the sum of the parts, each as it was last graded."""
        return round(sum(part.score for part in self.parts.values()), 2)

    @property
    def total(self) -> float | None:
        return None if self.status in ("grader fault", "excused") else self.score

    @property
    def max_score(self) -> float:
        return sum(part.max_score for part in self.parts.values() if part.status != "excused")

    @property
    def is_final(self) -> bool:
        """Say whether the total may go to the LMS. Staff decide on missing or unread work."""
        if self.status == "no submission":
            return any(part.is_decided for part in self.parts.values())
        if self.status == "unreadable":
            return all(part.is_decided for part in self.parts.values()
                       if part.status == "unreadable")
        return self.status not in ("awaiting review", "grader fault")

    @property
    def notes(self) -> list[str]:
        """Return each note once. One that holds for only some of the parts names them."""
        notes = [f"part {name} {part.shortfall}" for name, part in self.parts.items()
                 if part.shortfall and self.status not in ("empty", "no submission")]
        for note in dict.fromkeys(note for part in self.parts.values() for note in part.notes):
            names = [name for name, part in self.parts.items() if note in part.notes]
            notes.append(note if len(names) == len(self.parts) else
                         f"part {', '.join(names)}: {note}")
        return notes


def part_row_of(tally: Tally, student: Student, rules: PartRules) -> PartRow:
    part, attempt, fault = tally.part, tally.attempt, student.faults.get(tally.part.id)
    cells = {criterion.id: _cell(criterion) for criterion in part.criteria if part.handed_in}
    by_hand = sum(adjustment.points for adjustment in part.adjustments)
    cells |= dict(zip(PART_COLUMNS, (part.penalty, part.late_penalty, by_hand,
                                     "excused" if part.excused else part.score)))
    notes = [*_notes_on(tally), *tally.notes, *student.notes.get(part.id, []),
             *(f"handed in part {name}, which was not graded: add --part {name}"
               for name in student.ungraded)]
    return PartRow(
        status="grader fault" if fault else _status(tally), score=part.score,
        max_score=part.max_score, cells={} if fault else cells, notes=[fault] if fault else notes,
        shortfall="" if fault else _shortfall(tally), is_stale=tally.is_stale,
        is_lost=tally.is_lost, failed=[] if fault else failures_in(tally.result, rules),
        signatures={} if fault else {key: signature_of(cause) for key, cause
                                     in mistakes_in(tally.result, rules).items()},
        is_decided=bool(part.adjustments or part.override),
        version=attempt.work.version if attempt and part.handed_in else "",
        earned=attempt.result if attempt else "", penalties=[part.penalty, part.late_penalty],
        decisions={each.id: "; ".join(filter(None, [
            f"{each}, by {each.who}", tally.caveats.get(each.id)])) for each in tally.rulings})


def _status(tally: Tally) -> RowStatus:
    if tally.part.excused:
        return "excused"
    if tally.awaits_review:
        return "awaiting review"
    if not tally.attempt:
        return "no submission"
    if tally.result.problem and not tally.part.override:
        return "unreadable"
    return "graded" if tally.part.handed_in else "empty"


def _cell(criterion: Criterion) -> Cell:
    if criterion.gate:
        return "waived" if criterion.waived else "pass" if criterion.passed else "fail"
    return None if is_awaited(criterion) else criterion.score


def _notes_on(tally: Tally) -> Iterator[str]:
    part = tally.part
    if part.reaches:
        yield f"may tamper with the grader ({', '.join(part.reaches)})"
    if part.excused:
        yield f"excused ({part.excused})"
    elif part.override:
        yield f"set to {points_text(part.override.points)} ({part.override.reason})"
    elif tally.result.problem:
        yield tally.result.problem
    elif not _shortfall(tally) and (
            sum(criterion.score for criterion in part.criteria) - part.penalty - part.late_penalty
            + sum(each.points for each in part.adjustments if not each.bonus) > part.max_score):
        yield "held at the maximum, which only a bonus can pass"


def _shortfall(tally: Tally) -> str:
    part = tally.part
    if part.excused or part.override or tally.result.problem or tally.is_lost:
        return ""
    if not part.handed_in:
        return "not handed in"
    failed = [criterion.id for criterion in part.criteria
              if criterion.gate and not criterion.passed
              and any(check.status == "failed" for check in criterion.checks)]
    return f"failed {' and '.join(failed)}" if failed else ""


def gradebook_rows(rows: Iterable[tuple[Student, Row]],
                   parts: dict[str, PartRules]) -> Iterator[list[Cell]]:
    columns = [(part_id, name) for part_id, rules in parts.items()
               for name in (*(criterion.id for criterion in rules.blank.criteria), *PART_COLUMNS)]
    yield ["student", "id", *map(".".join, columns), "total", "status", "notes"]
    for student, row in rows:
        yield [student.name, student.id,
               *(row.parts[part_id].cells.get(name) for part_id, name in columns),
               row.total, row.status, "; ".join(row.notes)]
