"""A class's folder or zip, seen as one tree of items whose contents are read only on demand."""
import io
import os
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from grader.course.settings import MB, Uploads
from grader.errors import UsageError
from grader.files import cannot_read
from grader.read.entries import (DAMAGE, FileEntry, UnreadableError, entries_of, file_entry,
                                 is_clutter, past_limit, reading, within_limits, zip_entry,
                                 zip_name)

IN_MEMORY = 20 * MB  # A larger archive inside the download is copied to a temporary file.


@dataclass(frozen=True, slots=True)
class OnDisk:
    name: str
    path: str
    is_folder: bool

    def children(self) -> list["Item"]:
        with os.scandir(self.path) as found:
            return [OnDisk(item.name, item.path, item.is_dir()) for item in found]

    def entries(self, limits: Uploads) -> Iterator[FileEntry]:
        if self.is_folder:
            yield from entries_of(Path(self.path), self.name, limits)
        else:
            yield file_entry(Path(self.path), PurePosixPath(self.name))

    def unpacked(self, limits: Uploads) -> Iterator[FileEntry]:
        return entries_of(Path(self.path), self.name, limits)

    def open(self) -> IO[bytes]:
        return open(self.path, "rb")

    def stamp(self, limits: Uploads) -> object:
        """Return something that is quick to get, and that changes when the contents do."""
        try:
            return [(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                    for path, status in islice(self._statuses(), limits.entries)]
        except OSError:
            return os.urandom(16)  # A new stamp has it read again, which reports the error.

    def _statuses(self) -> Iterator[tuple[str, os.stat_result]]:
        yield self.path, os.stat(self.path)
        folders = [self.path] if self.is_folder else []
        while folders:
            with os.scandir(folders.pop()) as found:
                for item in found:
                    if not is_clutter(item.name):
                        yield item.path, item.stat(follow_symlinks=False)
                        folders += [item.path] if item.is_dir(follow_symlinks=False) else []


@dataclass(frozen=True, slots=True)
class InZip:
    name: str
    archive: zipfile.ZipFile
    members: list[tuple[str, zipfile.ZipInfo]]  # With their paths below this item.
    is_folder: bool

    def children(self) -> list["Item"]:
        groups = defaultdict(list)
        for path, member in self.members:
            name, slash, below = path.removeprefix("./").partition("/")
            if name or below:
                groups[name or "/", bool(slash)].append((below, member))
        return [InZip(name, self.archive, members, is_folder)
                for (name, is_folder), members in groups.items()]

    def entries(self, limits: Uploads) -> Iterator[FileEntry]:
        entries = (zip_entry(self.archive, member, path or self.name, self.name)
                   for path, member in self.members if path or not self.is_folder)
        return within_limits(entries, self.name, limits, packed=True)

    def unpacked(self, limits: Uploads) -> Iterator[FileEntry]:
        member = self.members[-1][1]
        if member.file_size > limits.archive_mb * MB:
            raise past_limit(self.name, f"more than {limits.archive_mb:g} MB")
        if zip_entry(self.archive, member, self.name, self.name).read is None:
            raise UnreadableError(f"{self.name} is a link, not a file. Hand in the file itself.")
        with io.BytesIO() if member.file_size <= IN_MEMORY else tempfile.TemporaryFile() as copy:
            copy.writelines(self._chunks())  # A full disk is not reported as a damaged archive.
            copy.seek(0)
            yield from entries_of(copy, self.name, limits)

    def _chunks(self) -> Iterator[bytes]:
        with reading(self.name), self.open() as stream:
            while chunk := stream.read(MB):
                yield chunk

    def open(self) -> IO[bytes]:
        return self.archive.open(self.members[-1][1])

    def stamp(self, limits: Uploads) -> object:
        return [(member.filename, member.file_size, member.CRC, member.date_time)
                for _, member in self.members]


Item = OnDisk | InZip


@contextmanager
def open_download(path: Path) -> Iterator[Item]:
    if path.is_dir():
        yield OnDisk(path.name, str(path.resolve()), True)
        return
    if not path.exists():
        raise UsageError(f"There is no folder or zip at {path}.")
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE as error:
        raise UsageError(f"{path} cannot be read as a zip ({error}). Download it again, or "
                         "unpack it and give the folder.") from None
    with archive:
        members = [(zip_name(member), member) for member in archive.infolist()]
        yield InZip(path.name, archive, members, True)


def visible(folder: Item) -> list[Item]:
    """List a folder, without what git, macOS or Windows left in it."""
    try:
        items = folder.children()
    except OSError as error:
        raise cannot_read(folder.name, error) from None
    return sorted((item for item in items if item.name == ".." or not is_clutter(item.name)
                   and item.name.lower() not in ("thumbs.db", "desktop.ini")),
                  key=lambda item: item.name)
