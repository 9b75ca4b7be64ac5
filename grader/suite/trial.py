"""Tries the checks on the reference, to list them and to choose how each file runs.

A file runs apart only if the allow-list has no objection, and the reference then passes while only
plain data and its own objects cross. In doubt, it runs beside.
"""
from collections import Counter
from contextlib import closing
from typing import get_args

from grader.course import Course
from grader.course.rubric import Visibility
from grader.errors import GraderError
from grader.judge.notebooks import Notebooks
from grader.judge.part_checks import NOTEBOOK_TESTS, PartChecks
from grader.judge.verdict import OfficialCheck
from grader.read.part_files import course_data, files_for
from grader.read.submission import Submission
from grader.sandbox.host.sandboxes import Sandboxes
from grader.source.inspector import Inspector
from grader.suite import allow_list, libraries
from grader.suite.plan import Plan
from grader.suite.trial_apart import ApartTrial
from grader.suite.trial_beside import try_beside
from grader.suite.weights import weighed

# Without a reference, this stands in for each module while pytest lists the tests.
ANYTHING = b"import sys, unittest.mock\nsys.modules[__name__] = unittest.mock.MagicMock()\n"
NO_REFERENCE = "there is no solution to try them on"
SHARED_STATE = "other files need what they leave behind"


def derive(course: Course, part: PartChecks, reference: Submission, sandboxes: Sandboxes) -> Plan:
    names = part.rubric.checks
    if missing := [file for file in names if file not in (*part.files, *part.rubric.needed)]:
        raise GraderError(f"The check file {part.folder / missing[0]} is missing.")
    plan = Plan(is_proven=reference.hands_in(part.rubric))
    files = _files_of(course, part, reference, sandboxes)
    plan.beside = {file: why for file in names if (why := _objection_to(file, part, plan))}
    apart = ApartTrial(course, part, [file for file in names if file not in plan.beside])
    if plan.is_proven:
        apart.run(files, sandboxes)
    plan.beside |= apart.objections
    trials = apart.trials
    if tried := [file for file in names if file in plan.beside or file in apart.doubts]:
        plan.preload, plan.packages = libraries.needed_by(part.sources, files)
        if not set(tried).isdisjoint(NOTEBOOK_TESTS):
            plan.packages = {"IPython": "ipython"}
        beside = try_beside(tried, course, part, plan, files, sandboxes)
        plan.beside |= {file: why for file, why in apart.doubts.items()
                        if beside[file].is_better_than(trials[file])}
        if tried != names and any(beside[file].failed for file in plan.beside):
            together = try_beside(names, course, part, plan, files, sandboxes)
            if all(trial.is_clean for trial in together.values()):
                beside, plan.beside = together, dict.fromkeys(names, SHARED_STATE) | plan.beside
        trials |= {file: beside[file] for file in plan.beside}
    if problems := [trials[file].problem for file in names if trials[file].problem]:
        raise GraderError("\n".join(problems))
    if not plan.beside:
        plan = Plan(is_proven=plan.is_proven)
    plan.checks = _validated(weighed([check for file in names for check in trials[file].checks],
                                     part.rubric))
    plan.left_out = [title for file in names for title in trials[file].skipped]
    plan.check_errors = {node: error for trial in trials.values()
                         for node, error in trial.failed.items() if error}
    if any(trial.failed for trial in trials.values()):
        plan.failed_under = course.policy.limits
    return plan


def _objection_to(file: str, part: PartChecks, plan: Plan) -> str:
    plugins = libraries.plugins()
    if why := allow_list.objection_to(file, part, [*plugins, *plugins.values()]):
        return why
    # A file that uses our helpers was written to run apart.
    return "" if plan.is_proven or allow_list.uses_helpers(file, part) else NO_REFERENCE


def _files_of(course: Course, part: PartChecks, reference: Submission,
              sandboxes: Sandboxes) -> dict[str, bytes]:
    if not reference.hands_in(part.rubric):
        return {name: ANYTHING for name in part.rubric.needed if name.endswith(".py")}
    with closing(Inspector(sandboxes)) as inspector:
        reference = Notebooks(reference, [part.rubric], inspector).submission
    return files_for(part.rubric, course, reference, course_data(course))


def _validated(checks: list[OfficialCheck]) -> list[OfficialCheck]:
    """Also tell apart those that have one title."""
    earlier = set()
    for check in checks:
        if check.details.visibility not in ("", *get_args(Visibility)):
            raise GraderError(f"{check.file}::{check.name} has the visibility "
                              f"{check.details.visibility!r}, which Gradescope does not know.")
        if check.details.needs and check.details.needs not in earlier:
            raise GraderError(f"{check.file}::{check.name} needs {check.details.needs}, which is "
                              "not an earlier check.")
        earlier.add(check.name)
    uses = Counter(check.title for check in checks)
    return [check._replace(title=f"{check.title} ({check.file}, {check.function})")
            if uses[check.title] > 1 else check for check in checks]
