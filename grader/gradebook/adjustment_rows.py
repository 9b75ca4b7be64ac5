"""Reads the rows of an adjustments file, each as the decision that it stands for."""
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from grader.course import Course
from grader.errors import UsageError
from grader.gradebook.decisions import TYPED, Bonus, Points, Remove, Undo
from grader.gradebook.decisions.base import EVERY_PART
from grader.gradebook.decisions.ruling import Ruling, Terms
from grader.gradebook.decisions.scores import is_bonus
from grader.gradebook.digests import digest_of
from grader.lms.sheets import parse_sheet, read_text
from grader.lms.text import as_typed
from grader.record import Part, plain
from grader.score.points import score_part

COLUMNS = ("student", "part", "points", "reason")
UNDO_WORDS = r"undo|unmark|clear"
EXAMPLES = "These are the forms of `part,points`:" + "".join(
    f"\n  {cells:<28}{effect}" for cells, effect in (
        *(kind.example for kind in TYPED.values()),
        ("a,undo -2", "takes back any of these, as does: e.analysis,undo")))


class AdjustmentRow(NamedTuple):
    where: str
    decision: Ruling | Undo
    criterion: str = ""  # For an undo: what it takes back, as far as the row says.
    target: Ruling | None = None


def read_rows(path: Path, course: Course) -> Iterator[AdjustmentRow]:
    sheet = parse_sheet(path, read_text(path), lambda labels: labels >= set(COLUMNS),
                        f"the columns {', '.join(COLUMNS)}")
    places, marker = [sheet.column(label) or 0 for label in COLUMNS], sheet.column("marker")
    blanks = {name: score_part(name, rubric, {}, handed_in=False)
              for name, rubric in course.all_rubrics.items()}
    for number, cells in sheet.rows:
        where = f"{path}, line {number}"
        name, place, what, reason = (" ".join(cells[place].split()) for place in places)
        common = {"name": plain(name), "reason": as_typed(cells[places[-1]]),
                  "source": plain(str(path.resolve())), "when": datetime.now(timezone.utc)}
        if marker is not None and cells[marker]:
            common["who"] = plain(cells[marker])
        try:
            if any(cells[len(sheet.header):]):
                raise ValueError("there are more cells than columns. Put quotes around a name, a "
                                 "number or a reason that has a comma in it.")
            if not name:
                raise ValueError("name a student.")
            row = _parse(where, place.lower(), what, common, blanks)
            if not row.decision.reason:
                raise ValueError("give a reason. The student will read it.")
        except ValueError as error:
            raise UsageError(plain(f"{where}: {error}")) from None
        row.decision.rows = ["".join(row_digest(each, plain(reason), row.criterion)
                                     for each in (row.decision, row.target) if each)]
        yield row


def row_digest(decision: Ruling | Undo, reason: str, criterion: str = "") -> str:
    """Identify what a row says of its student, however it is spelt."""
    kind, *terms = Terms("undo", criterion) if isinstance(decision, Undo) else decision.terms
    return digest_of(kind, decision.part, *terms, reason.casefold(),
                     isinstance(decision, Bonus) and not is_bonus(reason))[:16]


def _parse(where: str, place: str, what: str, common: dict[str, Any],
           blanks: Mapping[str, Part]) -> AdjustmentRow:
    part, _, criterion = place.removeprefix("part ").partition(".")
    part = part if part in blanks or part not in ("", "*") else EVERY_PART
    if part not in (*blanks, EVERY_PART):
        raise ValueError(f"there is no part {place!r}. The parts are {', '.join(blanks)}.")
    kind, value = _kind_in(what)
    if not kind or kind is Remove and (criterion or value):
        target = _parse(where, place, value, common, blanks).decision if value else None
        return AdjustmentRow(where, Undo(part=part, **common), criterion,
                             target if isinstance(target, Ruling) else None)
    if part == EVERY_PART and not kind.is_for_any_part:
        raise ValueError(f"name the part. The parts are {', '.join(blanks)}.")
    try:
        return AdjustmentRow(where, kind.parse(value, criterion, blanks.get(part), part=part,
                                               **common))
    except ValueError as error:
        raise ValueError(f"{error} {EXAMPLES}") from None


def _kind_in(what: str) -> tuple[type[Ruling] | None, str]:
    """Return the kind that a cell names, which for an undo is none, and the rest of the cell."""
    what = what.lstrip("'")
    named = [(None, UNDO_WORDS), *((kind, kind.words) for kind in TYPED.values() if kind.words)]
    for form in ("(?:{})(?![a-z])[ :=]*(.*)", "(.+) (?:{})"):  # "bonus 2", or else "2 bonus".
        for kind, words in named:
            if found := re.fullmatch(form.format(words), what, re.IGNORECASE):
                return kind, found[1]
    return Points, what
