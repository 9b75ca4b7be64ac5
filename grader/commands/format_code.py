"""`slm format`, behind `make format`."""
from pathlib import Path

import click

from grader.commands import options
from grader.errors import UsageError

# Only layout: white space, blank lines and imports sharing a line. Nothing that changes meaning.
LAYOUT_RULES = "E101,E111,E114,E115,E116,E117,E2,E3,E401,W2,W3"


@click.command()
@options.submission
def run(path: Path | None) -> None:
    """Mend the layout of a submission's Python files, in place."""
    import subprocess
    import sys

    from grader.course import find_course

    course = find_course(path)
    path = course.submission(path).resolve()
    if not (path.is_dir() or path.is_file() and path.suffix == ".py"):
        raise UsageError(f"There is no folder or Python file at {path}.")
    ruff = [sys.executable, "-I", "-m", "ruff"]
    settings = ["--isolated", "--no-cache", "--no-respect-gitignore",
                "--config", f"line-length={course.policy.style.max_line_length}",
                "--config", "include=['*.py']", str(path)]
    subprocess.run([*ruff, "check", "--fix-only", "--quiet", "--preview", "--unsafe-fixes",
                    f"--select={LAYOUT_RULES}", *settings])
    if subprocess.run([*ruff, "format", "--quiet", *settings]).returncode:
        raise UsageError("Mend the syntax error above first, then format again.")
    print(f"The layout of {path.name} is in order. Grade it again to see what else is left.")
