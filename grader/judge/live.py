"""The checks, imported against one sandbox, and run there one at a time."""
import _thread
import os
import random
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any

import pytest

from grader.judge import guard, stand_ins
from grader.judge.importer import Importer
from grader.judge.placeholder import Placeholder
from grader.judge.properties import configure_hypothesis
from grader.judge.session import CheckSession, Pytest
from grader.judge.student import RUNNING, NotRunError, StudentCode
from grader.judge.suite import OfficialCheck, by_function, is_left_out
from grader.sandbox.guest import hypothesis_settings
from grader.sandbox.guest.seeding import SEED

NO_SUCH_CASE = "With your code, this check has nothing to run on."


class OvertimeError(BaseException):
    """A check itself goes on and on, as over a count that the student's code gave."""


class LiveChecks(ExitStack):
    def __init__(self, runner: Pytest, student: StudentCode) -> None:
        super().__init__()
        self.link, self._student = student.link, student
        self.has_missed = False  # Whether a check file asked in vain for a name of the student's.
        self._modules: dict[str, ModuleType | BaseException] = {}
        self._items: dict[str, dict[str, list[pytest.Item]]] = {}  # By file, then by function.
        guard.install()
        if student.checks.mentions("import hypothesis", "from hypothesis"):
            configure_hypothesis()
        with ExitStack() as stack:
            RUNNING.append(student)
            stack.callback(RUNNING.pop)
            stack.enter_context(stand_ins.in_place(student))
            importer = Importer(student.checks, self._load, stand_ins.BUILTINS)
            self._session = stack.enter_context(
                CheckSession(runner, student.checks, importer, student.note))
            self.push(stack.pop_all())

    def run(self, check: OfficialCheck) -> None:
        """Run one check. What goes wrong is noted with the student's code."""
        student = self._student
        with _cpu_limit(student.policy.limits.part_seconds / 2):
            if check.file not in self._modules:
                self._modules[check.file] = self._import(check.file)
            if isinstance(module := self._modules[check.file], BaseException):
                return student.note(module)
            test = vars(module).get(check.name)
            if check.is_plain and type(test) is FunctionType and not hasattr(test, "pytestmark"):
                self._prepare(test)
                return self._session.call(test)
            for item in self._items_of(check):
                self._prepare(getattr(item, "function"))
                self._session.run(item)

    def _items_of(self, check: OfficialCheck) -> list[pytest.Item]:
        try:
            if check.file not in self._items:
                with self._student.transcript.paused():
                    self._items[check.file] = by_function(self._session.collect(check.file))
        except (Exception, pytest.fail.Exception) as error:  # Its cases may be the student's.
            self._student.note(error)
            return []
        items = self._items[check.file].get(check.function, [])
        # Where the cases are made from the student's data, each must pass.
        items = items[check.case:check.case + 1] if len(items) == check.cases else items
        if not items or any(map(is_left_out, items)):
            self._student.note(AssertionError(NO_SUCH_CASE))
            return []
        return items

    def _load(self, name: str, reload: bool) -> Any:
        if reason := self._student.broken.get(name):
            return Placeholder(lambda: self._student.fail(NotRunError(reason)))
        return self.link.load(name, reload)

    def _import(self, file: str) -> ModuleType | BaseException:
        student = self._student
        try:
            misses = self.link.misses
            module = self._session.load(file)
            self.has_missed |= self.link.misses > misses
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            student.transcript.clear()
            return student.error or error
        if student.checks.may_patch:
            for name, source in student.checks.sources.items():
                if name == file or name not in student.checks.rubric.checks:
                    self.link.surroundings.watch_what_is_patched_in(
                        module, source.decode(errors="replace"))
        student.transcript.clear()
        return module

    def _prepare(self, test: Any) -> None:
        random.seed(SEED)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(SEED)
        if handle := getattr(test, "hypothesis", None):
            hypothesis_settings.override_own(test)
            example = handle.inner_test

            @wraps(example)
            def from_a_clean_transcript(*args: Any, **options: Any) -> Any:
                self._student.transcript.clear()
                return example(*args, **options)

            handle.inner_test = from_a_clean_transcript


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: Any) -> None:
        raise OvertimeError("the check did not end")

    if os.name == "nt":
        with _polled_timer(seconds, stop):
            yield
        return
    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def _polled_timer(seconds: float, handler: Callable[[], object]) -> Iterator[None]:
    """Windows has no timer of CPU time, so a thread reads the clock, and fakes the signal."""
    is_over, deadline = threading.Event(), time.process_time() + seconds

    def poll() -> None:
        while not is_over.wait(1):
            if time.process_time() > deadline:
                _thread.interrupt_main(signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda *_: is_over.is_set() or handler())
    threading.Thread(target=poll, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
