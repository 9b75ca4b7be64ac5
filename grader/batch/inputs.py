"""Enters a download, a roster and adjustments in the gradebook. None of it is saved yet."""
from collections import Counter
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from grader.batch.intake import Intake
from grader.batch.request import ClassRequest
from grader.batch.worker import Fault
from grader.course import Course
from grader.course.rubric import Official, SelfTests
from grader.errors import GraderError, UsageError
from grader.gradebook.adjustment_rows import AdjustmentRow, read_rows
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.deadlines import is_extended_in_lms, late_rules_of
from grader.gradebook.decisions.base import EVERY_PART
from grader.gradebook.folder import LOG, TERM
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.identity import claim_folder
from grader.gradebook.log import read_log
from grader.gradebook.people import identify
from grader.gradebook.records import Assignment, Attempt, PartRules, Student, UploadSheet
from grader.gradebook.releases import v0_1
from grader.lms.base import Download, Person, Roster
from grader.lms.columns import choose_column
from grader.lms.known import FOLDERS
from grader.lms.matching import add_times, deadlines_in, join
from grader.lms.roster import parse_roster
from grader.lms.sheets import read_text
from grader.lms.submitter import Submitter
from grader.lms.text import few_of
from grader.read.labs import FEW, ambiguous
from grader.record import plain
from grader.score.points import score_part


