"""Files in memory, and the zip that is made of them."""
import io
import stat
import zipfile
from collections.abc import Mapping
from pathlib import Path

from grader.errors import GraderError
from grader.files import is_program, write_whole

Files = dict[str, bytes]  # By relative path, with forward slashes.


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}.") from None


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    """Write a zip whose bytes depend on the files alone, and not on the time."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if is_program(files[name])
                                                    else 0o644)) << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    write_whole(path, packed.getvalue())
