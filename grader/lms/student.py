"""A student, their attempts, and the ways in which people write who they mean."""
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from grader.course import Course
from grader.errors import UsageError
from grader.lms.download import Item
from grader.lms.text import id_key, name_key, one_line
from grader.read.entries import is_archive
from grader.read.gather import Upload, gather


@dataclass(slots=True, eq=False)
class Attempt:
    items: list[Item] = field(default_factory=list)  # Under the names that the student gave them.
    time: datetime | None = None  # With no zone, it is on the course's own clock.
    marked_late: bool = False

    def read(self, course: Course) -> Upload:
        """Read it just as `slm grade` would."""
        limits = course.policy.uploads
        if len(self.items) == 1 and is_archive(self.items[0].name):
            return gather(self.items[0].unpacked(limits), self.items[0].name, limits)
        entries = chain.from_iterable(item.entries(limits) for item in self.items)
        name = self.items[0].name if len(self.items) == 1 else "The submission"
        return gather(entries, name, limits)

    def stamp(self, course: Course) -> str:
        stamps = [(item.name, item.stamp(course.policy.uploads)) for item in self.items]
        return hashlib.sha256(ascii(stamps).encode()).hexdigest()


@dataclass(slots=True, eq=False)
class Student:
    name: str
    id: str
    attempts: list[Attempt] = field(default_factory=list)  # Oldest first.
    attempts_not_shown: int = 0  # Earlier ones that the download lists without their files.
    aliases: list[str] = field(default_factory=list)  # An email address, a username...
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name, self.id = one_line(self.name), one_line(self.id)

    @property
    def newest(self) -> Attempt:
        return self.attempts[-1] if self.attempts else Attempt()


class Directory:
    """Finds the student whom an instructor means: by id, else by an alias, else by name."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.known: dict[tuple[str, str], set[Student]] = defaultdict(set)
        for student in students:
            self.known["id", id_key(student.id)].add(student)
            self.known["name", name_key(student.name)].add(student)
            for alias in student.aliases:
                self.known["alias", id_key(alias)].add(student)

    def find(self, text: str, where: str) -> Student:
        keys = ("id", id_key(text)), ("alias", id_key(text)), ("name", name_key(text))
        found = next((self.known[key] for key in keys if key[1] and key in self.known), set())
        if len(found) > 1:
            ids = " or ".join(sorted(student.id for student in found))
            raise UsageError(f"{where}: {text!r} could be {ids}. Write the id.")
        if not found:
            raise UsageError(f"{where}: there is no student {text!r} in this class. Write an id "
                             "or a name as it stands in the download or the roster.")
        return min(found, key=id)
