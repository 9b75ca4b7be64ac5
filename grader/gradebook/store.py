"""Tables of values by key, in one SQLite file. Nothing reaches the file before `start_saving`."""
import errno
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.errors import UsageError

LITTLE_ROOM = 1_000_000  # Bytes.
Value = TypeVar("Value")


class BusyError(UsageError):
    """Another process has the store open."""


class Store:
    """While it is open, no other process can open it."""

    def __init__(self, path: Path, if_damaged: str, wait_seconds: float = 0) -> None:
        self.path, self.if_damaged, self.wait_seconds = path, if_damaged, wait_seconds
        self.is_saving, self.is_new = False, not os.path.exists(path)
        self._connect("" if self.is_new else path)  # SQLite deletes a file with no name.

    def start_saving(self) -> None:
        self.is_saving = True
        if self.is_new:
            self.path.touch(mode=0o600)
            scratch, rows = self.database, self.run("SELECT * FROM entries")
            self._connect(self.path)
            with self._explained():
                self.database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
            scratch.close()
        self.commit()

    def commit(self) -> None:
        """Save all that was put since the last commit, or after a kill none of it."""
        if self.is_saving:
            self.run("COMMIT")
            self.run("BEGIN")

    def close(self) -> None:
        self.database.close()

    def get(self, table: str, key: str) -> bytes:
        """Return what was put there, or else no bytes."""
        found = self.all("SELECT value FROM entries WHERE name = ? AND key = ?", table, key)
        return bytes(found[0][0]) if found else b""

    def has(self, table: str, key: str) -> bool:
        return bool(self.all("SELECT 1 FROM entries WHERE name = ? AND key = ?", table, key))

    def put(self, table: str, key: str, value: bytes) -> None:
        self.run("REPLACE INTO entries VALUES (?, ?, ?)", table, key, value)

    def load(self, table: str, key: str, kind: type[Value]) -> Value | None:
        return self._decoded(found, kind) if (found := self.get(table, key)) else None

    def load_all(self, table: str, kind: type[Value]) -> dict[str, Value]:
        rows = self.all("SELECT key, value FROM entries WHERE name = ? ORDER BY key", table)
        return {key: self._decoded(value, kind) for key, value in rows}

    def save(self, table: str, key: str, value: object) -> None:
        self.put(table, key, msgspec.msgpack.encode(value))

    def recall(self, table: str, key: str, kind: type[Value], make: Callable[[], Value],
               made_from: str = "") -> Value:
        """Return what was made before, unless `made_from` has changed. Otherwise make it now."""
        stamp, _, content = self.get(table, key).partition(b"\n")
        if content and stamp == made_from.encode():
            return self._decoded(content, kind)
        value = make()
        self.put(table, key, made_from.encode() + b"\n" + msgspec.msgpack.encode(value))
        return value

    def keys(self, table: str) -> list[str]:
        return [key for key, in self.all("SELECT key FROM entries WHERE name = ?", table)]

    def delete(self, table: str, keys: Iterable[str]) -> None:
        for key in keys:
            self.run("DELETE FROM entries WHERE name = ? AND key = ?", table, key)

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self._explained():
            return self.database.execute(statement, values)

    def all(self, statement: str, *values: object) -> list[Any]:
        with self._explained():
            return self.database.execute(statement, values).fetchall()

    def damaged(self, cause: object) -> UsageError:
        return UsageError(f"Cannot use {self.path} ({cause}). {self.if_damaged}")

    def _decoded(self, content: bytes, kind: type[Value]) -> Value:
        try:
            return msgspec.msgpack.decode(content, type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise self.damaged(error) from None

    def _connect(self, path: Path | str) -> None:
        with self._explained():
            self.database = sqlite3.connect(path, self.wait_seconds, isolation_level=None,
                                            check_same_thread=False)
            self.database.executescript("""
                PRAGMA locking_mode = EXCLUSIVE;
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                BEGIN;
                CREATE TABLE IF NOT EXISTS entries (name, key, value, PRIMARY KEY (name, key));""")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if "locked" in str(error):
                raise BusyError(f"Another run is writing to {self.path.parent.parent}. Try again "
                                "when it has ended.") from None
            is_on_disk = self.is_saving or not self.is_new
            # With no room for its log, SQLite says only that it cannot open or write a file.
            if "disk is full" in str(error) or (
                    is_on_disk and shutil.disk_usage(self.path.parent).free < LITTLE_ROOM):
                place = str(self.path) if is_on_disk else None
                raise OSError(errno.ENOSPC, str(error), place) from None
            raise self.damaged(error) from None
