"""Takes the source and data files from an upload, and from the archives inside it."""
import codecs
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course.settings import MB, Uploads
from grader.read.entries import (DamagedError, FileEntry, UnreadableError, entries_of, is_archive,
                                 past_limit)
from grader.read.essays import is_document

TEXT = (".py", ".txt", ".md", ".ipynb")
MAX_KEPT_AS_SAVED = 100_000  # Bytes.
# Work in a form that we cannot unpack, as opposed to data such as words.csv.gz.
OTHER_PACKING = re.compile(r"(?i).*\.(?:7z|rar|zipx|tar.*\.zst)|[^.]*(?:\.py[^.]*)?\.(?:gz|bz2|xz)")
KIT_TOOLS = ("grader", "assignment", "checks", "bootstrap.py", "conftest.py")


class UploadedFile(NamedTuple):
    archives: int  # How many archives deep it lies.
    path: PurePosixPath
    content: bytes | None  # None for a link.
    as_saved: bytes | None = None  # Of a small text, if it had a BOM or CRLF line ends.

    @property
    def distance(self) -> tuple[int, int]:
        return self.archives, len(self.path.parts)


class Upload(NamedTuple):
    found: list[UploadedFile]
    broken: list[str]  # What is wrong with each inner archive that could not be opened.
    problem: str = ""  # Why reading stopped, with only some of the files found.
    is_packed: bool = False


def is_kept(name: str, limits: Uploads) -> bool:
    """Say whether a file is of a type that this course reads."""
    return name.lower().endswith((*TEXT, *limits.suffixes))


def gather(entries: Iterable[FileEntry], name: str, limits: Uploads) -> Upload:
    upload = Upload([], [], is_packed=is_archive(name))
    try:
        _gather(entries, 0, _Allowance(name, limits), upload)
    except UnreadableError as error:
        upload = upload._replace(problem=str(error))
    return upload._replace(found=_without_kit_tools(upload.found))


class _Allowance:
    """What is left of the limits, which hold for a submission and its inner archives together."""

    def __init__(self, name: str, limits: Uploads) -> None:
        self.name, self.limits = name, limits
        self.files = self.size = self.unpacked = self.documents = 0

    def take(self, entry: FileEntry) -> None:
        self.files += 1
        self.size += 0 if is_archive(entry.path.name) else entry.size
        if self.files > self.limits.kept_files:
            raise past_limit(self.name, f"more than {self.limits.kept_files:,} source files")
        if max(self.size, entry.size) > self.limits.kept_mb * MB:
            raise past_limit(self.name, f"more than {self.limits.kept_mb:g} MB of source and text")

    def take_document(self, entry: FileEntry) -> bytes | None:
        """Return what may be an essay. Past the limit it is left unread, and costs no points."""
        if not entry.read or self.documents + entry.size > self.limits.kept_mb * MB:
            return None
        self.documents += entry.size
        with suppress(DamagedError):
            return entry.read()
        return None

    def pass_over(self, entry: FileEntry) -> None:
        self.unpacked += entry.size
        if self.unpacked > self.limits.archive_mb * MB:
            raise past_limit(self.name, f"more than {self.limits.archive_mb:g} MB")


def _gather(entries: Iterable[FileEntry], archives: int, allowance: _Allowance,
            upload: Upload) -> None:
    for entry in entries:
        name = entry.path.name
        if archives:
            allowance.pass_over(entry)
        if OTHER_PACKING.fullmatch(name) and not is_kept(name, allowance.limits):
            upload.broken.append(f"{entry.path} is not a zip or a tar. Make a zip, and hand "
                                 "that in.")
        if not is_kept(name, allowance.limits) and not is_archive(name):
            if is_document(name):
                content = allowance.take_document(entry)
                upload.found.append(UploadedFile(archives, entry.path, content))
            continue
        allowance.take(entry)
        if not is_archive(name) or entry.read is None:
            content = entry.read() if entry.read else None
            upload.found.append(_cleaned(UploadedFile(archives, entry.path, content)))
            continue
        if archives + 1 >= allowance.limits.archive_depth:
            raise past_limit(allowance.name, "archives nested more than "
                             f"{allowance.limits.archive_depth} deep")
        inner = (item._replace(path=entry.path / item.path)
                 for item in entries_of(io.BytesIO(entry.read()), name, allowance.limits))
        before = len(upload.found)
        try:  # A stray broken archive must not cost the good files beside it.
            _gather(inner, archives + 1, allowance, upload)
        except DamagedError as error:
            del upload.found[before:]
            upload.broken.append(str(error))


def _cleaned(file: UploadedFile) -> UploadedFile:
    if not (file.content and file.path.name.lower().endswith(TEXT)):
        return file
    content = clean(file.content)
    differs = content != file.content and len(content) <= MAX_KEPT_AS_SAVED
    return file._replace(content=content, as_saved=file.content if differs else None)


def _without_kit_tools(found: list[UploadedFile]) -> list[UploadedFile]:
    """In a clone of the whole kit, the grader and the handouts are not the student's work."""
    tools = {file.path.parent.with_name(name) for file in found for name in KIT_TOOLS
             if file.path.parts[-2:] == ("grader", "__main__.py")}
    return [file for file in found
            if not tools or tools.isdisjoint([file.path, *file.path.parents])]


def clean(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
