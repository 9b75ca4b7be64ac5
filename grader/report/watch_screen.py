"""The report while watching: how far each part has come, and the one next thing to do."""
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Group, RenderableType
from rich.progress import BarColumn, Progress
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from grader.record import Part, Report, plain
from grader.report.strength import strength_lines
from grader.report.terminal import first_to_fix, headline, next_step, open_console

BAR_WIDTH = 24


class WatchScreen:
    """In a terminal each report replaces the last. In a pipe it follows the last."""

    def __init__(self, path: Path) -> None:
        self._name = plain(path.resolve().name)
        self._console = open_console()

    @contextmanager
    def grading(self) -> Iterator[Callable[[int, int], None]]:
        with Progress("[bold yellow]Grading your latest save", BarColumn(BAR_WIDTH),
                      console=self._console, transient=True, refresh_per_second=5,
                      disable=not self._console.is_terminal) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)

    def show(self, report: Report) -> None:
        footer = Text(f"\nGraded at {time.strftime('%H:%M:%S')}. Watching {self._name}: "
                      "save to grade again, Ctrl-C to stop.", "dim")
        with self._console:  # One write, so that the screen does not flicker.
            self._console.clear()
            self._console.print(Group(headline(report), self._bars(report), *_next(report), footer))

    def _bars(self, report: Report) -> Table:
        table = Table.grid(padding=(0, 2))
        for part in report.parts:
            passed, total = _count(part)
            bar = ProgressBar(total or 1, passed, BAR_WIDTH, complete_style="green")
            table.add_row(Text(f"Part {part.id}"), bar,
                          f"{passed} of {total} checks pass" if part.handed_in else "no files yet")
        return table


def _count(part: Part) -> tuple[int, int]:
    checks = [check for criterion in part.criteria for check in criterion.checks
              if check.status != "pending"
              and not (check.passed and (criterion.gate or criterion.deduction))]
    return sum(check.passed for check in checks), len(checks)


def _next(report: Report) -> Iterator[RenderableType]:
    if report.problem:
        yield Text(f"\n{report.problem}", "bold red")
    elif found := first_to_fix(report):
        yield from next_step("Next", *found)
    elif absent := [part for part in report.parts if not part.handed_in]:
        yield Text.assemble((f"\nNext (part {absent[0].id}): ", "bold yellow"),
                            absent[0].criteria[0].checks[0].hint)
    else:
        yield Text("\nNothing is left to fix.", "bold green")
    for part in report.parts:
        yield from strength_lines(part.test_strength)
