"""The forms of the page, each of which makes decisions. One that is out of date is refused."""
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.comments import UsedComment, comments_in
from grader.gradebook.decisions import TYPED, Edit, Give, Keep, Redo, Remove, Undo, Wording
from grader.gradebook.decisions.base import EVERY_PART, Decision, new_id, user_name
from grader.gradebook.decisions.comments import Comment
from grader.gradebook.decisions.ruling import Ruling
from grader.gradebook.digests import digest_of
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.records import Student
from grader.gradebook.rows import Row
from grader.lms.sheets import number_in, points_text
from grader.lms.text import as_typed, one_line
from grader.review.lines import line_in, moved_line

MAX_CHARACTERS = 5000


class ConflictError(UsageError):
    """Another tab or another run has changed what the page showed."""


class Made(NamedTuple):
    decisions: list[Decision]
    remark: str = ""  # What the marker might not expect.


def student_named(gradebook: Gradebook, file_name: str) -> Student:
    for student in gradebook.students.values():
        if student.file_name == file_name:
            return student
    raise ConflictError("This student is no longer in the gradebook. Reload the page.")


class Form(Struct, kw_only=True, tag_field="action"):
    who: str = ""

    def submit(self, gradebook: Gradebook) -> Made:
        # Another computer's clock may be ahead, and these decisions must still come last.
        now = max([datetime.now(timezone.utc), *(each.when for each in gradebook.ledger.decisions)])
        return self.make(gradebook, when=now + timedelta(microseconds=1),
                         who=one_line(self.who)[:100] or user_name())

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        raise NotImplementedError


class TextForm(Form, kw_only=True):
    reason: str = ""
    points: str = ""

    def text(self) -> str:
        if len(self.reason) > MAX_CHARACTERS:
            raise UsageError(f"Keep it to {MAX_CHARACTERS:,} characters.")
        if text := as_typed(self.reason):
            return text
        raise UsageError("Write something for the student to read.")

    def comment_points(self, gradebook: Gradebook) -> float:
        points = number_in(self.points.strip() or "0")
        most = max(rules.blank.max_score for rules in gradebook.parts.values())
        if points is None or abs(points) > most:
            raise UsageError(f"Write the points as a number such as -2, up to {most:g}.")
        return round(points, 2)

    def wording(self, gradebook: Gradebook, picked: str, stamp: dict[str, Any]) -> Wording:
        """Return the comment that was picked or typed, as it was first worded."""
        if not picked:
            typed = self.text(), self.comment_points(gradebook)
            picked = next((name for name, each in gradebook.ledger.wordings.items()
                           if (each.reason, each.points) == typed), "")
            if not picked:
                name = digest_of(typed)[:32]  # The same on any computer, so that logs merge.
                return Wording(id=new_id() if name in gradebook.decisions else name,
                               reason=typed[0], points=typed[1], **stamp)
        if isinstance(first := gradebook.decisions.get(picked), Wording):
            return first
        raise ConflictError("There is no such comment. Reload the page.")


class DecideForm(TextForm, kw_only=True, tag="decide"):
    student: str
    part: str
    version: str  # Of the work that the page showed.
    kind: str
    criterion: str = ""
    seen: list[str] = []  # The ids of the rulings that the page showed.

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        student = _as_shown(gradebook, self.student, self.part, self.version)
        if not (kind := TYPED.get(self.kind)):
            raise UsageError(f"There is no decision {self.kind!r}.")
        blank = None if kind is Remove else gradebook.parts[self.part].blank
        try:
            ruling = kind.parse(one_line(self.points), self.criterion, blank, reason=self.text(),
                                part=blank.id if blank else EVERY_PART, **stamp)
        except ValueError as error:
            raise UsageError(f"Not saved: {error}") from None
        standing = [each for each in gradebook.ledger.of(student.key) if each.part == ruling.part]
        for other in standing:
            if ruling.overrules(other) and other.id not in self.seen:
                raise ConflictError(f"{other.who} has just decided this: {other}. Save again if "
                                    "you still mean to.")
        gradebook.bind(ruling, student, standing)
        return Made([replace(ruling, id=new_id(), student=each.key, name=each.name)
                     for each in _reach(gradebook, ruling, student)],
                    _side_effects(gradebook, student, ruling) if blank else "")


class CommentForm(TextForm, kw_only=True, tag="comment"):
    student: str
    part: str
    version: str
    comment: str = ""  # One that was picked, in place of the text and points.
    file: str = ""
    line: int = 0

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        student = _as_shown(gradebook, self.student, self.part, self.version)
        if not student.attempt(self.part):
            raise UsageError("There is no work to comment on. Use a decision to give points.")
        wording, work = self.wording(gradebook, self.comment, stamp), student.work(self.part)
        line = line_in(gradebook.term, work, self.file, self.line) if self.file else None
        given = Give(comment=wording.id, part=self.part, version=work.version, line=line, **stamp)
        tally, new = gradebook.tally(student, self.part), Comment.of(given, wording, [])
        if any(new.is_twin(each) and each.id not in tally.caveats for each in tally.rulings):
            raise ConflictError("That comment is here already, and counts once.")
        return Made([wording, *(replace(given, id=new_id(), student=each.key, name=each.name)
                                for each in _reach(gradebook, new, student))])


