"""Writes the file that the roster's own LMS imports."""
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import UsageError
from grader.lms.roster import FAMILY_NAMES, FULL_NAMES, GIVEN_NAMES, IDS, Person, Roster
from grader.lms.sheets import Cell, as_csv, number_in, points_text
from grader.lms.text import label_of

# How each LMS heads a column of grades, and how to head a new one.
GRADE_HEADERS = {
    "Canvas": (r".+ \(\d+\)", "{name}"),
    "Moodle": (r"(?i)grade", ""),
    "Brightspace": (r".+ Points Grade(?: <.*>)?", "{name} Points Grade"),
    "Blackboard": (r"(?!(?:Weighted )?Total \[).+ \[Total Pts: \d.*\] ?\|\d+", "{name}"),
}


class Column(NamedTuple):
    header: str
    points: float  # What the totals are scaled to.
    place: int | None = None  # None for one that the LMS does not have yet.
    maximum: float | None = None  # None where the roster does not say.


def choose_column(roster: Roster, wanted: str | None, new_name: str, points: float) -> Column:
    """Pick where the totals go: the column that was named, or else a new one."""
    pattern, new_header = GRADE_HEADERS.get(roster.lms, ("$^", "{name}"))
    headers = roster.sheet.header
    graded = [place for place, header in enumerate(headers) if re.fullmatch(pattern, header)
              or roster.lms == "Canvas" and number_in(_maximum_text(roster, place)) is not None]
    if wanted and graded:
        named = [place for place in graded
                 if _spelling(wanted) in map(_spelling, (headers[place], _title(headers[place])))]
        if len(named) != 1:
            raise UsageError(f"--column {wanted!r} must name one of the roster's columns: "
                             f"{'; '.join(headers[place] for place in graded)}.")
        return _existing(roster, named[0], points)
    if roster.lms == "Moodle":  # A worksheet belongs to one assignment, and takes no new column.
        column = _existing(roster, roster.sheet.column("grade") or 0, points)
        if column.points != points:
            raise UsageError(f"{roster.sheet.path} is out of {points_text(column.points)}, and "
                             f"these parts are out of {points_text(points)}. To scale the totals, "
                             "add --column Grade, or COLUMN=Grade with make.")
        return column
    name = wanted or _unused(new_name, headers)
    return Column(new_header.format(name=name), points, maximum=points)


def _unused(name: str, headers: list[str]) -> str:
    """Return a title that no column has, as an LMS matches a header with no id by its title."""
    taken = {_spelling(_title(header)) for header in headers}
    titles = (f"{name} v{number}" if number > 1 else name for number in count(1))
    return next(title for title in titles if _spelling(title) not in taken)


def _title(header: str) -> str:
    return re.sub(r" \(\d+\)$| Points Grade.*| \[Total Pts.*", "", header)


def _spelling(title: str) -> str:
    """Ignore case and spaces, but not punctuation: Lab 1.1 is not Lab 11."""
    return "".join(normalize("NFKC", title).casefold().split())


def _existing(roster: Roster, place: int, points: float) -> Column:
    header, text = roster.sheet.header[place], _maximum_text(roster, place)
    maximum = number_in(re.sub(r"[,.\s](?=\d{3}[,.]\d)", "", text))  # As in 1,000.00.
    if text and maximum is None:
        raise UsageError(f"{roster.sheet.path}: cannot read {text!r} as the points of {header!r}. "
                         "Write them as a plain number, such as 1000.")
    return Column(header, maximum or points, place, maximum)


def _maximum_text(roster: Roster, place: int) -> str:
    if (maximum := roster.sheet.column("maximumgrade")) is not None:
        return next(filter(None, (person.cells[maximum] for person in roster.people)), "")
    for _, cells in roster.sheet.rows[:3]:
        if "pointspossible" in map(label_of, cells):
            return cells[place]
    found = re.search(r"(?:MaxPoints:|\[Total Pts: )([\d.,]+)", roster.sheet.header[place])
    return found[1] if found else ""


def is_excused(person: Person, column: Column) -> bool:
    """Say whether the LMS has the work as excused, which a number would undo."""
    return column.place is not None and person.cells[column.place].upper() == "EX"


def upload_file(roster: Roster, column: Column, shares: Iterable[tuple[Person, float]]) -> bytes:
    # Canvas would take a BOM for part of the first header, and Blackboard asks for quotes.
    return as_csv(_rows(roster, column, shares), bom=roster.lms != "Canvas",
                  quote_all=roster.lms == "Blackboard")


def _rows(roster: Roster, column: Column,
          shares: Iterable[tuple[Person, float]]) -> Iterator[list[Cell]]:
    """Yield the header, then a row for each person who has earned a share of the points."""
    before, after = _kept_columns(roster)
    header = roster.sheet.header
    end = roster.lms == "Brightspace"
    yield [*(header[place] for place in before), column.header,
           *(header[place] for place in after), *["End-of-Line Indicator"] * end]
    if roster.lms == "Canvas" and column.maximum is not None:  # This row sets the maximum.
        yield ["Points Possible", *[""] * (len(before) - 1), f"{column.maximum:.15g}"]
    for person, share in shares:
        yield [*(person.cells[place] for place in before), share * column.points,
               *(person.cells[place] for place in after), *["#"] * end]


def _kept_columns(roster: Roster) -> tuple[list[int], list[int]]:
    """Return the places of the roster's columns that go before and after the grade."""
    labels = [label_of(cell) for cell in roster.sheet.header]
    places = [place for place, label in enumerate(labels) if label]
    if roster.lms == "Moodle":
        return ([place for place in places if place < labels.index("grade")],
                [place for place in places if place > labels.index("grade")])
    wanted = [*FULL_NAMES, *FAMILY_NAMES, *GIVEN_NAMES, *IDS]
    if roster.lms == "Brightspace":
        wanted = ["orgdefinedid", "username"]
    if roster.lms == "Canvas":  # Its importer goes by position.
        wanted = ["student", "lastname", "firstname", "id", "sisuserid", "sisloginid",
                  "integrationid", "rootaccount", "section"]
        return [labels.index(label) for label in wanted if label in labels], []
    return [place for place in places if labels[place] in wanted], []
