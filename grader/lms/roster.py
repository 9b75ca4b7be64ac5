"""Reads an LMS's gradebook export, or a plain list of students."""
import re
from pathlib import Path
from typing import NamedTuple

from grader.errors import UsageError
from grader.lms.sheets import Sheet, Verbatim, read_sheet
from grader.lms.text import id_key, label_of, name_key, one_line

# Header labels. The first id that a roster has is the one that the gradebook shows.
IDS = ("identifier", "id", "username", "orgdefinedid", "idnumber", "sid", "studentid", "userid",
       "sisuserid", "sisloginid", "emailaddress", "email")
FULL_NAMES = ("student", "fullname", "name", "studentname")
GIVEN_NAMES, FAMILY_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
GROUPS = ("group", "groupname", "team")
NOT_A_STUDENT = re.compile(r"pointspossible|muted|manualposting.*|")


class Person(NamedTuple):
    name: str
    ids: list[str]
    name_keys: set[str]
    group: str
    cells: list[str]

    @property
    def is_nameless(self) -> bool:
        return self.name == self.ids[0]


class Roster(NamedTuple):
    lms: str  # Empty for a plain list of students.
    sheet: Sheet
    people: list[Person]


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, _is_header, "a column for an id, a username or an email address")
    id_columns = [column for label in IDS if (column := sheet.column(label)) is not None]
    sheet.header[:] = map(one_line, sheet.header)
    columns = [sheet.column(*labels) for labels in (FULL_NAMES, GIVEN_NAMES, FAMILY_NAMES, GROUPS)]
    comments = sheet.column("feedbackcomments")
    people: dict[str, Person] = {}
    for line, row in sheet.rows:
        cells = [one_line(cell) for cell in row]
        if comments is not None and comments < len(sheet.untrimmed[line]):
            # Moodle saves any comment that differs from the one that it has.
            cells[comments] = Verbatim(sheet.untrimmed[line][comments])
        full, given, family, group = ("" if column is None else cells[column] for column in columns)
        ids = [cells[column].lstrip("#'") for column in id_columns if cells[column].strip("#")]
        if all(NOT_A_STUDENT.fullmatch(label_of(text)) for text in (full, given, family, *ids)):
            continue
        if not ids:
            raise UsageError(f"{path}, line {line}: {full or family!r} has no id. Add it, or "
                             "remove the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", ids[0], re.IGNORECASE):
            raise UsageError(f"{path}, line {line}: a spreadsheet has rounded the id to {ids[0]}. "
                             "Use the file as the LMS saved it.")
        if sheet.column("identifier") is not None:  # Moodle writes "Participant 3001".
            ids[0] = re.sub(r"^\D+(?=\d+$)", "", ids[0])
        name = full or f"{given} {family}".strip() or ids[0]
        spellings = {name_key(name), name_key(name.replace(",", "")), name_key(family + given)}
        spellings |= {name_key(text) + key for text in ids for key in spellings if key}
        person = people.setdefault(id_key(ids[0]),
                                   Person(name, ids, spellings - {""}, group, cells))
        if name_key(person.name) != name_key(name):  # One student may be in two sections.
            raise UsageError(f"{path}, line {line}: {name!r} has the id of {person.name!r}.")
    if not people:
        raise UsageError(f"{path} lists no students.")
    return Roster(_lms_of(sheet), sheet, list(people.values()))


def _is_header(labels: set[str]) -> bool:
    return not labels.isdisjoint(IDS)


def _lms_of(sheet: Sheet) -> str:
    labels = set(map(label_of, sheet.header))
    if {"id", "section"} <= labels and labels & {"student", "lastname"}:
        return "Canvas"
    if {"identifier", "grade"} <= labels:
        return "Moodle"
    if {"idnumber", "emailaddress"} <= labels:
        return "Moodle gradebook"
    if labels & {"orgdefinedid", "endoflineindicator"}:
        return "Brightspace"
    if "username" in labels and (labels & {"lastaccess", "availability"}
                                 or any("[Total Pts" in cell for cell in sheet.header)):
        return "Blackboard"
    return ""
