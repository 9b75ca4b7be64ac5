"""Works out which of a student's uploads make up each part, and how many submissions they are."""
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from msgspec import Struct

from grader.course import Course
from grader.course.rubric import Rubric
from grader.read.gather import Upload, UploadedFile
from grader.read.names import expected_names, meant_as

SITTING_GAP = timedelta(hours=1)


class Listing(NamedTuple):
    """What one upload holds."""

    names: frozenset[str]  # As `file_key` spells them.
    is_packed: bool


@dataclass
class PartHistory:
    uploads: list[int] = field(default_factory=list)  # Places of those to grade, oldest first.
    submissions: int = 0


class Uncounted(Struct, kw_only=True):
    """The submissions to Gradescope that do not count, each by its place in time, from 0.

    Gradescope gives back only the latest results, so every run passes the whole record on.
    """

    format: Literal[1]
    faults: set[int] = set()
    absent: dict[str, set[int]] = {}  # By the part that they were no submission of.


def submitted_parts(names: Collection[str], course: Course) -> list[str]:
    """Return the parts that an upload of these files is a submission of.

    These are the parts that it hands in, but for one that is there only as another part uses
    its files.
    """
    lent = {name for rubric in course.rubrics.values() for name in rubric.uses}
    return [part for part, rubric in course.rubrics.items()
            if any(name in names for name in set(rubric.files) - lent or rubric.files)]


def file_key(file: UploadedFile, patterns: dict[str, str]) -> str:
    """Return the name that a file shares with its earlier versions."""
    return meant_as(file.path, patterns) or re.sub(r" ?\(\d+\)(?=\.)", "", file.path.name.lower())


def listing_of(upload: Upload, course: Course) -> Listing:
    patterns = expected_names(course)
    keys = {file_key(file, patterns) for file in upload.found if not upload.problem}
    work = {key for key in keys if key in patterns or key.endswith((".py", ".txt"))}
    return Listing(frozenset(work), upload.is_packed or any(file.archives for file in upload.found))


def part_history(part: str, listings: Sequence[Listing], times: Sequence[datetime | None],
                 course: Course) -> PartHistory:
    """Follow a part through the uploads, oldest first. A whole upload replaces all before it."""
    rubric, history = course.rubrics[part], PartHistory()
    needed = set(rubric.needed)
    foreign = set(expected_names(course)) - needed
    related = [other for other in course.rubrics.values() if needed.intersection(other.needed)]
    for sitting in _sittings(listings, times):
        held, names = _names_in(history.uploads, listings), _names_in(sitting, listings)
        is_submission = part in submitted_parts(names, course)
        is_for_another = not is_submission and any(
            names.issuperset(other.needed) for other in course.rubrics.values())
        if history.submissions and is_for_another and not names & needed - held:
            continue
        # An upload with none of the course's files holds helper modules or texts.
        ours = [place for place in sitting if listings[place].names & needed
                or listings[place].names and not listings[place].names & foreign]
        if history.submissions:
            history.submissions += bool(_names_in(ours, listings) & held - foreign)
            replacers = [rubric]
        else:  # Until it is begun, the part follows those whose files it shares.
            history.submissions = int(is_submission)
            replacers = related
        if any(_is_whole(listings[place], other) for place in ours for other in replacers):
            history.uploads = []
        history.uploads += ours
    return history


def _names_in(places: list[int], listings: Sequence[Listing]) -> set[str]:
    return {name for place in places for name in listings[place].names}


def _is_whole(listing: Listing, rubric: Rubric) -> bool:
    """Say whether an upload is meant as all of a part. One loose file never is."""
    missing = set(rubric.needed) - listing.names
    if listing.is_packed:
        return missing <= set(rubric.optional)
    return not missing and len(listing.names) > 1


def _sittings(listings: Sequence[Listing], times: Sequence[datetime | None]) -> list[list[int]]:
    """Group uploads that follow each other closely and repeat no file."""
    sittings: list[list[int]] = []
    for place, (before, time) in enumerate(zip([None, *times], times)):
        if (before and time and time - before <= SITTING_GAP
                and listings[place].names.isdisjoint(_names_in(sittings[-1], listings))):
            sittings[-1].append(place)
        else:
            sittings.append([place])
    return sittings


def combined(uploads: Sequence[Upload], course: Course) -> Upload:
    """Lay each upload over those before it, file by file."""
    if len(uploads) == 1:
        return uploads[0]
    patterns = expected_names(course)
    found: list[UploadedFile] = []
    for upload in uploads:
        newer = {file_key(file, patterns) for file in upload.found}
        found = [file for file in found if file_key(file, patterns) not in newer] + upload.found
    expected = [file for file in found if meant_as(file.path, patterns)]
    if expected:  # A helper that came by itself belongs beside the code, which may be in a zip.
        home = min(expected, key=lambda file: file.distance).path.parent
        found = [file._replace(path=home / file.path) if len(file.path.parts) == 1 else file
                 for file in found]
    return Upload(found, [fault for upload in uploads for fault in upload.broken])
