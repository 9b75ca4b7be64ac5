"""All that must be true of each part, and what was found against it."""
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from grader.authoring.verify import reading, trials
from grader.authoring.verify.handout import handout_faults
from grader.authoring.verify.mistakes import read_mistakes
from grader.batch.pools import local_pool
from grader.course import Course
from grader.course.rubric import Rubric
from grader.errors import UsageError
from grader.read.reader import read_submission
from grader.sandbox.host.libraries import check_installed
from grader.suite.planning import plans_of
from grader.system.cores import count_cores


class Finding(NamedTuple):
    text: str
    faults: list[str]  # With none, it holds.
    remarks: Sequence[str] = ()


def examine(course: Course, part_ids: Sequence[str]) -> Iterator[tuple[str, list[Finding]]]:
    """Yield each part's findings as soon as they are known."""
    for _, of_one_lab in groupby(part_ids, course.lab_of):
        together = list(of_one_lab)
        yield from _examine_lab(course.only(together), together)


def _examine_lab(course: Course, part_ids: Sequence[str]) -> Iterator[tuple[str, list[Finding]]]:
    if not course.reference:
        raise UsageError("There is no solution/ to verify. Run this in a full copy of the course.")
    check_installed(course, part_ids)
    plans = plans_of(course, part_ids)
    planted = {part_id: read_mistakes(course, part_id) for part_id in part_ids}
    reference = read_submission(course.reference, course)
    starter = read_submission(course.starter, course)
    cores = count_cores()
    with local_pool(cores) as pool:
        ends = {part_id: pool.executor.submit(trials.grade_both_ends, course, part_id, reference,
                                              starter) for part_id in part_ids}
        for part_id, mistakes in planted.items():
            rubric = course.rubrics[part_id]
            reference_faults, starter_faults = ends[part_id].result()
            findings = [Finding("The reference earns everything", reference_faults),
                        Finding(_promise_of_starter(rubric), starter_faults)]
            if rubric.interface:
                findings.append(Finding(
                    "Stubs and reference have the same signatures",
                    list(reading.signature_faults(rubric, starter, reference))))
            findings += [
                Finding(f"The points add up to {rubric.points:g}, and the handout agrees with the "
                        "settings", list(handout_faults(course, part_id))),
                Finding(f"Every check runs ({len(plans[part_id].checks)})",
                        list(reading.unlisted_checks(course, part_id, reference)),
                        plans[part_id].ways())]
            if mistakes is not None:
                if reference_faults:  # Every mistake would then seem to be caught.
                    escapes = ["Not tried, until the reference earns everything."]
                elif not mistakes:
                    escapes = ["mistakes.toml lists none, so nothing shows that a check can fail."]
                else:
                    jobs = [pool.executor.submit(trials.try_mistakes, course, part_id, reference,
                                                 mistakes[start::cores])
                            for start in range(min(cores, len(mistakes)))]
                    escapes = sorted(line for job in jobs for line in job.result())
                findings.append(Finding(f"Every planted mistake is caught ({len(mistakes)})",
                                        escapes))
            yield part_id, findings


def _promise_of_starter(rubric: Rubric) -> str:
    gates = "passes the gates and " if rubric.starter_compiles else ""
    share = f"at most {rubric.starter_percent:g}%" if rubric.starter_percent else "nothing"
    return f"The starter {gates}earns {share}"
