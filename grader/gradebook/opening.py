"""Opens a results folder, whichever release wrote it, and whatever it has lost."""
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import msgspec

from grader.course import Course
from grader.errors import UsageError
from grader.gradebook.folder import CACHE, LOG, OPENER, REPORTS, TERM, Folder
from grader.gradebook.gradebook import FORMAT, Gradebook
from grader.gradebook.identity import claim_folder
from grader.gradebook.log import Log
from grader.gradebook.releases import v0_1, v0_2
from grader.gradebook.store import Store
from grader.lms.base import Column, Roster
from grader.record import Report

REVIEW_SECONDS = 30  # How long a run waits for a review to write its files and let go.
TERM_DAMAGED = (f"It is damaged. The decisions of staff are safe in {LOG}. Restore it from a "
                "backup, or else move it away and grade each download again, oldest first.")
CACHE_DAMAGED = ("If it is damaged, delete it. It holds no grade and no decision, and the next "
                 "run makes it again.")


@contextmanager
def open_gradebook(folder: Folder, engine: str) -> Iterator[Gradebook]:
    """Open a folder, and keep any other run out of it until we end, however we end."""
    with open_stores(folder, REVIEW_SECONDS if folder.has(OPENER) else 0) as (term, cache):
        yield load_gradebook(folder, term, cache, engine)


def load_gradebook(folder: Folder, term: Store, cache: Store, engine: str) -> Gradebook:
    return Gradebook(folder, term, cache, Log(folder.path / LOG, v0_2.take_decisions), engine)


@contextmanager
def open_stores(folder: Folder, wait_seconds: float = 0) -> Iterator[tuple[Store, Store]]:
    with (closing(Store(folder.path / TERM, TERM_DAMAGED, wait_seconds)) as term,
          closing(Store(folder.path / CACHE, CACHE_DAMAGED, wait_seconds)) as cache):
        if (term.load("term", "format", int) or FORMAT) > FORMAT:
            raise UsageError(f"A later release wrote {folder.path}. Upgrade the grader.")
        v0_2.upgrade(term)
        yield term, cache


def take_up(gradebook: Gradebook, course: Course, is_renamed: bool) -> None:
    """Make a folder this course's. If it has no term, its reports tell what went before."""
    if not gradebook.assignments:
        if v0_1.wrote(gradebook.folder):
            v0_1.take_in(gradebook, course, is_renamed)
        elif gradebook.folder.is_ours():
            _note_lost_work(gradebook)
    claim_folder(gradebook, course, is_renamed)


def column_used(gradebook: Gradebook, roster: Roster, points: float) -> Column | None:
    """Return the column of this LMS that the latest assignment's totals went to before."""
    if sheet := gradebook.assignments[-1].sheet:
        return sheet.column if sheet.lms == roster.lms.name else None
    return v0_1.column_in(gradebook, roster, points)


def _note_lost_work(gradebook: Gradebook) -> None:
    """Remember what the reports of a lost term say was handed in, so that none of it is a 0."""
    for path in gradebook.folder.path.glob(f"{REPORTS}/*.json"):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            parts = msgspec.json.decode(path.read_bytes(), type=Report).parts
            gradebook.lost[path.stem] = [part.id for part in parts if part.handed_in]
            gradebook.term.save("lost", path.stem, gradebook.lost[path.stem])
    if gradebook.lost or gradebook.decisions:
        gradebook.notices.append(
            f"{TERM} was lost. Grade the earlier downloads again, oldest first, to get their "
            f"parts back. The decisions in {LOG} still count.")
