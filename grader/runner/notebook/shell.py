"""IPython with no kernel and no screen: magics work, and nothing is drawn or formatted."""
import ast
import os
import re
import subprocess
import sys
from contextlib import suppress
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.syntax import UNREADABLE

INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")
BLANK_START = re.compile(r"\A\s*\n(?=[^\s%])")


class _Compiler(CachingCompiler):
    file = ""

    def get_code_name(self, *_: Any) -> str:
        return self.file

    def format_code_name(self, name: str) -> None:
        return None


class Shell(InteractiveShell):
    def run(self, code: str, file: str) -> Any:
        """Return the cell's last value, or raise its error."""
        setattr(self.compile, "file", file)
        # IPython would drop the first empty lines, and so miscount the rest.
        result = self.run_cell(BLANK_START.sub(lambda blank: "#\n" * blank[0].count("\n"), code),
                               store_history=True)
        result.raise_error()
        return result.result

    def transform_cell(self, raw_cell: str) -> str:
        """To look for magics takes longer than most cells do. One line may be `ls` or `pwd`."""
        with suppress(*UNREADABLE):
            if "\n" in raw_cell.strip() and ast.parse(raw_cell):
                return raw_cell
        return str(InteractiveShell.transform_cell(self, raw_cell))

    def system(self, command: str) -> None:
        """There is no network, and the course's libraries are installed already."""
        if not INSTALLS.search(command):
            done = subprocess.run(self.var_expand(command, depth=1), shell=True, errors="replace",
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            print(done.stdout, end="")
            self.user_ns["_exit_code"] = done.returncode

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        return "inline", "inline"

    def _do_nothing(self, *_: Any, **__: Any) -> None:
        pass

    enable_gui = ask_exit = showtraceback = showsyntaxerror = showindentationerror = _do_nothing


def start() -> Shell:
    # As in Jupyter, this backend closes the figures after each cell, and at each show().
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    path, main = list(sys.path), sys.modules["__main__"]
    shell: Shell = Shell.instance(config=Config(HistoryManager={"enabled": False}),
                                  compiler_class=_Compiler,
                                  xmode="Minimal")  # Its history would keep slow tracebacks.
    setattr(shell.display_formatter, "format", lambda *_, **__: ({}, {}))
    setattr(shell.displayhook, "write_output_prompt", lambda: None)
    for code in ("%pwd", "1 / 0"):  # What these compile is then ready for every submission.
        shell.run_cell(code, store_history=True)
    shell.reset()
    sys.path[:], sys.modules["__main__"] = path, main
    return shell
