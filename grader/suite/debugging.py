"""Runs one public check in this very process, where a debugger can follow it into the code.

Nothing is confined or timed here, and no score comes of it. It is for the user's own code alone.
"""
import inspect
import io
import os
import pdb
import runpy
import signal
import sys
import tempfile
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from traceback import walk_stack
from types import FrameType, TracebackType
from typing import Any
from unittest.mock import patch

import pytest

from grader.files import write_tree
from grader.judge.running import RUNNING, Run
from grader.runner.guest.doctests import Doctests
from grader.runner.guest.helpers import CodeBeside
from grader.runner.layout import lay_out
from grader.sandbox.guest import seeding
from grader.sandbox.guest.student_files import StudentFiles
from grader.suite.names import Chosen
from grader.suite.official import Suite
from grader.system import leftovers, scratch

HELP = ("In the debugger: n runs a line, s steps into a call, p NAME prints, c goes on, q quits."
        "\nIf your code does not end, Ctrl-C stops it where it is.")
NOT_THE_STUDENTS = ["grader.*", "_pytest.*", "pluggy.*", "importlib*"]


class LocalCode(CodeBeside):
    """A debugger's breakpoints are in the user's files, not in copies, so those are run."""

    paths: Mapping[str, Path]

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        path = self.paths.get(f"{stem}/__init__.py") or self.paths.get(f"{stem}.py")
        return spec_from_file_location(name, path) if path else None

    def run_program(self, command: Sequence[str], typed: str) -> Run:
        status = 0
        with patch.multiple(sys, argv=list(command), stdin=io.StringIO(typed)), \
                redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
            try:
                runpy.run_path(str(self.paths.get(command[0], command[0])), run_name="__main__")
            except SystemExit as end:
                status = end.code if isinstance(end.code, int) else int(end.code is not None)
                errors.write(end.code if isinstance(end.code, str) else "")
        return Run(status, output.getvalue(), errors.getvalue())


class Stopper:
    """A pytest plugin. It starts pdb at each call of a function, and where the code raises."""

    def __init__(self, files: set[str], function: str | None) -> None:
        """With "" for the function it stops at the first that is called, and with None at none."""
        self.error: BaseException | None = None
        self._files, self._function = files, function
        self._debugger = pdb.Pdb(skip=NOT_THE_STUDENTS, stdout=sys.stdout, stdin=sys.stdin,
                                 nosigint=True)
        self._last: FrameType | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, Any]:
        if self._function is None:
            return (yield)
        before = signal.signal(signal.SIGINT, self._on_ctrl_c)
        sys.setprofile(self._on_event)
        try:
            return (yield)
        finally:
            sys.setprofile(None)
            sys.settrace(None)
            signal.signal(signal.SIGINT, before)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.unregister(name="terminalreporter")  # The report has been printed.

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        self.error = self.error or call.excinfo and call.excinfo.value

    def _on_event(self, frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if event == "return" and frame is self._last:
            self._last = None
        elif event == "call" and not self._last and code.co_filename in self._files \
                and self._is_wanted(frame):
            self._last = frame
            self._debugger.set_trace(frame)

    def _on_ctrl_c(self, _: int, frame: FrameType | None) -> None:
        """Stop in the student's innermost call. At the prompt, pdb deals with it."""
        stack = [each for each, _ in walk_stack(frame)]
        own = [each for each in stack if each.f_code.co_filename in self._files]
        if not own or any(each.f_code is pdb.Pdb.interaction.__code__ for each in stack):
            raise KeyboardInterrupt
        self._debugger.set_trace(own[0])

    def after(self, error: BaseException) -> None:
        """Look at the student's last frame, if the error passed through one."""
        own: TracebackType | None = None
        step = error.__traceback__
        while step:
            own = step if step.tb_frame.f_code.co_filename in self._files else own
            step = step.tb_next
        if own and type(error).__name__ != "BdbQuit":
            own.tb_next = None
            print(f"Your code raised {type(error).__name__}: {error}")
            self._debugger.reset()
            self._debugger.interaction(None, error.__traceback__)

    def _is_wanted(self, frame: FrameType) -> bool:
        code = frame.f_code
        if not self._function:  # The body of a module or a class has no fast locals.
            return bool(code.co_flags & inspect.CO_OPTIMIZED)
        return self._function == getattr(code, "co_qualname", "") or (
            not hasattr(code, "co_qualname") and self._function.endswith(code.co_name))


def debug(chosen: Chosen, files: Mapping[str, bytes], originals: Mapping[str, Path], suite: Suite,
          stop_in: str | None) -> BaseException | None:
    """Return what failed the check. With None for `stop_in`, pdb is not started."""
    part, plan = suite.parts[chosen.part_id], suite.plans[chosen.part_id]
    policy, observers = suite.course.policy, part.folder / "observers.py"
    student = LocalCode(files, part.rubric, (policy.limits, policy.randomness),
                        runpy.run_path(str(observers)) if observers.is_file() else {})
    layout = lay_out(part.visible(hidden=False), files, part.rubric.needed, plan.packages)
    with ExitStack() as stack:
        folder = stack.enter_context(_working_folder(layout.files))
        student.paths = originals if chosen.check.file in part.files else {}
        stopper = Stopper({*map(str, originals.values()), *(str(folder / name) for name in files)},
                          stop_in)
        stack.enter_context(patch.object(sys, "meta_path", [student, *sys.meta_path]))
        for name in part.student_modules & sys.modules.keys():
            del sys.modules[name]  # The course may ask for a module with a name of Python's own.
        Doctests(StudentFiles(str(folder), layout.checks), plan.public.doctests, False).install()
        RUNNING.append(student)
        stack.callback(RUNNING.pop)
        if stop_in is not None:
            print(HELP)
        seeding.seed()
        pytest.main(["--capture=no", "--rootdir=.", chosen.check.node], [stopper])
        if stopper.error and stop_in is not None:
            stopper.after(stopper.error)
    return stopper.error


@contextmanager
def _working_folder(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Work on a copy, so that what a check writes replaces none of the user's files."""
    before = os.getcwd()
    with tempfile.TemporaryDirectory(prefix=leftovers.prefix, ignore_cleanup_errors=True) as top:
        folder = Path(top, scratch.WORK).resolve()
        write_tree(folder, files)
        os.chdir(folder)
        try:
            with patch.multiple(sys, dont_write_bytecode=True, path=[str(folder), *sys.path]), \
                    patch.object(tempfile, "tempdir", top):
                yield folder
        finally:
            os.chdir(before)
