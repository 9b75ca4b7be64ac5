"""Reads an LMS's gradebook export, or a plain list of students."""
import re
from pathlib import Path

from grader.errors import UsageError
from grader.lms.base import (FAMILY_NAMES, FULL_NAMES, GIVEN_NAMES, GROUPS, IDS, PARTICIPANT,
                             Person, Roster)
from grader.lms.known import BY_NAME, FOLDERS
from grader.lms.sheets import parse_sheet
from grader.lms.text import id_key, label_of, name_key, one_line

COMMENTS = ("feedbacktolearner", "gradingnotes")  # They go back as they came.
NOT_A_STUDENT = re.compile(r"pointspossible|muted|manualposting.*|")


def parse_roster(path: Path, text: str) -> Roster:
    sheet = parse_sheet(path, text, lambda labels: not labels.isdisjoint(IDS),
                        "a column for an id, a username or an email address")
    id_columns = {label: column for label in IDS if (column := sheet.column(label)) is not None}
    sheet.header[:] = map(one_line, sheet.header)
    columns = [sheet.column(*labels) for labels in (FULL_NAMES, GIVEN_NAMES, FAMILY_NAMES, GROUPS)]
    comments = {place for place, cell in enumerate(sheet.header) if label_of(cell) in COMMENTS}
    lms = next((lms for lms in BY_NAME.values() if lms.exported(sheet.header)), FOLDERS)
    # A site may reword Moodle's "Participant 3001". Any other list's identifier is an id as it is.
    participant = re.compile(r"\D*(\d+)" if lms.numbers_groups else r"(?i)participant\s*(\d+)")
    people: dict[str, Person] = {}
    for line, row in sheet.rows:
        untrimmed = sheet.untrimmed[line]
        cells = [untrimmed[place] if place in comments and place < len(untrimmed)
                 else one_line(cell) for place, cell in enumerate(row)]
        full, given, family, group = ("" if column is None else cells[column] for column in columns)
        ids = {label: cells[column].lstrip("#'") for label, column in id_columns.items()
               if cells[column].strip("#")}
        if all(NOT_A_STUDENT.fullmatch(label_of(cell))
               for cell in (full, given, family, *ids.values())):
            continue
        if not ids:
            raise UsageError(f"{path}, line {line}: {full or family!r} has no id. Add it, or "
                             "remove the row.")
        if number := participant.fullmatch(ids.get("identifier", "")):
            del ids["identifier"]
            ids = {PARTICIPANT: number[1]} | ids
        first_id = next(iter(ids.values()))
        if re.fullmatch(r"\d[.,]\d+E\+\d+", first_id, re.IGNORECASE):
            raise UsageError(f"{path}, line {line}: a spreadsheet has rounded the id to "
                             f"{first_id}. Use the file as the LMS saved it.")
        name = full or f"{given} {family}".strip() or first_id
        spellings = {name_key(name), name_key(name.replace(",", "")), name_key(family + given)}
        spellings |= {prefix + key for prefix in map(name_key, ids.values())
                      for key in spellings if key}
        person = people.setdefault(id_key(first_id),
                                   Person(name, ids, spellings - {""}, group, cells))
        if name_key(person.name) != name_key(name):  # One student may be in two sections.
            raise UsageError(f"{path}, line {line}: {name!r} has the id of {person.name!r}.")
    if not people:
        raise UsageError(f"{path} lists no students.")
    return Roster(lms, sheet, list(people.values()))
