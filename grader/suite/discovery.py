"""Asks pytest which files hold tests."""
from collections.abc import Collection, Mapping, Sequence

from grader.judge.verdict import OfficialCheck
from grader.runner.check_run import CheckRun
from grader.runner.guest.events import Task
from grader.runner.layout import lay_out
from grader.sandbox.host.budget import Budget
from grader.sandbox.host.sandboxes import Sandboxes

SECONDS = 60


def discover(files: Mapping[str, bytes], sandboxes: Sandboxes, preload: Sequence[str],
             also: Collection[str] = ()) -> tuple[dict[str, list[OfficialCheck]], CheckRun]:
    """Return the tests by file, in pytest's order, and its run, which knows what did not load.

    `also` are files to look in, whatever pytest thinks of their names.
    """
    def collect(named: list[str]) -> CheckRun:
        run = CheckRun(lay_out(files, {}, []), Task(files=named, only_lists=True, records=True),
                       Budget(SECONDS, 10 * SECONDS)).run(sandboxes, preload)
        for check in run.listed.values():
            found.setdefault(check.file, []).append(check)
        return run

    found: dict[str, list[OfficialCheck]] = {}
    run = collect([])
    if others := sorted(set(also) - found.keys()):
        run.results |= collect(others).results
    return found, run
