"""Tells a student why a check failed: the calls, what was expected and what came back."""
import re
from traceback import walk_tb
from typing import Any

from grader.judge.asserts import MismatchError, is_failed_assertion
from grader.judge.printer import Printer
from grader.judge.student import StudentCode
from grader.link.ends import Handle
from grader.link.proxies import Proxy
from grader.link.transcript import KEPT_STEPS, KEPT_TEXT, Step
from grader.link.values import is_plain
from grader.record import plain
from grader.sandbox.guest.failure import ADDRESS
from grader.sandbox.host.failure import ASKED_TOO_OFTEN

MAX_CALLS = 8
CUT = "# Some calls or values are cut short here. --check prints them whole."
NOT_WHOLE = "# Not all that this check does can be written down. Add --pdb to step through it."
NO_RETURN = "A function gives None when it ends without a return. Printing is not returning."
NOT_EQUAL = "By your __eq__, or for lack of one, these two are not equal."
WRONG_KIND = "This is not the kind of value that the handout asks for."
NOT_RAISED = re.compile(r"DID NOT RAISE\W*(?:class '(?:\w+\.)*)?(\w+)|(\w+) not raised")
UNITTEST_EQUALS = re.compile(r"assert(?!Not|Count)\w*Equals?|assertIs")


def explain(error: BaseException, student: StudentCode) -> str:
    failure = student.failure_behind(error)
    if failure and failure.is_stub:
        return failure.summary()
    variables, steps = _variables(error, student), list(student.transcript.steps)
    printer = Printer(student, variables)
    calls = printer.lines(steps)
    lines = _labelled("set-up", printer.imports()) + _labelled("call", calls[-MAX_CALLS:])
    if calls[-MAX_CALLS:] != Printer(student, variables, whole=True).lines(steps):
        lines.append(f"{'':<10}{CUT}")
    typed = [step.operands[1] for step in steps if step.operation == "program"]
    if typed and typed[-1]:
        lines += _labelled("typed", [printer.repr(typed[-1].splitlines())[1:-1]])
    if typed and failure and failure.kinds[:1] == ["EOFError"]:
        lines.append(ASKED_TOO_OFTEN)
    lines += (failure.explain(student.files).splitlines() if failure
              else _outcome(_as_mismatch(error) or error, student, printer))
    lines += _labelled("printed", _last_printed(student.transcript.printed))
    return _without_places(lines, student)


def script(student: StudentCode) -> str:
    """Return all the calls of the check that has just failed, as a program."""
    assert student.error
    steps = list(student.transcript.steps)
    printer = Printer(student, _variables(student.error, student), whole=True, as_script=True)
    calls = printer.lines(steps)
    if len(steps) == KEPT_STEPS or printer.has_unnamed:
        calls.insert(0, NOT_WHOLE)
    text = _without_places([*printer.imports(), *calls], student)
    return plain(text, len(text))


def _without_places(lines: list[str], student: StudentCode) -> str:
    """Without the folder and addresses, the same failure reads the same on every run."""
    text = "\n".join(lines).replace(student.folder, ".").replace(student.link.sandbox.folder, "..")
    return ADDRESS.sub("", text)


def _last_printed(text: str) -> list[str]:
    lines = text.strip().splitlines()
    return ["[the start is cut]"] + lines[-3:] if lines[3:] or len(text) >= KEPT_TEXT else lines


def _variables(error: BaseException, student: StudentCode) -> dict[Handle, str]:
    """Return the check's own name for each of the student's objects."""
    handles = student.link.handles
    return {handles[id(value)]: name for frame, _ in walk_tb(error.__traceback__)
            if frame.f_code.co_filename.startswith(student.checks.prefix)
            for name, value in (*frame.f_locals.items(), *_members(frame.f_locals.get("self")))
            if issubclass(type(value), Proxy) and name.isidentifier() and id(value) in handles}


def _members(test_case: Any) -> list[tuple[str, Any]]:
    is_ours = not issubclass(type(test_case), Proxy)
    return list(getattr(test_case, "__dict__", {}).items()) if is_ours else []


