"""`slm format`, behind `make format`."""
from pathlib import Path

import click

from grader.commands import options
from grader.errors import GraderError, UsageError

FAULTS_SHOWN = 20


class ToolError(click.ClickException):
    exit_code = 3


@click.command()
@options.submission
def run(path: Path | None) -> None:
    """Fix the style faults of a submission's Python files, in place."""
    from grader.course import find_course
    from grader.formatting.files import mend_files
    from grader.read.entries import UnreadableError
    from grader.record import first_few, plain

    course = find_course(path)
    path = course.submission(path).resolve()
    if not (path.is_dir() or path.is_file() and path.suffix.lower() == ".py"):
        raise UsageError(f"There is no folder or Python file at {path}. A notebook needs no "
                         "formatting, and an archive must be unpacked first.")
    try:
        outcomes = mend_files(path, course)
    except GraderError as error:
        raise ToolError(f"No file was changed, and your code is not at fault. {error}") from None
    except (UnreadableError, OSError) as error:
        raise UsageError(plain(str(error))) from None

    changed = [str(outcome.path) for outcome in outcomes if outcome.changed]
    print(plain(f"Fixed {', '.join(changed)}." if changed else "No file was changed."))
    if left := [line for outcome in outcomes if outcome.is_python for line in outcome.left]:
        print("Left for you to fix by hand:")
        for line in first_few(left, FAULTS_SHOWN):
            print(f"  {plain(line)}")
    if errors := [line for outcome in outcomes if not outcome.is_python for line in outcome.left]:
        raise UsageError(plain("\n".join(
            ["Python cannot read these files. Fix them, then format again.", *errors])))
