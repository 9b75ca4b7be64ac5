"""Operators on a student's object. It is never shown plain data, which may be the right answer."""
from typing import Any, NoReturn

from grader.link.caller import Asker
from grader.link.proxies import ARITHMETIC, Mirror, Proxy
from grader.link.rigged import RIGGED
from grader.link.values import is_plain

EQUALITY, ORDER = ("__eq__", "__ne__"), ("__lt__", "__le__", "__gt__", "__ge__")
BINARY = {*EQUALITY, *ORDER, *ARITHMETIC, "__contains__"}
NOT_DATA = "This check needs plain data, such as a number or a list, and got your {} object."


def operate(link: Asker, target: Proxy, name: str, other: Any) -> Any:
    if isinstance(other, (Proxy, Mirror)):
        return _between_objects(link, target, name, other)
    if not is_plain(type(other)):  # Such as pytest.approx, which decides itself.
        return NotImplemented
    has_own = _has_own_method(target, EQUALITY if name in EQUALITY else (name,))
    if has_own:
        link.caller.note_unasked(name)
    with link.caller.transcript.paused():
        value = link.request("plain", target)  # What it holds, if it extends list, str or the like.
    if is_plain(type(value)) and value is not None and hasattr(value, name):
        return getattr(value, name)(other)
    if name == "__contains__" and hasattr(type(target), "__iter__"):
        return other in getattr(target, "__iter__")()
    if name in EQUALITY or not has_own and name in (*ORDER, *ARITHMETIC):
        return NotImplemented
    _fail(link, NOT_DATA, target)


def _between_objects(link: Asker, target: Proxy, name: str, other: Any) -> Any:
    if name not in EQUALITY:
        return link.request("special", target, name, other)
    answer = bool(link.request("compare", target, name, other))
    if answer == (name == "__eq__"):
        with link.caller.transcript.paused():
            for each in (target, other):
                if link.request("is rigged", each, "equality") is not False:
                    _fail(link, RIGGED, each)
    return answer


def _has_own_method(target: Proxy, names: tuple[str, ...]) -> bool:
    return any(name in vars(kind) for kind in type(target).__mro__ for name in names
               if isinstance(kind, Mirror) and not vars(kind)["__library__"])


def _fail(link: Asker, message: str, target: Proxy) -> NoReturn:
    """Fail the check outright, as either answer could be the one that it hopes for."""
    link.caller.fail(AssertionError(message.format(type(target).__name__)))
