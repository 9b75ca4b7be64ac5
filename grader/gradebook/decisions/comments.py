"""Comments. The text and points are logged once, and each student's comment refers to them."""
from msgspec import Struct

from grader.gradebook.decisions.base import Decision
from grader.gradebook.decisions.ruling import Ruling, Stage, Tally, Terms
from grader.gradebook.decisions.scores import Scored, signed
from grader.gradebook.records import Attempt
from grader.record import Adjustment


class Line(Struct, frozen=True, kw_only=True):
    file: str
    digest: str  # Of that file.
    number: int
    place: str  # As the student's editor numbers it.
    code: str


class Wording(Decision, kw_only=True, tag="wording"):
    """A comment's text, as `reason`, and points. Its id is the comment's."""

    points: float = 0


class Edit(Wording, kw_only=True, tag="edit"):
    comment: str


class Placing(Decision, kw_only=True):
    version: str = ""  # Of the work that was read.
    line: Line | None = None  # None for the whole part.


class Give(Placing, kw_only=True, tag="comment"):
    comment: str
    mistake: str = ""  # That of the group to which it was given, if it was.


class Keep(Placing, kw_only=True, tag="keep"):
    """Moves a student's comment to their new work."""

    given: str


class Comment(Scored, kw_only=True):
    """A student's comment as it stands, after edits and moves. It is worked out, never logged."""

    stage = Stage.COMMENTS
    is_for_the_team = True
    comment: str
    mistake: str
    line: Line | None  # The last that it was on.
    is_on_its_line: bool

    @classmethod
    def of(cls, given: Give, wording: Wording, keeps: list[Keep]) -> "Comment":
        places: list[Placing] = [given, *keeps]
        return cls(id=given.id, when=given.when, who=given.who, student=given.student,
                   name=given.name, part=given.part, comment=given.comment, mistake=given.mistake,
                   reason=wording.reason, points=wording.points, version=places[-1].version,
                   line=next((each.line for each in reversed(places) if each.line), None),
                   is_on_its_line=bool(places[-1].line))

    @property
    def summary(self) -> str:
        return f"comment {signed(self.points)}" if self.points else "comment"

    @property
    def terms(self) -> Terms:
        return super().terms._replace(kind="comment")

    @property
    def slot(self) -> object:
        """Comments whose lines are gone stay apart, by the lines that they had."""
        return self.comment, self.part, self.line, "" if self.is_on_its_line else self.version

    def is_twin(self, other: Ruling) -> bool:
        return self.slot == other.slot

    def is_current(self, attempts: list[Attempt]) -> bool:
        if self.line and self.is_on_its_line:
            files = attempts[-1].work.files if attempts else {}
            return files.get(self.line.file) == self.line.digest
        return super().is_current(attempts)

    def apply(self, tally: Tally) -> None:
        points = 0 if self.points and tally.has_set_aside(self) else self.points
        if self.is_current(tally.attempts):
            adjustment = Adjustment(points, self.reason)
            if self.line:
                adjustment.code, adjustment.place = self.line.code, (
                    self.line.place if self.is_on_its_line else f"{self.line.file}, earlier work")
            tally.part.adjustments.append(adjustment)
        elif points:
            tally.send_back(self)
        else:
            tally.void(self, "the work has changed")