def _as_mismatch(error: BaseException) -> MismatchError | None:
    """Return the two values of a failed assertEqual, which its own message cuts and mixes."""
    for frame, _ in walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "unittest.case" \
                and UNITTEST_EQUALS.fullmatch(frame.f_code.co_name):
            left, right = (frame.f_locals[name] for name in frame.f_code.co_varnames[1:3])
            own = str(error).rpartition(" : ")[2] if frame.f_locals.get("msg") else ""
            return MismatchError(left, right, "==", own if " : " in str(error) else "")
    return None


def _outcome(error: BaseException, student: StudentCode, printer: Printer) -> list[str]:
    if isinstance(error, MismatchError):
        return [*_compared(error, student, printer), *str(error).splitlines()]
    returned = _labelled("actual", [printer.written(step.result)
                                    for step in list(student.transcript.steps)[-1:]
                                    if step.operation not in ("program", "file")])
    if missed := NOT_RAISED.match(str(error)):
        return [*_labelled("expected", [f"raises {missed[1] or missed[2]}"]), *returned]
    if is_failed_assertion(error):
        return str(error).splitlines()
    if isinstance(error, (ImportError, OSError, NameError)):
        return str(error).replace(" (unknown location)", "").strip().splitlines()
    return [*returned, WRONG_KIND, f"The check met {type(error).__name__}: {error}"]


def _compared(error: MismatchError, student: StudentCode, printer: Printer) -> list[str]:
    actual, expected = error.left, error.right
    if error.symbol not in ("==", "is"):
        return [] if str(error) else [
            f"This is not true: {printer.repr(actual)} {error.symbol} {printer.repr(expected)}"]
    if _is_reversed(actual, expected, list(student.transcript.steps), printer):
        actual, expected = expected, actual
    texts = printer.repr(expected), printer.repr(actual)
    lines = [*_labelled("expected", [texts[0]]), *_labelled("actual", [texts[1]])]
    if actual is None:
        lines.append(NO_RETURN)
    elif issubclass(type(actual), Proxy) and is_plain(type(expected)):
        lines.append(f"That is a {type(actual).__name__} object, not a {type(expected).__name__}.")
    elif error.symbol == "==" and all(issubclass(type(each), Proxy) for each in (actual, expected)):
        lines.append(NOT_EQUAL)
    elif "..." in "".join(texts):
        lines += _first_difference(expected, actual, printer)
    return lines


def _is_reversed(left: Any, right: Any, steps: list[Step], printer: Printer) -> bool:
    """Say whether the student's value stands on the right, as in `assertEqual(3, total())`."""
    def is_result(value: Any, among: list[Step]) -> bool:
        # An id is used again once its value is gone, so the two must look alike too.
        return any(step.result_id == id(value)
                   and printer.written(step.result) == printer.repr(value) for step in among)

    # Every None, True or small number is one object, so an earlier one says nothing.
    is_common = right is None or type(right) in (bool, int)
    return is_result(right, steps[-1:] if is_common else steps) and not is_result(left, steps)


def _first_difference(expected: Any, actual: Any, printer: Printer) -> list[str]:
    """Point into values that were cut short, and so might look the same."""
    def differ(wanted: Any, got: Any) -> bool:
        return issubclass(type(got), Proxy) and got is not wanted or bool(wanted != got)

    if isinstance(expected, dict) and isinstance(actual, dict):
        missing = object()
        key = next((key for key in {**expected, **actual}
                    if differ(expected.get(key, missing), actual.get(key, missing))), None)
        return [f"At {printer.repr(key)}: expected {printer.repr(expected.get(key))}, "
                f"got {printer.repr(actual.get(key))}."]
    if type(expected) is not type(actual) or type(expected) not in (str, list, tuple):
        return []
    index = next((index for index, pair in enumerate(zip(expected, actual)) if differ(*pair)),
                 min(len(expected), len(actual)))
    end = index + (30 if isinstance(expected, str) else 5)
    return [f"From position {index}: expected {printer.repr(expected[index:end])}, "
            f"got {printer.repr(actual[index:end])}."]


def _labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{'' if index else label + ':':<10}{line}" for index, line in enumerate(lines)]
