"""`slm grade --check`: one public check, with all its calls, and a debugger if one is wanted."""
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from grader.course import Course
from grader.course.libraries import check_installed
from grader.errors import UsageError
from grader.judge.notebooks import Notebooks
from grader.judge.one_check import choose, run_one
from grader.judge.suite import Suite
from grader.read.part_files import course_data, files_for
from grader.read.reader import read_submission
from grader.report.terminal import print_check
from grader.sandbox.host.inspector import Inspector
from grader.sandbox.host.sandboxes import Sandboxes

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
    suite = Suite(course, part_ids)
    chosen = choose(name, suite)
    check_installed(course, [chosen.part_id])
    rubric = course.rubrics[chosen.part_id]
    is_in_editor, result = is_debugged and is_own and not pdb, None
    with closing(Sandboxes(course, trust or course.owns(path))) as sandboxes, \
            closing(Inspector(sandboxes)) as inspector:
        notebooks = Notebooks(submission, [rubric], inspector)
        files = files_for(rubric, course, notebooks.submission, course_data(course))
        if not is_in_editor:
            result = run_one(chosen, files, suite, course, sandboxes)
            notebooks.point(result.outcome)
            print_check(result.outcome, notebooks.without_imports(result.script))
    if pdb or is_in_editor:
        from grader.judge.debugging import debug

        originals = {file: path.resolve() / origin for file, origin in submission.origins.items()
                     if origin.endswith(".py") and file not in rubric.given
                     and (path / origin).is_file()}
        error = debug(chosen, files, originals, suite, course, result and result.outcome.function)
        if is_in_editor:
            verdict = f"FAIL ({type(error).__name__})" if error else "ok"
            print(f"{verdict} {chosen.check.title}")
