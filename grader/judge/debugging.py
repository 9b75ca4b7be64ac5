"""Runs one public check in this very process, where a debugger can follow it into the code.

Nothing is confined or timed here, and no score comes of it. It is for the user's own code alone.
"""
import inspect
import io
import os
import pdb
import runpy
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FrameType, ModuleType, TracebackType
from typing import Any, cast
from unittest.mock import patch

from grader import leftovers
from grader.course import Course
from grader.files import write_tree
from grader.judge import checks
from grader.judge.importer import Importer
from grader.judge.one_check import Chosen
from grader.judge.programs import Run
from grader.judge.session import CheckSession
from grader.judge.student import RUNNING, StudentCode
from grader.judge.suite import Suite, by_function
from grader.sandbox.guest import seeding
from grader.sandbox.host.failure import Failure

HELP = "In the debugger: n runs a line, s steps into a call, p NAME prints, c goes on, q quits."
NOT_THE_STUDENTS = ["grader.*", "_pytest.*", "pluggy.*", "importlib*"]


class LocalCode(StudentCode):
    """Offers the checks what they would ask of a sandbox, with no sandbox."""

    is_sandboxed = False
    paths: Mapping[str, Path]  # A debugger's breakpoints are in the user's files, not in copies.
    observers: Mapping[str, Any]

    def observe(self, name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        return self.observers[name](*args, **options)

    def failure_behind(self, error: BaseException) -> Failure:
        return Failure(stopped="debugged")  # No search for a smaller example follows.

    def load(self, name: str, reload: bool) -> ModuleType:
        stem = name.replace(".", "/")
        path = self.paths.get(f"{stem}/__init__.py") or self.paths.get(f"{stem}.py")
        spec = path and spec_from_file_location(name, path)
        if not (spec and spec.loader):
            raise ModuleNotFoundError(f"{stem}.py is missing.", name=name)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def run_program(self, file: str, *args: str, stdin: str = "") -> Run:
        status = 0
        with patch.multiple(sys, argv=[file, *args], stdin=io.StringIO(stdin)), \
                redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
            try:
                runpy.run_path(str(self.paths.get(file, file)), run_name="__main__")
            except SystemExit as end:
                status = end.code if isinstance(end.code, int) else int(end.code is not None)
                errors.write(end.code if isinstance(end.code, str) else "")
        return Run(status, output.getvalue(), errors.getvalue())


class Stopper:
    """Starts pdb at each call of a function of the student's, and where their code raises."""

    def __init__(self, files: set[str], function: str) -> None:
        """With no function named, it stops at the first that is called."""
        self._files, self._function = files, function
        self._debugger = pdb.Pdb(skip=NOT_THE_STUDENTS, stdout=sys.stdout, stdin=sys.stdin,
                                 nosigint=True)
        self._last: FrameType | None = None

    def on_event(self, frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if event == "return" and frame is self._last:
            self._last = None
        elif event == "call" and not self._last and code.co_filename in self._files \
                and self._is_wanted(frame):
            self._last = frame
            self._debugger.set_trace(frame)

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
          course: Course, stop_in: str | None) -> BaseException | None:
    """Return what failed the check. With None for `stop_in`, pdb is not started."""
    part, check = suite.parts[chosen.part_id], chosen.check
    student = LocalCode(cast(Any, None), course, part, files)
    observers = part.folder / "observers.py"
    student.observers = runpy.run_path(str(observers)) if observers.is_file() else {}
    with ExitStack() as stack:
        folder = stack.enter_context(_working_folder({**files, **part.data}))
        student.paths = {name: originals.get(name, folder / name) for name in files}
        stack.enter_context(patch.multiple(checks, run_program=student.run_program,
                                           ascii_locale=nullcontext))
        stack.enter_context(patch.object(part, "student_modules", part.student_modules | {
            name[:-3] for name in files if name.endswith(".py") and "/" not in name
            and name[:-3] not in {*part.own_modules, *sys.stdlib_module_names}}))
        RUNNING.append(student)
        stack.callback(RUNNING.pop)
        session = stack.enter_context(CheckSession(
            suite.runners[chosen.part_id], part, Importer(part, student.load, {}), student.note))
        stopper = Stopper(set(map(str, student.paths.values())), stop_in or "")
        if stop_in is not None:
            print(HELP)
        try:
            items = by_function(session.collect(check.file)).get(check.function, [])
            seeding.seed()
            if stop_in is not None:
                sys.setprofile(stopper.on_event)
            for item in items[check.case:check.case + 1] if len(items) == check.cases else items:
                session.run(item)
        except Exception as error:
            student.note(error)
        finally:
            if stop_in is not None:
                sys.setprofile(None)
                sys.settrace(None)
        if student.error and stop_in is not None:
            stopper.after(student.error)
    return student.fault or student.error


@contextmanager
def _working_folder(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Work on a copy, so that what a check writes replaces none of the user's files."""
    before = os.getcwd()
    with tempfile.TemporaryDirectory(prefix=leftovers.prefix, ignore_cleanup_errors=True) as folder:
        write_tree(Path(folder), files)
        os.chdir(folder)
        try:
            with patch.multiple(sys, dont_write_bytecode=True, path=[*sys.path, folder]), \
                    patch.object(tempfile, "tempdir", folder):
                yield Path(folder)
        finally:
            os.chdir(before)
