"""The output folder. It holds students' data, so only its owner can read what we put there."""
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from grader.batch.cache_key import digest_of
from grader.errors import UsageError
from grader.files import cannot_write, write_whole
from grader.lms.student import Student
from grader.lms.text import is_letter

GRADEBOOK, UPLOAD, INDEX, REPORTS, KEPT = (
    "gradebook.csv", "upload.csv", "index.html", "reports", "kept")
ADJUSTMENTS = f"{KEPT}/adjust.csv"
OURS = (GRADEBOOK, UPLOAD, INDEX, REPORTS, KEPT)


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = folder / KEPT / "results.sqlite"

    def check(self, inputs: Iterable[Path | None]) -> None:
        """Refuse a folder in which we would write over something of the user's."""
        top = self.folder.resolve()
        for path in (path.resolve() for path in inputs if path):
            if path == top or any(path.is_relative_to(top / name) for name in OURS if name != KEPT):
                raise UsageError(f"The results would be written over {path}. Choose another --out.")
        taken = [name for name in OURS if os.path.exists(top / name)]
        if taken and KEPT not in taken:
            raise UsageError(f"{self.folder} has a {taken[0]} that is not from an earlier run. "
                             "Move it, or choose another --out.")

    def make(self) -> None:
        try:
            for folder in (self.folder, self.folder / KEPT, self.folder / REPORTS):
                folder.resolve().mkdir(mode=0o700, parents=True, exist_ok=True)
            self.store.touch(mode=0o600)
        except OSError as error:
            raise cannot_write(self.folder, error) from None

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        write_whole(self.folder / name, content, mode=0o600)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.folder / name).unlink(missing_ok=True)

    def remove_drafts(self) -> None:
        """Clear away what a killed run was in the middle of writing."""
        for folder in (self.folder, self.folder / KEPT, self.folder / REPORTS):
            for draft in folder.glob(".[0-9]*.draft"):
                draft.unlink()


def report_names(students: list[Student]) -> dict[Student, str]:
    """Give each student a name for their files, that is theirs alone and is safe on any disk."""
    names = {student: _file_name(student.id) for student in students}
    uses = Counter(name.casefold() for name in names.values())
    for place, student in enumerate(students):
        if uses[names[student].casefold()] > 1:
            names[student] += "-" + digest_of(student.id, student.name, place)[:8]
    return names


def _file_name(text: str) -> str:
    safe = (each if is_letter(each) or each in "@.-" else "_" for each in normalize("NFC", text))
    return "".join(safe).strip(".-")[:50] or "_"
