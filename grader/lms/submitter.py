"""A student or a group as one download shows them, with what they handed in."""
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from grader.course import Course
from grader.lms.download import Item
from grader.lms.text import one_line
from grader.read.entries import is_archive
from grader.read.gather import Upload, gather


@dataclass(slots=True, eq=False)
class HandIn:
    """The files that were sent at one time."""

    items: list[Item] = field(default_factory=list)  # Under the names that the student gave them.
    time: datetime | None = None  # With no zone, it is on the course's own clock.
    marked_late: bool = False
    names: list[str] = field(default_factory=list)  # Of the items, as the download has them.

    def read(self, course: Course) -> Upload:
        """Read it just as `slm grade` would."""
        limits = course.policy.uploads
        if len(self.items) == 1 and is_archive(self.items[0].name):
            return gather(self.items[0].unpacked(limits), self.items[0].name, limits)
        entries = chain.from_iterable(item.entries(limits) for item in self.items)
        name = self.items[0].name if len(self.items) == 1 else "The submission"
        return gather(entries, name, limits)

    def stamp(self, course: Course) -> str:
        return ascii([(item.name, item.stamp(course.policy.uploads)) for item in self.items])


@dataclass(slots=True, eq=False)
class Submitter:
    name: str
    id: str
    hand_ins: list[HandIn] = field(default_factory=list)  # Oldest first.
    # Earlier ones that are listed without their files: for each, the parts that it did not hold.
    hand_ins_not_shown: list[set[str]] = field(default_factory=list)
    ids: dict[str, str] = field(default_factory=dict)  # Those that last all term, by kind.
    number: str = ""  # An id that may hold for this assignment only.
    short_name: str = ""  # A folder's name, without what all the folders' names share.
    other_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_listed: bool = False  # On the roster.
    source: str = ""  # Whose the work is in the download. A group's members have the same.

    def __post_init__(self) -> None:
        self.name, self.id = one_line(self.name), one_line(self.id)
        if self.hand_ins and not self.source:
            self.source = f"{self.name} {self.id}"
