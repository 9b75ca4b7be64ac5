"""Has pytest run check files on the reference. What it skips, or expects to fail, is left out."""
from collections.abc import Collection, Mapping, Sequence

from grader.course import Course
from grader.errors import GraderError
from grader.judge.part_checks import PartChecks, is_hidden, mixed_files
from grader.runner.account import account_of, own_part
from grader.runner.check_run import CheckRun
from grader.runner.guest.events import Baseline
from grader.sandbox.host.sandboxes import Sandboxes
from grader.suite.allow_list import modules_behind
from grader.suite.beside import Beside
from grader.suite.file_trial import FileTrial
from grader.suite.plan import Plan


def try_beside(names: Sequence[str], course: Course, part: PartChecks, plan: Plan,
               files: Mapping[str, bytes], sandboxes: Sandboxes) -> dict[str, FileTrial]:
    """Also give the plan its baselines."""
    def record(group: list[str], hidden: bool) -> CheckRun:
        def attempt(baseline: Baseline) -> CheckRun:
            return Beside(course, part, plan, files, sandboxes).record(group, hidden, baseline)

        run = attempt(Baseline())
        if plan.is_proven and _failures(run):
            return min(run, attempt(Baseline(questions_objects=False)), key=_failures)
        return run

    trials: dict[str, FileTrial] = {}
    # A public file with hidden tests in it runs twice: without them, and whole.
    cut = mixed_files(part.files).keys()
    mixed = [file for file in names if cut and cut & modules_behind(file, part).keys()]
    shown: Collection[str] = ()
    if group := [file for file in names if not is_hidden(file)]:
        run = record(group, hidden=False)
        plan.public, shown = run.recorded, run.listed.keys()
        trials |= {file: _read(run, file, plan.is_proven, file in mixed) for file in group}
        if uncut := [check for check in run.listed.values() if check.hidden]:
            raise GraderError(
                f"{uncut[0].file}::{uncut[0].name} is hidden in a way that only shows as it runs, "
                'so it cannot be kept from students. Write @visibility("hidden") above it, or '
                "move it to a file whose name starts with `hidden`.")
    if group := [file for file in names if is_hidden(file) or file in mixed]:
        run = record(group, hidden=True)
        plan.hidden = run.recorded
        for file in group:
            whole, trial = _read(run, file, plan.is_proven), trials.setdefault(file, FileTrial())
            trial.checks += [check._replace(hidden=True) for check in whole.checks
                             if check.node not in shown]
            trial.skipped = whole.skipped
            trial.failed = whole.failed | trial.failed
            trial.problem = whole.problem or trial.problem
    return trials


def _failures(run: CheckRun) -> int:
    return sum(result.outcome == "failed" for result in run.results.values())


def _read(run: CheckRun, file: str, is_proven: bool, may_be_empty: bool = False) -> FileTrial:
    unloaded = run.problem_with(file)
    if unloaded and unloaded.outcome != "skipped":
        return FileTrial(problem=f"The check file {file} does not load.\n"
                         + account_of(file, unloaded, run.layout).message)
    listed = [check for check in run.listed.values() if check.file == file]
    if not (listed or unloaded or may_be_empty):
        return FileTrial(problem=f"The check file {file} holds no check.")
    trial = FileTrial()
    for check in listed:
        result = run.result_of(check)
        if result and result.outcome == "skipped":
            trial.skipped.append(check.title)
            continue
        trial.checks.append(check)
        if is_proven and not (result and result.outcome == "passed"):
            trial.failed[check.node] = ""
            if result and result.failure and own_part(result.failure, run.layout).is_unclaimed:
                trial.failed[check.node] = (f"The check {file}::{check.name} is at fault.\n"
                                            + account_of(file, result, run.layout).message)
    return trial
