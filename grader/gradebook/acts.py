"""What staff did, in a file that is only ever added to: one JSON object on each line."""
import getpass
import os
import uuid
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from grader.errors import UsageError
from grader.files import cannot_read, cannot_write, write_whole
from grader.lms.sheets import points_text

Kind = Literal["points", "bonus", "mark", "set", "waive", "excuse", "extend", "remove", "undo",
               "comment", "reword"]
REPLACING = ("mark", "set", "extend")  # A later act of such a kind replaces an earlier one.
EVERY_PART = "all"
NO_WORK = "none"  # The version of a part that was not handed in.


def user_name() -> str:
    with suppress(KeyError, OSError):  # In a container, a user may have no name.
        return getpass.getuser()
    return "unknown"


class Act(Struct, kw_only=True, omit_defaults=True):
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    when: datetime
    who: str = field(default_factory=user_name)
    kind: Kind
    student: str = ""  # Their key. Empty if the gradebook did not have them yet.
    name: str  # As staff wrote it.
    part: str
    criterion: str = ""  # Or a gate.
    points: float = 0
    until: str = ""  # An extension's end, in ISO 8601.
    days: float = 0  # Or else its length.
    reason: str
    version: str = ""  # Of the work that was read. Empty for the first that comes.
    gate_failed: bool | None = None  # At the time, if the work had been graded.
    comment: str = ""  # The same for everyone who has one comment, and for each rewording of it.
    file: str = ""  # With a comment on a line. `version` is then that file's alone.
    line: int = 0
    place: str = ""  # The line, as the student's editor numbers it.
    code: str = ""  # What it says.
    undoes: list[str] = []
    source: str = ""  # The name of the file that it came from.
    rows: list[str] = []  # Digests of the rows of such a file that mean this act.

    def __str__(self) -> str:
        points = points_text(self.points)
        signed = points if self.points < 0 else f"+{points}"
        what = {"points": signed, "comment": f"comment {signed}" if self.points else "comment",
                "reword": "reworded",
                "bonus": f"bonus {points}", "mark": f"{self.criterion} marked {points}",
                "set": f"set to {points}", "waive": f"{self.criterion} waived", "excuse": "excused",
                "extend": f"extended to {self.until}" if self.until else
                f"extended by {self.days:g} day(s)", "remove": "removed", "undo": "undo"}
        return f"{what[self.kind]} ({self.reason})"


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.acts = {act.id: act for act in read_acts(path)} if os.path.exists(path) else {}

    def append(self, acts: Iterable[Act]) -> None:
        """Add those that are new. When this returns, they are on the disk."""
        new = {act.id: act for act in acts if act.id not in self.acts}
        if not new:
            return
        if not self.path.exists():
            write_whole(self.path, b"", mode=0o600)
        try:
            with self.path.open("r+b") as stream:
                tail = stream.read().rpartition(b"\n")[2]
                if tail and _act_in(tail):
                    stream.write(b"\n")
                else:  # A kill tore this line, so it was never confirmed.
                    stream.truncate(stream.seek(-len(tail), os.SEEK_END))
                stream.write(msgspec.json.Encoder().encode_lines(new.values()))
                stream.flush()
                os.fsync(stream.fileno())
            _sync_folder(self.path.parent)
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self.acts |= new


def read_acts(path: Path) -> list[Act]:
    try:
        *lines, tail = path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n")
    except OSError as error:
        raise cannot_read(path, error) from None
    acts = [_act_in(line) for line in lines]
    for number, (line, act) in enumerate(zip(lines, acts), 1):
        if line.strip() and not act:
            raise UsageError(f"{path}, line {number} is damaged. Restore the file from a backup, "
                             "or take that line out: the next run in that folder puts back every "
                             "decision that it has seen before.")
    return [act for act in (*acts, _act_in(tail)) if act]


def in_force(acts: Iterable[Act]) -> list[Act]:
    """Return those that stand, oldest first. An undo can itself be undone."""
    acts = sorted(acts, key=lambda act: (act.when, act.id))
    undone_by = defaultdict(list)
    for act in acts:
        for target in act.undoes:
            undone_by[target].append(act)

    def stands(act: Act) -> bool:
        # A correction replaces an act for good, even if it is corrected in turn.
        return not any(later.kind != "undo" or stands(later) for later in undone_by[act.id])

    return [act for act in acts if act.kind != "undo" and (act.id not in undone_by or stands(act))]


def as_worded(standing: list[Act]) -> list[Act]:
    """Return the acts for students, each comment with its latest text and points."""
    latest = {act.comment: act for act in standing if act.kind == "reword"}
    return [replace(act, reason=new.reason, points=new.points)
            if (new := latest.get(act.comment)) else act
            for act in standing if act.kind != "reword"]


def _act_in(line: bytes) -> Act | None:
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(line, type=Act)
    return None


def _sync_folder(folder: Path) -> None:
    """Make a new file's name as lasting as its contents. Windows cannot, and need not."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
