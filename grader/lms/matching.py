"""Joins a roster's rows to the students and groups in the download."""
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import UsageError
from grader.lms.base import IDS, PARTICIPANT, Download, Person, Roster
from grader.lms.folders import listed_names
from grader.lms.known import FOLDERS
from grader.lms.sheets import moment_in
from grader.lms.submitter import Submitter
from grader.lms.text import id_key, label_of, name_key

NOT_LISTED = "matches no single row of the roster"


class RosterMatch(NamedTuple):
    places: set[int]  # In the roster.
    is_certain: bool
    is_group: bool = False


class Joined(NamedTuple):
    people: dict[Submitter, Person]
    notices: list[str]


class Matcher:
    def __init__(self, download: Download, roster: Roster) -> None:
        self.lms, self.people = download.lms, roster.people
        self.by_id: dict[str, set[int]] = defaultdict(set)
        self.by_name: dict[str, set[int]] = defaultdict(set)
        self.by_group: dict[str, set[int]] = defaultdict(set)
        # A download's own numbers mean nothing in other id columns, where one may match by chance.
        same_ids = self.lms is roster.lms and self.lms.lists_download_ids
        foreign_ids = self.lms.has_own_numbers and roster.lms is not FOLDERS
        for place, person in enumerate(roster.people):
            for text in [person.id] if same_ids else [] if foreign_ids else person.ids.values():
                self.by_id[id_key(text)].add(place)
            for key in () if same_ids else person.name_keys:
                self.by_name[key].add(place)
            if self.lms.group_key(person.group):
                self.by_group[self.lms.group_key(person.group)].add(place)
        # The numbers may be groups', or another assignment's, unless the names bear them out.
        agreed = [self.people[place].name == self.people[place].id
                  or _could_be(submitter, self.people[place])
                  for submitter in download.submitters if self.lms.numbers_groups
                  for place in self.by_id[id_key(submitter.id)]]
        self.ids_are_personal = not self.lms.numbers_groups or (
            not self.by_group and 2 * sum(agreed) > len(agreed))

    def shorten(self, submitters: list[Submitter]) -> None:
        """Let each folder answer to the piece of its name that the roster lists."""
        accounts = {id_key(person.ids.get("githubusername", "")) for person in self.people} - {""}
        teams = self.by_group if accounts else {}

        def is_listed(text: str) -> bool:
            return bool(self.by_id.get(id_key(text))) or self.lms.group_key(text) in self.by_group

        def is_account(text: str) -> bool:
            return id_key(text) in accounts or self.lms.group_key(text) in teams

        names = listed_names([submitter.id for submitter in submitters], is_listed, is_account)
        for submitter in submitters:
            if names.get(submitter.id, submitter.id) != submitter.id:
                submitter.short_name = names[submitter.id]

    def match(self, submitter: Submitter) -> RosterMatch:
        texts = submitter.id, *submitter.ids.values(), submitter.short_name
        by_id = next(filter(None, (self.by_id[id_key(text)] for text in texts)), set())
        places = {place for place in by_id
                  if self.ids_are_personal or _could_be(submitter, self.people[place])
                  } or self.by_name[name_key(submitter.name)]
        members = next(filter(None, (self.by_group.get(self.lms.group_key(name))
                                     for name in (submitter.name, submitter.short_name))), None)
        if members and (not places or self.lms.numbers_groups
                        or self.lms.files_groups_under_a_member and places <= members):
            groups = {normalize("NFC", self.people[place].group) for place in members}
            return RosterMatch(members, len(groups) == 1, is_group=True)
        return RosterMatch(places, len(places) == 1)


def _could_be(submitter: Submitter, person: Person) -> bool:
    """Compare names, where the LMS may have put a username first or hidden the name."""
    name = name_key(submitter.name)
    words, their_words = ({*map(label_of, text.split())} for text in (submitter.name, person.name))
    return their_words <= words or name.endswith(("participant", *person.name_keys))


