"""Runs checks apart from the reference, and watches for all that proxies cannot do faithfully."""
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from traceback import extract_tb
from typing import Any, NoReturn

from grader.course import Course
from grader.errors import GraderError, MachineError
from grader.judge.gates import load_modules
from grader.judge.listing import list_with_placeholders
from grader.judge.live import LiveChecks
from grader.judge.official import run_checks
from grader.judge.part_checks import PartChecks, top_of
from grader.judge.student import StudentCode
from grader.judge.verdict import OfficialCheck
from grader.link.containers import BUFFERS
from grader.sandbox.guest.messages import Request
from grader.sandbox.host.budget import Budget
from grader.sandbox.host.sandboxes import Sandboxes
from grader.suite.file_trial import FileTrial

# Keeping data in step costs time with every request. This much, in items, takes about a second.
MAX_TRAFFIC, PER_REQUEST = 10_000_000, 500
STATELESS = ("builtins", "itertools")  # Their functions and iterators are as good as the student's.
# Two arrays may share their memory in the sandbox, but their copies here do not.
CHANGES_AN_ARRAY = "changes an array that the student's code has seen"


class _Reference(StudentCode):
    objection, traffic, _is_observing = "", 0, False
    shows_inputs = False  # Nobody reads why it failed.

    def refuse(self, what: str) -> NoReturn:
        self._object_to(what)
        self.fail(AssertionError(what))

    def observe(self, name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        self._is_observing = True  # What an observer hands back is the instructor's own choice.
        try:
            return super().observe(name, args, options)
        finally:
            self._is_observing = False

    def note_answer(self, request: Request) -> None:
        self.traffic += PER_REQUEST + sum(
            entry.size for entry in self.link.containers.entries.values())
        if self.traffic > MAX_TRAFFIC:
            self.refuse("passes more data back and forth than is quick")
        if any(form in BUFFERS for form, *_ in request.update.changed):
            self._object_to(CHANGES_AN_ARRAY)

    def note_end(self) -> None:
        if any(entry.form in BUFFERS and entry.has_changed()
               for entry in self.link.containers.entries.values()):
            self._object_to(CHANGES_AN_ARRAY)
        self.traffic = 0

    def note_object(self, mirror: type) -> None:
        module = mirror.__module__
        if not (self._is_observing or module in STATELESS
                or module.partition(".")[0] in map(top_of, self.files)):
            self._object_to(f"gets a {mirror.__name__} of {module}")

    def note_unasked(self, method: str) -> None:
        self.refuse(f"gives plain data to the student's own {method}")

    def _object_to(self, what: str) -> None:
        self.objection = self.objection or f"{self.checks.running_line()} {what}"


class ApartTrial:
    def __init__(self, course: Course, part: PartChecks, files: Sequence[str]) -> None:
        self._course, self._part = course, part
        self.trials: dict[str, FileTrial] = {}
        self.objections: dict[str, str] = {}  # By file that cannot run apart.
        self.doubts: dict[str, str] = {}  # By file that fails, for which proxies may be to blame.
        for file in files:
            try:
                self.trials[file] = FileTrial(list_with_placeholders(part, file))
                if not self.trials[file].checks:
                    raise GraderError(f"The check file {part.folder / file} holds no check.")
            except GraderError as error:
                self.trials[file] = FileTrial(problem=str(error))
                self.doubts[file] = f"{file} needs the student's values as it loads"

    def run(self, files: Mapping[str, bytes], sandboxes: Sandboxes) -> None:
        if not (listed := [file for file, trial in self.trials.items() if trial.checks]):
            return
        limits = self._course.policy.limits
        with closing(_Reference(sandboxes, self._course, self._part, files,
                                Budget(limits.call_seconds, limits.part_seconds))) as reference:
            unloaded = load_modules(reference)
            for file in listed:
                if unloaded:
                    self._fail_all(file, f"{unloaded[0].name} cannot be imported by itself")
                    continue
                try:
                    self._try(file, reference)
                except MachineError:
                    raise
                except GraderError as error:
                    reference.fault = None
                    self._fail_all(file, self._why(file, error.__cause__ or error))

    def _try(self, file: str, reference: _Reference) -> None:
        trial, reference.objection = self.trials[file], ""
        with closing(run_checks(map(OfficialCheck.alone, trial.checks), reference)) as verdicts:
            for check, outcome, check_error, *_ in verdicts:
                reference.note_end()
                if reference.objection:
                    self.objections[file] = reference.objection
                    return
                if not outcome.passed:
                    trial.failed[check.node] = check_error
                    self.doubts.setdefault(file, self._why(file, reference.error))
        # A file may make its tests, or their cases, from the student's values.
        with suppress(Exception), LiveChecks(reference) as live:
            if [item.nodeid for cases in live.items_in(file).values() for item in cases] != [
                    check.node for check in trial.checks]:
                self.objections[file] = f"{file} makes its tests from the student's values"

    def _why(self, file: str, error: BaseException | None) -> str:
        lines = [f"{frame.filename.removeprefix(self._part.prefix)}:{frame.lineno}"
                 for frame in extract_tb(error.__traceback__ if error else None)
                 if frame.filename.startswith(self._part.prefix)]
        return f"{lines[-1] if lines else file} does not work through proxies"

    def _fail_all(self, file: str, why: str) -> None:
        self.trials[file].failed = {check.node: "" for check in self.trials[file].checks}
        self.doubts[file] = why
