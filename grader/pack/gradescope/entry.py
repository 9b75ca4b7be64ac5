"""Run by run_autograder, in the folder that holds submission/, results/ and the metadata."""
import stat
import sys
import time
import traceback
from pathlib import Path

from grader.course import HOME, load_course
from grader.files import write_whole
from grader.grading.grader import Grader
from grader.pack.gradescope.history import History
from grader.read.attempts import submitted_parts
from grader.read.reader import read_submission
from grader.report.gradescope import as_fault, as_results
from grader.score.points import compute_totals

SUBMISSION = Path("submission")
RESULTS = Path("results/results.json")
METADATA = Path("submission_metadata.json")


def grade() -> None:
    started = time.monotonic()
    history = History(METADATA)
    # This stands unless we reach the end, so even a run that is killed is neither a 0 nor counted.
    write_whole(RESULTS, as_fault(history.after_fault()))

    private = [path for path in (HOME, SUBMISSION, RESULTS.parent, METADATA) if path.exists()]
    for path in private:  # Without Landlock, only their modes keep students' code out.
        path.chmod(path.stat().st_mode & stat.S_IRWXU)
    course = load_course(HOME)
    part_ids = course.choose()
    submission = read_submission(SUBMISSION, course)
    with Grader(course, part_ids, private=private) as grader:
        report = grader.grade(submission)
    submitted = submitted_parts({*submission.files, *submission.faults}, course)
    numbers = {part_id: history.count(part_id) + (part_id in submitted) for part_id in part_ids}
    compute_totals(report, course.policy,
                   {part: number for part, number in numbers.items() if number})
    absent = [part_id for part_id in part_ids if part_id not in submitted]
    write_whole(RESULTS, as_results(report, course.rubrics, history.after(absent),
                                    time.monotonic() - started))


if __name__ == "__main__":
    try:
        grade()
    except Exception:
        traceback.print_exc()  # Gradescope shows this to staff alone.
        sys.exit(3)