def join(download: Download, roster: Roster) -> Joined:
    """Name the students as the roster does. Add a group's members, and those with no work."""
    matcher, matches = Matcher(download, roster), defaultdict(list)
    if download.lms is FOLDERS:
        matcher.shorten(download.submitters)
    for submitter in download.submitters:
        match = matcher.match(submitter)
        for place in match.places:
            matches[place].append((submitter, match))
    joined, matched, other_names = {}, set(), []
    for place, person in enumerate(roster.people):
        submitter = Submitter(person.name, person.id)
        match matches[place]:
            case [(group, RosterMatch(is_certain=True, is_group=True))]:
                matched.add(group)
                submitter.hand_ins, submitter.source = group.hand_ins, group.source
                submitter.notes.append(f"with the group {person.group}")
            case [(submitter, RosterMatch(is_certain=True))]:
                matched.add(submitter)
                person = _with_true_id(person, submitter.id, roster)
                if download.lms.files_groups_under_a_member and not _could_be(submitter, person):
                    other_names.append(submitter.name)
            case [_, *_]:  # Namesakes. A guess could give one student another's grade.
                submitter.notes.append("may have handed in: see the rows that match no roster row")
        _take_identity(submitter, person)
        joined[submitter] = person
    strangers = [submitter for submitter in download.submitters if submitter not in matched]
    for submitter in strangers:
        submitter.notes.append(NOT_LISTED)
    download.submitters[:] = [*joined, *strangers]
    notices = []
    if download.lms.numbers_groups and not matcher.by_group:
        other_names += [submitter.name for submitter in strangers]
    absent = [submitter for submitter in joined if not submitter.hand_ins]
    if other_names and absent:
        for submitter in absent:
            submitter.notes.append("may be in a group: the roster does not say")
        notices.append(f"Some work is under a name that the roster lacks, such as {other_names[0]}."
                       " If it is a group's, not all its members have their grade: add a Group "
                       "column to the roster.")
    return Joined(joined, notices)


def add_times(roster: Roster, people: dict[Submitter, Person], is_needed: bool) -> None:
    """Take the times that only the roster has."""
    for submitter, person in people.items():
        if submitter.hand_ins and (text := roster.lms.time_text(roster, person)):
            if time := _moment(text, f"the time of {person.name}'s work", roster, is_needed):
                *earlier, last = submitter.hand_ins
                submitter.hand_ins = [*earlier, replace(last, time=last.time or time)]


def deadlines_in(roster: Roster, people: dict[Submitter, Person],
                 is_needed: bool) -> dict[Submitter, datetime | None]:
    """Return the latest deadline that the LMS gives each person, if this roster can show any."""
    deadlines = {}
    for submitter, person in people.items():
        if (texts := roster.lms.deadline_texts(roster, person)) is not None:
            moments = (_moment(text, f"{person.name}'s deadline", roster, is_needed)
                       for text in texts)
            deadlines[submitter] = max(filter(None, moments), key=datetime.timestamp, default=None)
    return deadlines


def _moment(text: str, meaning: str, roster: Roster, is_needed: bool) -> datetime | None:
    if not (moment := moment_in(text)) and is_needed:
        raise UsageError(f"{roster.sheet.path}: cannot be sure of {text!r}, {meaning}. Use the "
                         "file as the LMS saves it in English, or write the time as "
                         "2027-03-01 23:59.")
    return moment


def _take_identity(submitter: Submitter, person: Person) -> None:
    submitter.other_names.append(submitter.name)
    submitter.name, submitter.is_listed = person.name, True
    submitter.number = person.ids.get(PARTICIPANT, submitter.number)
    for label, text in person.lasting_ids.items():
        submitter.ids.setdefault(label, text)


def _with_true_id(person: Person, full_id: str, roster: Roster) -> Person:
    """Undo what a spreadsheet did to an id, such as writing 007 as 7 or 7.0."""
    as_number = (full_id.lstrip("0"), f"{full_id.lstrip('0')}.0")
    return person._replace(cells=[
        full_id if cell and cell in as_number and label_of(header) in IDS else cell
        for header, cell in zip(roster.sheet.header, person.cells)])
