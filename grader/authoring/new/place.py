"""Where a new part goes in its course."""
import re
from pathlib import Path
from typing import NamedTuple

from grader.course import LABS, is_course, load_course
from grader.errors import UsageError

FIRST_PART = "a"


class Place(NamedTuple):
    """Where a new part goes. The folders are relative to the course."""

    root: Path
    part_id: str
    lab: str  # Empty for a part whose solution and starter lie at the top of the course.
    all_checks: str  # Holds a folder of checks per part.
    is_added: bool  # To a course that is there already.

    @property
    def solution(self) -> Path:
        return Path(LABS, self.lab, "solution") if self.lab else Path("solution")

    @property
    def starter(self) -> Path:
        return self.solution.with_name("starter")

    @property
    def checks(self) -> Path:
        return Path(self.all_checks, self.part_id)

    @property
    def assignment(self) -> Path:
        return Path("assignment", self.part_id)

    def folders(self) -> list[Path]:
        """Return those that hold this part and nothing else."""
        work = [self.solution.parent] if self.lab else [self.solution, self.starter]
        return [self.root / folder for folder in (self.assignment, self.checks, *work)]


def place_for(root: Path, part_id: str | None) -> Place:
    """Return where the part goes, unless something is in its way. A named part is a lab."""
    lab = (part_id or "").lower()
    if part_id is not None and not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", lab):
        raise UsageError(f"{part_id!r} cannot name a part. Use letters, digits, - and _, as in "
                         "lab2.")
    if not is_course(root):
        if root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
            raise UsageError(f"{root} exists and is not an empty folder. Nothing was changed.")
        return Place(root.resolve(), lab or FIRST_PART, lab, "checks", False)
    course = load_course(root.resolve())
    if not lab or lab in course.rubrics:
        raise UsageError(f"{root} is a course with part {', '.join(course.rubrics)}. To add a lab, "
                         "give it a new name with --part. Nothing was changed.")
    place = Place(course.root, lab, lab, course.policy.checks, True)
    if taken := [folder for folder in place.folders() if folder.exists()]:
        raise UsageError(f"{taken[0]} is in the way of part {lab}. Nothing was changed.")
    return place
