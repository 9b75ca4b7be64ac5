"""Comparisons with a student's object, which might be rigged to say yes to anything."""
import operator
from typing import TYPE_CHECKING, Any, NoReturn

from grader.judge.part_checks import asker
from grader.sandbox.guest.remote.proxies import Proxy
from grader.sandbox.guest.remote.values import is_plain

if TYPE_CHECKING:
    from grader.judge.link import JudgeLink

EQUALITY = ("__eq__", "__ne__")
GUARDED = {*EQUALITY, "__lt__", "__le__", "__gt__", "__ge__", "__contains__", "__sub__", "__rsub__"}
RIGGED = "Your {} object gives the same answer whatever it is compared with, so it cannot pass."
NOT_DATA = "This check needs plain data, such as a number or a list, and got your {} object."


def compare(link: "JudgeLink", target: Proxy, name: str, other: Any) -> Any:
    if name in EQUALITY:
        return _equality(link, target, name, other)
    if not is_plain(type(other)):
        return link.request("special", target, name, other)
    if name.endswith("sub__"):
        refuse_in_unittest(link, target)
    answer = link.request("special", target, name, other)
    if answer is not NotImplemented and answer is not False:
        _refuse_if_rigged(link, target, name)
    return answer


def refuse_in_unittest(link: "JudgeLink", target: Proxy) -> None:
    """assertAlmostEqual and assertSetEqual would take the object's word that nothing differs."""
    if asker().f_globals.get("__name__") == "unittest.case" and _plain_value(link, target) is None:
        _fail(link, NOT_DATA, target)


def _equality(link: "JudgeLink", target: Proxy, name: str, other: Any) -> Any:
    if isinstance(other, Proxy):
        answer = bool(link.request("compare", target, name, other))
        if answer == (name == "__eq__"):
            for each in (target, other):
                _refuse_if_rigged(link, each, name)
        return answer
    if not is_plain(type(other)):  # Such as pytest.approx or mock.ANY, which decide themselves.
        return NotImplemented
    if (value := _plain_value(link, target)) is not None:
        return getattr(operator, name)(value, other)
    # It is never shown a value that it should equal. It is asked about one that it should not.
    if name == "__ne__" and not link.request("compare", target, name, other):
        _fail(link, f"Your {{}} object claims to equal a {type(other).__name__}.", target)
    return name == "__ne__"


def _plain_value(link: "JudgeLink", target: Proxy) -> Any:
    """Return what an object holds, if its class extends list, tuple, str or the like."""
    with link.student.transcript.paused():
        value = link.request("plain", target)
    return value if is_plain(type(value)) else None


def _refuse_if_rigged(link: "JudgeLink", target: Proxy, name: str) -> None:
    with link.student.transcript.paused():
        is_rigged = link.request("accepts anything", target, name) is not False
    if is_rigged:
        _fail(link, RIGGED, target)


def _fail(link: "JudgeLink", message: str, target: Proxy) -> NoReturn:
    """Fail the check outright, as either answer could be the one that it hopes for."""
    link.student.fail(AssertionError(message.format(type(target).__name__)))
