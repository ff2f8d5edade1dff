"""`results.sqlite`: the marking seed, every result, and which files a batch wrote.

One run holds its lock from start to end. The system frees that however the run ends.
"""

import contextlib
import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NoReturn

from grader.batch.digests import digest
from grader.errors import GraderError, UsageError

NAME = "results.sqlite"
FORMAT = 1
_APPLICATION = int.from_bytes(b"Ply1", "big")
_COMMIT_SECONDS = 0.25
"""The most work that a kill can undo."""
_TABLES = (
    "settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "results (suite TEXT, submission TEXT, record TEXT NOT NULL, PRIMARY KEY (suite, submission))",
    "code (digest TEXT PRIMARY KEY, files TEXT NOT NULL)",
    "written (path TEXT, digest TEXT, PRIMARY KEY (path, digest))",
)


@contextlib.contextmanager
def open_store(folder: Path) -> Iterator["Store"]:
    path = folder / NAME
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=0.5)) as database:
            store = Store(database, path)
            try:
                yield store
            finally:
                with contextlib.suppress(sqlite3.Error):  # What was graded so far is kept.
                    database.commit()
    except sqlite3.DatabaseError as error:
        _explain(error, path)


def _explain(error: sqlite3.DatabaseError, path: Path) -> NoReturn:
    if "locked" in str(error):
        raise UsageError(
            f"{path.parent} is in use by another `grade batch`, or {NAME} is open in another "
            "program. Wait for it to end, or choose another folder with --out."
        ) from error
    if isinstance(error, sqlite3.OperationalError) and "no such" not in str(error):
        raise GraderError(
            f"Cannot write {path} ({error}). Free some disk space or check the folder's "
            "permissions, then run the same command again. It goes on where it stopped."
        ) from error
    raise UsageError(
        f"{path} is damaged, or is not Plygrade's ({error}). "
        "Move it away and run again: everything is then graded anew."
    ) from error


class Store:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database = database
        self._committed = time.monotonic()
        database.execute("BEGIN EXCLUSIVE")
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not self._one("SELECT count(*) FROM sqlite_master"):
            self._create()
        elif self._one("PRAGMA application_id") != _APPLICATION:
            raise sqlite3.DatabaseError("another program made it")
        elif (found := self._one("PRAGMA user_version")) != FORMAT:
            raise UsageError(
                f"{path} is in format {found}, and this Plygrade reads format {FORMAT}. "
                "Upgrade Plygrade, or choose another folder with --out."
            )
        self.commit()

    def _create(self) -> None:
        for table in _TABLES:
            self._database.execute(f"CREATE TABLE {table}")
        self._database.execute(f"PRAGMA application_id = {_APPLICATION}")
        self._database.execute(f"PRAGMA user_version = {FORMAT}")
        self._set("seed", str(secrets.randbits(62)))

    def seed(self, given: int | None) -> int:
        """A seed that is given replaces the stored one."""
        if given is not None:
            self._set("seed", str(given))
            self.commit()
        return int(str(self._one("SELECT value FROM settings WHERE name = 'seed'")))

    def result(self, suite: str, submission: str) -> str | None:
        query = "SELECT record FROM results WHERE suite = ? AND submission = ?"
        record = self._one(query, suite, submission)
        return None if record is None else str(record)

    def save_result(self, suite: str, submission: str, record: str) -> None:
        self._database.execute("REPLACE INTO results VALUES (?, ?, ?)", (suite, submission, record))
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.commit()

    def forget_results(self, suite: str) -> None:
        self._database.execute("DELETE FROM results WHERE suite = ?", (suite,))

    def save_code(self, files: Mapping[str, str]) -> str:
        """Gives the key to read it by."""
        key, text = digest(files), json.dumps(files)
        self._database.execute("INSERT OR IGNORE INTO code VALUES (?, ?)", (key, text))
        return key

    def code(self, key: str) -> dict[str, str]:
        text = self._one("SELECT files FROM code WHERE digest = ?", key)
        return dict(json.loads(str(text))) if text else {}

    def written(self) -> set[tuple[str, str]]:
        """The path and digest of each file that a batch may have left in the folder."""
        return set(self._database.execute("SELECT path, digest FROM written"))

    def save_written(self, files: Iterable[tuple[str, str]]) -> None:
        self._database.execute("DELETE FROM written")
        self._database.executemany("INSERT INTO written VALUES (?, ?)", files)
        self.commit()

    def commit(self) -> None:
        self._database.commit()
        self._committed = time.monotonic()

    def _set(self, name: str, value: str) -> None:
        self._database.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def _one(self, query: str, *values: str) -> object:
        row = self._database.execute(query, values).fetchone()
        return row[0] if row else None
