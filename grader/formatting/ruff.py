"""Runs ruff on a text."""
import json
import re
import subprocess
from collections.abc import Collection

from ruff import find_ruff_bin

from grader.errors import GraderError

# White space, imports that share a line, escapes, `not x in y`, needless `f` and needless `as e`.
FIXED = "E101,E111,E114,E115,E116,E117,E2,E3,E401,E703,E713,E714,F541,F841,W2,W3,W605"
# The style gate heeds none of these comments, so ruff must not see them either.
SWITCH = re.compile(r"(#\s*(?:fmt|yapf)):")
HIDDEN_SWITCH = re.compile(r"(#\s*(?:fmt|yapf))\ue000")


def fix(text: str, width: int) -> str:
    return _run(text, "check", "--fix-only", "--preview", "--ignore-noqa", f"--select={FIXED}",
                f"--line-length={width}")


def remove_imports(text: str, codes: str, kept: Collection[str]) -> str:
    return _run(text, "check", "--fix-only", "--ignore-noqa", f"--select={codes}", "--config",
                f"lint.pyflakes.allowed-unused-imports={json.dumps([*kept], ensure_ascii=False)}")


def lay_out(text: str, width: int, line: int | None = None) -> str:
    """Return the text laid out anew: all of it, or only the statement on one line."""
    only = [f"--range={line}-{line + 1}"] if line else []
    laid_out = _run(SWITCH.sub("\\1\ue000", text), "format", *only, f"--line-length={width}",
                    "--config", "format.quote-style='preserve'")
    return HIDDEN_SWITCH.sub(r"\1:", laid_out)


def _run(text: str, *args: str) -> str:
    try:
        run = subprocess.run([find_ruff_bin(), *args, "--isolated", "--no-cache", "--quiet", "-"],
                             input=text.encode(), capture_output=True)
    except OSError as error:
        raise GraderError(f"ruff could not be started: {error}") from None
    if run.returncode:
        raise GraderError(f"ruff failed with exit code {run.returncode}: "
                          f"{run.stderr.decode(errors='replace').strip()}")
    return run.stdout.decode()
