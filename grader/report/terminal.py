"""The report in a terminal: the score, the first thing to fix, then each part."""
import os
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from grader.record import Check, Criterion, Part, Report
from grader.report.strength import strength_lines
from grader.report.text import points_of

MAX_IN_FULL = 5  # Per criterion. Further public failures are listed by title.
UNWRAPPED = 10_000  # Columns. A log keeps each line whole, so that it can be searched.
MARKS = {"passed": ("ok  ", "green"), "failed": ("FAIL", "bold red"), "pending": ("... ", "yellow")}


def print_report(report: Report, console: Console | None = None) -> None:
    console = console or Console(highlight=False)
    # A reader such as `head` may leave early. rich would exit with 1, which means a low score.
    setattr(console, "on_broken_pipe", lambda: _fall_silent(console))
    if not console.is_terminal:
        console.width = UNWRAPPED
    for line in _lines(report):
        console.print(line)


def _fall_silent(console: Console) -> None:
    console.quiet = True
    os.dup2(os.open(os.devnull, os.O_WRONLY), console.file.fileno())


def first_to_fix(report: Report) -> tuple[Part, Check] | None:
    """Return the next thing to do: a gate, or else the earliest check that shows its cause."""
    for part in report.parts:
        open_checks = [check for criterion in part.criteria for check in criterion.checks
                       if check.status in ("failed", "not_written")]
        if part.handed_in and open_checks:
            return part, min(open_checks, key=lambda check: check.hidden and not check.message)
    return None


def headline(report: Report) -> Text:
    """Return the score, and in a kit what the hidden checks hold back."""
    score = f"Score: {report.score:g}/{report.max_score:g}"
    checks = [check for part in report.parts for criterion in part.criteria
              for check in criterion.checks]
    to_come = round(sum(check.max_score for check in checks
                        if check.hidden and check.status == "pending"), 2)
    if not to_come:
        return Text(score, "bold green" if report.score >= report.max_score else "bold")
    if all(check.passed or check.status == "pending" for check in checks):
        return Text(f"{score} so far, and nothing has failed.\nHidden checks, worth {to_come:g} "
                    "more, are still to come: they run when you hand in.", "bold green")
    return Text.assemble((f"{score} so far", "bold"),
                         (f"  (hidden checks, worth {to_come:g}, run when you hand in)", "dim"))


def next_step(label: str, part: Part, check: Check) -> Iterator[RenderableType]:
    """Return one failure in full. A gate's check is named only by its file, so add the gate."""
    gate = "".join(f" ({criterion.title}: a gate, so the part scores 0 until it passes)"
                   for criterion in part.criteria if criterion.gate
                   and any(each is check for each in criterion.checks))
    yield Text.assemble((f"\n{label} (part {part.id}): ", "bold yellow"), (check.name, "bold"),
                        gate, _hidden_mark(check))
    yield from details(check, 2)


def _hidden_mark(check: Check) -> str:
    return " (hidden check)" if check.hidden else ""


def details(check: Check, indent: int) -> Iterator[RenderableType]:
    """Return a failure's message, place and hint. Students' text is never read as markup."""
    place = f"{check.file}:{check.line}" if check.line else ""
    lines = [Text(line) for line in check.message.splitlines()]
    if place and place not in check.message:
        lines.append(Text(f"{'look at:':<10}{place}"))
    if check.hint:
        lines.append(Text(f"Hint: {check.hint}", "cyan"))
    for line in lines:
        yield Padding(line, (0, 0, 0, indent), expand=False)


def _lines(report: Report) -> Iterator[RenderableType]:
    yield headline(report)
    if report.problem:
        yield Text(f"\n{report.problem}", "bold red")
        return
    first = None
    if found := first_to_fix(report):
        part, first = found
        yield from next_step("Fix this first", part, first)
    told = {first.message} if first else set()
    for part in report.parts:
        yield from _part(part, first, told)
    notes = list(report.notes)
    if not report.confined:
        notes.append("This machine cannot confine code, so it ran unconfined.")
    if notes:
        yield Text("".join(f"\nNote: {note}" for note in notes), "dim")


def _part(part: Part, first: Check | None, told: set[str]) -> Iterator[RenderableType]:
    title = f"\nPart {part.id}: {part.title}  "
    if not part.handed_in:
        yield Text.assemble((title, "bold"), ("not handed in", "yellow"))
        return
    yield Text(f"{title}{part.score:g}/{part.max_score:g}", "bold")
    for criterion in part.criteria:
        yield _criterion(criterion)
        yield from _failures(criterion, first, told)
    if not all(criterion.passed for criterion in part.criteria if criterion.gate):
        yield Text("  A failed gate makes the part's score 0. With the gates mended, this work "
                   f"would earn {part.score_with_gates_mended:g}/{part.max_score:g}.", "yellow")
    if part.submission_number is not None:
        cost = ""
        if part.penalty:
            cost = f": {part.penalty:g} points off"
        elif part.free_submissions_left is not None:
            cost = f": {part.free_submissions_left} more are free"
        yield Text(f"  Submission {part.submission_number}{cost}.")
    yield from strength_lines(part.test_strength)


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


def _failures(criterion: Criterion, first: Check | None,
              told: set[str]) -> Iterator[RenderableType]:
    """Show each failure. A cause that stops many checks is told once in the whole report."""
    failed = [check for check in criterion.checks if check.status == "failed"]
    for number, check in enumerate(failed):
        remark = " (see above)" if check is first else _hidden_mark(check)
        yield Padding(Text.assemble(("- ", "red"), check.name, (remark, "dim")), (0, 0, 0, 7),
                      expand=False)
        if check is not first and (number < MAX_IN_FULL or check.hidden):
            yield from details(check, 9)
    for check in criterion.checks:
        if check.status in ("not_written", "not_run") and check.message not in told | {""}:
            told.add(check.message)
            yield Padding(Text(f"- {check.message}", "yellow"), (0, 0, 0, 7), expand=False)
