"""The student's code as a check sees it: proxies that pass each call on to the sandbox."""
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

from grader.course import Course
from grader.errors import GraderError
from grader.sandbox.host.budget import Budget
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import Reference, Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

CURRENT: ContextVar["Student"] = ContextVar("student")


class Proxy(Reference):
    """A module, class, function or object in the sandbox.

    Two proxies are equal only if they stand for the same object. The student's own __eq__ is
    never asked, unless a check calls it through an observer.
    """

    def __init__(self, *path: str | int, class_name: str = "") -> None:
        self._path, self._class_name = path, class_name

    def __getattr__(self, name: str) -> "Proxy":
        if name.startswith("_"):  # pytest asks every global for such attributes.
            raise AttributeError(name)
        return Proxy(*self._path, name, class_name=self._class_name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return CURRENT.get().call(self, args, options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Proxy) and self._path == other._path

    def __hash__(self) -> int:
        return hash(self._path)

    def __repr__(self) -> str:
        return f"<{self._class_name} object>"


class Call(NamedTuple):
    function: Proxy
    args: Sequence[Any]
    options: Mapping[str, Any]
    result: Any = None


class NotRunError(Exception):
    """A check cannot start, for a reason that the report gives elsewhere."""


class Student:
    """One submission's code for one part. The sandbox is replaced whenever it is spoilt."""

    def __init__(self, sandboxes: Sandboxes, course: Course, part_id: str,
                 files: Mapping[str, bytes], reveal: bool = False) -> None:
        self.policy, self.files, self.reveal = course.policy, files, reveal
        self.budget = Budget(self.policy.limits.call_seconds, self.policy.limits.part_seconds)
        self.calls: list[Call] = []
        self.printed = ""
        self.broken: dict[str | int, str] = {}  # By module: why it cannot be used.
        self.stubs: set[str] = set()  # As the public checks reported them.
        self.shows_inputs = True
        self._sandboxes, self._preload = sandboxes, course.rubrics[part_id].preload
        self._libraries = course.libraries(part_id)
        self._observers = course.official / part_id / "observers.py"
        self._sandbox: Sandbox | None = None
        interface = str(course.rubrics[part_id].interface)
        self._methods_of_data = {name for kind in (str, list, set, dict) for name in dir(kind)
                                 if f".{name}(" not in interface}
        self._deadline, self._factor = self.budget.next_deadline(), 1.0

    def begin(self, hidden: bool = False, factor: float = 1) -> None:
        """Start a check. `factor` multiplies the time that each of its calls may take."""
        shows_inputs = self.reveal or not hidden
        if shows_inputs and not self.shows_inputs:  # The process could repeat what it was asked.
            self.close()
        self.shows_inputs = shows_inputs
        self._deadline, self._factor = self.budget.next_deadline(), factor
        self.refresh()

    def refresh(self) -> None:
        """Make the student's code forget all that has happened."""
        try:
            if self._sandbox and self._sandbox.is_open and not self.call(Proxy("self", "refresh")):
                self.close()
        except StudentError:
            self.close()
        self.calls, self.printed = [], ""

    def call(self, function: Proxy, args: Sequence[Any] = (),
             options: Mapping[str, Any] | None = None) -> Any:
        for proxy in (function, *args) if self.broken else ():
            if isinstance(proxy, Proxy) and proxy._path[0] in self.broken:
                raise NotRunError(self.broken[proxy._path[0]])
        if not (self._sandbox and self._sandbox.is_open):
            observers = self._observers if self._observers.is_file() else None
            self._sandbox = self._sandboxes.open(self.files, self._preload, observers,
                                                 lambda id_, name: Proxy(id_, class_name=name),
                                                 self._libraries)
        name = str(function._path[-1])
        if function._path[:2] == ("self", "observers") and name not in self._sandbox.observers:
            raise GraderError(f"{self._observers} has no function {name}.")
        if name in self._methods_of_data and isinstance(function._path[0], int):
            # Otherwise an object could answer a check's `text.endswith(".")` as it pleased.
            raise TypeError("an object where plain data was expected")
        self.calls.append(Call(function, args, options or {}))
        try:
            result, self.printed = self._sandbox.call(
                function, args, self.budget.limit(name, self._deadline, self._factor), options)
        except StudentError as error:
            self.printed = error.failure.printed
            if error.failure.stopped:
                self.budget.note_overrun(name)
            raise
        self.calls[-1] = Call(function, args, options or {}, result)
        return result

    def rule_out_full_disk(self) -> None:
        if self._sandbox:
            self._sandbox.rule_out_full_disk(Failure())

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
