"""Chooses the column of the roster that the totals go in."""
import re
from itertools import count
from unicodedata import normalize

from grader.errors import UsageError
from grader.lms.base import Column, Roster
from grader.lms.sheets import number_in, points_text
from grader.lms.text import id_key, label_of


def choose_column(roster: Roster, wanted: str | None, earlier: Column | None, title: str,
                  points: float) -> Column:
    """Pick the column that is named, or else the one used before, or else a new one."""
    headers, graded = roster.sheet.header, roster.lms.grade_columns(roster)
    if wanted and graded:
        named = [place for place in graded
                 if _spelling(wanted) in map(_spelling, (headers[place], _title(headers[place])))]
        if len(named) != 1:
            raise UsageError(f"--column {wanted!r} must name one of the roster's columns: "
                             f"{'; '.join(headers[place] for place in graded)}.")
        return _existing(roster, named[0], points)
    if earlier and not wanted:
        same = [place for place in graded if _identity(headers[place], earlier) == _identity(
            earlier.header, earlier)]
        if len(same) == 1:
            return _existing(roster, same[0], points)
        if earlier.place is None and not same and roster.lms.new_header:
            wanted = _title(earlier.header)
    if not roster.lms.new_header:
        column = _existing(roster, graded[0], points)
        if column.points != points:
            raise UsageError(f"{roster.sheet.path} is out of {points_text(column.points)}, and "
                             f"these parts are out of {points_text(points)}. To scale the totals, "
                             "add --column Grade, or COLUMN=Grade with make.")
        return column
    name = wanted or _unused(title, headers)
    return Column(roster.lms.new_header.format(name=name), points, maximum=points)


def column_of_upload(upload: Roster) -> Column:
    """Return the column that an upload of release 0.1.0 filled. Its `place` is in that upload."""
    headers = upload.sheet.header
    last = max(place for place, header in enumerate(headers)
               if label_of(header) != "endoflineindicator")
    place = next(iter(upload.lms.grade_columns(upload)), last)
    return Column(headers[place], 0, place)


def column_once_meant(upload: Roster, roster: Roster, points: float) -> Column | None:
    """Return the column of such an upload, unless that release may have picked it by mistake.

    Unasked, it took a column with the parts' points that was the only one, or the only empty one.
    """
    old = column_of_upload(upload)
    columns = [_existing(roster, place, points) for place in roster.lms.grade_columns(roster)]
    sought = old._replace(place=None) if _is_new(old.header) else old
    column = next((each for each in columns
                   if _identity(each.header, sought) == _identity(old.header, sought)), None)
    if not column:
        return Column(old.header, points) if _is_new(old.header) else None
    sent, held = _grades(upload, old), _grades(roster, column)
    was_imported = 2 * len(sent.items() & held.items()) > len(sent)
    has_rival = any(each != column and each.points == points and not _grades(roster, each)
                    for each in columns)
    is_meant = was_imported or column.points != points or _is_new(old.header) or (
        has_rival and not held)
    return column if is_meant else None


def _is_new(header: str) -> bool:
    """Say whether a header lacks what an LMS adds to the titles of its own columns."""
    return header.removesuffix(" Points Grade") == _title(header)


def _grades(roster: Roster, column: Column) -> dict[str, float]:
    return {id_key(person.id): grade for person in roster.people
            if (grade := number_in(person.cells[column.place or 0])) is not None}


def _identity(header: str, earlier: Column) -> str:
    """Return a column's id, which outlasts a new title. One that we made had only its title."""
    number = earlier.place is not None and re.search(r"\(\d+\)$|\|\d+$", header)
    return number[0] if number else _spelling(_title(header))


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
    header, text = roster.sheet.header[place], roster.lms.maximum_text(roster, place)
    maximum = number_in(re.sub(r"[,.\s](?=\d{3}[,.]\d)", "", text))  # As in 1,000.00.
    if text and maximum is None:
        raise UsageError(f"{roster.sheet.path}: cannot read {text!r} as the points of {header!r}. "
                         "Write them as a plain number, such as 1000.")
    return Column(header, maximum or points, place, maximum)
