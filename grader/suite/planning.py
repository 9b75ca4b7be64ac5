"""Finds a part's plan: packed with the course, kept from last time, or made by a trial."""
import hashlib
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from importlib.machinery import PathFinder

import msgspec

from grader.course import PACKAGE, Course
from grader.errors import GraderError, UsageError
from grader.files import write_whole
from grader.judge.part_checks import PartChecks
from grader.read.part_files import course_data, given_files
from grader.read.reader import read_submission, upload_at
from grader.read.submission import Submission
from grader.sandbox.host.fork_server import library_folders
from grader.sandbox.host.machine import with_retries
from grader.sandbox.host.sandboxes import Sandboxes
from grader.suite.plan import Plan, packed_name

# A change to these may change a plan.
DECIDING = ("suite", "judge", "link", "runner", "runner/guest", "runner/notebook")


def plans_of(course: Course, part_ids: Sequence[str]) -> dict[str, Plan]:
    with closing(Sandboxes(course, trust=True)) as sandboxes:
        return plans_for(course, [PartChecks(course, each) for each in part_ids], sandboxes)


def plans_for(course: Course, parts: Sequence[PartChecks], sandboxes: Sandboxes) -> dict[str, Plan]:
    shared = _digest_of_all(course)
    return {part.part_id: _packed(course, part) or _cached(course, part, shared, sandboxes)
            for part in parts}


def _packed(course: Course, part: PartChecks) -> Plan | None:
    path = course.root / packed_name(part.part_id)
    if course.reference or not path.is_file():
        return None
    try:
        plan = msgspec.json.decode(path.read_bytes(), type=Plan)
    except msgspec.DecodeError as error:
        raise GraderError(f"{path} is damaged: {error}.") from None
    if missing := sorted({package for name, package in plan.packages.items()
                          if not PathFinder.find_spec(name, library_folders())}):
        raise GraderError(f"The checks need {', '.join(missing)}, which this Python does not have. "
                          f"Run: {shlex.join([sys.executable, '-m', 'pip', 'install', *missing])}")
    return plan


def _cached(course: Course, part: PartChecks, shared: str, sandboxes: Sandboxes) -> Plan:
    """Keep the plan beside the checks, as Python keeps bytecode."""
    rubric = part.rubric
    digest = _digest(shared, part.files, given_files(rubric, course), rubric.checks, rubric.needed,
                     rubric.aliases, rubric.scripts, rubric.fresh_modules, rubric.interface,
                     rubric.weights, part.libraries)
    path = part.folder / "__pycache__" / f"plan.{digest}"
    with suppress(OSError, msgspec.DecodeError):
        plan = msgspec.json.decode(path.read_bytes(), type=Plan)
        if plan.failed_under in (None, course.policy.limits):
            return plan
    from grader.suite.trial import derive  # It imports pytest, which a class's main process spares.

    reference = read_submission(course.reference, course) if course.reference else Submission()
    encoded = msgspec.json.encode(with_retries(lambda: derive(course, part, reference, sandboxes)))
    with suppress(UsageError, OSError):  # The course may be installed where we cannot write.
        for old in path.parent.glob("plan.*"):
            old.unlink(missing_ok=True)
        write_whole(path, encoded)
    return msgspec.json.decode(encoded, type=Plan)  # Just as it will be read next time.


def _digest_of_all(course: Course) -> str:
    """Identify what the plans of all parts rest on."""
    engine = [path.read_bytes() for name in DECIDING
              for path in sorted(PACKAGE.glob(f"{name}/*.py"))]
    installed = [sorted(name for name in os.listdir(folder) if name.endswith("-info"))
                 for folder in library_folders()]
    found = upload_at(course.reference, course).found if course.reference else []
    return _digest({str(file.path): file.content for file in found}, course_data(course),
                   course.policy.randomness, course.policy.uploads, engine, sys.version,
                   list(filter(None, installed)))


def _digest(*inputs: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(inputs, order="sorted")).hexdigest()[:16]
