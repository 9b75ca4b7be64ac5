"""slm class: grades everyone in a folder or an LMS download."""
import sys
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from grader.commands import options

if TYPE_CHECKING:
    from grader.batch.run import Summary

STRAYS_SHOWN = 10
FIRST_GRADES_SHOWN = 10
Item = TypeVar("Item")


@click.command()
@click.argument("path", type=options.PATH, required=False)
@click.option("--out", type=options.PATH, metavar="DIR", required=True,
              help="The term's results folder. Each run adds to it.")
@options.parts
@click.option("--roster", type=options.PATH, metavar="CSV",
              help="The LMS's gradebook export. Adds a file to upload.")
@click.option("--column", metavar="NAME", help="The roster's column that the totals go in.")
@click.option("--adjust", type=options.PATH, metavar="CSV", multiple=True,
              help="Decisions of staff: student, part, points, reason. May be repeated.")
@click.option("--jobs", type=click.IntRange(1, 1000), metavar="N",
              help="Workers. The default is one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--same-course", is_flag=True,
              help="Accept that DIR's course, or its files, have been renamed.")
@options.trust
def run(path: Path | None, out: Path, part: tuple[str, ...], roster: Path | None,
        column: str | None, adjust: tuple[Path, ...], jobs: int | None, scheduler: str | None,
        same_course: bool, trust: bool) -> None:
    """Grade everyone in an LMS download or a folder. With no PATH, use the work in DIR."""
    from grader.course import find_course

    course = find_course(path)
    part_ids = course.choose(part) if part else []
    if scheduler and not find_spec("distributed"):
        raise click.UsageError(f"--scheduler needs Dask. Run: {sys.executable} -m pip install "
                               "distributed")

    from grader.batch.request import ClassRequest
    from grader.batch.run import grade_class

    request = ClassRequest(path, out, part_ids, roster, column, list(adjust), jobs, scheduler,
                           trust, same_course)
    try:
        summary = grade_class(course, request, _with_progress_bar)
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command to go on from here.", err=True)
        raise
    _tell(summary, out, bool(adjust))
    if any(row.status == "grader fault" for _, row in summary.rows):
        sys.exit(3)


def _with_progress_bar(results: Iterator[Item], total: int) -> Iterator[Item]:
    with click.progressbar(results, total, "Grading", show_pos=True, file=sys.stderr,
                           hidden=not sys.stderr.isatty()) as bar:
        yield from bar


def _tell(summary: "Summary", out: Path, has_adjustments: bool) -> None:
    from grader.record import plain
    from grader.report.github import commands_off

    lines = [*_counts(summary), *_changes(summary), *summary.notices, *_troubles(summary)]
    if has_adjustments:
        lines.append(f"New decisions saved: {summary.new_decisions}. A row given before "
                     "counts once.")
    with commands_off(sys.stdout):
        for line in (*lines, f"Open {out / 'index.html'}, or {out / 'gradebook.csv'}.",
                     f"To mark in the browser: slm review {out}"):
            click.echo(plain(line))


def _counts(summary: "Summary") -> Iterator[str]:
    part_ids = summary.assignment.part_ids
    held = [attempts for student, _ in summary.rows
            if (attempts := list(filter(None, map(student.attempt, part_ids))))]
    with_files = sum(any(attempt.submission for attempt in attempts) for attempts in held)
    yield (f"Part {', '.join(part_ids)}. Students: {len(summary.rows)} ({summary.assignment.lms}). "
           f"Graded now: {summary.graded}. Unchanged: {with_files - summary.graded}.")
    if old := sum(not all(attempt.submission for attempt in attempts) for attempts in held):
        yield (f"Not graded again: {old}, as this folder has their scores but not all their "
               "files. To grade them again, give their download.")
    for status, count in Counter(row.status for _, row in summary.rows).most_common():
        yield f"{count:>6}  {status}"


def _changes(summary: "Summary") -> Iterator[str]:
    """List every total that changed. First grades are only counted, where there are many."""
    firsts = sum(change.is_first for change in summary.changes)
    shown = [change for change in summary.changes
             if not change.is_first or firsts <= FIRST_GRADES_SHOWN]
    yield "Totals that changed:" if summary.changes else "No total changed."
    yield from sorted(f"  {change}" for change in shown)
    if firsts > FIRST_GRADES_SHOWN:
        yield f"  {firsts} students have their first grade for these parts, as history.csv shows."


def _troubles(summary: "Summary") -> Iterator[str]:
    for student, row in summary.rows:
        if row.status == "grader fault":
            yield (f"The grader failed on {student.name}: {row.notes[0]}\nRows with a fault have "
                   "no total, and keep any report of an earlier run. The next run tries them "
                   "again.")
            break
    if stale := [student.name for student, row in summary.rows if row.status == "awaiting review"
                 and any(part.is_stale and not part.is_lost for part in row.parts.values())]:
        yield (f"Back to review, as the work changed after it was marked: {', '.join(stale)}. "
               "Open them in `slm review`, or give a new row for each, with a reworded reason.")
    if lost := [student.name for student, row in summary.rows if row.status == "awaiting review"
                and any(part.is_lost for part in row.parts.values())]:
        yield (f"Left out of upload.csv, as this folder does not have the work that they handed "
               f"in: {', '.join(lost)}. Grade their download again, or decide the score with an "
               "--adjust row that says `set`.")
    if unread := [student.name for student, row in summary.rows
                  if row.status == "unreadable" and not row.is_final]:
        yield (f"Could not be read, and so not in any upload.csv: {', '.join(unread)}. The "
               "gradebook's notes say why. Get the work again, raise a limit of [uploads], or "
               "decide the score with an --adjust row that says `set 0`.")
    if strays := summary.assignment.strays:
        yield "These belong to nobody, and were not graded:"
        yield from (f"  {name!r}" for name in strays[:STRAYS_SHOWN])
        if strays[STRAYS_SHOWN:]:
            yield f"  and {len(strays) - STRAYS_SHOWN} more, listed in index.html"
