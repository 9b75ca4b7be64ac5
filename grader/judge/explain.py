"""Tells a student why a check failed: the calls, what was expected and what came back."""
import reprlib
from collections.abc import Mapping
from traceback import walk_tb
from typing import Any

from grader.judge.student import Call, Proxy, Student
from grader.sandbox.host.failure import StudentError

MAX_CALLS = 8
MAX_ITEMS = 20
NO_RETURN = "A function gives None when it ends without a return. Printing is not returning."
NOT_THE_CHECK = ("grader.judge", "grader.sandbox", "_pytest", "pluggy")


class MismatchError(AssertionError):
    """An `assert actual == expected` failed."""

    def __init__(self, actual: Any, expected: Any) -> None:
        self.actual, self.expected = actual, expected


class _Printer(reprlib.Repr):
    """Writes short values, and calls an object by the name that the check gave it."""

    def __init__(self, names: Mapping[Proxy, str]) -> None:
        super().__init__()
        self.names = names
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = MAX_ITEMS
        self.maxstring = self.maxother = 200
        self.maxlevel = 3

    def repr1(self, value: Any, level: int) -> str:
        if not isinstance(value, Proxy):
            return super().repr1(value, level)
        root, *path = value._path
        if isinstance(root, str):
            return ".".join(map(str, path[-1:] if root == "self" else path or [root]))
        return ".".join([self.names.get(Proxy(root), repr(value)), *map(str, path)])

    def repr_ndarray(self, array: Any, _: int) -> str:
        """Write an array on one line. reprlib finds this method by the name of the type."""
        values = array.astype(float).round(4) if array.dtype.kind == "f" else array
        return f"np.array({self.repr(values.tolist())})"

    def call(self, call: Call) -> str:
        if call.function._path[-1] == "write_file":
            return f"# {call.args[0]} holds {self.repr(call.args[1].decode(errors='replace'))}"
        if call.function._path == ("self", "identity"):
            return self.repr(call.args[0])
        args = [*map(self.repr, call.args),
                *(f"{name}={self.repr(value)}" for name, value in call.options.items())]
        return f"{self.repr(call.function)}({', '.join(args)})"


def explain(error: BaseException, student: Student) -> str:
    if isinstance(error, StudentError) and error.failure.is_stub:
        return error.failure.summary()
    names = {value: name for frame, _ in walk_tb(error.__traceback__)
             if not frame.f_globals["__name__"].startswith(NOT_THE_CHECK)
             for name, value in frame.f_locals.items()
             if isinstance(value, Proxy) and name.isidentifier()}
    printer = _Printer(names)
    calls = _transcript(student.calls, printer, names)
    lines = [*_labelled("call", calls[-MAX_CALLS:]), *_outcome(error, student, printer)]
    if student.printed.strip():
        lines += _labelled("printed", student.printed[-300:].strip().splitlines()[-3:])
    return "\n".join(lines)


def _transcript(calls: list[Call], printer: _Printer, names: dict[Proxy, str]) -> list[str]:
    """Write the calls as a student would type them. An unnamed object appears as its making."""
    lines: list[str] = []
    made, last = set(), None
    for call in calls[-10 * MAX_CALLS:]:
        line = printer.call(call)
        if isinstance(call.result, Proxy) and call.result not in made:
            made.add(call.result)
            if call.result in names:
                line = f"{names[call.result]} = {line}"
            elif call is not calls[-1]:
                names[call.result] = line
                continue
        is_ours = call.function._path[:2] == ("self", "observers")
        if is_ours and call.function == last and lines and not isinstance(call.result, Proxy):
            lines.pop()  # One more batch of the same.
        last = call.function
        lines.append(line + "  # the grader's helper" * (is_ours and call is calls[-1]))
    return lines


def _outcome(error: BaseException, student: Student, printer: _Printer) -> list[str]:
    if isinstance(error, StudentError):
        return error.failure.explain(student.files).splitlines()
    if isinstance(error, MismatchError):
        expected, actual = printer.repr(error.expected), printer.repr(error.actual)
        lines = [*_labelled("expected", [expected]), *_labelled("actual", [actual])]
        if error.actual is None:
            lines.append(NO_RETURN)
        elif "..." in expected + actual:
            lines += _first_difference(error.expected, error.actual, printer)
        return lines
    if isinstance(error, AssertionError):
        return str(error).split("\nassert ")[0].splitlines()
    returned = _labelled("actual", [printer.repr(call.result) for call in student.calls[-1:]])
    if str(error).startswith("DID NOT RAISE"):
        kind = str(error).removeprefix("DID NOT RAISE").strip(" <>'").removeprefix("class '")
        return [*_labelled("expected", [f"raises {kind}"]), *returned]
    return [*returned, "This is not the kind of value that the handout asks for."]


def _first_difference(expected: Any, actual: Any, printer: _Printer) -> list[str]:
    """Point into values that were cut short, and so might look the same."""
    if type(expected) is not type(actual):
        return []
    if isinstance(expected, dict):
        missing = object()
        key = next((key for key in {**expected, **actual}
                    if expected.get(key, missing) != actual.get(key, missing)), None)
        return [f"At {printer.repr(key)}: expected {printer.repr(expected.get(key))}, "
                f"got {printer.repr(actual.get(key))}."]
    if not isinstance(expected, (str, list, tuple)):
        return []
    index = next((index for index, (wanted, got) in enumerate(zip(expected, actual))
                  if wanted != got), min(len(expected), len(actual)))
    end = index + (30 if isinstance(expected, str) else 5)
    return [f"From position {index}: expected {printer.repr(expected[index:end])}, "
            f"got {printer.repr(actual[index:end])}."]


def _labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{'' if index else label + ':':<10}{line}" for index, line in enumerate(lines)]
