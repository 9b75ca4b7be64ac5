"""Turns a form of the page into acts. One that rests on what has since changed is refused."""
import uuid
from datetime import datetime, timedelta, timezone
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.acts import EVERY_PART, REPLACING, Act, user_name
from grader.gradebook.adjustments import bind_to_work
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.comments import Comment, comments_in
from grader.gradebook.digests import digest_of
from grader.gradebook.forms import FORMS, parse_act
from grader.gradebook.records import Student, Work
from grader.gradebook.work import load_files
from grader.lms.sheets import number_in, points_text
from grader.lms.text import one_line
from grader.record import plain
from grader.review.templating import text_of

MAX_CHARACTERS = 5000
FOR_THE_GROUP = ("mark", "comment")


class ConflictError(UsageError):
    """Another tab or another run has changed what the page showed."""


class MarkingForm(Struct, kw_only=True):
    action: Literal["decide", "comment", "reword", "keep", "undo", "withdraw"]
    who: str = ""
    student: str = ""  # The name of their report.
    members: str = ""  # Or else those of a group, with spaces between them.
    mistake: str = ""  # That they share.
    part: str = ""
    criterion: str = ""
    kind: str = ""  # With `points`, it reads as a cell of an adjustments file.
    points: str = ""
    reason: str = ""
    comment: str = ""
    file: str = ""
    line: str = ""
    act: str = ""
    version: str = ""  # Of the work that the page showed.
    seen: str = ""  # The ids of the acts that it showed.


def student_named(gradebook: Gradebook, file_name: str) -> Student:
    for student in gradebook.students.values():
        if student.file_name == file_name:
            return student
    raise ConflictError("This student is no longer in the gradebook. Reload the page.")


