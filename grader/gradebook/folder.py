"""The results folder. It holds students' data, so only its owner can read what we put there."""
import os
from collections.abc import Iterable
from pathlib import Path

from grader.errors import UsageError
from grader.files import cannot_write, write_whole

GRADEBOOK, UPLOAD, HISTORY, FEEDBACK = "gradebook.csv", "upload.csv", "history.csv", "feedback.zip"
UPLOAD_COMMENTS = "upload-comments.csv"
INDEX, REPORTS, ESSAYS, LOG, KEPT = "index.html", "reports", "essays", "decisions.jsonl", "kept"
TERM, CACHE = f"{KEPT}/term.sqlite", f"{KEPT}/results.sqlite"
OPENER = f"{KEPT}/review.html"  # Leads to the address of a review, while one runs.
UPLOADS = (UPLOAD, UPLOAD_COMMENTS, FEEDBACK)
WRITTEN = (GRADEBOOK, *UPLOADS, HISTORY, INDEX, REPORTS, ESSAYS)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def has(self, name: str) -> bool:
        return os.path.exists(self.path / name)

    def is_ours(self) -> bool:
        return any(map(self.has, (TERM, CACHE, LOG))) or (
            self.has(KEPT) and self.has(INDEX) and any(self.path.glob(f"{REPORTS}/*.json")))

    def check(self, download: Path | None, others: Iterable[Path | None]) -> None:
        """Refuse a folder in which we would write over, or hide, something of the user's."""
        top = self.path.resolve()
        for path in (path.resolve() for path in (download, *others) if path):
            if path == top or any(path.is_relative_to(top / name) for name in WRITTEN):
                raise UsageError(f"The results would be written over {path}. Choose another --out.")
        if download and top.is_relative_to(download.resolve()) and (
                top.parent != download.resolve()
                or not self.is_ours() and any(path.is_file() for path in top.rglob("*"))):
            raise UsageError(f"{self.path} is among the students' work. Choose an --out beside "
                             f"{download}.")
        if not self.is_ours() and (taken := next(filter(self.has, WRITTEN), None)):
            raise UsageError(f"{self.path} has a {taken} that is not from an earlier run. "
                             "Move it, or choose another --out.")

    def make(self) -> None:
        """Make the folder, and clear away what a killed run was in the middle of writing."""
        try:
            for folder in (self.path, self.path / KEPT):
                folder.resolve().mkdir(mode=0o700, parents=True, exist_ok=True)
            for folder in (self.path, self.path / REPORTS, self.path / ESSAYS):
                for draft in folder.glob(".[0-9]*.draft"):
                    draft.unlink()
        except OSError as error:
            raise cannot_write(self.path, error) from None

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        path = self.path / name
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise cannot_write(path.parent, error) from None
        write_whole(path, content, mode=0o600)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)
