"""What staff decided, in a file that is only ever added to: one JSON object on each line."""
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.files import cannot_read, cannot_write, write_whole
from grader.gradebook.decisions import Logged
from grader.gradebook.decisions.base import Decision

_DECODER = msgspec.json.Decoder(Logged)
# Gets, by number, the lines that we cannot read. It takes out those that it has converted.
Convert = Callable[[dict[int, bytes]], list[Decision]]


class Log:
    def __init__(self, path: Path, convert: Convert) -> None:
        self.path, self._convert = path, convert
        self._stamp = self._stamp_now()
        self.decisions = self.read(path) if os.path.exists(path) else {}

    def read(self, path: Path) -> dict[str, Decision]:
        """Return by id the decisions in this log, or in another computer's."""
        try:
            lines = path.read_bytes().removeprefix(BOM_UTF8).split(b"\n")
        except OSError as error:
            raise cannot_read(path, error) from None
        found: list[Decision] = []
        unread = {}
        for number, line in enumerate(lines, 1):
            try:
                found.append(_DECODER.decode(line))
            except (msgspec.DecodeError, UnicodeError):
                unread[number] = line
        found += self._convert(unread)
        for number, line in unread.items():
            if line.strip() and number < len(lines):  # A kill may have torn the last.
                raise UsageError(f"{path}, line {number} is damaged. Restore the file from a "
                                 "backup, or take that line out: the next run in that folder puts "
                                 "back every decision that it has seen before.")
        decisions: dict[str, Decision] = {}
        for each in sorted(found, key=lambda each: each.order):
            decisions.setdefault(each.id, each)
        return decisions

    def copies(self) -> list[Path]:
        """Return what a sync tool made of the log when two computers had both added to it."""
        name = rf"(?!\.).*{self.path.stem}.*{self.path.suffix}(.*conflict.*)?"
        return sorted(path for path in self.path.parent.glob("*") if path != self.path
                      and re.fullmatch(name, path.name, re.IGNORECASE) and path.is_file())

    def has_changed(self) -> bool:
        """Say whether someone else has written to it, or to a copy, since it was read."""
        return self._stamp != self._stamp_now()

    def append(self, decisions: Iterable[Decision]) -> None:
        """Add those that are new. When this returns, they are on the disk."""
        new = {each.id: each for each in decisions if each.id not in self.decisions}
        if not new:
            return
        has_changed = self.has_changed()
        if not self.path.exists():
            write_whole(self.path, b"", mode=0o600)
        try:
            with self.path.open("r+b") as stream:
                tail = stream.read().rpartition(b"\n")[2]
                if _is_whole(tail):
                    stream.write(b"\n")
                else:  # A kill tore this line, so it was never confirmed.
                    stream.truncate(stream.seek(-len(tail), os.SEEK_END))
                stream.write(msgspec.json.Encoder().encode_lines(new.values()))
                stream.flush()
                os.fsync(stream.fileno())
            _sync_folder(self.path.parent)
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self.decisions |= new
        if not has_changed:
            self._stamp = self._stamp_now()

    def _stamp_now(self) -> list[tuple[Path, int]]:
        return [(path, path.stat().st_size) for path in (self.path, *self.copies())
                if os.path.exists(path)]


def _is_whole(line: bytes) -> bool:
    with suppress(msgspec.DecodeError, UnicodeError):
        return bool(msgspec.json.decode(line.removeprefix(BOM_UTF8), type=dict))
    return False


def _sync_folder(folder: Path) -> None:
    """Make a new file's name as lasting as its contents. Windows cannot, and need not."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