class Inputs:
    """Checks all that the instructor gave, before anything is graded or written."""

    def __init__(self, gradebook: Gradebook, course: Course, request: ClassRequest,
                 download: Download | None) -> None:
        self.gradebook, self.course, self.request = gradebook, course, request
        self.download = download or Download(FOLDERS, [], [])
        self.notices: list[str] = []
        self.replaced: list[Student] = []  # Rows that stood for work whose owner is now known.
        self.deadlines: dict[Submitter, datetime | None] = {}  # Those that the roster shows.
        self.is_upgraded = v0_1.is_old(gradebook)
        self._take_in_earlier_runs()
        claim_folder(gradebook, course, request.same_course)
        self.intake = Intake(gradebook, course)
        self.intake.refuse_foreign(self.download.submitters)
        self.part_ids = request.part_ids or self._parts_meant()
        self._set_rules()
        self.assignment = self._assignment()
        self.students = self._join_roster()
        coming = {student.key: self.intake.attempts(submitter, self.part_ids)
                  for submitter, student in self.students.items()}
        gradebook.index()
        self._adjust({key: attempts for key, attempts in coming.items()
                      if not isinstance(attempts, Fault)})
        self._add_attempts(coming)
        self._add_lms_deadlines()
        self._note_ungraded_parts()
        self._check_deadlines()
        self._tell_of_waiting_decisions()

    def _take_in_earlier_runs(self) -> None:
        gradebook, folder = self.gradebook, self.gradebook.folder
        if self.is_upgraded:
            v0_1.take_in(gradebook, self.course)
        elif not gradebook.format and folder.is_ours():
            gradebook.note_lost_work()
            if gradebook.lost or gradebook.decisions:
                self.notices.append(
                    f"{TERM} was lost. Grade the earlier downloads again, oldest first, to get "
                    f"their parts back. The decisions in {LOG} still count.")
        if not self.request.path and not gradebook.assignments:
            raise UsageError(f"{folder.path} has no grades yet. Name a download to grade.")

    def _parts_meant(self) -> list[str]:
        """Return the parts that the download holds, so that nobody fails one that is not due."""
        if not self.request.path:
            return self.course.choose(self.gradebook.assignments[-1].part_ids)
        on, counts = self.course.choose(), self.intake.parts_held(self.download.submitters)
        held = [part for part in self.course.rubrics if counts[part] >= max(1, FEW * counts[""])]
        parts = [part for part in held if part in on] or held or on
        owners = Counter(name for part in parts for name in self.course.rubrics[part].files)
        rivals = [part for part in parts
                  if any(owners[name] > 1 for name in self.course.rubrics[part].files)]
        if rivals and not self._earlier(parts):
            raise ambiguous(rivals)
        for part in on:
            if part not in parts:
                who = f"Only {counts[part]} of {counts['']}" if counts[part] else "Nobody"
                self.notices.append(f"{who} handed in part {part} here, so it was not graded. "
                                    "--part chooses the parts.")
        for earlier in self.gradebook.assignments:
            if set(earlier.part_ids) < set(parts) and not self._earlier(parts) and any(
                    self.gradebook.parts[part].late.due for part in earlier.part_ids):
                raise UsageError(
                    f"This download holds parts {', '.join(parts)}, and "
                    f"{', '.join(earlier.part_ids)} had an earlier download and a deadline, so "
                    "these copies could count as late. Name the parts to grade with --part.")
        return parts

    def _set_rules(self) -> None:
        """A part keeps the rules that it was graded by, unless it has a deadline of its own."""
        policy, parts = self.course.policy, self.gradebook.parts
        if unknown := policy.late.parts.keys() - self.course.all_rubrics.keys():
            raise GraderError(f"course.toml has [late.parts.{min(unknown)}], but no such part.")
        for part_id in policy.late.parts.keys() & parts.keys():
            if policy.late.parts[part_id].due:
                parts[part_id].late = late_rules_of(part_id, policy.late)
        for part_id in self.part_ids:
            rubric = self.course.rubrics[part_id]
            rules = rubric.criteria.items()
            parts[part_id] = PartRules(
                blank=score_part(part_id, rubric, {}, handed_in=False), own_files=rubric.files,
                used_files=rubric.uses,
                official=[name for name, rule in rules if isinstance(rule, Official)],
                self_tests=[name for name, rule in rules if isinstance(rule, SelfTests)],
                starter=self.intake.starter_work(part_id), submissions=policy.submissions,
                late=late_rules_of(part_id, policy.late))

    def _earlier(self, part_ids: list[str]) -> Assignment | None:
        return next((each for each in self.gradebook.assignments if each.part_ids == part_ids),
                    None)

    def _assignment(self) -> Assignment:
        assignment = self._earlier(self.part_ids) or Assignment(
            part_ids=self.part_ids, title="", lms=FOLDERS.name)
        self.gradebook.assignments = [
            *(each for each in self.gradebook.assignments if each is not assignment), assignment]
        assignment.title = self.course.policy.name
        if self.download.lms is not FOLDERS:  # Late work by email leaves the LMS as it was.
            assignment.lms = self.download.lms.name
        if self.request.path:
            assignment.strays = [plain(name) for name in self.download.strays]
        return assignment

    def _join_roster(self) -> dict[Submitter, Student]:
        path, kept = self.request.roster, self.assignment.sheet
        if not path and not kept:
            if self.request.column:
                raise UsageError("--column names a column of the roster, so it needs --roster.")
            return identify(self.download.submitters, self.gradebook.students, self.part_ids)
        text = kept.text if kept and not path else read_text(path or Path())
        roster = parse_roster(path or Path("the roster of an earlier run"), text)
        people, notices = join(self.download, roster)
        self.notices += notices
        has_deadline = any(self.gradebook.parts[part].late.due for part in self.part_ids)
        if path:  # The times in an earlier roster are those of earlier work.
            add_times(roster, people, has_deadline)
        self.deadlines = deadlines_in(roster, people, has_deadline)
        students = identify(self.download.submitters, self.gradebook.students, self.part_ids)
        self._set_sheet(roster, text, {students[each].key: people[each] for each in people})
        return students

    def _set_sheet(self, roster: Roster, text: str, people: dict[str, Person]) -> None:
        kept, policy = self.assignment.sheet, self.course.policy
        points = sum(self.course.rubrics[part].points for part in self.part_ids)
        earlier = kept.column if kept and kept.lms == roster.lms.name else None
        if not kept and not self.request.column:
            earlier = v0_1.column_in(roster, points, self.assignment, self.notices)
        column = choose_column(roster, self.request.column, earlier,
                               " ".join([policy.name, *self.part_ids]), points)
        rows = {key: person.cells for key, person in people.items()}
        if kept and kept.text == text:  # These have what the download said of each id.
            rows |= {key: cells for key, cells in kept.rows.items() if key in rows}
        self.assignment.sheet = UploadSheet(text=text, lms=roster.lms.name, column=column,
                                            header=roster.sheet.header, rows=rows)

    def _adjust(self, coming: dict[str, dict[str, Attempt]]) -> None:
        gradebook, known = self.gradebook, len(self.gradebook.decisions)
        rows: list[AdjustmentRow] = []
        for path in self.request.adjust:
            if path.suffix.lower() == ".jsonl":  # Another computer's log.
                gradebook.add(read_log(path).values())
            else:
                rows += read_rows(path, self.course)
        adjustments = Adjustments(gradebook, self.course, coming)
        if self.is_upgraded:
            adjustments.add(v0_1.adjustment_rows(gradebook, self.course), may_wait=True)
        adjustments.add(rows, may_wait=not any(each.sheet for each in gradebook.assignments))
        gradebook.add(adjustments.new)
        self.notices += adjustments.notices
        self.new_decisions = len(gradebook.decisions) - known

    def _add_attempts(self, coming: dict[str, dict[str, Attempt] | Fault]) -> None:
        for student in self.gradebook.students.values():
            student.faults = {part: fault for part, fault in student.faults.items()
                              if part not in self.part_ids}
        too_old, lacking = set(), set()
        for submitter, student in self.students.items():
            attempts, outcomes = coming[student.key], set()
            for part_id in self.part_ids:
                if submitter.hand_ins or not student.attempt(part_id):
                    student.notes[part_id] = submitter.notes
                if isinstance(attempts, Fault):
                    student.faults[part_id] = attempts.message
                elif attempts:
                    outcomes.add(self.intake.add(
                        student.attempts.setdefault(part_id, []), replace(attempts[part_id]),
                        part_id, self.download.lms.numbers_each_upload))
            if "older" in outcomes:
                too_old.add(student.name)
            elif outcomes == {"lacks the part"}:
                lacking.add(student.name)
        if lacking:
            self.notices.append("The newest upload has none of the files to grade, so earlier work "
                                f"still counts, for: {few_of(lacking)}.")
        if too_old:
            self.notices.append("The gradebook has newer work than this download, and keeps it, "
                                f"for: {', '.join(sorted(too_old))}.")
        self._drop_stand_ins(coming)

    def _add_lms_deadlines(self) -> None:
        extended = set()
        for submitter, deadline in self.deadlines.items():
            student = self.students[submitter]
            for part_id in self.part_ids:
                if attempt := student.attempt(part_id):
                    attempt.lms_deadline = deadline
                    if is_extended_in_lms(attempt, self.gradebook.parts[part_id].late):
                        extended.add(student.name)
        if extended:
            self.notices.append("The roster's deadline is later than course.toml's, and holds, "
                                f"for: {few_of(extended)}.")

    def _note_ungraded_parts(self) -> None:
        """Mark the rows of those who handed in a part that this run left out by itself."""
        for submitter, student in self.students.items():
            ungraded = set(student.ungraded)
            if not self.request.part_ids:
                ungraded |= self.intake.parts_with_new_work(submitter, student).intersection(
                    self.course.policy.parts)
            if submitter.hand_ins:
                student.ungraded = sorted(ungraded - set(self.part_ids))

    def _drop_stand_ins(self, coming: dict[str, dict[str, Attempt] | Fault]) -> None:
        """Take work from a row that stood for a group or a stranger, now that it has owners."""
        sources = {submitter.source for submitter in self.students if submitter.source}
        for student in self.gradebook.students.values():
            if student.key not in coming and not student.is_listed:
                parts = [part for part in self.part_ids
                         if (attempt := student.attempt(part)) and attempt.source in sources]
                for part_id in parts:
                    del student.attempts[part_id]
                if parts and not student.attempts:
                    self.replaced.append(student)

    def _check_deadlines(self) -> None:
        gradebook, unknown = self.gradebook, set()
        for part_id in self.part_ids:
            late = gradebook.parts[part_id].late
            for name in late.extensions if late.due else ():
                if len(keys := gradebook.directory.find(name, part_id)) > 1:
                    ids = " or ".join(sorted(gradebook.students[key].id for key in keys))
                    raise UsageError(f"course.toml, [late.extensions]: {name!r} could be {ids}.")
                if not keys:
                    unknown.add(name)
        if unknown:
            self.notices.append("course.toml has extensions for students who are not in the "
                                f"gradebook yet: {', '.join(sorted(unknown))}.")
        untimed = sum(any(gradebook.parts[part].late.due and (attempt := student.attempt(part))
                          and attempt.submission and not attempt.time for part in self.part_ids)
                      for student in gradebook.students.values())
        if untimed:
            self.notices.append(f"The download or its roster shows no times for {untimed} "
                                "student(s). Work that the LMS marks as late counts as one day "
                                "late, and no other such work is penalised.")

    def _tell_of_waiting_decisions(self) -> None:
        gradebook = self.gradebook
        if names := sorted({each.name for each in gradebook.ledger.of("")}):
            self.notices.append("Decisions wait for students who are not in the gradebook, or are "
                                f"misspelt: {', '.join(names)}.")
        parts = Counter(each.part for key in gradebook.students
                        for each in gradebook.ledger.of(key))
        self.notices += [f"{count} decision(s) wait until part {part} is graded."
                         for part, count in parts.items()
                         if part not in (*gradebook.parts, EVERY_PART)]
        if names := sorted(student.name for submitter, student in self.students.items()
                           if submitter.hand_ins and gradebook.removal_of(student)):
            self.notices.append(f"Left out, as staff removed them: {', '.join(names)}.")
