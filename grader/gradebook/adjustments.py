"""Turns adjustments files into new acts. A row that the gradebook has had before is passed over."""
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, timezone
from pathlib import Path

from grader.course import Course
from grader.course.rubric import Manual
from grader.errors import UsageError
from grader.gradebook.acts import NO_WORK, REPLACING, Act, in_force, read_acts
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.digests import digest_of
from grader.gradebook.forms import Line, read_lines
from grader.gradebook.records import Attempt, Student
from grader.lms.sheets import as_csv, points_text
from grader.lms.text import id_key
from grader.score.points import gates_pass

OLD_FILE = "kept/adjust.csv"  # Release 0.1.0's copy, of a file that had any name.


class Adjustments:
    """Reads files against the gradebook as staff saw it, before today's work is put in."""

    def __init__(self, gradebook: Gradebook, course: Course, has_roster: bool,
                 coming: Mapping[str, Mapping[str, Attempt]]) -> None:
        self.gradebook, self.course = gradebook, course
        self.has_roster, self.coming = has_roster, coming
        self.new: list[Act] = []
        self.notices: list[str] = []
        self.by_owner: dict[str, list[Act]] = defaultdict(list)
        self._decided: dict[tuple[str, ...], str] = {}  # Where this run made each such decision.
        self._count(act for act in gradebook.acts.values() if act.id not in gradebook.repeats)

    def read(self, path: Path) -> None:
        if path.suffix.lower() == ".jsonl":  # Another computer's log.
            acts = [act for act in read_acts(path) if act.id not in self.gradebook.acts]
            self.new += acts
            self._count(acts)
            return
        lines = list(read_lines(path, self.course))
        is_old = path == self.gradebook.folder.path / OLD_FILE
        if is_old:  # Its reports held these rows, whatever name each student goes by here.
            counted = {row for act in self.gradebook.acts.values() for row in act.rows}
            lines = [line for line in lines if line.act.rows[0] not in counted
                     or self.gradebook.directory.find(line.act.name, line.act.part)]
        for line in lines:
            self._find_student(line, may_wait=is_old or not self.has_roster)
        present = {(self._owner(line.act), line.act.rows[0]) for line in lines}
        for line in lines:
            theirs = self.by_owner[self._owner(line.act)]
            if known := next((act for act in theirs if line.act.rows[0] in act.rows), None):
                self._warn_if_void(line, known, theirs, present)
            else:
                self._add(line, theirs, present)

    def _warn_if_void(self, line: Line, known: Act, theirs: list[Act],
                      present: set[tuple[str, str]]) -> None:
        """Say so where another file has since undone or replaced what a repeated row decided."""
        for act in theirs:
            replaces = known.kind in REPLACING and act.when > known.when and (
                act.kind, act.part, act.criterion) == (known.kind, known.part, known.criterion)
            if (replaces or known.id in act.undoes) and not any(
                    (self._owner(act), row) in present for row in act.rows):
                self.notices.append(f"{line.where} does not count, as it was given before and then "
                                    f"came: {act}. To decide it again, reword its reason.")
                return

    def _count(self, acts: Iterable[Act]) -> None:
        for act in acts:
            self.by_owner[self._owner(act)].append(act)

    def _owner(self, act: Act) -> str:
        return self.gradebook.owner_of(act) or f"unknown {id_key(act.name)}"

    def _find_student(self, line: Line, may_wait: bool) -> None:
        act = line.act
        keys = self.gradebook.directory.find(act.name, act.part)
        if len(keys) > 1:
            students = [self.gradebook.students[key] for key in sorted(keys)]
            options = " or ".join(f"{each.name} ({each.id})" for each in students)
            raise UsageError(f"{line.where}: {act.name!r} could be {options}. Write an email "
                             "address, or an id or a name that only one of them has.")
        if keys:
            act.student = min(keys)
        elif not may_wait and act.kind != "extend" and not self.by_owner[self._owner(act)]:
            raise UsageError(f"{line.where}: there is no student {act.name!r} on the roster or in "
                             "the gradebook. Write an id or a name as it stands there, or give a "
                             "newer --roster.")

    def _add(self, line: Line, theirs: list[Act], present: set[tuple[str, str]]) -> None:
        act, owner = line.act, self._owner(line.act)
        standing = [other for other in in_force(theirs) if other.part == act.part]
        if act.kind == "undo":
            act.undoes = _targets(line, standing)
        elif act.kind in ("mark", "set"):
            decision = owner, act.kind, act.part, act.criterion
            if decision in self._decided:
                raise UsageError(f"{line.where}: {act.name!r} is marked twice for the same thing. "
                                 f"The other row is {self._decided[decision]}.")
            self._decided[decision] = line.where
        if act.kind in ("points", "bonus", "mark", "set"):  # It may be a row that was corrected.
            gone = [other for other in standing if other.kind in ("points", "bonus")
                    and other.source in (act.source, OLD_FILE)
                    and not any((owner, row) in present for row in other.rows)]
            act.undoes = [other.id for other in gone if other.reason == act.reason]
            if act.kind in ("points", "bonus") and not act.undoes:
                self._warn_of_stacking(line, gone)
            self._warn_of_unmarked(line, standing)
        act.id = digest_of(owner, act.rows)[:32]  # The same on any computer, so logs merge.
        latest = max((other.when for other in theirs), default=act.when)
        act.when = max(datetime.now(timezone.utc), latest + timedelta(microseconds=1))
        if student := self.gradebook.students.get(act.student):
            bind_to_work(self.gradebook, act, student, standing,
                         self.coming.get(student.key, {}).get(act.part))
        theirs.append(act)
        self.new.append(act)

    def _warn_of_stacking(self, line: Line, gone: list[Act]) -> None:
        """A row with new points and a new reason may be a correction, or a further decision."""
        for other in gone:
            row = as_csv([[line.act.name, other.part, f"undo {points_text(other.points)}",
                           other.reason]], bom=False).decode().strip()
            self.notices.append(f"{line.where} adds to {other}, which still counts although this "
                                f"file does not have it. To take that back, add the row: {row}")

    def _warn_of_unmarked(self, line: Line, standing: list[Act]) -> None:
        act = line.act
        for name, rule in self.course.rubrics[act.part].criteria.items():
            if (isinstance(rule, Manual) and act.kind == "points" and 0 <= act.points <= rule.points
                    and not any(other.criterion == name for other in standing)):
                self.notices.append(
                    f"{line.where} adds points to part {act.part}, and is no mark. If it was "
                    f"meant as one, change its part to {act.part}.{name} and give the file again.")


