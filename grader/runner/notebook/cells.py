"""Runs the steps of a notebook in the sandbox, and announces how each ends."""
import ast
import builtins
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from io import StringIO
from traceback import walk_stack
from types import ModuleType
from typing import Any

import msgspec
from IPython.core.displayhook import DisplayHook

from grader.runner.guest.announcer import announcer
from grader.runner.guest.events import Begun, Ended
from grader.runner.guest.operands import SHOW
from grader.runner.guest.pools import allow_pools
from grader.runner.notebook import self_check, shell
from grader.runner.notebook.compared import Compared
from grader.runner.notebook.steps import Step
from grader.runner.notebook.tests import Test
from grader.sandbox.guest import failure, server
from grader.sandbox.guest.messages import Place, Raised

allow_pools()  # These come before the fork, so once for all submissions.
SHELL = shell.start()
JUPYTER_COLUMNS = 20


def run(fields: Any, before_each: str, key: bytes, send: Callable[[Any], None]) -> None:
    sandbox = server.current()
    announce = announcer(send, key, sandbox.files, [])
    sys.modules.update(__main__=SHELL.user_module, otter=_Idle("otter"),
                       self_check=_Idle("self_check"))
    if pandas := sys.modules.get("pandas"):
        pandas.set_option("display.max_columns", JUPYTER_COLUMNS)
    for step in msgspec.convert(fields, list[Step]):
        announce(Begun(step.name))
        ended, compared = Ended(step.name, "passed"), Compared(sandbox.files)
        setattr(builtins, SHOW, compared.note)
        file = f"{sandbox.folder}/{step.name}"
        try:
            if before_each and step.is_seeded:
                exec(before_each, SHELL.user_ns)
            if step.test:
                _run_test(step.test, file, compared, ended)
            else:
                SHELL.run(step.code, file)
        except BaseException as error:
            ended.outcome, ended.raised = "failed", failure.describe(error, sandbox.folder)
            if isinstance(error, self_check.WrongOutput):
                ended.raised.calls = [Place(step.name, error.line, "")]
            if step.test and isinstance(error, AssertionError):
                ended.raised.text += compared.account(ended.raised, step.name)
        printed = sandbox.console.take()
        if ended.raised:
            ended.keep_printed("".join(printed))
        announce(ended)


def _run_test(test: Test, file: str, compared: Compared, ended: Ended) -> None:
    if test.kind == "cell":
        _run_cell(test, file, compared, ended)
    else:
        above = 0
        for case in test.cases:  # Their lines are numbered as those of one file.
            self_check.run_case(test.kind, "\n" * above + case.code, case.output, SHELL.user_ns,
                                file, compared.visit)
            above += case.code.count("\n") + 1
    compared.refuse_rigged()


def _run_cell(test: Test, file: str, compared: Compared, ended: Ended) -> None:
    code, transformers = test.cases[0].code, list[ast.NodeTransformer]([compared])
    SHELL.ast_transformers = transformers
    try:
        with redirect_stderr(_Complaints(file)) as complaints:
            value = SHELL.run(code, file)
    finally:
        transformers.clear()
    if complaint := complaints.getvalue().strip():
        raise AssertionError(complaint)
    if value is None or test.is_preview or DisplayHook.semicolon_at_end_of_expression(code):
        return
    with suppress(ValueError):
        if 0 <= (score := float(repr(value))) < test.points:
            ended.outcome, ended.share = "failed", score / test.points
            ended.raised = Raised(text=f"The test gives {score:g} of its {test.points:g} points.")


class _Complaints(StringIO):
    """Keeps what the test itself writes to stderr, and not a warning or the student's output."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self._file = file

    def write(self, text: str) -> int:
        writer = next(frame for frame, _ in walk_stack(sys._getframe(1))
                      if frame.f_globals.get("__name__") != "traceback")
        return super().write(text) if writer.f_code.co_filename == self._file else len(text)


class _Idle(ModuleType):
    """Stands in for the tools with which students check their work, since we do the checking."""

    def __getattr__(self, name: str) -> "_Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> "_Idle":
        return self
