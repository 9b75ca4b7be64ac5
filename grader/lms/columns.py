"""Chooses the column of the roster that the totals go in."""
import re
from itertools import count
from unicodedata import normalize

from grader.errors import UsageError
from grader.lms.base import Column, Roster
from grader.lms.sheets import number_in, points_text


def choose_column(roster: Roster, wanted: str | None, earlier: Column | None, title: str,
                  points: float) -> Column:
    """Pick the column that is named, or else the one used before, or else a new one."""
    headers, graded = roster.sheet.header, roster.lms.grade_columns(roster)
    if wanted and graded:
        named = [place for place in graded
                 if _spelling(wanted) in map(_spelling, (headers[place], title_of(headers[place])))]
        if len(named) != 1:
            raise UsageError(f"--column {wanted!r} must name one of the roster's columns: "
                             f"{'; '.join(headers[place] for place in graded)}.")
        return column_at(roster, named[0], points)
    if earlier and not wanted:
        same = places_like(earlier, roster)
        if len(same) == 1:
            return column_at(roster, same[0], points)
        if earlier.place is None and not same and roster.lms.new_header:
            wanted = title_of(earlier.header)
    if not roster.lms.new_header:
        column = column_at(roster, graded[0], points)
        if column.points != points:
            raise UsageError(f"{roster.sheet.path} is out of {points_text(column.points)}, and "
                             f"these parts are out of {points_text(points)}. To scale the totals, "
                             "add --column Grade, or COLUMN=Grade with make.")
        return column
    name = wanted or _unused(title, headers)
    return Column(roster.lms.new_header.format(name=name), points, maximum=points)


def places_like(earlier: Column, roster: Roster) -> list[int]:
    """Return where a roster has a column that was used before."""
    return [place for place in roster.lms.grade_columns(roster)
            if _identity(roster.sheet.header[place], earlier) == _identity(earlier.header, earlier)]


def _identity(header: str, earlier: Column) -> str:
    """Return a column's id, which outlasts a new title. One that we made had only its title."""
    number = earlier.place is not None and re.search(r"\(\d+\)$|\|\d+$", header)
    return number[0] if number else _spelling(title_of(header))


def _unused(name: str, headers: list[str]) -> str:
    """Return a title that no column has, as an LMS matches a header with no id by its title."""
    taken = {_spelling(title_of(header)) for header in headers}
    titles = (f"{name} v{number}" if number > 1 else name for number in count(1))
    return next(title for title in titles if _spelling(title) not in taken)


def title_of(header: str) -> str:
    return re.sub(r" \(\d+\)$| Points Grade.*| \[Total Pts.*", "", header)


def _spelling(title: str) -> str:
    """Ignore case and spaces, but not punctuation: Lab 1.1 is not Lab 11."""
    return "".join(normalize("NFKC", title).casefold().split())


def column_at(roster: Roster, place: int, points: float) -> Column:
    header, text = roster.sheet.header[place], roster.lms.maximum_text(roster, place)
    maximum = number_in(re.sub(r"[,.\s](?=\d{3}[,.]\d)", "", text))  # As in 1,000.00.
    if text and maximum is None:
        raise UsageError(f"{roster.sheet.path}: cannot read {text!r} as the points of {header!r}. "
                         "Write them as a plain number, such as 1000.")
    return Column(header, maximum or points, place, maximum)
