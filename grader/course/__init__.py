"""The course: which one is meant, its settings and its rubrics."""
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.migrate import migrate_policy, migrate_rubric
from grader.course.rubric import Rubric, Table
from grader.course.settings import Lab, Policy
from grader.errors import GraderError, UsageError
from grader.record import plain

PACKAGE = Path(__file__).resolve().parent.parent
IN_WHEEL = PACKAGE.with_name("slm_course")
HOME = IN_WHEEL if IN_WHEEL.is_dir() else PACKAGE.parent  # The course that we came with.
HOME_CHECKS = PACKAGE / "official"  # Its checks, which no other course may leak.
SETTINGS = "assignment/course.toml"
LABS = "labs"  # Holds a folder for each part that has a solution and a starter of its own.
LAB_SETTINGS = "lab.toml"
Schema = TypeVar("Schema", bound=Table)


class Course(Struct, frozen=True):
    """A whole course, or what `only` leaves of it. Files are read and graded for the latter."""

    root: Path  # Holds assignment/, starter/ and the data files.
    official: Path  # Holds a folder of checks per part.
    policy: Policy
    rubrics: dict[str, Rubric]  # Of every part, on or off.
    is_named: bool = True  # By course.toml, and not just after its folder.
    all_rubrics: dict[str, Rubric] = {}  # Those of the other labs too.
    labs: list[str] = []  # The parts that have a folder in labs/. The others share their files.
    lab: str = ""  # The one that `only` has left.

    @property
    def reference(self) -> Path | None:
        """Return the folder of the solution. A kit, a bundle and the wheel have none."""
        folder = self.root / self.policy.solution
        return folder if self.policy.solution and folder.is_dir() else None

    @property
    def starter(self) -> Path:
        return self.root / LABS / self.lab / "starter" if self.lab else self.root / "starter"

    def lab_of(self, part_id: str) -> str:
        return part_id if part_id in self.labs else ""

    def only(self, part_ids: Sequence[str] = ()) -> "Course":
        """Return the lab that these parts, or those that are on, belong to, as a course."""
        if not self.labs:
            return self
        chosen = self.choose(part_ids)
        if len(set(map(self.lab_of, chosen))) > 1:
            raise UsageError(f"Parts {', '.join(chosen)} are not all of one lab, and each lab has "
                             f"its own files. Choose one, as in --part {chosen[-1]}. Nothing was "
                             "changed.")
        return load_course(self.root, self.lab_of(chosen[0]))

    def choose(self, part_ids: Sequence[str] | None = None) -> list[str]:
        """Return the parts asked for, in the course's order, or else those that are on."""
        wanted = {part_id.lower() for part_id in part_ids or self.policy.parts}
        if not wanted:
            raise UsageError(f"No part is on. List some under `parts` in {SETTINGS}.")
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
    """Load the course that the user named, or else the one that the grader came with."""
    if name := os.environ.get("SLM_COURSE"):  # --course sets it too.
        if not (Path(name).is_absolute() and is_course(Path(name))):
            raise UsageError(f"SLM_COURSE is {name!r}. It must be the absolute path of a folder "
                             f"that holds {SETTINGS}.")
        return load_course(Path(name).resolve())
    here = Path.cwd()
    nearest = next(filter(is_course, (here, *here.parents)), HOME)
    if nearest != HOME:
        _pass_over(nearest, submission and submission.resolve())
    return load_course(HOME)


def _pass_over(other: Path, submission: Path | None) -> None:
    """Stop, unless the course around us came with the work, as a student's clone of a kit does."""
    advice = f"If it is your own, name it with --course {other}, or with SLM_COURSE."
    if not (submission and (other.is_relative_to(submission) or (
            submission.is_relative_to(other) and (other / "starter").is_dir()
            and not (other / "solution").exists()))):
        raise UsageError(plain(f"{other} holds another course than the grader's own, and it may "
                               f"be a student's. {advice}"))
    print(plain(f"Not using the course in {other}: it came with the submission. {advice}"),
          file=sys.stderr)


def is_course(root: Path) -> bool:
    return os.path.isfile(root / SETTINGS)


def load_course(root: Path, lab: str | None = None) -> Course:
    """Load it whole, or one lab of it. The lab "" is the parts that have no folder in labs/."""
    rubrics = all_rubrics = {
        path.parent.name: read_toml(path, Rubric, lambda table: migrate_rubric(table, root))
        for path in sorted(root.glob("assignment/*/rubric.toml"))}
    defaults = {"name": "", "parts": list(rubrics)}
    policy = read_toml(root / SETTINGS, Policy,
                       lambda table: defaults | migrate_policy(table, root))
    if missing := set(policy.parts) - rubrics.keys():
        raise GraderError(f"Part {min(missing)} is on in course.toml, but has no rubric.toml.")
    labs = [part_id for part_id in rubrics if (root / LABS / part_id / LAB_SETTINGS).is_file()]
    if lab:
        rubrics, policy = {lab: rubrics[lab]}, _policy_of_lab(root, lab, policy)
    elif lab is not None:
        rubrics = {part_id: rubric for part_id, rubric in rubrics.items() if part_id not in labs}
        on = [part_id for part_id in policy.parts if part_id in rubrics]
        policy = replace(policy, parts=on or list(rubrics))
    named = (PurePosixPath(name.lower()) for rubric in rubrics.values() for name in rubric.files)
    suffixes = {*policy.uploads.suffixes, *(path.suffix or path.name for path in named)}
    is_named = bool(policy.name)
    policy = replace(policy, name=policy.name or root.name,
                     uploads=replace(policy.uploads, suffixes=sorted(suffixes)))
    # The wheel keeps its course's checks in the package, and the rest beside it.
    official = (PACKAGE.parent if root == IN_WHEEL else root) / policy.checks
    return Course(root, official, policy, rubrics, is_named, all_rubrics, labs, lab or "")


def _policy_of_lab(root: Path, lab: str, policy: Policy) -> Policy:
    def over_the_course(tables: dict[str, Any]) -> dict[str, Any]:
        return tables | {name: msgspec.to_builtins(getattr(policy, name))
                         | msgspec.convert(tables.get(name, {}), dict)
                         for name in Lab.__struct_fields__}

    own = read_toml(root / LABS / lab / LAB_SETTINGS, Lab, over_the_course)
    solution = f"{LABS}/{lab}/solution"
    return replace(policy, parts=[lab], solution=solution, default_submission=solution,
                   limits=own.limits, uploads=own.uploads)


def read_toml(path: Path, schema: type[Schema],
              migrate: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> Schema:
    try:
        return msgspec.convert(migrate(msgspec.toml.decode(path.read_text("utf-8-sig"))), schema)
    except UnicodeDecodeError:
        raise GraderError(f"{path} is not saved as UTF-8. In your editor, choose Save As, and set "
                          "the encoding to UTF-8.") from None
    except (OSError, msgspec.DecodeError) as error:
        example = " Write a time as 2027-03-01T23:59:00-05:00." if "datetime" in str(error) else ""
        raise GraderError(f"{path}: {error}.{example}") from None
