"""The course: which copy is meant, its policy and its rubrics."""
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from grader.course.migrate import migrate_rubric
from grader.course.rubric import Rubric, Table
from grader.course.settings import Policy
from grader.errors import GraderError, UsageError
from grader.record import plain

PACKAGE = Path(__file__).resolve().parent.parent
IN_WHEEL = PACKAGE.with_name("slm_course")
HOME = IN_WHEEL if IN_WHEEL.is_dir() else PACKAGE.parent  # The course that we came with.
HIDDEN_CHECKS = "*/hidden*.py"
Schema = TypeVar("Schema", bound=Table)


class Course(Struct, frozen=True):
    root: Path  # Holds assignment/, starter/ and test_files/.
    official: Path  # Holds a folder of checks per part.
    policy: Policy
    rubrics: dict[str, Rubric]  # Of every part, on or off.

    def choose(self, part_ids: Sequence[str] | None = None) -> list[str]:
        """Return the parts asked for, in the course's order, or else those that are on."""
        wanted = {part_id.lower() for part_id in part_ids or self.policy.parts}
        if unknown := wanted - self.rubrics.keys():
            raise UsageError(f"There is no part {min(unknown)!r}. "
                             f"The parts are {', '.join(self.rubrics)}.")
        return [part_id for part_id in self.rubrics if part_id in wanted]

    def libraries(self, part_id: str) -> list[str]:
        """Return what a student's code may import in this part, beyond the standard library."""
        return sorted({*self.policy.libraries, *self.rubrics[part_id].libraries})

    def submission(self, path: Path | None) -> Path:
        """Return the path asked for, or else the course's default."""
        default = self.root / self.policy.default_submission
        if not path and not default.exists():
            raise UsageError(f"Name the submission's folder or archive (. is this folder). There "
                             f"is no {default.name}/ in this course to take by default.")
        return path or default

    def owns(self, path: Path) -> bool:
        """Say whether a path is the user's own work: a folder inside the course or the kit."""
        return path.is_dir() and path.resolve().is_relative_to(self.root)


def find_course(submission: Path | None = None) -> Course:
    """Load the instructor's copy of the course, if we run in one, or else the grader's own."""
    root = _named_copy() or _copy_around(Path.cwd(), submission and submission.resolve())
    if root == HOME:
        return load_course(HOME, PACKAGE / "official")
    print(plain(f"Using the course in {root}."), file=sys.stderr)
    return load_course(root, root / "grader/official")


def _named_copy() -> Path | None:
    name = os.environ.get("SLM_COURSE")
    if name and not (Path(name).is_absolute() and _is_course(Path(name))):
        raise UsageError(f"SLM_COURSE is {name!r}. It must be the absolute path of a folder that "
                         "holds assignment/course.toml.")
    return Path(name).resolve() if name else None


def _copy_around(here: Path, submission: Path | None) -> Path:
    """Choose with care, as checks run unconfined and a student's clone looks like a course."""
    for root in filter(_is_course, (here, *here.parents)):
        if root == HOME:
            break
        if not (submission and root.is_relative_to(submission)):
            if _has_our_hidden_checks(root):
                return root
            is_kit = not any(root.glob(f"grader/official/{HIDDEN_CHECKS}"))
            if not (is_kit and submission and submission.is_relative_to(root)):
                raise UsageError(plain(
                    f"{root} looks like the course, but lacks its hidden checks, so it may be a "
                    "student's. To grade it, name it as the submission. If it is your own course, "
                    "set SLM_COURSE to its path."))
        print(plain(f"Not using the course in {root}: it came with the submission."),
              file=sys.stderr)
    return HOME


def _is_course(root: Path) -> bool:
    return os.path.isfile(root / "assignment/course.toml")


def _has_our_hidden_checks(root: Path) -> bool:
    """Look for the one thing that no student has. A link to our own file proves nothing."""
    pairs = ((ours, root / "grader" / ours.relative_to(PACKAGE))
             for ours in PACKAGE.glob(f"official/{HIDDEN_CHECKS}"))
    return any(os.path.isfile(theirs) and theirs.resolve() == theirs
               and theirs.read_bytes().split() == ours.read_bytes().split()
               for ours, theirs in pairs)


def load_course(root: Path, official: Path) -> Course:
    policy = read_toml(root / "assignment/course.toml", Policy)
    rubrics = {path.parent.name: read_toml(path, Rubric, lambda table: migrate_rubric(table, root))
               for path in sorted(root.glob("assignment/*/rubric.toml"))}
    if missing := set(policy.parts) - rubrics.keys():
        raise GraderError(f"Part {min(missing)} is on in course.toml, but has no rubric.toml.")
    return Course(root, official, policy, rubrics)


def read_toml(path: Path, schema: type[Schema],
              migrate: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> Schema:
    try:
        return msgspec.convert(migrate(msgspec.toml.decode(path.read_text("utf-8-sig"))), schema)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        example = " Write a time as 2027-03-01T23:59:00-05:00." * ("datetime" in str(error))
        raise GraderError(f"{path}: {error}.{example}") from None
