"""Reads the rows of an adjustments file, each as the act that it stands for."""
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from grader.course import Course
from grader.course.rubric import GATES
from grader.errors import UsageError
from grader.gradebook.acts import EVERY_PART, Act
from grader.gradebook.digests import digest_of
from grader.lms.sheets import moment_in, number_in, parse_sheet, points_text, read_text
from grader.record import Part, plain
from grader.score.points import score_part

COLUMNS = ("student", "part", "points", "reason")
FORMS = """These are the forms of `part,points`:
  a,-2                        takes or gives points, up to the part's maximum
  a,bonus 2                   gives points that may pass the maximum
  e.analysis,8                marks a criterion that is marked by hand
  a,set 45                    sets the part's score
  a,waive style               lets a failed gate pass
  a,excuse                    leaves the part out of the student's total
  a,extend 2027-03-04 23:59   moves the deadline, as does: a,extend 3 days
  a,undo -2                   takes back any of these, as does: e.analysis,undo
  all,remove                  takes the student out of the gradebook"""
WORDS = {"set": r"=|set(?: score)?(?: to)?|score|override", "bonus": r"bonus|extra credit",
         "waive": r"waive[dr]?", "excuse": r"excused?|exempt(?:ed)?|ex",
         "extend": r"(?:extend(?:ed)?|extension|due)(?: (?:to|until|by|of))?|until",
         "undo": r"undo|unmark|clear", "remove": r"removed?|drop(?:ped)?|delete"}


class Line(NamedTuple):
    where: str
    act: Act
    target: Act | None = None  # For an undo: what it takes back, where the row says.


def read_lines(path: Path, course: Course) -> Iterator[Line]:
    sheet = parse_sheet(path, read_text(path), lambda labels: labels >= set(COLUMNS),
                        f"the columns {', '.join(COLUMNS)}")
    places, marker = [sheet.column(label) or 0 for label in COLUMNS], sheet.column("marker")
    parts = {name: score_part(name, rubric, {}, handed_in=False)
             for name, rubric in course.rubrics.items()}
    for number, cells in sheet.rows:
        where = f"{path}, line {number}"
        name, place, what, reason = (" ".join(cells[place].split()) for place in places)
        try:
            if any(cells[len(sheet.header):]):
                raise ValueError("there are more cells than columns. Put quotes around a name, a "
                                 "number or a reason that has a comma in it.")
            if not name:
                raise ValueError("name a student.")
            common = {"name": plain(name), "reason": plain(reason), "source": plain(path.name),
                      "when": datetime.now(timezone.utc)}
            if marker is not None and cells[marker]:
                common["who"] = plain(cells[marker])
            act, target = parse_act(place.lower(), what, common, parts)
            if not reason:
                raise ValueError("give a reason. The student will read it.")
        except ValueError as error:
            raise UsageError(plain(f"{where}: {error}")) from None
        act.rows = [row_digest(act) + (row_digest(target) if target else "")]
        yield Line(where, act, target)


def row_digest(act: Act) -> str:
    """Identify what a row says of its student, however it is spelt."""
    kind = "points" if act.kind in ("bonus", "mark") else act.kind
    return digest_of(kind, act.part, act.criterion, float(act.points), act.until, float(act.days),
                     act.reason.casefold(), act.kind == "bonus" and not is_bonus(act.reason))[:16]


def is_bonus(reason: str) -> bool:
    return bool(re.match(rf"(?:{WORDS['bonus']})\b", reason, re.IGNORECASE))


def parse_act(place: str, what: str, common: dict[str, Any],
              parts: Mapping[str, Part]) -> tuple[Act, Act | None]:
    """Return the act of a row's `part` and `points`, and any that it says to undo."""
    part, _, criterion = place.removeprefix("part ").partition(".")
    part = part if part in parts or part not in ("", "*") else EVERY_PART
    if part not in (*parts, EVERY_PART):
        raise ValueError(f"there is no part {place!r}. The parts are {', '.join(parts)}.")
    kind, rest = _word_in(what)
    if kind == "remove" and (criterion or rest):
        kind = "undo"
    act = Act(kind=kind, part=part, criterion=criterion, **common)
    if kind == "undo":
        return act, parse_act(place, rest, common, parts)[0] if rest else None
    if kind in ("points", "bonus", "set") and (points := number_in(rest)) is not None:
        act.points = points
    elif kind == "extend" and (days := re.fullmatch(r"\+? ?(\d{1,3}) ?(?:days?|d)", rest.lower())):
        act.days = int(days[1])
    elif kind == "extend" and (moment := moment_in(rest)):
        act.until = moment.isoformat(" ")
    elif kind == "waive":
        act.criterion = re.sub(r"^the | gate$", "", rest.lower()) or criterion
    elif kind not in ("excuse", "remove") or rest:
        raise ValueError(f"the points are {what!r}. {FORMS}")
    if part == EVERY_PART and kind not in ("excuse", "extend", "remove"):
        raise ValueError(f"name the part. The parts are {', '.join(parts)}.")
    if part != EVERY_PART:
        _fit_to_part(act, parts[part])
    return act, None


def _word_in(what: str) -> tuple[Any, str]:
    """Return the kind of act that a cell names, and the rest of the cell."""
    what = what.lstrip("'")
    for form in ("(?:{})(?![a-z])[ :=]*(.*)", "(.+) (?:{})"):  # "bonus 2", or else "2 bonus".
        for kind, words in WORDS.items():
            if found := re.fullmatch(form.format(words), what, re.IGNORECASE):
                return kind, found[1]
    return "points", what


def _fit_to_part(act: Act, part: Part) -> None:
    place = f"{act.part}.{act.criterion}"
    if act.kind == "remove":
        raise ValueError(f"say what to remove. {FORMS}")
    if act.kind == "waive":
        if act.criterion not in GATES:
            gates = [each.id for each in part.criteria if each.gate]
            raise ValueError(f"name the gate to waive: {', '.join(gates)}.")
    elif act.criterion:
        rule = next((each for each in part.criteria if each.manual
                     and each.id.lower() == act.criterion.lower()), None)
        if not rule or act.kind not in ("points", "set"):
            raise ValueError(f"{place} is not marked by hand in that way. Write just the part, "
                             f"{act.part}. {FORMS}")
        if not 0 <= act.points <= rule.max_score:
            raise ValueError(f"{place} is out of {points_text(rule.max_score)}.")
        act.kind, act.criterion = "mark", rule.id
    elif act.kind == "set" and not 0 <= act.points <= part.max_score:
        raise ValueError(f"part {act.part} is out of {points_text(part.max_score)}. For more, add "
                         "a row with a bonus.")
    elif act.kind == "bonus" and act.points <= 0:
        raise ValueError("a bonus is above 0.")
    elif act.kind == "points" and act.points > 0 and is_bonus(act.reason):
        act.kind = "bonus"