class GroupCommentForm(TextForm, kw_only=True, tag="comment-on-all"):
    members: list[str]
    part: str
    mistake: str
    comment: str = ""

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        wording, had_it = self.wording(gradebook, self.comment, stamp), []
        made: list[Decision] = [wording]
        for student in (student_named(gradebook, name) for name in self.members):
            part = gradebook.rows.get(student.key, Row()).parts.get(self.part)
            if not part or self.mistake not in part.signatures:
                raise ConflictError("This group has changed since you opened it. Read it again.")
            theirs = [each for each in gradebook.ledger.comments_of(student.key)
                      if (each.comment, each.part) == (wording.id, self.part)]
            if not theirs:
                made.append(Give(comment=wording.id, mistake=self.mistake, student=student.key,
                                 name=student.name, part=self.part,
                                 version=student.work(self.part).version, **stamp))
            elif any(each.is_current(student.attempts[self.part]) for each in theirs):
                had_it.append(student.name)
            else:  # They have handed in again, with the same mistake.
                made += [_kept(gradebook, each, stamp) for each in theirs]
        return Made(made, f"It was there already for: {'; '.join(had_it)}." if had_it else "")


class EditForm(TextForm, kw_only=True, tag="edit"):
    comment: str
    replaces: str = ""  # The last edit that the page showed.

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        used = _used(gradebook, self.comment)
        if used.edit != self.replaces:
            raise ConflictError(f"This comment has just been changed to: {used.reason} "
                                f"({points_text(used.points)}). Save again to replace that.")
        return Made([Edit(comment=used.id, reason=self.text(),
                          points=self.comment_points(gradebook), **stamp)])


class KeepForm(Form, kw_only=True, tag="keep"):
    student: str
    part: str
    version: str
    target: str

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        _as_shown(gradebook, self.student, self.part, self.version)
        return Made([_kept(gradebook, each, stamp) for each in _twins(gradebook, self.target)
                     if isinstance(each, Comment)])


class UndoForm(Form, kw_only=True, tag="undo"):
    target: str

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        return Made([Undo(targets=[each.id for each in _twins(gradebook, self.target)], **stamp)])


class TakeBackForm(Form, kw_only=True, tag="take-back"):
    """Undoes a comment for everyone, or else for those who got it as members of one group."""

    comment: str
    members: list[str] = []
    part: str = ""
    mistake: str = ""

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        targets = [each.id for key, student in gradebook.students.items()
                   for each in gradebook.ledger.comments_of(key) if each.comment == self.comment
                   and (not self.mistake or student.file_name in self.members
                        and (each.part, each.mistake) == (self.part, self.mistake))]
        if not targets:
            raise ConflictError("That has already been undone.")
        return Made([Undo(targets=targets, **stamp)])


class RedoForm(Form, kw_only=True, tag="redo"):
    undo: str
    target: str = ""  # One of the things that it undid, or else all of them.

    def make(self, gradebook: Gradebook, **stamp: Any) -> Made:
        undo = gradebook.decisions.get(self.undo)
        if not isinstance(undo, Undo):
            raise ConflictError("There is nothing to redo. Reload the page.")
        targets = [target for target in undo.targets if gradebook.ledger.undone.get(target) == undo]
        if self.target:
            targets = [each.id for each in _twins(gradebook, self.target, are_undone=True)
                       if each.id in targets]
        if not targets:
            raise ConflictError("That has already been redone.")
        return Made([Redo(targets=targets, **stamp)])


AnyForm = (DecideForm | CommentForm | GroupCommentForm | EditForm | KeepForm | UndoForm
           | TakeBackForm | RedoForm)


def _as_shown(gradebook: Gradebook, file_name: str, part_id: str, version: str) -> Student:
    student = student_named(gradebook, file_name)
    if part_id not in gradebook.parts:
        raise UsageError(f"There is no part {part_id!r}.")
    if student.work(part_id).version != version:
        raise ConflictError("New work has come in since you opened this. Read it first.")
    return student


def _side_effects(gradebook: Gradebook, student: Student, ruling: Ruling) -> str:
    """Say what a new ruling stops from counting, which may be itself."""
    before = gradebook.tally(student, ruling.part)
    after = gradebook.tally(student, ruling.part, [*before.rulings, ruling])
    if ruling.id in after.caveats:
        return f"But it is {after.caveats[ruling.id]}."
    voided = [f"{each.summary} by {each.who}" for each in before.rulings
              if each.id in after.caveats.keys() - before.caveats.keys()]
    return f"No longer counted: {'; '.join(voided)}." if voided else ""


def _used(gradebook: Gradebook, comment: str) -> UsedComment:
    if used := comments_in(gradebook).get(comment):
        return used
    raise ConflictError("Nobody has this comment any more.")


def _reach(gradebook: Gradebook, ruling: Ruling, student: Student) -> list[Student]:
    return gradebook.team_of(student, ruling.part) if ruling.is_for_the_team else [student]


def _twins(gradebook: Gradebook, target: str, are_undone: bool = False) -> list[Decision]:
    """Return a decision with those that are the same to a marker, as for a team's members."""
    ledger = gradebook.ledger
    if target not in gradebook.decisions or (target in ledger.undone) != are_undone:
        raise ConflictError(f"That has already been {'redone' if are_undone else 'undone'}.")
    if isinstance(edit := gradebook.decisions[target], Edit):
        return [edit]
    if not (ruling := ledger.rulings.get(target)) or not (key := gradebook.owner_of(ruling)):
        raise ConflictError("That has since been changed.")
    return [other for student in _reach(gradebook, ruling, gradebook.students[key])
            for other in ledger.of(student.key, with_undone=are_undone) if ruling.is_twin(other)]


def _kept(gradebook: Gradebook, comment: Comment, stamp: dict[str, Any]) -> Keep:
    student = gradebook.students[gradebook.owner_of(comment)]
    work = student.work(comment.part)
    return Keep(given=comment.id, student=student.key, name=student.name, part=comment.part,
                version=work.version,
                line=comment.line and moved_line(gradebook.term, comment.line, work), **stamp)
