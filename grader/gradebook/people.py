"""Who is who: across the downloads of a term, and in what staff write."""
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from unicodedata import normalize

from grader.gradebook.digests import digest_of
from grader.gradebook.records import Student
from grader.lms.submitter import Submitter
from grader.lms.text import id_key, is_letter, label_of, name_key

FOLDER = "folder"
MAIN_IDS = (FOLDER, "id", "username", "sid")  # A number of another kind may match by chance.
HIDDEN_NAMES = {"", "anon", "participant"}
Clues = Callable[[Student], Iterable[Hashable]]


class Directory:
    """Finds whom staff mean: by the id shown, or else by any other id, or else by name."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.known: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in students:
            self.known["id", id_key(student.id)].add(student.key)
            for part_id, number in student.numbers.items():
                self.known[f"number in {part_id}", id_key(number)].add(student.key)
            for text in (*student.ids.values(), *student.numbers.values(), student.short_name):
                self.known["other id", id_key(text)].add(student.key)
            for name in student.names:
                self.known["name", name_key(name)].add(student.key)

    def find(self, text: str, part_id: str) -> set[str]:
        """Return the keys of all whom the text could mean."""
        def under(kind: str, key: str) -> set[str]:
            return self.known.get((kind, key), set()) if key else set()

        key = id_key(text)
        return (under("id", key) | under(f"number in {part_id}", key) or under("other id", key)
                or under("name", name_key(text)))


def identify(submitters: Sequence[Submitter], students: dict[str, Student],
             part_ids: Sequence[str]) -> dict[Submitter, Student]:
    """Find each submitter among the students, or add them. In doubt, they are someone new."""
    seen = [_as_student(submitter, part_ids) for submitter in submitters]
    unmatched, free = dict(enumerate(seen)), dict(students)
    found = {}
    for clues, is_proof in ((_exact_ids, True), (_ids, False), (_numbers, False),
                            (_names_with_id, False), (_short_names, False), (_names, False)):
        for place, key in _pairs(unmatched, free, clues):
            if place in unmatched and key in free and (
                    is_proof or _may_be(seen[place], free[key], clues, part_ids)):
                found[place] = _update(free.pop(key), unmatched.pop(place))
    namesakes = {name: student for student in free.values() for name in _names(student)}
    taken = {text.casefold() for student in students.values()
             for text in (student.id, student.file_name)}
    for place, student in unmatched.items():
        if other := next((namesakes[name] for name in _names(student) if name in namesakes), None):
            if not (student.is_listed and other.is_listed):
                submitters[place].notes.append(f"has the name of {other.id}, and is kept apart")
        found[place] = _add(student, students, taken)
    return {submitter: found[place] for place, submitter in enumerate(submitters)}


def _pairs(new: dict[int, Student], old: dict[str, Student], clues: Clues) -> list[tuple[int, str]]:
    """Return those who share a clue that nobody else has."""
    places, keys = defaultdict(set), defaultdict(set)
    for place, student in new.items():
        for clue in clues(student):
            places[clue].add(place)
    for key, student in old.items() if new else ():
        for clue in clues(student):
            keys[clue].add(key)
    return [(min(places[clue]), min(keys[clue])) for clue in places
            if len(places[clue]) == len(keys[clue]) == 1]


def _exact_ids(student: Student) -> Iterable[Hashable]:
    return student.ids.items()


def _ids(student: Student) -> Iterable[Hashable]:
    ids = [id_key(text) for kind, text in student.ids.items()
           if kind in MAIN_IDS or not text.isdigit()]
    return ids if student.id.isdigit() else [*ids, id_key(student.id)]


def _numbers(student: Student) -> Iterable[Hashable]:
    return [(part_id, number, name) for part_id, number in student.numbers.items()
            for name in _spellings(student)]


def _names_with_id(student: Student) -> Iterable[Hashable]:
    """A folder named 1001 is the work of the student whom the gradebook shows as 1001."""
    return [(id_key(student.id), name) for name in (*_names(student), name_key(student.id))]


def _short_names(student: Student) -> Iterable[Hashable]:
    return [id_key(student.short_name)] if student.short_name else _ids(student)


def _names(student: Student) -> list[str]:
    return sorted(_spellings(student) - HIDDEN_NAMES)


def _spellings(student: Student) -> set[str]:
    return {spelling for name in student.names for spelling in (name_key(name), label_of(name))}


def _may_be(new: Student, old: Student, clues: Clues, part_ids: Sequence[str]) -> bool:
    """Say whether nothing speaks against a match."""
    differing = {kind for kind in new.ids.keys() & old.ids.keys()
                 if id_key(new.ids[kind]) != id_key(old.ids[kind])}
    if clues is _short_names:  # lab1-owl and lab2-owl are one student, but not in the same part.
        return differing <= {FOLDER} and not any(map(old.attempt, part_ids))
    if clues is _names_with_id and new.id.isdigit() and set(_names(new)).isdisjoint(_names(old)):
        return not differing and FOLDER in (*new.ids, *old.ids)
    if clues is _names:
        has_other_number = any(old.numbers.get(part_id, number) != number
                               for part_id, number in new.numbers.items())
        return not differing and (new.is_listed or not has_other_number)
    return differing <= {FOLDER}


def _as_student(submitter: Submitter, part_ids: Sequence[str]) -> Student:
    return Student(key="", file_name="", name=submitter.name, id=submitter.id,
                   ids=submitter.ids, short_name=submitter.short_name,
                   numbers=dict.fromkeys(part_ids if submitter.number else (), submitter.number),
                   names=sorted({submitter.name, *submitter.other_names}),
                   is_listed=submitter.is_listed)


def _update(student: Student, seen: Student) -> Student:
    if seen.is_listed:
        student.name, student.is_listed = seen.name, True
    student.ids |= seen.ids
    student.numbers |= seen.numbers
    student.names = sorted({*student.names, *seen.names})
    student.short_name = seen.short_name or student.short_name
    return student


def _add(student: Student, students: dict[str, Student], taken: set[str]) -> Student:
    """Give a student a key that another computer would give them too, and an id of their own."""
    student.key = student.ids.get("email") or next(iter(student.ids.values()), student.name)
    if student.id.casefold() in taken and student.id != student.name:
        student.id = f"{student.name}_{student.id}"
    while student.key in students:
        student.key += f" {student.id}"
    student.file_name = file_name_of(student.id)
    if student.file_name.casefold() in taken:
        student.file_name += "-" + digest_of(student.key)[:8]
    taken |= {student.id.casefold(), student.file_name.casefold()}
    students[student.key] = student
    return student


def file_name_of(text: str) -> str:
    """Return a name that is safe on any disk."""
    safe = (each if is_letter(each) or each in "@.-" else "_" for each in normalize("NFC", text))
    name = "".join(safe).strip(".-")[:50] or "_"
    encoding = sys.getfilesystemencoding()
    return name.encode(encoding, "replace").decode(encoding).replace("?", "_")
