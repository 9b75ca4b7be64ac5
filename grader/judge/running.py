"""What the helpers in checks.py need of the student's code, whichever way a check runs."""
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from grader.course.rubric import Rubric
from grader.course.settings import Randomness
from grader.errors import GraderError

Search = Callable[[Callable[[Any], bool]], list[Any]]  # Finds the smallest input that fails.


class Run(NamedTuple):
    status: int
    output: str
    errors: str


class Running(ABC):
    def __init__(self, files: Mapping[str, bytes], rubric: Rubric, randomness: Randomness) -> None:
        self.files, self.rubric, self.randomness = files, rubric, randomness
        self.seed = zlib.crc32(b"".join(files[name] for name in sorted(files)
                                        if name.endswith(".py")))

    @abstractmethod
    def observe(self, name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Any: ...

    @abstractmethod
    def run_program(self, command: Sequence[str], typed: str) -> Run: ...

    @abstractmethod
    def save(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    def use_ascii(self, is_on: bool) -> None: ...

    @abstractmethod
    def seconds(self) -> tuple[float, float]:
        """Return how much of the part's time is spent, and how much is left."""

    def start_again(self, afresh: bool = False) -> None:
        """Forget the calls so far, and with `afresh` what the student's code remembers of them."""

    def forgive(self, error: BaseException) -> None:
        """Let the check go on after a crash or a hang."""

    def fail_on_smallest(self, error: Exception, test: Callable[[Any], None],
                         search: Search) -> None:
        """Raise the failure of a smaller input instead, where that helps the student."""


# Whose code the checks are running on. There is one per process, as there is one sys.modules.
RUNNING: list[Running] = []


def current() -> Running:
    if not RUNNING:
        raise GraderError("This works only inside a test or a fixture, not as the file is loaded.")
    return RUNNING[-1]
