"""Plants one small bug at a time in a student's code, and sees whether their tests notice."""
import random
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import msgspec

from grader.course.settings import Limits
from grader.record import Bug, Strength, plain
from grader.runner.own_tests.run import OwnTests
from grader.runner.run import Outcome
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes
from grader.source.inspector import Inspector
from grader.system.cores import count_cores

MAX_BUGS = 40  # Per file. Of more, the same sample is taken every time.
MAX_AT_ONCE = 4
# With a bug, a test has hung once it takes this much longer than all the tests took without.
SLOWDOWN, SPARE_SECONDS = 2, 0.5


class Mutation(NamedTuple):
    file: str
    start: int
    end: int
    text: str

    def planted_in(self, source: bytes) -> bytes:
        return source[:self.start] + self.text.encode() + source[self.end:]

    def describe(self, source: bytes) -> Bug:
        line = source.count(b"\n", 0, self.start)
        last = line + source.count(b"\n", self.start, self.end)
        was = b" ".join(map(bytes.strip, source.split(b"\n")[line:last + 1]))
        now = self.planted_in(source).split(b"\n")[line].strip()
        return Bug(line + 1, *(plain(text.decode(errors="replace"), 200) for text in (was, now)))


def measure_strength(run: OwnTests, sandboxes: Sandboxes, inspector: Inspector) -> list[Strength]:
    """Given a run of the tests on the code as it is, try the bugs of each file that it covers."""
    limits = sandboxes.course.policy.limits
    spent: list[float] = []
    witnesses, seconds = _find_witnesses(run, sandboxes, limits)
    limits = msgspec.structs.replace(limits, test_seconds=min(limits.test_seconds, seconds))
    results = {file: Strength(file=file) for file in run.covered}
    mutations = [each for result in results.values()
                 for each in _mutations_of(result, run, inspector)]
    random.Random(0).shuffle(mutations)  # If time runs out, those tried are a fair sample.

    def is_noticed(mutation: Mutation) -> bool | None:
        if sum(spent) > limits.part_seconds:
            return None
        files = {**run.files, mutation.file: mutation.planted_in(run.files[mutation.file])}
        mutant = MutantRun(files, run, witnesses, limits)
        fails = bool(witnesses) and mutant.fails(sandboxes)
        spent.append(mutant.budget.spent)
        return fails

    pool = ThreadPoolExecutor(min(MAX_AT_ONCE, count_cores()))
    try:
        verdicts = dict(zip(mutations, pool.map(is_noticed, mutations)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not have to wait.
    for mutation, noticed in sorted(verdicts.items()):
        result = results[mutation.file]
        result.untried += noticed is None
        result.noticed += noticed is True
        if noticed is False:
            result.unnoticed.append(mutation.describe(run.files[mutation.file]))
    return list(results.values())


def _find_witnesses(run: OwnTests, sandboxes: Sandboxes, limits: Limits) -> tuple[set[str], float]:
    """Return the tests that can notice a bug, and the time that each may take.

    A test that fails already, or that fails at any change to the source, proves nothing.
    """
    if not _passing(run):
        return set(), limits.test_seconds
    files = {name: source + b"\npass\n" if name in run.covered else source
             for name, source in run.files.items()}
    baseline = OwnTests(files, run.test_files, [], limits, run.results.keys() - _passing(run),
                        run.libraries, run.code_files)
    return _passing(baseline.run(sandboxes)), SLOWDOWN * baseline.budget.spent + SPARE_SECONDS


def _passing(run: OwnTests) -> set[str]:
    return {name for name, result in run.results.items()
            if result.outcome == "passed" and not result.stub}


def _mutations_of(result: Strength, run: OwnTests, inspector: Inspector) -> list[Mutation]:
    file = result.file
    if file not in run.files:
        result.problem = f"{file} is missing."
        return []
    found = inspector.ask({file: run.files[file]}, "bugs:find_bugs", [file])
    if found is None:
        result.problem = f"Python cannot read {file}."
        return []
    result.problem = "" if found else f"{file} has no code to plant a bug in yet."
    sample = random.Random(0).sample(found, min(len(found), MAX_BUGS))
    return [Mutation(file, *bug) for bug in sample]


class NoticedError(Exception):
    """Ends a run on a mutant: one failure is enough."""


class MutantRun(OwnTests):
    """A run of the witnesses alone, on code with a bug in it."""

    def __init__(self, files: Mapping[str, bytes], run: OwnTests, witnesses: Collection[str],
                 limits: Limits) -> None:
        super().__init__(files, run.test_files, [], limits, run.results.keys() - witnesses,
                         run.libraries, run.code_files)
        self._witnesses = witnesses

    def fails(self, sandboxes: Sandboxes) -> bool:
        try:
            self.run(sandboxes)
        except NoticedError:
            return True
        return not _passing(self).issuperset(self._witnesses)

    def _note_end(self, result: Outcome) -> None:
        super()._note_end(result)
        if result.name in self._witnesses and result.outcome != "passed":
            raise NoticedError

    def _attempt(self, sandbox: Sandbox) -> Failure:
        failure = super()._attempt(sandbox)
        if self._current in self._witnesses:  # The process died during this test.
            raise NoticedError
        return failure
