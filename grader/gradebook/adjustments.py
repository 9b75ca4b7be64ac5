"""Turns the rows of adjustments files into new decisions. A row given before is passed over."""
import os
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone

from grader.course import Course
from grader.course.rubric import Manual
from grader.errors import UsageError
from grader.gradebook.adjustment_rows import AdjustmentRow
from grader.gradebook.decisions import Extend, Mark, Points, SetScore, Undo
from grader.gradebook.decisions.base import Decision, user_name
from grader.gradebook.decisions.ruling import Ruling
from grader.gradebook.digests import digest_of
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.ledger import Ledger
from grader.gradebook.records import Attempt
from grader.lms.sheets import as_csv
from grader.lms.text import id_key


class Adjustments:
    """Reads rows against the gradebook as staff saw it, before today's work is put in."""

    def __init__(self, gradebook: Gradebook, course: Course,
                 coming: Mapping[str, Mapping[str, Attempt]]) -> None:
        self.gradebook, self.course, self.coming = gradebook, course, coming
        self.notices = gradebook.notices
        self._by_owner: dict[str, list[Decision]] = defaultdict(list)
        for decision in gradebook.ledger.decisions:
            self._by_owner[self._owner(decision)].append(decision)
        self._given: set[tuple[str, str]] = set()  # Each row of this run, after its student.
        self._marked: dict[object, str] = {}  # Where this run gave each mark or score.
        self._stacked: list[tuple[AdjustmentRow, Ruling]] = []

    def add(self, rows: list[AdjustmentRow]) -> None:
        may_wait = not any(each.sheet for each in self.gradebook.assignments)
        for row in rows:
            self._find_student(row, may_wait)
        self._given = {(self._owner(row.decision), row.decision.rows[0]) for row in rows}
        for row in rows:
            theirs = self._by_owner[self._owner(row.decision)]
            if known := next((each for each in theirs if row.decision.rows[0] in each.rows), None):
                self._warn_if_void(row, known)
            else:
                self._add(row)
        for row, earlier in self._stacked:  # A later row may have undone the earlier one.
            if earlier in self._standing(row.decision):
                self._tell_of_stacking(row, earlier)
        self.gradebook.add(each for theirs in self._by_owner.values() for each in theirs)

    def _owner(self, decision: Decision) -> str:
        return self.gradebook.owner_of(decision) or f"unknown {id_key(decision.name)}"

    def _standing(self, new: Decision) -> list[Ruling]:
        """Return what stands for the same student and part, with what this run has added."""
        owner, ledger = self._owner(new), self.gradebook.ledger
        added = [each for each in self._by_owner[owner] if each.id not in self.gradebook.decisions]
        earlier = [each for each in ledger.of(self.gradebook.owner_of(new))
                   if self._owner(each) == owner]
        return [each for each in Ledger([*earlier, *added], lambda _: owner).of(owner)
                if each.part == new.part]

    def _is_given(self, decision: Decision) -> bool:
        return any((self._owner(decision), row) in self._given for row in decision.rows)

    def _find_student(self, row: AdjustmentRow, may_wait: bool) -> None:
        decision = row.decision
        keys = self.gradebook.directory.find(decision.name, decision.part)
        if len(keys) > 1:
            students = [self.gradebook.students[key] for key in sorted(keys)]
            options = " or ".join(f"{each.name} ({each.id})" for each in students)
            raise UsageError(f"{row.where}: {decision.name!r} could be {options}. Write an email "
                             "address, or an id or a name that only one of them has.")
        if keys:
            decision.student = min(keys)
        elif not (may_wait or isinstance(decision, Extend)
                  or self._by_owner[self._owner(decision)]):
            raise UsageError(f"{row.where}: there is no student {decision.name!r} on the roster "
                             "or in the gradebook. Write an id or a name as it stands there, or "
                             "give a newer --roster.")

    def _warn_if_void(self, row: AdjustmentRow, known: Decision) -> None:
        """Say so where something else has since undone or replaced what a repeated row decided."""
        later = [each for each in self._by_owner[self._owner(known)] if known.id in each.corrected]
        later += filter(None, [self.gradebook.ledger.undone.get(known.id)])
        later += [each for each in self._standing(known) if isinstance(known, Ruling)
                  and each.slot == known.slot and each.when > known.when]
        if later and not any(map(self._is_given, later)):
            self.notices.append(f"{row.where} does not count, as it was given before and then "
                                f"came: {later[-1]}. To decide it again, reword its reason.")

    def _add(self, row: AdjustmentRow) -> None:
        new, owner = row.decision, self._owner(row.decision)
        standing = self._standing(new)
        new.id = digest_of(owner, new.rows)[:32]  # The same on any computer, so that logs merge.
        latest = max((each.when for each in self._by_owner[owner]), default=new.when)
        new.when = max(datetime.now(timezone.utc), latest + timedelta(microseconds=1))
        if isinstance(new, Undo):
            new.targets = _targets(row, standing)
        else:
            if isinstance(new, (Mark, SetScore)):
                first = self._marked.setdefault((owner, new.part, new.slot), row.where)
                if first != row.where:
                    raise UsageError(f"{row.where}: {new.name!r} is marked twice for the same "
                                     f"thing. The other row is {first}.")
            self._correct(row, new, standing)
            self._warn_of_unmarked(row, standing)
            if student := self.gradebook.students.get(new.student):
                self.gradebook.bind(new, student, standing,
                                    self.coming.get(student.key, {}).get(new.part))
        self._by_owner[owner].append(new)

    def _correct(self, row: AdjustmentRow, new: Ruling, standing: list[Ruling]) -> None:
        """Replace a row only where the same marker has edited it in the same file."""
        gone = [each for each in standing
                if new.corrects(each) and each.rows and not self._is_given(each)]
        is_signed = new.who != user_name()  # The file names its marker, wherever it lies.
        new.corrected = [each.id for each in gone if _looks_edited(each, new)
                         and (each.source == new.source or each.source and is_signed)]
        if not new.corrected:
            self._stacked += [(row, each) for each in gone if _has_same_reason(each, new)
                              or each.source == new.source and each.stage == new.stage]

    def _tell_of_stacking(self, row: AdjustmentRow, earlier: Ruling) -> None:
        """The row may be a correction of the earlier one, or a further decision."""
        new = row.decision
        undo = as_csv([[new.name, earlier.part, f"undo {earlier.summary}", earlier.reason]],
                      bom=False).decode().strip()
        is_elsewhere = os.path.isabs(earlier.source) and os.path.exists(earlier.source)
        if _looks_edited(earlier, new) and not is_elsewhere:  # Its file may have moved here.
            raise UsageError(f"{row.where} may be a correction of {earlier}, or may add to it. If "
                             f"both count, reword its reason. If not, add the row: {undo}")
        self.notices.append(f"{row.where} adds to {earlier}, by {earlier.who}, which still counts "
                            f"although this file does not have it. To take that back, add the "
                            f"row: {undo}")

    def _warn_of_unmarked(self, row: AdjustmentRow, standing: list[Ruling]) -> None:
        new = row.decision
        if not isinstance(new, Points):
            return
        for name, rule in self.course.all_rubrics[new.part].criteria.items():
            if (isinstance(rule, Manual) and 0 <= new.points <= rule.points
                    and not any(each.terms.criterion == name for each in standing)):
                self.notices.append(
                    f"{row.where} adds points to part {new.part}, and is no mark. If it was "
                    f"meant as one, change its part to {new.part}.{name} and give the file again.")


