"""`slm grade`."""
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.commands import options
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.read.submission import Submission
    from grader.record import Report

IN_KIT = not Path(__file__).with_name("kit.py").exists()  # Its help omits the staff's options.


@click.command()
@options.submission
@options.parts
@click.option("--json", type=options.PATH, metavar="FILE", help="Also write the report as JSON.")
@click.option("--junit", type=options.PATH, metavar="FILE",
              help="Also write the report as JUnit XML.")
@click.option("--submission-number", type=click.IntRange(1), metavar="N", hidden=IN_KIT,
              help="Which submission of one --part this is.")
@click.option("--min-score", type=float, metavar="X", help="Exit with 1 below this score.")
@click.option("--watch", is_flag=True, help="Grade again on every save, until Ctrl-C.")
@click.option("--check", metavar="NAME", help="Run one public check, and show all its calls.")
@click.option("--pdb", is_flag=True, help="With --check, stop in your own code in the debugger.")
@click.option("--test-strength", is_flag=True,
              help="Plant small bugs, and show those that the tests miss.")
@click.option("--reveal", is_flag=True, hidden=IN_KIT,
              help="Show the inputs and output of hidden checks.")
@options.trust
def run(path: Path | None, part: tuple[str, ...], json: Path | None, junit: Path | None,
        submission_number: int | None, min_score: float | None, watch: bool, test_strength: bool,
        reveal: bool, trust: bool, check: str | None, pdb: bool) -> None:
    """Grade one folder or archive. The default PATH is named in course.toml."""
    is_debugged = "pydevd" in sys.modules or "bdb" in sys.modules  # Before pytest imports bdb.
    from grader.course import find_course
    from grader.sandbox.host.sandboxes import Sandboxes

    if (course := find_course(path)).labs:
        from grader.read.labs import lab_for
        course = lab_for(course, part, path)
    part_ids = course.choose(part)
    if submission_number and not (part and len(part_ids) == 1):
        raise UsageError("--submission-number counts for one part, so it needs a single --part.")
    if test_strength and not any(course.rubrics[part_id].covered for part_id in part_ids):
        raise UsageError("--test-strength is for a part in which you hand in tests.")
    if watch and min_score is not None:
        raise UsageError("--min-score sets the exit code of one grading, so it cannot --watch.")
    path = course.submission(path)
    if check is not None:
        if watch or json or junit or test_strength or min_score is not None or submission_number:
            raise UsageError("--check gives no score, so it goes only with --part and --pdb.")
        from grader.grading.single_check import run_check
        return run_check(check, path, course, part_ids, trust, pdb, is_debugged)
    if pdb:
        raise UsageError("--pdb needs --check NAME. The report tells the name of a failed check.")
    # A kit holds one student's work, so a zip in it is theirs as much as a folder is.
    is_own = course.owns(path) or IN_KIT and path.resolve().is_relative_to(course.root)
    with ExitStack() as stack:
        sandboxes = stack.enter_context(closing(Sandboxes(course, trust or is_own)))
        sandboxes.warm()  # It starts on another core, while we import the rest.
        from grader.grading.grader import Grader, Progress
        from grader.read.reader import read_submission
        from grader.report import github
        from grader.report.terminal import print_report
        from grader.score.points import compute_totals

        submission = read_submission(path, course, refuse_class=True)
        grader = stack.enter_context(Grader(course, part_ids, sandboxes.trust, reuse=watch,
                                            on_hang=_teller(), sandboxes=sandboxes))

        def grade(work: "Submission", progress: Progress | None = None) -> "Report":
            report = grader.grade(work, reveal, progress, test_strength)
            numbers = {part_ids[0]: submission_number} if submission_number else {}
            return compute_totals(report, course.policy, numbers)

        if watch:
            from grader.grading.watch import keep_grading
            return keep_grading(path, course, grade, lambda report: _write(report, json, junit))
        report = grade(submission)

    with github.commands_off(sys.stdout):
        try:
            _write(report, json, junit)
        finally:
            print_report(report)
    if github.is_running():
        github.publish(report, path, submission.origins)
    if min_score is not None and not report.score >= min_score:
        sys.exit(1)


def _teller() -> Callable[[str], None]:
    stream = sys.stderr  # Checks redirect it.
    return lambda notice: print(f"Note: {notice}", file=stream, flush=True)


def _write(report: "Report", json: Path | None, junit: Path | None) -> None:
    from grader.files import write_whole
    from grader.report.json_file import as_json

    if json:
        write_whole(json, as_json(report))
    if junit:
        from grader.report.junit import as_junit
        write_whole(junit, as_junit(report))
