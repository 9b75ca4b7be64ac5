"""Lists the files in a folder or an archive, within the limits, without unpacking to disk."""
import io
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from grader.course.settings import MB, Uploads

# Canvas and browsers number a second copy before its last extension, as in lab.tar-1.gz.
ARCHIVE_SUFFIX = re.compile(r"(?i)\.(?:zip|tar|tgz|tbz2?|txz|tar(?![a-z])[^/]*\.(?:gz|bz2|xz))$")
CLUTTER = {"__macosx", "__pycache__", "venv", "site-packages", "node_modules", "htmlcov"}
# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError,
          EOFError, OSError, RuntimeError, ValueError)
UTF8_FLAG = 0x800


class UnreadableError(Exception):
    """An upload cannot be read. The message names the cause and the cure."""


class DamagedError(UnreadableError):
    """A file is broken, as opposed to dangerous."""


class FileEntry(NamedTuple):
    path: PurePosixPath
    size: int
    read: Callable[[], bytes] | None  # None for a link or a device, which is never followed.


def is_archive(name: str) -> bool:
    return bool(ARCHIVE_SUFFIX.search(name))


def without_archive_suffix(name: str) -> str:
    return ARCHIVE_SUFFIX.sub("", name)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER


def entries_of(source: Path | IO[bytes], name: str, limits: Uploads) -> Iterator[FileEntry]:
    """Yield each file that is not clutter. Read an entry before asking for the next."""
    is_folder = isinstance(source, Path) and source.is_dir()
    entries = _walk(Path(str(source))) if is_folder else _unpack(source, name)
    return within_limits(entries, name, limits, packed=not is_folder)


def within_limits(entries: Iterable[FileEntry], name: str, limits: Uploads,
                  packed: bool) -> Iterator[FileEntry]:
    total = 0
    for count, entry in enumerate(entries):
        total += entry.size if packed else 0
        if count >= limits.entries:
            raise past_limit(name, f"more than {limits.entries:,} files and folders")
        if total > limits.archive_mb * MB:
            raise past_limit(name, f"more than {limits.archive_mb:g} MB")
        if any(map(is_clutter, entry.path.parts)):
            continue
        if len(entry.path.parts) > limits.depth:
            raise past_limit(name, f"folders nested more than {limits.depth} deep")
        if entry.size >= 0:
            yield entry


def past_limit(name: str, what: str) -> UnreadableError:
    return UnreadableError(f"{name} holds {what}. Hand in only the files that the handout lists.")


FOLDER = -1  # In place of a size: a folder counts toward the limits, but is not handed on.


def _walk(top: Path) -> Iterator[FileEntry]:
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not is_clutter(name)
                               and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg")))
        inside = PurePosixPath(Path(folder).relative_to(top).as_posix())
        yield FileEntry(inside, FOLDER, None)
        for name in sorted(files):
            yield file_entry(Path(folder, name), inside / name)


def file_entry(path: Path, inner: PurePosixPath) -> FileEntry:
    with reading(str(inner)):
        status = path.lstat()
    read = partial(_read, str(inner), partial(io.FileIO, path), status.st_size)
    return FileEntry(inner, status.st_size, read if stat.S_ISREG(status.st_mode) else None)


def _unpack(source: Path | IO[bytes], name: str) -> Iterator[FileEntry]:
    with reading(name), source.open("rb") if isinstance(source, Path) else source as stream:
        is_zip = stream.read(2) == b"PK"  # By content: people rename a tar to .zip.
        stream.seek(0)
        yield from _unzip(stream, name) if is_zip else _untar(stream, name)


def _unzip(stream: IO[bytes], name: str) -> Iterator[FileEntry]:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            yield zip_entry(archive, member, zip_name(member), name)


def zip_entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo, inner: str,
              name: str) -> FileEntry:
    """Make an entry at the path `inner`. Messages call the archive `name`."""
    read = partial(_read, name, partial(archive.open, member), member.file_size)
    if inner.endswith("/"):
        return _folder(inner, name)
    return FileEntry(_inside(inner, name), member.file_size,
                     None if stat.S_ISLNK(member.external_attr >> 16) else read)


def _untar(stream: IO[bytes], name: str) -> Iterator[FileEntry]:
    with tarfile.open(fileobj=stream) as archive:
        for member in archive:
            read = partial(_read, name, partial(archive.extractfile, member), member.size)
            yield _folder(member.name, name) if member.isdir() else FileEntry(
                _inside(member.name, name), member.size, read if member.isfile() else None)


def _folder(inner: str, archive: str) -> FileEntry:
    """Dropbox lists the top folder as "/". A folder is never unpacked, so that does no harm."""
    return FileEntry(_inside(inner.lstrip("/"), archive), FOLDER, None)


def zip_name(member: zipfile.ZipInfo) -> str:
    """Return a member's name as its author saw it."""
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")  # PowerShell writes backslashes.


def _inside(inner: str, archive: str) -> PurePosixPath:
    path = PureWindowsPath(inner)  # Knows both separators, and drives.
    if path.anchor or ".." in path.parts:
        raise UnreadableError(f"{archive} holds {inner}, which points outside its folder. "
                              "Pack the files again, from inside their folder.")
    return PurePosixPath(*path.parts)


def _read(name: str, opener: Callable[[], IO[bytes] | None], size: int) -> bytes:
    with reading(name), opener() or io.BytesIO() as stream:
        return stream.read(size)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise DamagedError(f"{name} cannot be read ({cause}). Make a new zip of your files, "
                           "with no password, and hand that in.") from None
