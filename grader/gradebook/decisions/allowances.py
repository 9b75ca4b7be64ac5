"""Exceptions to the course's rules. They hold whatever the student hands in."""
import re
from datetime import datetime
from typing import Any

from grader.course.rubric import GATES
from grader.gradebook.deadlines import extension_of
from grader.gradebook.decisions.ruling import Ruling, Stage, Tally, Terms
from grader.lms.sheets import moment_in
from grader.record import Part


class Waive(Ruling, kw_only=True, tag="waive"):
    words = r"waive[dr]?"
    example = "a,waive style", "lets a failed gate pass"
    criterion: str

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        gate = re.sub(r"^the | gate$", "", value.lower()) or criterion
        if gate not in GATES:
            gates = [each.id for each in (blank.criteria if blank else ()) if each.gate]
            raise ValueError(f"name the gate to waive: {', '.join(gates)}.")
        return cls(criterion=gate, **common)

    @property
    def summary(self) -> str:
        return f"{self.criterion} waived"

    @property
    def terms(self) -> Terms:
        return Terms("waive", self.criterion)

    @property
    def slot(self) -> object:
        return Waive, self.criterion

    def apply(self, tally: Tally) -> None:
        tally.waived_at.append(self.when)
        criterion = tally.criteria.get(self.criterion)
        if tally.part.handed_in and criterion and not criterion.passed:
            criterion.passed, criterion.score, criterion.waived = True, 0, self.reason


class Excuse(Ruling, kw_only=True, tag="excuse"):
    stage = Stage.EXCUSE
    words = r"excused?|exempt(?:ed)?|ex"
    example = "a,excuse", "leaves the part out of the student's total"
    is_for_any_part = True

    @property
    def summary(self) -> str:
        return "excused"

    def apply(self, tally: Tally) -> None:
        tally.part.excused = self.reason


class Extend(Ruling, kw_only=True, tag="extend"):
    words = r"(?:extend(?:ed)?|extension|due)(?: (?:to|until|by|of))?|until"
    example = "a,extend 2027-03-04 23:59", "moves the deadline, as does: a,extend 3 days"
    is_for_any_part = True
    until: str = ""  # In ISO 8601. With no offset, it is on the course's clock.
    days: float = 0  # Or else this long after the part's deadline.

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        if criterion:
            raise ValueError(f"a deadline is for a whole part. Write just {common['part']}.")
        if days := re.fullmatch(r"\+? ?(\d{1,3}) ?(?:days?|day\(s\)|d)", value.lower()):
            return cls(days=float(days[1]), **common)
        if moment := moment_in(value):
            return cls(until=moment.isoformat(" "), **common)
        raise ValueError(f"the deadline is {value!r}. Write a date such as 2027-03-04 23:59, or "
                         "3 days.")

    @property
    def summary(self) -> str:
        return f"extended to {self.until}" if self.until else f"extended by {self.days:g} day(s)"

    @property
    def terms(self) -> Terms:
        return Terms("extend", until=self.until, days=float(self.days))

    def corrects(self, earlier: Ruling) -> bool:
        return isinstance(earlier, Extend)

    def apply(self, tally: Tally) -> None:
        until = datetime.fromisoformat(self.until) if self.until else None
        tally.extensions.append((self, extension_of(until, self.days, tally.rules.late)))


class Remove(Ruling, kw_only=True, tag="remove"):
    stage = Stage.EXCUSE
    words = r"removed?|drop(?:ped)?|delete"
    example = "all,remove", "takes the student out of the gradebook"
    is_for_any_part = True

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        if blank:
            raise ValueError("say what to remove.")
        return super().parse(value, criterion, blank, **common)

    @property
    def summary(self) -> str:
        return "removed"
