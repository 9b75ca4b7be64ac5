"""The report in a terminal: the score, the first thing to fix, then each part."""
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from grader.record import Check, Criterion, Part, Report
from grader.report.strength import strength_lines
from grader.report.text import (cost_of, hidden_mark, once_mended, others_of, place_of, points_of,
                                standing)
from grader.score.causes import Cause, group_by_cause, losses_in
from grader.score.points import gates_pass

MAX_IN_FULL = 5  # Per criterion. Further public failures are listed by title.
UNWRAPPED = 10_000  # Columns. A log keeps each line whole, so that it can be searched.
MARKS = {"passed": ("ok  ", "green"), "failed": ("FAIL", "bold red"), "pending": ("... ", "yellow")}


def print_report(report: Report) -> None:
    _print(_lines(report), open_console())


def print_summary(report: Report) -> None:
    """Print the score of each part, and the first thing to fix."""
    found = first_to_fix(report)
    _print([headline(report), *(Text(f"  Part {part.id}: {standing(part)}{_to_mark(part)}")
                                for part in report.parts),
            *(next_step("Fix this first", *found) if found else [])], open_console())


def _to_mark(part: Part) -> str:
    points = sum(each.max_score for each in part.criteria if each.manual)
    return f" ({points:g} of the points are marked by hand, later)" if points else ""


def print_check(check: Check, script: str) -> None:
    """Print how one check went. Its calls start at the margin and stay whole, to be pasted."""
    mark = MARKS["passed" if check.passed else "failed"]
    console = open_console()
    _print([Text.assemble(mark, " ", (check.name, "bold")), *details(check, 2)], console)
    if script:
        console.print(Text("\n# All the calls, to paste into Python in the folder of your files:",
                           "dim"), Text(script), sep="\n", soft_wrap=True)


def open_console() -> Console:
    console = Console(file=sys.stdout, highlight=False)  # Checks redirect sys.stdout later.
    if not console.is_terminal:
        console.width = UNWRAPPED
    return console


def _print(lines: Iterable[RenderableType], console: Console) -> None:
    # A reader such as `head` may leave early. rich would exit with 1, which means a low score.
    setattr(console, "on_broken_pipe", lambda: _fall_silent(console))
    for line in lines:
        console.print(line)


def _fall_silent(console: Console) -> None:
    console.quiet = True
    os.dup2(os.open(os.devnull, os.O_WRONLY), console.file.fileno())


def first_to_fix(report: Report) -> tuple[Part, Cause] | None:
    """Return the next thing to do: a gate, or else the earliest check that shows its cause."""
    return next(((part, cause) for part in report.parts if part.handed_in
                 for cause in group_by_cause(part) if cause.first.status != "not_run"), None)


def headline(report: Report) -> Text:
    """Return the score, and in a kit what the hidden checks hold back."""
    score = f"Score: {report.score:g}/{report.max_score:g}"
    unpassed = [each for part in report.parts for criterion in part.criteria
                for each in losses_in(criterion)]
    to_come = round(sum(loss for check, loss in unpassed
                        if check.hidden and check.status == "pending"), 2)
    if not to_come:
        return Text(score, "bold green" if report.score >= report.max_score else "bold")
    if all(check.status == "pending" for check, _ in unpassed):
        return Text(f"{score} so far, and nothing has failed.\nHidden checks, worth {to_come:g} "
                    "more, are still to come: they run when you hand in.", "bold green")
    worth = f"{to_come:g}" if to_come % 1 == 0 or to_come < 1 else f"about {to_come:.0f}"
    return Text.assemble((f"{score} so far", "bold"),
                         (f"  (hidden checks, worth {worth}, run when you hand in)", "dim"))


def next_step(label: str, part: Part, cause: Cause) -> Iterator[RenderableType]:
    """Return one cause in full. A gate's check is named only by its file, so add the gate."""
    check = cause.first
    gate = f"{cause.criterion.title}: " if cause.criterion.gate else ""
    cost = "" if check.status == "not_written" else f" ({gate}{cost_of(cause)})"
    yield Text.assemble((f"\n{label} (part {part.id}): ", "bold yellow"), (check.name, "bold"),
                        hidden_mark(check), cost)
    yield from details(check, 2, others_of(cause))
    if check.id and check.status == "failed":
        name = _quoted(check.id)
        yield _indented(Text(f"To run it alone, add --part {part.id} --check {name} "
                             f"(with make: PART={part.id} CHECK={name}).", "dim"), 2)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f'"{name}"'


