"""What a student's code may do with a function, a mock or another object that a check gave it.

It may use the object. It may not go from there to globals, frames, modules or source.
"""
import sys
from collections.abc import Callable
from types import CoroutineType, FunctionType
from typing import TYPE_CHECKING, Any

from grader.sandbox.guest.messages import Request
from grader.sandbox.guest.remote.operations import OPERATIONS
from grader.sandbox.guest.remote.proxies import SPECIAL, Mirror
from grader.sandbox.guest.remote.values import is_plain

if TYPE_CHECKING:
    from grader.judge.link import JudgeLink

HARMLESS = {*SPECIAL, "__name__", "__qualname__", "__doc__"}
# Of a library's object, these lead to frames, or follow a path of attributes that they are given.
LEADS_ON = ("gi_", "cr_", "ag_", "format", "vformat", "get_field", "findCaller")


def perform(link: "JudgeLink", request: Request, operands: list[Any]) -> Any:
    operation = request.operation
    if operation == "bind":  # The class that it names might not be the object's own.
        operation, operands = "get", [operands[2], operands[1]]
    target = operands[0]
    # Plain data would be of the student's own making, such as a format string.
    if is_plain(type(target)) or id(target) not in link.handles:
        raise TypeError("That was not handed over by the check.")
    if operation in ("get", "set", "delete"):
        if not _may_reach(link, target, operands[1], is_reading=operation == "get"):
            raise AttributeError(f"{type(target).__name__!r} object has no attribute "
                                 f"{operands[1]!r}")
    elif operation == "special" and operands[1] not in SPECIAL:
        raise TypeError("That is not an operator.")
    elif operation == "finish" and type(target) is CoroutineType:
        return _finish(link, target)
    return _as_if_called_from(link, request, lambda: OPERATIONS[operation](*operands))


def may_use_class(link: "JudgeLink", kind: type) -> bool:
    """Say whether a class is safe to call here. Another, such as FileIO, could open our files."""
    return (isinstance(kind, Mirror) or is_plain(kind) or link.is_shared_class(kind)
            or _is_the_checks(link, kind))


def _is_the_checks(link: "JudgeLink", kind: type) -> bool:
    home = vars(sys.modules.get(kind.__module__, sys)).get("__file__", "")
    return str(home).startswith(link.student.checks.prefix)


def _may_reach(link: "JudgeLink", target: Any, name: Any, is_reading: bool) -> bool:
    kind = target if isinstance(target, type) else type(target)
    is_own = not isinstance(kind, Mirror) and _is_the_checks(link, kind)
    if type(name) is not str:
        return False
    if name.startswith("_"):
        return is_reading and (name in HARMLESS or name == "__init__" and is_own)
    mock = sys.modules.get("unittest.mock")
    if mock and issubclass(kind, mock.NonCallableMock):  # It must not rewrite the mock's record.
        return name not in (*dir(mock.NonCallableMock), "method_calls") \
            and not name.startswith("assert")
    if name.startswith(LEADS_ON):
        return is_own and any(name in vars(base) for base in kind.__mro__
                              if _is_the_checks(link, base)) or name in getattr(
                                  target, "__dict__", ())
    return is_own or not (isinstance(target, type) or issubclass(kind, BaseException))


def _finish(link: "JudgeLink", coroutine: Any) -> Any:
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value
    link.student.refuse("This passes a coroutine that waits, which cannot cross.")


def _as_if_called_from(link: "JudgeLink", request: Request, work: Callable[[], Any]) -> Any:
    """Put the student's calls on the stack, for a mock that looks there to see who called it."""
    for file, function in request.callers[:3]:
        if file in link.student.files and function.isidentifier():
            code = _pass_on.__code__.replace(co_filename=f"<{file}>", co_name=function)
            work = FunctionType(code, {"__name__": __name__}, argdefs=(work,))
    return work()


def _pass_on(work: Callable[[], Any]) -> Any:
    return work()
