"""The helpers of grader.judge.checks, for a check that shares its process with the code."""
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any

import grader.judge.books  # noqa: F401  Once it is confined, a sandbox cannot read the grader.
from grader.course.rubric import Rubric
from grader.course.settings import Limits, Randomness
from grader.judge.checks import Run, StudentError
from grader.judge.guest import encoding
from grader.judge.running import Running
from grader.sandbox.guest.seeding import SEED
from grader.sandbox.host.failure import Failure
from grader.system import scratch

TRACEBACK = "Traceback (most recent call last):"
SEEDED = ("import os, random, runpy, sys; random.seed(%d); del sys.argv[0]; "
          "sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0])); "
          "runpy.run_path(sys.argv[0], run_name='__main__')")


class CodeBeside(Running):
    def __init__(self, files: Mapping[str, bytes], rubric: Rubric,
                 policy: tuple[Limits, Randomness], observers: Mapping[str, Any]) -> None:
        super().__init__(files, rubric, policy[1])
        self._limits, self._observers, self._programs_run = policy[0], observers, 0

    def observe(self, name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        return self._observers[name](*args, **options)

    def run_program(self, command: Sequence[str], typed: str) -> Run:
        self._programs_run += 1  # Each run draws other numbers.
        starter = SEEDED % (SEED + self._programs_run)
        done = subprocess.run([sys.executable, "-c", starter, *command],
                              input=typed, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode == 1 and TRACEBACK in done.stderr:
            raise StudentError(Failure(text=done.stderr.strip().rpartition(TRACEBACK)[2][-500:]))
        return Run(done.returncode, done.stdout, done.stderr)

    def save(self, name: str, content: bytes) -> None:
        scratch.write_file(name, content)

    def use_ascii(self, is_on: bool) -> None:
        encoding.use_ascii(is_on)

    def seconds(self) -> tuple[float, float]:
        return time.process_time(), self._limits.part_seconds - time.process_time()
