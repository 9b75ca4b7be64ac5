"""What all decisions share, and what is asked of one that changes a student's score."""
import getpass
import uuid
from contextlib import suppress
from datetime import datetime
from enum import IntEnum, auto
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from msgspec import Struct, field

from grader.gradebook.records import Work
from grader.record import Part

if TYPE_CHECKING:
    from grader.gradebook.tally import Tally

EVERY_PART = "all"
NO_WORK = "none"  # The version of a part that was not handed in.


def user_name() -> str:
    with suppress(KeyError, OSError):  # In a container, a user may have no name.
        return getpass.getuser()
    return "unknown"


def new_id() -> str:
    return uuid.uuid4().hex


class Decision(Struct, kw_only=True, omit_defaults=True, tag_field="decision"):
    """One line of the log."""

    id: str = field(default_factory=new_id)
    when: datetime
    who: str = field(default_factory=user_name)
    student: str = ""  # Their key. Empty if the gradebook did not have them yet.
    name: str = ""  # The student, as staff wrote it. Empty if it is for nobody in particular.
    part: str = EVERY_PART
    reason: str = ""
    source: str = ""  # The path of the adjustments file that it came from.
    rows: list[str] = []  # Digests of the rows of such a file that mean this decision.
    corrected: list[str] = []  # The ids of what its row said before it was edited.

    @property
    def order(self) -> tuple[datetime, str]:
        return self.when, self.id


class Stage(IntEnum):
    """The order in which a part's rulings are applied. Within a stage, the oldest goes first."""

    EXCUSE = auto()
    SET = auto()
    CRITERIA = auto()
    POINTS = auto()
    COMMENTS = auto()


class Terms(NamedTuple):
    """What a ruling says, however it was spelt. Logs hold digests of these, so keep the fields."""

    kind: str
    criterion: str = ""
    points: float = 0.0
    until: str = ""
    days: float = 0.0


class Ruling(Decision, kw_only=True):
    """A decision that bears on one student's score."""

    stage: ClassVar[Stage] = Stage.CRITERIA
    words: ClassVar[str] = ""  # A pattern for what names this kind in an adjustments file.
    example: ClassVar[tuple[str, str]]  # Such a file's `part,points`, and what that does.
    is_for_any_part: ClassVar[bool] = False  # It may be for every part at once.
    is_for_the_team: ClassVar[bool] = False  # In the browser, all who share the work get it.

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> "Ruling":
        """Return the ruling that staff typed, or raise ValueError with what to write instead."""
        if value or criterion:
            raise ValueError(f"{value or criterion!r} has no meaning here.")
        return cls(**common)

    @property
    def summary(self) -> str:
        raise NotImplementedError

    @property
    def terms(self) -> Terms:
        return Terms(str(self.__struct_config__.tag))

    @property
    def slot(self) -> object:
        """Of a part's rulings that have the same slot, only the latest counts."""
        return self.id

    def bind(self, work: Work, gate_failed: bool | None) -> None:
        """Note what was read, and whether it failed a gate, if it has been graded."""

    def apply(self, tally: "Tally") -> None:
        """Change the part, or tell the tally why this does not count."""

    def corrects(self, earlier: "Ruling") -> bool:
        """Say whether a row can become this one by an edit of its `points` or its criterion."""
        return False

    def overrules(self, earlier: "Ruling") -> bool:
        """Say whether a marker should have seen the earlier ruling before making this one."""
        return self.slot == earlier.slot or (self.terms, self.reason) == (earlier.terms,
                                                                          earlier.reason)

    def is_twin(self, other: "Ruling") -> bool:
        """Say whether two rulings are one to a marker, who undoes them together."""
        return self.id == other.id

    def __str__(self) -> str:
        return f"{self.summary} ({' '.join(self.reason.split())})"
