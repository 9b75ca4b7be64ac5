"""Applies the rubric's rules to a run of the student's own tests."""
import textwrap
from collections.abc import Iterator
from itertools import groupby

from grader.course.rubric import Coverage
from grader.record import Check, plain, verdict
from grader.runner.guest.events import FileCoverage
from grader.runner.own_tests.run import OwnTests
from grader.runner.run import Outcome
from grader.sandbox.host.failure import NOT_WRITTEN, quote_line

MAX_LISTED = 40
MAX_PLACES = 6
MAX_NAMED = 5
RUNS_NO_CODE = "Not counted, as they run none of your code"
CANNOT_FAIL = ("Not counted, as tests or toward coverage, as they assert nothing that your code "
               "could get wrong")
FAILED_HINT = "Either your code or this test is wrong. Check what it expects against the handout."
TOO_TIGHT_HINT = ("This test depends on random draws. If your code is right, its margin is too "
                  "tight for so few draws: draw more often, or widen the margin.")
SKIPPED_HINT = "Make it pass, or remove it."
NO_TESTS_HINT = "Write functions named test_..., each of which calls your code and asserts."
COVERAGE_HINT = ("Add a test that reaches each of these places, and asserts. An if needs one for "
                 "each way.")
REACH_HINT = "Remove that code. A test calls your code, and asserts what comes of it."
HIDES_CODE = "%s makes functions with exec(), and their coverage cannot be measured."


def self_test_checks(run: OwnTests) -> list[Check]:
    """Return one check per test that counts."""
    checks = [_judge(result, run) for result in run.results.values() if _counts(result)]
    if not checks:
        problem = "No test runs a line of your code."
        if any(result.ran_code for result in run.results.values()):
            problem = ("Your tests run your code, but assert nothing about it. An assertion counts "
                       "only if it runs, and could make its test fail.")
        return [verdict("At least one test checks your code", problem, NO_TESTS_HINT)]
    if len(checks) <= MAX_LISTED:
        return checks
    checks.sort(key=lambda check: check.passed)
    return checks[:MAX_LISTED] + [_merged(list(group)) for _, group in
                                  groupby(checks[MAX_LISTED:], lambda check: check.passed)]


def notes_on_uncounted(run: OwnTests) -> Iterator[str]:
    """Name the tests that do not count, with the error of any that failed."""
    uncounted = [result for result in run.results.values() if not _counts(result)]
    for ran_code, reason in ((False, RUNS_NO_CODE), (True, CANNOT_FAIL)):
        names = [plain(each.name + (f" ({each.failure.summary()})" if each.failure else ""), 200)
                 for each in uncounted if each.ran_code == ran_code]
        if names:
            yield f"{reason}: {', '.join(names[:MAX_NAMED])}" + (
                f" and {len(names) - MAX_NAMED} more." if names[MAX_NAMED:] else ".")


def _counts(result: Outcome) -> bool:
    return result.ran_code and result.asserted or result.outcome == "skipped" or _is_file(result)


def _is_file(result: Outcome) -> bool:
    return "::" not in result.name


def _judge(result: Outcome, run: OwnTests) -> Check:
    failure = result.failure
    if run.reaches:
        check = verdict(result.name, run.problem, REACH_HINT)
    elif result.outcome == "skipped":
        check = verdict(result.name, "This test is skipped or expected to fail, so it has not "
                        "passed.", SKIPPED_HINT)
    elif result.stub or failure and failure.is_stub:
        problem = failure.summary() if failure and failure.is_stub else \
            f"{result.stub} {NOT_WRITTEN}"
        check = verdict(result.name, problem, "Write the method, and this test can run.")
        check.status = "not_written"
    elif result.outcome == "passed":
        check = verdict(result.name)
    elif failure:
        by_chance = result.drew and "AssertionError" in failure.kinds
        check = verdict(result.name, failure.explain(run.files) or "This test failed.",
                        TOO_TIGHT_HINT if by_chance else FAILED_HINT,
                        file=failure.file if failure.file in run.files else None,
                        line=failure.line or None)
    else:
        check = verdict(result.name, "This test failed.", FAILED_HINT)
    if result.printed.strip() and check.status == "failed":
        check.message += "\nprinted:\n" + textwrap.indent(plain(result.printed.rstrip()), "  ")
    if _is_file(result):
        check.max_score = max(1, run.tests_written_in(result.name))
    return check


def _merged(checks: list[Check]) -> Check:
    """Keep the report small, however many tests there are."""
    merged = verdict(f"{len(checks)} more tests", "" if checks[0].passed else "These failed too.",
                     FAILED_HINT)
    merged.max_score = sum(check.max_score for check in checks)
    return merged


def coverage_checks(run: OwnTests, rule: Coverage) -> list[Check]:
    """Return one check per file of the rule, and per module of the student's that they import."""
    helpers = [name for name, found in run.coverage.items()
               if name not in run.covered and found.lines[1] and name in run.files]
    return [_judge_coverage(file, run, rule.percent) for file in (*rule.files, *helpers)]


def _judge_coverage(file: str, run: OwnTests, percent: float) -> Check:
    name = f"Your tests cover {percent:g}% of the lines and branches of {file}"
    if stubs := [stub for stub in run.stubs or [] if stub.file == file]:
        return Check(name=name, status="not_run", file=file, line=stubs[0].line,
                     message="Coverage earns nothing while a stub remains.",
                     hint=f"Write {plain(stubs[0].name, 100)} first.")
    found = run.coverage.get(file)
    if found and found.hides_code:
        return verdict(name, HIDES_CODE % file, "Write them as ordinary functions.", file=file)
    if not found or not found.lines[0]:
        return verdict(name, run.problem or f"No test that ran to its end used {file}.",
                       REACH_HINT if run.reaches else NO_TESTS_HINT, file=file)
    shares = {"lines": found.lines, "branches": found.branches}
    if all(100 * covered >= percent * total for covered, total in shares.values()):
        return verdict(name)
    summary = ", ".join(f"{covered} of {total} {what} ({1000 * covered // total / 10:g}%)"
                        for what, (covered, total) in shares.items() if total)
    first = min([*found.missing_lines, *(start for start, _ in found.missing_branches)], default=0)
    lines = [f"Covered: {summary}.", *_misses(file, found, run)]
    if file not in run.covered:
        lines.append(f"{file} counts, as your code imports it.")
    if any(result.ran_code and not _counts(result) for result in run.results.values()):
        lines.append("What a test runs is left out if the test asserts nothing.")
    return verdict(name, "\n".join(lines), COVERAGE_HINT, file=file, line=first or None)


def _misses(file: str, found: FileCoverage, run: OwnTests) -> list[str]:
    lines = []
    if found.missing_lines:
        lines.append(f"Lines never run: {', '.join(map(str, found.missing_lines))}")
        lines += [f"  {quote_line(run.files, file, line)}"
                  for line in found.missing_lines[:MAX_PLACES]]
    if found.missing_branches:
        lines.append("Branches never taken: " + ", ".join(
            f"{start} to {end if end > 0 else 'the end'}" for start, end in found.missing_branches))
        lines += [f"  {quote_line(run.files, file, start)}  <- never "
                  + (f"followed by line {end}" if end > 0 else "the last line to run")
                  for start, end in found.missing_branches
                  if not {start, end} & {*found.missing_lines}][:MAX_PLACES]
    return lines