def _has_same_reason(one: Decision, other: Decision) -> bool:
    return one.reason.split() == other.reason.split()


def _looks_edited(earlier: Decision, new: Decision) -> bool:
    """Say whether two rows agree in their reason and, where known, their marker and file name."""
    return _has_same_reason(earlier, new) and (
        not earlier.source or (os.path.basename(earlier.source), earlier.who)
        == (os.path.basename(new.source), new.who))


def _targets(row: AdjustmentRow, standing: list[Ruling]) -> list[str]:
    """Return the ids of what an undo takes back. Where that is in doubt, nothing is guessed."""
    undo, wanted = row.decision, row.target
    found = [each for each in standing if row.criterion in ("", each.terms.criterion.lower())
             and (not wanted or each.terms == wanted.terms)]
    found = [each for each in found if _has_same_reason(each, undo)] or found
    if found and (len(found) == 1 or row.criterion or wanted and not isinstance(wanted, Points)):
        return [each.id for each in found]
    if not found:
        raise UsageError(f"{row.where}: there is no such decision to undo. In part {undo.part}, "
                         f"{undo.name} has: {'; '.join(map(str, standing)) or 'none'}.")
    raise UsageError(f"{row.where}: this could undo {' or '.join(map(str, found))}. Give the "
                     "reason of the one that you mean.")
