"""Reads folders, and writes files so that none is ever seen half-written."""
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from grader.errors import DISK_FULL, UsageError

NOT_ON_WINDOWS = r'(?i)[<>:"|?*\x00-\x1f]|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|/|$)'
# Other files whose names start with a dot stay behind, as they may hold secrets.
DOT_SETTINGS = (".pytest.toml", ".pytest.ini", ".coveragerc")


def write_whole(path: Path, content: bytes | Iterable[bytes], mode: int = 0o666) -> None:
    """Write a file for the user, all at once or not at all. A large one may come in pieces."""
    pieces = [content] if isinstance(content, bytes) else content
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, which cannot be replaced.
            path.write_bytes(b"".join(pieces))
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace(path, pieces, mode)
    except OSError as error:
        raise cannot_write(path, error) from None


def cannot_read(path: Path | str, error: OSError) -> UsageError:
    return UsageError(f"Cannot read {path}: {error.strerror}.")


def cannot_write(path: Path, error: OSError) -> Exception:
    """Return the error to raise. A full disk is the machine's fault, and a bad path the user's."""
    if error.errno in DISK_FULL:
        return OSError(error.errno, error.strerror, str(path))
    may_be_open = os.name == "nt" and isinstance(error, PermissionError)
    advice = " If it is open in Excel or another program, close it." if may_be_open else ""
    return UsageError(f"Cannot write {path}: {error.strerror}.{advice}")


def _replace(path: Path, pieces: Iterable[bytes], mode: int) -> None:
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.writelines(pieces)
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def read_tree(top: Path, skip: Collection[str] = ()) -> dict[str, bytes]:
    """Return the files by relative path, without hidden ones, caches and folders in `skip`."""
    files, unwanted = {}, {"__pycache__", *skip}
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders
                               if name not in unwanted and name[0] != ".")
        for path in (Path(folder, name) for name in sorted(names)
                     if name[0] != "." or name in DOT_SETTINGS):
            files[path.relative_to(top).as_posix()] = path.read_bytes()
    return files


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files, given by relative path, into a scratch folder."""
    if os.name == "nt":  # Work from another system may hold a name that Windows cannot.
        files = {name: content for name, content in files.items()
                 if not re.search(NOT_ON_WINDOWS, name)}
    for subfolder in sorted({"", *map(os.path.dirname, files)}):
        os.makedirs(os.path.join(folder, subfolder), exist_ok=True)
    for name, content in files.items():
        with open(os.path.join(folder, name), "wb") as stream:
            stream.write(content)
        if is_program(content):
            os.chmod(stream.name, 0o755)


def is_program(content: bytes) -> bool:
    """Go by how a file starts, since an LMS and most zips lose the executable bit."""
    return content.startswith((b"#!", b"\x7fELF"))


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