class Marking:
    def __init__(self, gradebook: Gradebook, form: MarkingForm) -> None:
        self.gradebook, self.form = gradebook, form
        if len(form.reason) > MAX_CHARACTERS:
            raise UsageError(f"Keep it to {MAX_CHARACTERS:,} characters.")
        if form.action in ("decide", "comment", "keep") and form.part not in gradebook.parts:
            raise UsageError(f"There is no part {form.part!r}.")
        # Another computer's clock may be ahead, and this act must still come last.
        when = max([datetime.now(timezone.utc), *(act.when for act in gradebook.acts.values())])
        self.common: dict[str, Any] = {
            "when": when + timedelta(microseconds=1),
            "who": one_line(form.who)[:100] or user_name(),
            "reason": "\n".join(map(one_line, form.reason.strip().splitlines()))}

    def acts(self) -> list[Act]:
        return {"decide": self._decide, "comment": self._comment, "reword": self._reword,
                "keep": self._keep, "undo": self._undo, "withdraw": self._withdraw,
                }[self.form.action]()

    def _decide(self) -> list[Act]:
        form, student = self.form, self._student()
        place = EVERY_PART if form.kind == "remove" else f"{form.part}.{form.criterion}"
        try:
            act, _ = parse_act(place, f"{form.kind} {form.points}".strip(),
                               self.common | {"name": student.name},
                               {name: rules.blank for name, rules in self.gradebook.parts.items()})
        except ValueError as error:
            raise UsageError("Write a date such as 2027-03-04 23:59, or 3 days."
                             if form.kind == "extend" else "Write the points as a number."
                             if FORMS in str(error) else f"Not saved: {error}") from None
        if not act.reason or act.kind == "undo":
            raise UsageError("Give a reason. The student will read it.")
        standing = [other for other in self.gradebook.acts_of(student.key)
                    if other.part == act.part]
        for other in standing:
            is_rival = (other.kind, other.criterion) == (act.kind, act.criterion) and (
                act.kind in REPLACING or (other.points, other.reason) == (act.points, act.reason))
            if is_rival and other.id not in form.seen.split():
                raise ConflictError(f"{other.who} has just decided this: {other}. Save again if "
                                    "you still mean to.")
        bind_to_work(self.gradebook, act, student, standing)
        return self._for_each(act, student)

    def _comment(self) -> list[Act]:
        form = self.form
        act = Act(kind="comment", name="", part=form.part, **self.common)
        act.comment, act.reason, act.points = self._wording()
        if names := set(form.members.split()):
            members = [self.gradebook.students[key] for key, row in self.gradebook.rows.items()
                       if self.gradebook.students[key].file_name in names
                       and form.mistake in row.parts[form.part].signs]
            if len(members) < len(names):
                raise ConflictError("This group has changed since you opened it. Reload the page.")
            return [_given(replace(act, version=student.work(form.part).version), student)
                    for student in members if not any(
                        (other.comment, other.part) == (act.comment, act.part)
                        for other in self.gradebook.acts_of(student.key))]
        student = self._student()
        if not student.attempt(form.part):
            raise UsageError("There is no work to comment on. Use a decision to give points.")
        self._attach(act, student.work(form.part), form.file, form.line)
        return self._for_each(act, student)

    def _wording(self) -> tuple[str, str, float]:
        """Return the id, text and points of the comment that was picked, or typed."""
        if self.form.comment:
            picked = self._picked()
            return picked.id, picked.reason, picked.points
        wording = self._typed()
        for comment in comments_in(self.gradebook).values():
            if (comment.reason, comment.points) == wording:
                return comment.id, *wording
        name = digest_of(wording)[:32]  # The same on any computer, so that logs merge.
        return uuid.uuid4().hex if name in self.gradebook.rewordings else name, *wording

    def _typed(self) -> tuple[str, float]:
        points = number_in(self.form.points.strip() or "0")
        most = max(rules.blank.max_score for rules in self.gradebook.parts.values())
        if points is None or abs(points) > most:
            raise UsageError(f"Write the points as a number such as -2, up to {most:g}.")
        if not self.common["reason"]:
            raise UsageError("Write the comment. The student will read it.")
        return self.common["reason"], round(points, 2)

    def _picked(self) -> Comment:
        if comment := comments_in(self.gradebook).get(self.form.comment):
            return comment
        raise ConflictError("Nobody has this comment any more.")

    def _attach(self, act: Act, work: Work, file: str, line: str) -> None:
        act.version = work.version
        if file:
            lines = self._lines(work, file)
            if not (line.isdecimal() and len(line) < 9 and 0 < int(line) <= len(lines)):
                raise UsageError("There is no such line.")
            act.file, act.line, act.version = file, int(line), work.files[file]
            act.place, act.code = work.place_of(file, act.line), _quoted(lines[act.line - 1])

    def _lines(self, work: Work, file: str) -> list[str]:
        if file not in work.files:
            return []
        content = load_files(self.gradebook.term, {file: work.files[file]})[file]
        return text_of(file, content).split("\n")

    def _reword(self) -> list[Act]:
        comment = self._picked()
        if comment.rewording != self.form.seen:
            raise ConflictError(f"This comment has just been changed to: {comment.reason} "
                                f"({points_text(comment.points)}). Save again to replace that.")
        return [Act(kind="reword", name="", part=EVERY_PART, comment=comment.id,
                    points=self._typed()[1], **self.common)]

    def _keep(self) -> list[Act]:
        """Move a comment to the new work: to its line, if that is still there."""
        student, old = self._student(), self._standing()
        work = student.work(old.part)
        lines = [str(number) for number, text in enumerate(self._lines(work, old.file), 1)
                 if _quoted(text) == old.code]
        act = Act(kind="comment", name="", part=old.part, comment=old.comment, points=old.points,
                  **self.common)
        act.reason = old.reason
        self._attach(act, work, old.file if len(lines) == 1 else "", "".join(lines))
        return [*self._undo(), *self._for_each(act, student)]

    def _undo(self) -> list[Act]:
        act = self._standing()
        if act.kind == "reword":
            return [self._undoing(act, "")]
        student = self.gradebook.students[self.gradebook.owner_of(act)]
        return [self._undoing(other, each.key) for each in self._reach(act, student)
                for other in self.gradebook.acts_of(each.key) if _is_twin(other, act)]

    def _withdraw(self) -> list[Act]:
        comment = self._picked()
        return [self._undoing(act, key) for key in self.gradebook.students
                for act in self.gradebook.acts_of(key) if act.comment == comment.id]

    def _undoing(self, act: Act, key: str) -> Act:
        return Act(kind="undo", student=key, name=act.name, part=act.part, undoes=[act.id],
                   **self.common)

    def _standing(self) -> Act:
        known = self.gradebook.acts.get(self.form.act)
        owner = self.gradebook.owner_of(known) if known else ""
        for act in self.gradebook.acts_of(owner) if owner else self.gradebook.rewordings.values():
            if act.id == self.form.act:
                return act
        raise ConflictError("That has already been undone or changed.")

    def _student(self) -> Student:
        student = student_named(self.gradebook, self.form.student)
        if student.work(self.form.part).version != self.form.version:
            raise ConflictError("New work has come in since you opened this. Read it first.")
        return student

    def _reach(self, act: Act, student: Student) -> list[Student]:
        return self.gradebook.team_of(student, act.part) if act.kind in FOR_THE_GROUP else [student]

    def _for_each(self, act: Act, student: Student) -> list[Act]:
        return [_given(act, each) for each in self._reach(act, student)]


def _given(act: Act, student: Student) -> Act:
    return replace(act, id=uuid.uuid4().hex, student=student.key, name=student.name)


def _quoted(line: str) -> str:
    return plain(line.expandtabs().strip(), 300)


def _is_twin(other: Act, act: Act) -> bool:
    """Say whether two acts are one: given to a group together, or the same comment given twice."""
    if act.kind == "comment":
        return ((other.comment, other.part, other.place, other.version)
                == (act.comment, act.part, act.place, act.version))
    return other.id == act.id or act.kind == other.kind == "mark" and other.when == act.when
