"""What a run remembers for the next one. Each result is saved as it comes, so a kill loses none."""
import errno
import os
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

from grader.errors import UsageError

FORMAT = 1
LITTLE_ROOM = 1_000_000  # Bytes.
# attempt: by stamp, what an attempt holds. report, files, prints: by digest, what a submission
# earned, shows and resembles. signature, panel: by a student's file name, their pages.
# reference: by digest, a reference that earned everything.
Table = Literal["attempt", "report", "files", "prints", "signature", "panel", "reference"]


class Store:
    """Nothing reaches the disk before start_saving, so a run that stops sooner changes nothing."""

    def __init__(self, path: Path, connections: ExitStack) -> None:
        self.path, self.connections = path, connections
        self.in_use: dict[str, set[str]] = defaultdict(set)
        self.is_on_disk = os.path.exists(path)
        self.database = self._connect(path if self.is_on_disk else ":memory:")
        self.database.execute("BEGIN")

    def start_saving(self) -> None:
        """Save what was put so far, and from now on each thing as it comes."""
        self.database.commit()
        if not self.is_on_disk:
            rows = self.database.execute("SELECT * FROM kept")
            self.database, self.is_on_disk = self._connect(self.path), True
            self.database.executemany("REPLACE INTO kept VALUES (?, ?, ?)", rows)

    def get(self, shelf: Table, key: str) -> bytes:
        """Return what was put there, or else no bytes."""
        self.in_use[shelf].add(key)
        found = self.database.execute("SELECT value FROM kept WHERE shelf = ? AND key = ?",
                                      (shelf, key)).fetchone()
        return bytes(found[0]) if found else b""

    def put(self, shelf: Table, key: str, value: bytes) -> None:
        self.in_use[shelf].add(key)
        self.database.execute("REPLACE INTO kept VALUES (?, ?, ?)", (shelf, key, value))

    def unused(self, shelf: Table) -> set[str]:
        keys = self.database.execute("SELECT key FROM kept WHERE shelf = ?", (shelf,))
        return {key for key, in keys} - self.in_use[shelf]

    def forget_unused(self, shelf: Table, *alongside: Table) -> None:
        """Forget the keys of a shelf that this run never asked for, on the other shelves too."""
        self.database.executemany(
            "DELETE FROM kept WHERE shelf = ? AND key = ?",
            [(name, key) for key in self.unused(shelf) for name in (shelf, *alongside)])

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        database = sqlite3.connect(path, timeout=0, isolation_level=None)
        self.connections.enter_context(closing(database))
        database.executescript("""PRAGMA locking_mode = EXCLUSIVE;
                                  PRAGMA journal_mode = WAL;
                                  PRAGMA synchronous = NORMAL;""")
        if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
            database.executescript(f"""DROP TABLE IF EXISTS kept;
                CREATE TABLE kept (shelf, key, value, PRIMARY KEY (shelf, key));
                PRAGMA user_version = {FORMAT};""")
        return database


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Open the store, and keep any other run out of it until we end, however we end."""
    try:
        with ExitStack() as connections:
            yield Store(path, connections)
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise UsageError(f"Another run is writing to {path.parent.parent}.") from None
        # With no room for its log, SQLite says only that it cannot open or write a file.
        if "disk is full" in str(error) or shutil.disk_usage(path.parent).free < LITTLE_ROOM:
            raise OSError(errno.ENOSPC, str(error), str(path)) from None
        raise UsageError(f"Cannot use {path} ({error}). If it is damaged, delete it: everyone "
                         "is then graded again.") from None
