"""Has pytest run check files on the reference. What it skips, or expects to fail, is left out."""
from collections.abc import Mapping, Sequence

from grader.course import Course
from grader.judge.part_checks import PartChecks, is_hidden
from grader.runner.account import account_of, own_part
from grader.runner.check_run import CheckRun
from grader.sandbox.host.sandboxes import Sandboxes
from grader.suite.beside import Beside
from grader.suite.file_trial import FileTrial
from grader.suite.plan import Plan


def try_beside(names: Sequence[str], course: Course, part: PartChecks, plan: Plan,
               files: Mapping[str, bytes], sandboxes: Sandboxes) -> dict[str, FileTrial]:
    """Also give the plan its baselines."""
    beside = Beside(course, part, plan, files, sandboxes)
    trials: dict[str, FileTrial] = {}
    for hidden in (False, True):
        if group := [file for file in names if is_hidden(file) == hidden]:
            run = beside.record(group, hidden)
            setattr(plan, "hidden" if hidden else "public", run.recorded)
            trials |= {file: _read(run, file, plan.is_proven) for file in group}
    return trials


def _read(run: CheckRun, file: str, is_proven: bool) -> FileTrial:
    unloaded = run.problem_with(file)
    if unloaded and unloaded.outcome != "skipped":
        return FileTrial(problem=f"The check file {file} does not load.\n"
                         + account_of(file, unloaded, run.layout).message)
    listed = [check for check in run.listed.values() if check.file == file]
    if not (listed or unloaded):
        return FileTrial(problem=f"The check file {file} holds no check.")
    trial = FileTrial()
    for check in listed:
        result = run.result_of(check)
        if result and result.outcome == "skipped":
            continue
        trial.checks.append(check)
        if is_proven and not (result and result.outcome == "passed"):
            trial.failed[check.node] = ""
            if result and result.failure and own_part(result.failure, run.layout).is_unclaimed:
                trial.failed[check.node] = (f"The check {file}::{check.name} is at fault.\n"
                                            + account_of(file, result, run.layout).message)
    return trial
