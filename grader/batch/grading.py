"""Gives each attempt that counts a result: the stored one where nothing changed, or a new one."""
from collections.abc import Iterable, Iterator

import msgspec

from grader.batch.dispatch import Dispatcher, Finished
from grader.batch.worker import Fault, Graded
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.digests import digest_of
from grader.gradebook.records import Attempt, PartResult, Student
from grader.gradebook.work import load_submission
from grader.record import Report, Revealed
from grader.score.points import gates_pass


class Grading:
    def __init__(self, gradebook: Gradebook, dispatcher: Dispatcher, cache_key: str) -> None:
        self.gradebook, self.dispatcher, self.cache_key = gradebook, dispatcher, cache_key
        self.part_ids = dispatcher.job.part_ids
        self.waiting: dict[str, list[Student]] = {}  # By digest: equal work is graded once.
        self.pending: dict[str, set[str]] = {}  # By student: the digests that they wait for.
        self.fresh: set[str] = set()  # The digests of this run's results.
        self.graded: set[str] = set()  # The students whose work was graded now.

    def of(self, students: Iterable[Student]) -> Iterator[Student]:
        """Yield each student when they have all their results. Changed work starts first."""
        unchanged = []
        for student in students:
            attempts = self._attempts(student).values()
            needed = {digest: each for digest, each in attempts if not self._is_stored(digest)}
            if needed or any(digest in self.fresh or digest != each.result
                             for digest, each in attempts):
                self.graded.add(student.key)
            if not needed:
                unchanged.append(student)
                continue
            self.pending[student.key] = set(needed)
            new = [digest for digest in needed if digest not in self.waiting]
            for digest in needed:
                self.waiting.setdefault(digest, []).append(student)
            for digest in new:
                yield from self._saved(self.dispatcher.make_room())
                self.dispatcher.start(digest, load_submission(self.gradebook.term,
                                                              needed[digest].submission))
        yield from map(self._with_results, unchanged)
        yield from self._saved(self.dispatcher.finish())

    def forget_unused(self) -> None:
        """Drop the results that regrading has replaced."""
        used = {f"{attempt.result} {part_id}" for student in self.gradebook.students.values()
                for part_id, attempts in student.attempts.items() for attempt in attempts}
        digests = {key.partition(" ")[0] for key in used}
        for store, table in ((self.gradebook.term, "result"), (self.gradebook.cache, "graded")):
            store.delete(table, [key for key in store.keys(table)
                                 if key.partition(" ")[0] not in digests])

    def _attempts(self, student: Student) -> dict[str, tuple[str, Attempt]]:
        """Return by part the attempts that can be graded, each after the digest of its result."""
        return {part_id: (digest_of(self.cache_key, attempt.submission), attempt)
                for part_id in self.part_ids
                if (attempt := student.attempt(part_id)) and attempt.submission}

    def _is_stored(self, digest: str) -> bool:
        return (self.gradebook.cache.has("graded", digest)
                and self.gradebook.term.has("result", f"{digest} {self.part_ids[0]}"))

    def _saved(self, finished: Iterable[Finished]) -> Iterator[Student]:
        for digest, outcome in finished:
            if not isinstance(outcome, Fault):
                self._save(digest, *msgspec.json.decode(outcome, type=Graded))
            for student in self.waiting.pop(digest):
                if isinstance(outcome, Fault):
                    student.faults |= {part_id: outcome.message for part_id, (theirs, _)
                                       in self._attempts(student).items() if theirs == digest}
                self.pending[student.key].remove(digest)
                if not self.pending[student.key]:
                    yield self._with_results(student)

    def _save(self, digest: str, report: Report, revealed: Revealed) -> None:
        for part in report.parts:
            self.gradebook.term.save("result", f"{digest} {part.id}", PartResult(
                part=part, problem=report.problem, notes=report.notes, confined=report.confined,
                revealed=revealed.get(part.id, {})))
        self.gradebook.cache.put("graded", digest, b"")
        self.fresh.add(digest)

    def _with_results(self, student: Student) -> Student:
        for part_id, (digest, attempt) in self._attempts(student).items():
            if part_id not in student.faults:
                attempt.result = digest
                if attempt.first_failed_a_gate is None:
                    part = self.gradebook.result_of(digest, part_id).part
                    attempt.first_failed_a_gate = not gates_pass(part)
        return student
