"""slm class: grades everyone in a folder or an LMS download."""
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from grader.commands import options

if TYPE_CHECKING:
    from grader.batch.run import Summary

STRAYS_SHOWN = 10
Item = TypeVar("Item")


@click.command()
@click.argument("path", type=options.PATH)
@click.option("--out", type=options.PATH, metavar="DIR", required=True,
              help="Where the results go.")
@options.parts
@click.option("--roster", type=options.PATH, metavar="CSV",
              help="The LMS's gradebook export. Adds a file to upload.")
@click.option("--column", metavar="NAME", help="The roster's column that the totals go in.")
@click.option("--adjust", type=options.PATH, metavar="CSV",
              help="Points by hand: student, part, points, reason.")
@click.option("--jobs", type=click.IntRange(1, 1000), metavar="N",
              help="Workers. The default is one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@options.trust
def run(path: Path, out: Path, part: tuple[str, ...], roster: Path | None, column: str | None,
        adjust: Path | None, jobs: int | None, scheduler: str | None, trust: bool) -> None:
    """Grade everyone in an LMS download or a folder."""
    from grader.course import find_course
    from grader.course.libraries import check_installed

    course = find_course(path)
    part_ids = course.choose(part)
    check_installed(course, part_ids)
    if scheduler and not find_spec("distributed"):
        raise click.UsageError(f"--scheduler needs Dask. Run: {sys.executable} -m pip install "
                               "distributed")

    from grader.batch.run import Request, grade_class

    request = Request(path, out, part_ids, roster, column, adjust, jobs, scheduler, trust)
    try:
        summary = grade_class(course, request, _with_progress_bar)
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command to go on from here.", err=True)
        raise
    _tell(summary, out)
    if any(row.status == "grader fault" for row in summary.rows):
        sys.exit(3)


def _with_progress_bar(results: Iterator[Item], total: int) -> Iterator[Item]:
    with click.progressbar(results, total, "Grading", show_pos=True, file=sys.stderr,
                           hidden=not sys.stderr.isatty()) as bar:
        yield from bar


def _tell(summary: "Summary", out: Path) -> None:
    from collections import Counter

    from grader.record import plain
    from grader.report.github import commands_off

    statuses = Counter(row.status for row in summary.rows)
    unchanged = len(summary.rows) - statuses["no submission"] - summary.graded
    lines = [f"Students: {len(summary.rows)} ({summary.layout}). "
             f"Graded now: {summary.graded}. Unchanged: {unchanged}.",
             *(f"{count:>6}  {status}" for status, count in statuses.most_common()),
             *summary.notices]
    if fault := next((row for row in summary.rows if row.status == "grader fault"), None):
        lines.append(f"The grader failed on {fault.student.name}: {fault.notes[0]}\n"
                     "Rows with a fault have no total, and keep any report of an earlier "
                     "run. The next run tries them again.")
    if strays := summary.strays:
        rest = len(strays) - STRAYS_SHOWN
        lines += ["These belong to nobody, and were not graded:",
                  *(f"  {name!r}" for name in strays[:STRAYS_SHOWN]),
                  *[f"  and {rest} more, listed in index.html"] * (rest > 0)]
    with commands_off(sys.stdout):
        for line in (*lines, f"Open {out / 'index.html'}, or {out / 'gradebook.csv'}."):
            click.echo(plain(line))
