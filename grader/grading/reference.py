"""The reference must earn everything, before a course is used on anyone else's work."""
from collections.abc import Iterator, Sequence
from textwrap import indent

from grader.course import Course
from grader.errors import GraderError
from grader.read.reader import read_submission
from grader.read.submission import Submission
from grader.record import Check, Part, Report, first_few, plain

FAULTS_SHOWN = 20


class Solution:
    """The solution, with blank files for each part that it lacks, to show that the checks run."""

    def __init__(self, course: Course, part_ids: Sequence[str]) -> None:
        self.folder = course.reference
        self.submission = read_submission(self.folder, course) if self.folder else Submission()
        if self.submission.problem:
            raise GraderError(f"Cannot read the reference. {self.submission.problem}")
        self.solved = {part_id for part_id in part_ids
                       if self.submission.hands_in(course.rubrics[part_id])}
        for part_id in sorted({*part_ids} - self.solved):
            self.submission.files |= dict.fromkeys(course.rubrics[part_id].files, b"")

    def require_full_marks(self, report: Report) -> None:
        faults = [f"Part {part.id}: {fault}" for part in report.parts if part.id in self.solved
                  for fault in reference_faults(part)]
        if not faults:
            return
        raise GraderError("\n".join([
            plain(f"The reference in {self.folder} does not earn everything. Nothing was changed."),
            *(f"- {indent(fault, '  ').lstrip()}" for fault in first_few(faults, FAULTS_SHOWN)),
            "Fix the reference or the checks. `slm verify` shows the hidden checks' inputs."]))


def check_reference(course: Course, part_ids: Sequence[str]) -> None:
    """Grade the reference in this process. Raise GraderError unless it earns everything."""
    from grader.grading.grader import \
        Grader  # The main process of a class never pays for the engine.

    reference = Solution(course, part_ids)
    with Grader(course, part_ids, trust=True) as grader:
        reference.require_full_marks(grader.grade(reference.submission))


def reference_faults(part: Part) -> Iterator[str]:
    """Yield what keeps a part from full marks, leaving out what is marked by hand."""
    for criterion in part.criteria:
        if not criterion.manual:
            yield from (describe_failure(criterion.id, check) for check in criterion.checks
                        if not check.passed)
            if criterion.max_score and not criterion.checks and part.handed_in:
                yield f"`{criterion.id}` has no check, so nobody can earn its points."


def describe_failure(criterion_id: str, check: Check) -> str:
    return f"`{criterion_id}` fails: {check.name}\n{check.message}".strip()
