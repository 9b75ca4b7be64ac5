"""`slm grade --check`: one public check, with all its calls, and a debugger if one is wanted."""
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from grader.course import Course
from grader.errors import UsageError
from grader.judge.explain import script
from grader.judge.notebooks import Notebooks
from grader.judge.part_checks import NOTEBOOK_TESTS
from grader.read.part_files import course_data, files_for
from grader.read.reader import read_submission
from grader.record import Check
from grader.report.terminal import print_check
from grader.sandbox.host.libraries import check_installed
from grader.sandbox.host.sandboxes import Sandboxes
from grader.source.inspector import Inspector
from grader.source.slips import tell_slips
from grader.suite.names import Chosen, choose
from grader.suite.official import PartRun, Suite, failed_among

NOT_OWN = ("--pdb runs code with no sandbox, so it is only for your own work, in starter/. For a "
           "folder of your own elsewhere, add --trust.")


def run_check(name: str, path: Path, course: Course, part_ids: Sequence[str], trust: bool,
              pdb: bool, is_debugged: bool) -> None:
    """`is_debugged` says that an editor's debugger has started this process."""
    is_own = path.is_dir() and (trust or path.resolve() in (
        course.starter.resolve(), course.reference and course.reference.resolve()))
    if pdb and not is_own:
        raise UsageError(NOT_OWN)
    submission = read_submission(path, course, refuse_class=True)
    if submission.problem:
        raise UsageError(submission.problem)
    check_installed(course, part_ids)
    is_in_editor, outcome = is_debugged and is_own and not pdb, None
    with closing(Sandboxes(course, trust or course.owns(path))) as sandboxes, \
            closing(Inspector(sandboxes)) as inspector:
        suite = Suite(course, part_ids, sandboxes, inspector)
        chosen = choose(name, course, suite.plans)
        rubric = course.rubrics[chosen.part_id]
        if chosen.check.file in NOTEBOOK_TESTS:
            if pdb:
                raise UsageError("To debug a notebook, run the test in it, and then %debug.")
            is_in_editor = False
        notebooks = Notebooks(submission, [rubric], inspector)
        files = files_for(rubric, course, notebooks.submission, course_data(course))
        if not is_in_editor:
            outcome, calls = _run_alone(chosen, suite.files_used(chosen.part_id, files), suite,
                                        inspector)
            notebooks.point(outcome)
            print_check(outcome, notebooks.without_imports(calls))
    if pdb or is_in_editor:
        from grader.suite.debugging import debug

        originals = {file: path.resolve() / origin for file, origin in submission.origins.items()
                     if origin.endswith(".py") and file not in rubric.given
                     and (path / origin).is_file()}
        error = debug(chosen, files, originals, suite, outcome.function if outcome else None)
        if is_in_editor:
            verdict = f"FAIL ({type(error).__name__})" if error else "ok"
            print(f"{verdict} {chosen.check.title}")


def _run_alone(chosen: Chosen, files: Mapping[str, bytes], suite: Suite,
               inspector: Inspector) -> tuple[Check, str]:
    """Return the outcome, even if a check that it needs would fail, and a failure's calls."""
    check = chosen.check.alone()
    run = PartRun(suite, chosen.part_id, files)
    is_apart = check.file not in suite.plans[chosen.part_id].beside
    with closing(run.verdicts([check])) as verdicts:
        verdict = next(verdicts)
        calls = script(run.student) if is_apart and verdict.outcome.status == "failed" else ""
    known = [verdict]
    if verdict.outcome.status == "failed" and not (verdict.failure and verdict.failure.is_endless):
        # The place comes from what passes too, and should be the one that the whole report names.
        known += PartRun(suite, chosen.part_id, files).verdicts([
            each for each in suite.plans[chosen.part_id].checks
            if not each.hidden and each.node != check.node])
    traced, _ = suite.explained(chosen.part_id, known, run.student)
    tell_slips(failed_among(traced[:1]), run.gates["compile"], files, run.student.rubric,
               inspector)
    if run.gates["compile"] and verdict.outcome.status == "not_run":
        return run.gates["compile"][0], ""
    return verdict.outcome, calls