def bind_to_work(gradebook: Gradebook, act: Act, student: Student, standing: list[Act],
                 coming: Attempt | None = None) -> None:
    """Tie an act to the work that was read: what the folder held, or else what comes today."""
    held = student.attempt(act.part)
    if held and held.work.is_handed_in and act.kind == "points" and held.result:
        part = gradebook.result_of(held.result, act.part).part
        waived = {other.criterion for other in standing if other.kind == "waive"}
        part.criteria = [each for each in part.criteria if each.id not in waived]
        act.gate_failed = not gates_pass(part)
    for attempt in (held, coming):
        if attempt and attempt.work.is_handed_in:
            act.version = attempt.work.version_of(act.criterion)
            return
    if act.kind == "set" and act.part in gradebook.parts:
        act.version = NO_WORK


def _targets(line: Line, standing: list[Act]) -> list[str]:
    """Return the ids of what an undo takes back. Where that is in doubt, nothing is guessed."""
    act, wanted = line.act, line.target
    found = [other for other in standing if act.criterion in ("", other.criterion)]
    if wanted:
        found = [other for other in found if _form(other) == _form(wanted)]
    found = [other for other in found if other.reason == act.reason] or found
    if found and (len(found) == 1 or act.criterion or wanted and wanted.kind != "points"):
        return [other.id for other in found]
    if not found:
        raise UsageError(f"{line.where}: there is no such decision to undo. In part {act.part}, "
                         f"{act.name} has: {'; '.join(map(str, standing)) or 'none'}.")
    raise UsageError(f"{line.where}: this could undo {' or '.join(map(str, found))}. Give the "
                     "reason of the one that you mean.")


def _form(act: Act) -> tuple[object, ...]:
    return act.kind.replace("bonus", "points"), act.criterion, act.points, act.until, act.days
