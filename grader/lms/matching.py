"""Joins a roster's rows to the students and groups in the download."""
import re
from collections import defaultdict
from typing import NamedTuple
from unicodedata import normalize

from grader.lms.layouts import Class
from grader.lms.roster import IDS, Person, Roster
from grader.lms.student import Student
from grader.lms.text import id_key, label_of, name_key
from grader.read.lms_names import LMS_LAYOUTS


class Match(NamedTuple):
    places: set[int]  # In the roster.
    is_certain: bool
    is_group: bool = False


class Joined(NamedTuple):
    people: dict[Student, Person]
    notices: list[str]


class Matcher:
    def __init__(self, found: Class, roster: Roster) -> None:
        self.layout, self.people = found.layout, roster.people
        self.by_id: dict[str, set[int]] = defaultdict(set)
        self.by_name: dict[str, set[int]] = defaultdict(set)
        self.by_group: dict[str, set[int]] = defaultdict(set)
        # A download's own numbers mean nothing in other id columns, where one may match by chance.
        same_ids = found.layout == roster.lms != "Brightspace"
        foreign_ids = found.layout in LMS_LAYOUTS.keys() - {"Blackboard"} and bool(roster.lms)
        for place, person in enumerate(roster.people):
            for text in person.ids[:1] if same_ids else [] if foreign_ids else person.ids:
                self.by_id[id_key(text)].add(place)
            for key in () if same_ids else person.name_keys:
                self.by_name[key].add(place)
            if person.group:
                self.by_group[self._group_key(person.group)].add(place)
        # Moodle names a group's folder like a person's, but the number in it is the group's own.
        self.ids_are_personal = found.layout != "Moodle" or not self.by_group and any(
            self.people[place].is_nameless or _could_be(student, self.people[place])
            for student in found.students for place in self.by_id[id_key(student.id)])

    def match(self, student: Student) -> Match:
        by_id = next(filter(None, (self.by_id[id_key(text)]
                                   for text in (student.id, *student.aliases))), set())
        places = {place for place in by_id if self.ids_are_personal
                  or _could_be(student, self.people[place])} or self.by_name[name_key(student.name)]
        members = self.by_group.get(self._group_key(student.name))
        # Canvas files a group's work under the group's name and one member's id.
        if members and (not places or self.layout == "Moodle"
                        or self.layout == "Canvas" and places <= members):
            groups = {normalize("NFC", self.people[place].group) for place in members}
            return Match(members, len(groups) == 1, is_group=True)
        return Match(places, len(places) == 1)

    def _group_key(self, name: str) -> str:
        """Spell a group's name without what the LMS drops to make a file name of it."""
        if self.layout == "Canvas":
            return label_of(name)
        return re.sub(r"""amp;|[\s_&<>"'`|:\\/*?]""", "", normalize("NFKC", name).casefold())


def _could_be(student: Student, person: Person) -> bool:
    """Compare names, where Moodle may have put a username first or hidden the name."""
    name = name_key(student.name)
    words, their_words = ({*map(label_of, text.split())} for text in (student.name, person.name))
    return their_words <= words or name.endswith(("participant", *person.name_keys))


def join(found: Class, roster: Roster) -> Joined:
    """Name the students as the roster does. Add a group's members, and those with no work."""
    matcher, claims = Matcher(found, roster), defaultdict(list)
    for student in found.students:
        match = matcher.match(student)
        for place in match.places:
            claims[place].append((student, match))
    joined, claimants, other_names = {}, set(), []
    for place, person in enumerate(roster.people):
        student = Student(person.name, person.ids[0])
        match claims[place]:
            case [(group, Match(is_certain=True, is_group=True))]:
                claimants.add(group)
                student.attempts = group.attempts
                student.notes.append(f"with the group {person.group}")
            case [(student, Match(is_certain=True))]:
                claimants.add(student)
                person = _with_true_id(person, student.id, roster)
                if found.layout == "Canvas" and not _could_be(student, person):
                    other_names.append(student.name)
            case [_, *_]:  # Namesakes. A guess could give one student another's grade.
                student.notes.append("may have handed in: see the rows that match no roster row")
        student.aliases += [student.name, *person.ids]
        student.name = person.name
        joined[student] = person
    strangers = [student for student in found.students if student not in claimants]
    taken = {student.id for student in joined}
    for student in strangers:
        student.notes.append("matches no single row of the roster")
        if student.id in taken and student.id != student.name:
            student.id = f"{student.name}_{student.id}"
    found.students[:] = [*joined, *strangers]
    notices = []
    if other_names and not all(student.attempts for student in joined):
        notices.append(f"Some work is under a name that the roster lacks, such as {other_names[0]}."
                       " If it is a group's, only one member has its grade: add a Group column to "
                       "the roster.")
    return Joined(joined, notices)


def _with_true_id(person: Person, full_id: str, roster: Roster) -> Person:
    """Undo what a spreadsheet did to an id, such as writing 007 as 7 or 7.0."""
    as_number = (full_id.lstrip("0"), f"{full_id.lstrip('0')}.0")
    return person._replace(cells=[
        full_id if cell and cell in as_number and label_of(header) in IDS else cell
        for header, cell in zip(roster.sheet.header, person.cells)])
