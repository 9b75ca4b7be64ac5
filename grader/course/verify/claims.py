"""All that must be true of each part, and what was found against it."""
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.batch.pools import local_pool
from grader.cores import count_cores
from grader.course import Course
from grader.course.libraries import check_installed
from grader.course.verify import documents, trials
from grader.course.verify.mistakes import read_mistakes
from grader.judge.suite import Suite
from grader.read.submission import read_submission


class Finding(NamedTuple):
    text: str
    faults: list[str]  # With none, it holds.


def examine(course: Course, part_ids: Sequence[str]) -> Iterator[tuple[str, list[Finding]]]:
    """Give each part's claims as soon as they are settled."""
    check_installed(course, part_ids)
    suite = Suite(course, part_ids)  # It refuses a check that lacks a title, a hint or a weight.
    catalogues = {part_id: read_mistakes(course, part_id) for part_id in part_ids}
    reference = read_submission(course.root / "solution", course)
    starter = read_submission(course.root / "starter", course)
    cores = count_cores()
    with local_pool(cores) as pool:
        ends = {part_id: pool.executor.submit(trials.grade_both_ends, course, part_id, reference,
                                              starter) for part_id in part_ids}
        for part_id, mistakes in catalogues.items():
            reference_faults, starter_faults = ends[part_id].result()
            if reference_faults:  # Every mistake would then seem to be caught.
                escapes = ["Not tried, until the reference earns everything."]
            elif not mistakes:
                escapes = ["mistakes.toml lists none, so nothing shows that a check can fail."]
            else:
                jobs = [pool.executor.submit(trials.try_mistakes, course, part_id, reference,
                                             mistakes[start::cores])
                        for start in range(min(cores, len(mistakes)))]
                escapes = sorted(line for job in jobs for line in job.result())
            rubric = course.rubrics[part_id]
            yield part_id, [
                Finding("The reference earns everything", reference_faults),
                Finding("The starter passes the gates and earns nothing", starter_faults),
                Finding("Stubs and reference have the same signatures",
                        list(documents.signature_faults(rubric, starter, reference))),
                Finding(f"The points add up to {rubric.points:g} and match the handout",
                        list(documents.handout_faults(course, part_id))),
                Finding(f"Every check runs and has a hint ({len(suite.of_part(part_id))})",
                        list(documents.unlisted_checks(course, part_id))),
                Finding(f"Every planted mistake is caught ({len(mistakes)})", escapes),
            ]
