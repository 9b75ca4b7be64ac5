"""The gradebook of a results folder. All that it shows follows from that folder alone."""
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from datetime import datetime
from typing import cast
from unicodedata import normalize

import msgspec

from grader.gradebook.decisions import Logged, Remove, Waive
from grader.gradebook.decisions.base import EVERY_PART, Decision
from grader.gradebook.decisions.ruling import Ruling, Tally
from grader.gradebook.digests import digest_of
from grader.gradebook.folder import LOG, Folder
from grader.gradebook.history import Change, change_between
from grader.gradebook.ledger import Ledger
from grader.gradebook.log import Log
from grader.gradebook.people import Directory
from grader.gradebook.records import Assignment, Attempt, PartResult, PartRules, Student, Work
from grader.gradebook.rows import Row, part_row_of
from grader.gradebook.store import Store
from grader.gradebook.tally import report_from, settle
from grader.record import Report
from grader.score.points import gates_pass

FORMAT = 2


class Gradebook:
    def __init__(self, folder: Folder, term: Store, cache: Store, log: Log, engine: str) -> None:
        self.folder, self.term, self.cache, self.engine = folder, term, cache, engine
        if cache.get("engine", "") != engine.encode():  # Other code may work things out otherwise.
            cache.run("DELETE FROM entries")
            cache.put("engine", "", engine.encode())
        self.revision = term.load("term", "revision", str)  # New for each process that saves.
        self.students = term.load_all("student", Student)
        self.parts = term.load_all("part", PartRules)
        self.assignments = term.load("term", "assignments", list[Assignment]) or []  # Latest last.
        self.rows = term.load_all("row", Row)
        self.lost = term.load_all("lost", list[str])  # By report: the parts that were lost.
        self.notices: list[str] = []  # For whoever runs the command.
        self.log = log
        # The log is the record. This copy only mends one that was cut short or deleted.
        self._copied: dict[str, Decision] = term.load_all("decision", cast(type, Logged))
        self.decisions = self._copied | self.log.decisions
        self._read_copies()
        self.changes: list[Change] = []  # Since it was opened.
        self._change_count = len(term.keys("change"))
        self.index()

    def _read_copies(self) -> None:
        """Take in what the log lacks. As it is only ever added to, no copy can contradict it."""
        missing = self._copied.keys() - self.log.decisions.keys()
        for path in self.log.copies():
            theirs = self.log.read(path)
            if new := theirs.keys() - self.log.decisions.keys():
                self.notices.append(f"Added {len(new)} decision(s) from {path.name}, a copy of "
                                    f"{LOG} such as a sync tool makes. You can now delete it.")
            self.decisions, missing = theirs | self.decisions, missing - new
        if missing:
            self.notices.append(f"Put back {len(missing)} decision(s) that {LOG} had lost. To take "
                                "one back, give a row that says undo.")

    def index(self) -> None:
        """Work out whose each decision and extension is, after students or parts have changed."""
        self.parts = dict(sorted(self.parts.items()))
        self.directory = Directory(self.students.values())
        # As they will be read back, where 0 is 0.0. Otherwise a review after a run, and a run
        # after a review, would find every row out of date.
        stored = msgspec.convert(msgspec.to_builtins(self.parts), dict[str, PartRules])
        self._rules_digest = digest_of(self.engine, msgspec.to_builtins(stored))
        self.ledger = Ledger(self.decisions.values(), self.owner_of)
        self._extensions: dict[str, dict[str, datetime]] = defaultdict(dict)
        for part_id, rules in self.parts.items():
            for name, moment in rules.late.extensions.items():
                if len(keys := self.directory.find(name, part_id)) == 1:
                    self._extensions[min(keys)][part_id] = moment

    def owner_of(self, decision: Decision) -> str:
        """Return the key of the student whom a decision is for, or else no text."""
        if decision.student in self.students:
            return decision.student
        keys = self.directory.find(decision.student or decision.name, decision.part)
        return min(keys) if len(keys) == 1 else ""

    def bind(self, ruling: Ruling, student: Student, standing: list[Ruling],
             coming: Attempt | None = None) -> None:
        """Tie a ruling to the work that was read: what the folder held, or else what comes now."""
        held, gate_failed = student.attempt(ruling.part), None
        if held and held.work.is_handed_in and held.result:
            part = self.result_of(held.result, ruling.part).part
            waived = {each.criterion for each in standing if isinstance(each, Waive)}
            part.criteria = [each for each in part.criteria if each.id not in waived]
            gate_failed = not gates_pass(part)
        works = [each.work for each in (held, coming) if each and each.work.is_handed_in]
        if works or ruling.part in self.parts:
            ruling.bind(works[0] if works else Work(), gate_failed)

    def add(self, decisions: Iterable[Decision]) -> None:
        """Let decisions count. Once saving has started, they are on the disk when this returns."""
        self.decisions = {each.id: each for each in decisions} | self.decisions
        if self.term.is_saving:
            self._save_decisions()
        self.ledger = Ledger(self.decisions.values(), self.owner_of)

    def start_saving(self) -> None:
        self.folder.make()
        self.revision = uuid.uuid4().hex
        self.term.save("term", "revision", self.revision)
        self.term.save("term", "format", FORMAT)
        self.term.save("term", "assignments", self.assignments)
        for part_id, rules in self.parts.items():
            # Times go as text, or they would lose their offset, which is the course's clock.
            self.term.save("part", part_id, msgspec.to_builtins(rules))
        self._copy_decisions()  # They are saved with the students that they name, or not at all.
        self.term.start_saving()
        self._save_decisions()
        self.cache.start_saving()

    def _save_decisions(self) -> None:
        self.log.append(sorted(self.decisions.values(), key=lambda each: each.when))
        self._copy_decisions()
        self.term.commit()

    def _copy_decisions(self) -> None:
        for key in self.decisions.keys() - self._copied.keys():
            self.term.save("decision", key, self.decisions[key])
        self._copied = dict(self.decisions)

    def has_deadline(self, part_ids: Iterable[str]) -> bool:
        return any(self.parts[part_id].late.due for part_id in part_ids)

    def removal_of(self, student: Student) -> Remove | None:
        return next((each for each in self.ledger.of(student.key) if isinstance(each, Remove)),
                    None)

    def listed(self) -> list[tuple[Student, Row]]:
        """Return the students by name, each with their row."""
        students = sorted((self.students[key] for key in self.rows),
                          key=lambda each: (normalize("NFKD", each.name).casefold(), each.id))
        return [(student, self.rows[student.key]) for student in students]

    def team_of(self, student: Student, part_id: str) -> list[Student]:
        """Return all who handed in this work together."""
        own = student.attempt(part_id)
        return [student, *(other for other in self.students.values() if own and own.source
                           and other is not student and other.key in self.rows
                           and (theirs := other.attempt(part_id))
                           and (theirs.source, theirs.submission) == (own.source, own.submission))]

    def result_of(self, digest: str, part_id: str) -> PartResult:
        if result := self.term.load("result", f"{digest} {part_id}", PartResult):
            return result
        raise self.term.damaged("a result is missing")

    def tally(self, student: Student, part_id: str, rulings: list[Ruling] | None = None) -> Tally:
        """Work out a part, with the rulings that stand unless others are given."""
        attempt, rules = student.attempt(part_id), self.parts[part_id]
        result = (self.result_of(attempt.result, part_id) if attempt and attempt.result
                  else PartResult(part=deepcopy(rules.blank)))
        if rulings is None:
            rulings = [each for each in self.ledger.of(student.key)
                       if each.part in (part_id, EVERY_PART)]
        return settle(Tally(result, student.attempts.get(part_id, []), rulings, rules),
                      self._extensions.get(student.key, {}).get(part_id),
                      part_id in self.lost.get(student.file_name, ()))

    def report_of(self, student: Student, part_ids: Sequence[str] = (),
                  by_staff: bool = True) -> Report:
        """Return one student's report of these parts, or else of all."""
        return report_from([self.tally(student, part_id, None if by_staff else [])
                            for part_id in part_ids or self.parts])

    def update(self, student: Student) -> Row | None:
        """Save a student, bring their row up to date, and note any change of their total."""
        old, removal = self.rows.get(student.key), self.removal_of(student)
        digest = digest_of(self._rules_digest, student, self.ledger.of(student.key),
                           self._extensions.get(student.key))
        if old and old.digest == digest:
            return old
        self.term.save("student", student.key, student)
        if removal:
            self._drop_row(student, f"{removal}, by {removal.who}")
            return None
        parts = [self.tally(student, part_id) for part_id in self.parts]
        report_from(parts)
        row = self.rows[student.key] = Row(digest=digest, parts={
            each.part.id: part_row_of(each, student, self.parts[each.part.id]) for each in parts})
        self.term.save("row", student.key, row)
        self._note(change_between(student, old, row))
        return row

    def forget(self, student: Student, why: str) -> None:
        del self.students[student.key]
        self.term.delete("student", [student.key])
        self._drop_row(student, why)

    def history(self) -> list[Change]:
        return list(self.term.load_all("change", Change).values())

    def _drop_row(self, student: Student, why: str) -> None:
        self.term.delete("row", [student.key])
        self._note(change_between(student, self.rows.pop(student.key, None), None, why))

    def _note(self, change: Change | None) -> None:
        if change:
            self.term.save("change", f"{self._change_count:09}", change)
            self._change_count += 1
            self.changes.append(change)
        self.term.commit()
