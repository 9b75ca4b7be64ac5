"""The checks, imported against one sandbox, and run there one at a time."""
import random
import sys
from contextlib import ExitStack
from functools import cached_property
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from grader.judge import stand_ins
from grader.judge.importer import Importer
from grader.judge.running import RUNNING
from grader.judge.student import NotRunError, StudentCode
from grader.judge.verdict import OfficialCheck
from grader.link.placeholder import Placeholder
from grader.sandbox.guest.seeding import SEED
from grader.system.cpu_limit import cpu_limit

if TYPE_CHECKING:
    from pytest import Item

    from grader.judge.session import CheckSession

NO_SUCH_CASE = "With your code, this check has nothing to run on."


class OvertimeError(BaseException):
    """A check itself goes on and on, as over a count that the student's code gave."""


class LiveChecks(ExitStack):
    def __init__(self, student: StudentCode) -> None:
        super().__init__()
        self.link, self._student = student.link, student
        self._modules: dict[str, ModuleType | BaseException] = {}
        self._items: dict[str, dict[tuple[str, str], list["Item"]]] = {}  # By file.
        self._importer = Importer(student.checks, self._load, stand_ins.builtins_for(self.link))
        with ExitStack() as stack:
            RUNNING.append(student)
            stack.callback(RUNNING.pop)
            stack.enter_context(stand_ins.in_place(self.link, student.checks.prefix))
            stack.enter_context(self._importer)
            self.push(stack.pop_all())

    def run(self, check: OfficialCheck) -> None:
        """Run one check. What goes wrong is noted with the student's code."""
        student = self._student
        with cpu_limit(student.limits.part_seconds / 2, _give_up):
            if check.file not in self._modules:
                self._modules[check.file] = self._import(check.file)
            if isinstance(module := self._modules[check.file], BaseException):
                return student.note(module)
            random.seed(SEED)
            if numpy_random := sys.modules.get("numpy.random"):
                numpy_random.seed(SEED)
            test = vars(module).get(check.name)
            if check.is_plain and type(test) is FunctionType:
                return self._call(test)
            if item := self._item_of(check):
                self._session.run(item)

    def items_in(self, file: str) -> dict[tuple[str, str], list["Item"]]:
        from grader.judge.listing import by_function

        if file not in self._items:
            with self._student.transcript.paused():
                self._items[file] = by_function(self._session.collect(file))
        return self._items[file]

    @cached_property
    def _session(self) -> "CheckSession":
        from grader.judge.session import CheckSession  # Plain checks are spared pytest's import.

        return CheckSession(self._student.checks, self._importer, self._student.note)

    def _call(self, test: FunctionType) -> None:
        """Run a test that needs nothing set up, for a tenth of what collecting it would cost."""
        try:
            test()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._student.note(error)

    def _item_of(self, check: OfficialCheck) -> "Item | None":
        try:
            cases = self.items_in(check.file).get((check.file, check.function), [])
            if len(cases) != check.cases:
                raise AssertionError(NO_SUCH_CASE)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # Its cases may be the student's.
            self._student.note(error)
            return None
        return cases[check.case]

    def _load(self, name: str) -> Any:
        if reason := self._student.broken.get(name):
            return Placeholder(lambda: self._student.fail(NotRunError(reason)))
        return self.link.load(name)

    def _import(self, file: str) -> ModuleType | BaseException:
        try:
            return self._importer.load(file)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return self._student.error or error
        finally:
            self._student.transcript.clear()


def _give_up() -> None:
    raise OvertimeError("the check did not end")
