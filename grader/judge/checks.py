"""All that an official check needs. See docs/adding-a-part.md."""
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from grader.judge.properties import for_all
from grader.judge.randomness import assert_drawn_in_proportion
from grader.judge.student import CURRENT, NotRunError, Proxy
from grader.sandbox.host.failure import StudentError

__all__ = ["Run", "StudentError", "assert_drawn_in_proportion", "check", "for_all", "handed_in",
           "observe", "printed", "run_program", "student", "text_file", "value_of"]

Test = TypeVar("Test", bound=Callable[..., None])

# The functions of the part's observers.py, which run beside the student's code.
observe: Any = Proxy("self", "observers")


class Details(NamedTuple):
    hint: str
    weight: float
    criterion: str
    needs: str
    slow: float


def check(hint: str, *, weight: float = 1, criterion: str = "official", needs: str = "",
          slow: float = 1) -> Callable[[Test], Test]:
    """Make a test an official check. Its docstring is the title that the student reads.

    needs: the name of an earlier test, without which this one is not run.
    slow: multiplies the time that each call may take.
    """
    def mark(test: Test) -> Test:
        setattr(test, "details", Details(hint, weight, criterion, needs, slow))
        return test
    return mark


def student(module: str) -> Any:
    """Stand in for one of the student's modules."""
    return Proxy(module)


def value_of(attribute: Any) -> Any:
    """Fetch an attribute, as in value_of(layer.weights). Only calls are sent by themselves."""
    return Proxy("self", "identity")(attribute)


def printed() -> str:
    """Return what the last call printed."""
    return CURRENT.get().printed


class Run(NamedTuple):
    status: int
    output: str
    errors: str


def run_program(file: str, *args: str) -> Run:
    """Run `python FILE ARG...`. What would end in a traceback raises StudentError."""
    if reason := CURRENT.get().broken.get(file.removesuffix(".py")):
        raise NotRunError(reason)
    ended = Proxy("self", "program", "python")(file, *args)
    return Run(int(ended["status"]), printed(), str(ended["errors"]))


def handed_in() -> dict[str, bytes]:
    """Return our own copy of the student's files, which their code cannot have changed."""
    return {name: content for name, content in CURRENT.get().files.items() if "/" not in name}


def text_file(content: str | bytes, name: str = "") -> str:
    """Put a file in the student's folder for the length of this check, and return its name."""
    name = name or f"text{len(CURRENT.get().calls) + 1}.txt"
    Proxy("self", "scratch", "write_file")(
        name, content.encode() if isinstance(content, str) else content)
    return name
