"""The gradebook of a results folder. All that it shows follows from that folder alone."""
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from copy import deepcopy
from datetime import datetime
from unicodedata import normalize

from grader.errors import UsageError
from grader.gradebook.acts import EVERY_PART, Act, Log, as_worded, in_force
from grader.gradebook.decide import Decided, report_from
from grader.gradebook.digests import digest_of
from grader.gradebook.folder import CACHE, LOG, OPENER, TERM, Folder
from grader.gradebook.history import Change, change_between
from grader.gradebook.people import Directory
from grader.gradebook.records import Assignment, PartResult, PartRules, Student
from grader.gradebook.rows import Row, part_row_of
from grader.gradebook.store import Store
from grader.record import Report

FORMAT = 1
REVIEW_SECONDS = 30  # How long a run waits for a review to write its files and let go.
TERM_DAMAGED = (f"It is damaged. The decisions of staff are safe in {LOG}. Restore it from a "
                "backup, or else move it away and grade each download again, oldest first.")
CACHE_DAMAGED = ("If it is damaged, delete it. It holds no grade and no decision, and the next "
                 "run makes it again.")


@contextmanager
def open_gradebook(folder: Folder, engine: str) -> Iterator["Gradebook"]:
    """Open a folder, and keep any other run out of it until we end, however we end."""
    with open_stores(folder, REVIEW_SECONDS if folder.has(OPENER) else 0) as (term, cache):
        yield Gradebook(folder, term, cache, engine)


@contextmanager
def open_stores(folder: Folder, wait_seconds: float = 0) -> Iterator[tuple[Store, Store]]:
    with (closing(Store(folder.path / TERM, TERM_DAMAGED, wait_seconds)) as term,
          closing(Store(folder.path / CACHE, CACHE_DAMAGED, wait_seconds)) as cache):
        yield term, cache


class Gradebook:
    def __init__(self, folder: Folder, term: Store, cache: Store, engine: str) -> None:
        self.folder, self.term, self.cache, self.engine = folder, term, cache, engine
        self.format = term.load("term", "format", int)  # None until the first run is saved.
        if (self.format or FORMAT) > FORMAT:
            raise UsageError(f"A later release wrote {folder.path}. Upgrade the grader.")
        self.revision = term.load("term", "revision", str)  # New for each process that saves.
        self.students = term.load_all("student", Student)
        self.parts = term.load_all("part", PartRules)
        self.assignments = term.load("term", "assignments", list[Assignment]) or []  # Latest last.
        self.rows = term.load_all("row", Row)
        self.log = Log(folder.path / LOG)
        # The log is the record. This copy only mends one that was cut short or deleted.
        self._copied = term.load_all("act", Act)
        self.restored = len(self._copied.keys() - self.log.acts.keys())
        self.acts = self._copied | self.log.acts
        self.changes: list[Change] = []  # Since it was opened.
        self._change_count = len(term.keys("change"))
        self.index()

    def index(self) -> None:
        """Work out whose each act and extension is. Call it when students or parts have changed."""
        self.parts = dict(sorted(self.parts.items()))
        self.directory = Directory(self.students.values())
        self._rules_digest = digest_of(self.engine, self.parts)
        self._index_acts()
        self._extensions: dict[str, dict[str, datetime]] = defaultdict(dict)
        for part_id, rules in self.parts.items():
            for name, moment in rules.late.extensions.items():
                if len(keys := self.directory.find(name, part_id)) == 1:
                    self._extensions[min(keys)][part_id] = moment

    def _index_acts(self) -> None:
        self.repeats = self._find_repeats()
        standing = in_force(act for act in self.acts.values() if act.id not in self.repeats)
        self.rewordings = {act.comment: act for act in standing if act.kind == "reword"}
        self._acts: dict[str, list[Act]] = defaultdict(list)
        for act in as_worded(standing):
            self._acts[self.owner_of(act)].append(act)

    def _find_repeats(self) -> set[str]:
        """Return the acts that waited for a student who had the same row under another name."""
        if all(act.student for act in self.acts.values()):
            return set()
        seen: set[tuple[str, str]] = set()
        repeats = set()
        for act in sorted(self.acts.values(), key=lambda act: (not act.student, act.when, act.id)):
            if owner := self.owner_of(act):
                rows = {(owner, row) for row in act.rows}
                if not act.student and rows & seen:
                    repeats.add(act.id)
                seen |= rows
        return repeats

    def owner_of(self, act: Act) -> str:
        """Return the key of the student whom an act is for, or else no text."""
        if act.student in self.students:
            return act.student
        keys = self.directory.find(act.student or act.name, act.part)
        return min(keys) if len(keys) == 1 else ""

    def acts_of(self, key: str) -> list[Act]:
        """Return a student's acts that stand. With no key, those that wait for their student."""
        return self._acts.get(key, [])

    def add_acts(self, acts: Iterable[Act]) -> None:
        """Let acts count. Once saving has started, they are on the disk when this returns."""
        self.acts = {act.id: act for act in acts} | self.acts
        if self.term.is_saving:
            self._save_acts()
        self._index_acts()

    def start_saving(self) -> None:
        self.folder.make()
        self.revision = uuid.uuid4().hex
        self.term.save("term", "revision", self.revision)
        self.term.save("term", "format", FORMAT)
        self.term.save("term", "assignments", self.assignments)
        for part_id, rules in self.parts.items():
            self.term.save("part", part_id, rules)
        self._copy_acts()  # They are saved with the students that they name, or not at all.
        self.term.start_saving()
        self._save_acts()
        self.cache.start_saving()

    def _save_acts(self) -> None:
        self.log.append(sorted((self.acts[key] for key in self.acts.keys() - self.log.acts.keys()),
                               key=lambda act: (act.when, act.id)))
        self._copy_acts()
        self.term.commit()

    def _copy_acts(self) -> None:
        for key in self.acts.keys() - self._copied.keys():
            self.term.save("act", key, self.acts[key])
        self._copied = dict(self.acts)

    def removal_of(self, student: Student) -> Act | None:
        return next((act for act in self.acts_of(student.key) if act.kind == "remove"), None)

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

    def decided(self, student: Student, part_id: str, by_staff: bool = True) -> Decided:
        attempt, rules = student.attempt(part_id), self.parts[part_id]
        result = (self.result_of(attempt.result, part_id) if attempt and attempt.result
                  else PartResult(part=deepcopy(rules.blank)))
        acts = [act for act in self.acts_of(student.key)
                if by_staff and act.part in (part_id, EVERY_PART)]
        return Decided(result, student.attempts.get(part_id, []), acts, rules,
                       self._extensions.get(student.key, {}).get(part_id))

    def report_of(self, student: Student, part_ids: Sequence[str] = (),
                  by_staff: bool = True) -> Report:
        """Return one student's report of these parts, or else of all."""
        return report_from([self.decided(student, part_id, by_staff)
                            for part_id in part_ids or self.parts])

    def update(self, student: Student) -> Row | None:
        """Save a student, bring their row up to date, and note any change of their total."""
        old, removal = self.rows.get(student.key), self.removal_of(student)
        signature = digest_of(self._rules_digest, student, self.acts_of(student.key),
                              self._extensions.get(student.key))
        if old and old.signature == signature:
            return old
        self.term.save("student", student.key, student)
        if removal:
            self._drop_row(student, f"{removal}, by {removal.who}")
            return None
        parts = [self.decided(student, part_id) for part_id in self.parts]
        report_from(parts)
        row = self.rows[student.key] = Row(signature=signature, parts={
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