def details(check: Check, indent: int, others: Sequence[str] = ()) -> Iterator[RenderableType]:
    """Return a failure's message, place and hint. Students' text is never read as markup."""
    lines = [Text(line) for line in check.message.splitlines()]
    if place := place_of(check):
        lines.append(Text(f"{'look at:':<10}{place}"))
    if check.hint:
        lines.append(Text(f"Hint: {check.hint}", "cyan"))
    for line in (*lines, *(Text(other, "dim") for other in others)):
        yield _indented(line, indent)


def _indented(line: Text, indent: int) -> RenderableType:
    return Padding(line, (0, 0, 0, indent), expand=False)


def _lines(report: Report) -> Iterator[RenderableType]:
    yield headline(report)
    if report.problem:
        yield Text(f"\n{report.problem}", "bold red")
        return
    found = first_to_fix(report)
    if found:
        yield from next_step("Fix this first", *found)
    for part in report.parts:
        yield from _part(part, found[1].first if found else None)
    notes = list(report.notes)
    if not report.confined:
        notes.append("This machine cannot confine code, so it ran unconfined.")
    if notes:
        yield Text("".join(f"\nNote: {note}" for note in notes), "dim")


def _part(part: Part, first: Check | None) -> Iterator[RenderableType]:
    title = f"\nPart {part.id}: {part.title}  "
    if not part.handed_in:
        yield Text.assemble((title, "bold"), ("not handed in", "yellow"))
        return
    causes = group_by_cause(part)
    title += f"{part.score:g}/{part.max_score:g}"
    if _is_untouched(part, causes):
        yield Text.assemble((title, "bold"), ("  not started", "yellow"))
        if causes[0].first is not first:
            yield _indented(Text(causes[0].first.message.partition("\n")[0]), 2)
        return
    yield Text(title, "bold")
    for criterion in part.criteria:
        yield _criterion(criterion)
        yield from _failures(criterion, causes, first)
    if not gates_pass(part):
        yield Text(f"  A failed gate makes the part's score 0. {once_mended(part)}".rstrip(),
                   "yellow")
    if part.submission_number is not None:
        cost = ""
        if part.penalty:
            cost = f": {part.penalty:g} points off"
        elif part.free_submissions_left is not None:
            cost = f": {part.free_submissions_left} more are free"
        yield Text(f"  Submission {part.submission_number}{cost}.")
    yield from strength_lines(part.test_strength)


def _is_untouched(part: Part, causes: list[Cause]) -> bool:
    """Say whether all that there is to tell is that the stubs are still there."""
    return (not part.score and part.submission_number is None and not part.test_strength
            and any(cause.first.status == "not_written" for cause in causes)
            and not any(cause.criterion.gate or cause.first.status == "failed" and cause.first.file
                        for cause in causes))


def _criterion(criterion: Criterion) -> Text:
    waiting = [check for check in criterion.checks if check.status == "pending"]
    passed = sum(check.passed for check in criterion.checks)
    is_waiting = waiting and passed + len(waiting) == len(criterion.checks)
    mark = MARKS["passed" if criterion.passed else "pending" if is_waiting else "failed"]
    points = points_of(criterion)
    remark = ""
    if criterion.manual and waiting:
        points, remark = f"-/{criterion.max_score:g}", "awaiting review"
    elif waiting:
        remark = (f"{len(waiting)} hidden checks are" if waiting[1:] else
                  "1 hidden check is") + " still to come"
    return Text.assemble("  ", mark, f" {criterion.title:<22}{points:>9}",
                         (f"  {remark}" if remark else "", "dim"))


def _failures(criterion: Criterion, causes: list[Cause],
              first: Check | None) -> Iterator[RenderableType]:
    """Show each cause once, under the criterion of the check that shows it best."""
    own = [cause for cause in causes if cause.criterion is criterion]
    for number, cause in enumerate(own):
        check = cause.first
        if check.status != "failed" and check is not first:
            if check.message:
                yield _indented(Text(f"- {check.message}", "yellow"), 7)
            continue
        remark = hidden_mark(check) + ("" if criterion.gate else f" ({cost_of(cause)})")
        remark += f"  --check {_quoted(check.id)}" if check.id else ""
        yield _indented(Text.assemble(("- ", "red"), check.name,
                                      (" (see above)" if check is first else remark, "dim")), 7)
        if check is not first and (number < MAX_IN_FULL or check.hidden):
            yield from details(check, 9, others_of(cause))
    for cause in causes:
        if cause.criterion is not criterion and cause.first.status == "failed" and any(
                check is each for check in cause.checks for each in criterion.checks):
            yield _indented(Text(f'- The same cause as "{cause.first.name}"', "dim"), 7)
