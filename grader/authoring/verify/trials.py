"""What only grading can prove. Each public function is one job for a worker."""
from collections.abc import Iterator

from grader.authoring.verify.mistakes import Mistake, StaleMistakeError
from grader.course import Course
from grader.course.rubric import Rubric
from grader.grading.grader import Grader
from grader.grading.reference import describe_failure, reference_faults
from grader.read.submission import Submission
from grader.record import Part
from grader.score.points import round_points


def grade_both_ends(course: Course, part_id: str, reference: Submission,
                    starter: Submission) -> tuple[list[str], list[str]]:
    """Return what keeps the reference from full marks, and the starter from its due."""
    with Grader(course, [part_id], trust=True) as grader:
        best, worst = (grader.grade(each, reveal=True).parts[0] for each in (reference, starter))
    rubric = course.rubrics[part_id]
    return list(reference_faults(best)), list(_starter_faults(worst, rubric))


def try_mistakes(course: Course, part_id: str, reference: Submission,
                 mistakes: list[Mistake]) -> list[str]:
    """Return a line for each mistake that no official check catches."""
    with Grader(course, [part_id], trust=True) as grader:
        return [f"{why}: {mistake.name}" for mistake in mistakes
                if (why := _escape(grader, part_id, reference, mistake))]


def _starter_faults(part: Part, rubric: Rubric) -> Iterator[str]:
    earned = sum(criterion.score for criterion in part.criteria)
    earns_too_much = earned > round_points(rubric.points * rubric.starter_percent / 100)
    for criterion in part.criteria:
        if criterion.gate or criterion.deduction:
            yield from (describe_failure(criterion.id, check) for check in criterion.checks
                        if not check.passed and rubric.starter_compiles)
        elif earns_too_much:
            yield from (f"`{criterion.id}` gives it {check.score:g} for: {check.name}"
                        for check in criterion.checks if check.score)


def _escape(grader: Grader, part_id: str, reference: Submission, mistake: Mistake) -> str:
    """Say why a mistake does not count as caught, if it does not."""
    try:
        outcomes = grader.judge_until_failure(part_id, mistake.planted_in(reference))
    except StaleMistakeError as error:
        return f"Cannot be planted, as {error}"
    if outcomes["compile"]:
        return "Stops the file from loading, so it tries no check"
    is_caught = any(check.status == "failed" for criterion_id in grader.rubrics[part_id].criteria
                    for check in outcomes.get(criterion_id, []))
    return "" if is_caught else "Not caught"
