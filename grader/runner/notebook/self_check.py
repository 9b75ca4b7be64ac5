"""Checks your work from inside the notebook. You need not read or change this.

It needs nothing but Python, so that it works wherever the notebook does.
"""
import ast
import doctest
import inspect
import io
import json
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve()
# NumPy 2 shows np.True_ and np.int64(3), where NumPy 1 and plain Python show True and 3.
NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]*)\))")


class WrongOutput(AssertionError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def run_case(kind: str, code: str, output: str, variables: dict[str, Any], file: str = "test",
             prepare: Callable[[ast.Module], object] = id) -> None:
    """Run one of Otter's test cases on the notebook's variables. Raise if it fails."""
    tree = ast.parse(code)
    prepare(tree)
    if kind == "function":
        defined: dict[str, Any] = {}
        exec(compile(ast.Module(tree.body[:1], []), file, "exec"), defined)
        function = defined[getattr(tree.body[0], "name")]
        function(**{name: variables if name == "env" else variables.get(name)
                    for name in inspect.signature(function).parameters})
        return
    hook, sys.displayhook = sys.displayhook, sys.__displayhook__
    try:
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(ast.Interactive(tree.body), file, "single"), dict(variables))
    finally:
        sys.displayhook = hook
    expected, got = _comparable(output), _comparable(printed.getvalue())
    if not doctest.OutputChecker().check_output(expected, got, 0):
        raise WrongOutput(f"expected {_shown(expected)}, but got {_shown(got)}",
                          tree.body[-1].lineno)


def _comparable(output: str) -> str:
    return NUMPY_SCALAR.sub(r"\1\2", output).rstrip("\n") + "\n"


def _shown(output: str) -> str:
    text = output.rstrip("\n")
    return f"\n{text}\n" if "\n" in text else text or "no output"


def check(question: str) -> None:
    """Run a question's public tests on the variables that the notebook has now."""
    tests = [test for test in _settings()["tests"] if test["place"] == question]
    if not tests:
        print(f"{question} has no public test. It is checked when you hand in.")
    for test in tests:
        for case in test["cases"]:
            try:
                run_case(test["kind"], case["code"], case.get("output", ""),
                         vars(sys.modules["__main__"]))
            except Exception as error:
                lines = [*case["code"].strip().splitlines(), f"{type(error).__name__}: {error}",
                         *test.get("hint", "").splitlines()]
                print(f"FAILED  {test['title']}", *lines, sep="\n        ")
                break
        else:
            print(f"passed  {test['title']}")


def grade() -> None:
    """Grade the notebook as it was last saved, from the top, in the way that the staff will."""
    kit = next((folder for folder in HERE.parents if (folder / "bootstrap.py").is_file()), None)
    if not kit:
        print("This needs the whole kit. Here, restart the notebook and run all its cells.")
        return
    command = ["bootstrap.py", "grade", str(HERE.parent), "--part", _settings()["part"]]
    print(subprocess.run([sys.executable, *command], cwd=kit, stdout=subprocess.PIPE,
                         stderr=subprocess.STDOUT, encoding="utf-8", errors="replace").stdout)


def _settings() -> Any:
    return json.loads(HERE.with_suffix(".json").read_bytes())
