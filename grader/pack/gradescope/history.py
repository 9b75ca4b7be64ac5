"""Counts a student's submissions, part by part, from Gradescope's metadata."""
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from grader.errors import GraderError
from grader.read.attempts import Uncounted


class Previous(Struct):
    submission_time: datetime
    autograder_error: bool | None = None
    results: Any = None  # Perhaps another autograder's.


class Metadata(Struct):
    previous_submissions: list[Previous] | None = None


class History:
    def __init__(self, path: Path) -> None:
        """With no file, as in a trial on one's own machine, this is the first submission."""
        try:
            metadata = msgspec.json.decode(path.read_text("utf-8-sig") if path.exists() else "{}",
                                           type=Metadata)
        except (UnicodeError, msgspec.DecodeError) as error:
            raise GraderError(f"{path}: {error}") from None
        earlier = sorted(metadata.previous_submissions or [], key=lambda each: each.submission_time)
        self._place = len(earlier)
        self._record = Uncounted(format=1)
        for previous in earlier:
            match previous.results:
                case {"extra_data": {"uncounted": record}}:
                    self._record = msgspec.convert(record, Uncounted)
        self._record.faults |= {place for place, previous in enumerate(earlier)
                                if previous.autograder_error}

    def count(self, part_id: str) -> int:
        """Return how many earlier submissions count for a part."""
        uncounted = self._record.faults | self._record.absent.get(part_id, set())
        return len(set(range(self._place)) - uncounted)

    def after(self, absent_parts: Iterable[str]) -> dict[str, Uncounted]:
        """Return what the next run must know, as extra_data."""
        absent = {part_id: self._record.absent.get(part_id, set()) | {self._place}
                  for part_id in absent_parts}
        return self._with(absent=self._record.absent | absent)

    def after_fault(self) -> dict[str, Uncounted]:
        return self._with(faults=self._record.faults | {self._place})

    def _with(self, **changes: Any) -> dict[str, Uncounted]:
        return {"uncounted": msgspec.structs.replace(self._record, **changes)}
