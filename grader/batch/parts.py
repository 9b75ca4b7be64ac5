"""Which parts a run grades, and by what rules."""
from collections import Counter

from grader.course import Course
from grader.course.rubric import Official, SelfTests
from grader.errors import GraderError, UsageError
from grader.gradebook.deadlines import late_rules_of
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.records import Assignment, PartRules, Work
from grader.lms.base import Download
from grader.lms.known import FOLDERS
from grader.read.labs import FEW, ambiguous
from grader.record import plain
from grader.score.points import score_part


def parts_meant(gradebook: Gradebook, course: Course, counts: Counter[str]) -> list[str]:
    """Return the parts that the download holds, so that nobody fails one that is not due."""
    on = course.choose()
    held = [part for part in course.rubrics if counts[part] >= max(1, FEW * counts[""])]
    parts = [part for part in held if part in on] or held or on
    if not _earlier(gradebook, parts):
        _refuse_if_in_doubt(gradebook, course, parts)
    for part in on:
        if part not in parts:
            who = f"Only {counts[part]} of {counts['']}" if counts[part] else "Nobody"
            gradebook.notices.append(f"{who} handed in part {part} here, so it was not graded. "
                                     "--part chooses the parts.")
    return parts


def set_rules(gradebook: Gradebook, course: Course, starters: dict[str, Work]) -> None:
    """Set those of this run's parts. The others keep theirs, but for a deadline of their own."""
    policy, parts = course.policy, gradebook.parts
    if unknown := policy.late.parts.keys() - course.all_rubrics.keys():
        raise GraderError(f"course.toml has [late.parts.{min(unknown)}], but no such part.")
    for part_id in policy.late.parts.keys() & parts.keys():
        if policy.late.parts[part_id].due:
            parts[part_id].late = late_rules_of(part_id, policy.late)
    for part_id, starter in starters.items():
        rubric = course.rubrics[part_id]
        rules = rubric.criteria.items()
        parts[part_id] = PartRules(
            blank=score_part(part_id, rubric, {}, handed_in=False), own_files=rubric.files,
            used_files=rubric.uses,
            official=[name for name, rule in rules if isinstance(rule, Official)],
            self_tests=[name for name, rule in rules if isinstance(rule, SelfTests)],
            starter=starter, submissions=policy.submissions,
            late=late_rules_of(part_id, policy.late))


def begin_assignment(gradebook: Gradebook, course: Course, part_ids: list[str],
                     download: Download | None) -> Assignment:
    """Make the assignment of these parts the gradebook's latest."""
    assignment = _earlier(gradebook, part_ids) or Assignment(
        part_ids=part_ids, title="", lms=FOLDERS.name)
    gradebook.assignments = [
        *(each for each in gradebook.assignments if each is not assignment), assignment]
    assignment.title = course.policy.name
    if download:
        assignment.strays = [plain(name) for name in download.strays]
        if download.lms is not FOLDERS:  # Late work by email leaves the LMS as it was.
            assignment.lms = download.lms.name
    return assignment


def _earlier(gradebook: Gradebook, part_ids: list[str]) -> Assignment | None:
    return next((each for each in gradebook.assignments if each.part_ids == part_ids), None)


def _refuse_if_in_doubt(gradebook: Gradebook, course: Course, parts: list[str]) -> None:
    owners = Counter(name for part in parts for name in course.rubrics[part].files)
    if rivals := [part for part in parts
                  if any(owners[name] > 1 for name in course.rubrics[part].files)]:
        raise ambiguous(rivals)
    for earlier in gradebook.assignments:
        if set(earlier.part_ids) < set(parts) and gradebook.has_deadline(earlier.part_ids):
            raise UsageError(
                f"This download holds parts {', '.join(parts)}, and "
                f"{', '.join(earlier.part_ids)} had an earlier download and a deadline, so "
                "these copies could count as late. Name the parts to grade with --part.")
