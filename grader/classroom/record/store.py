"""The SQLite file in a marks folder or a tournament's folder.

It has the seed, every result, the folder's history, the students' work, and which files are ours.
One run holds its lock from start to end. The system frees that however the run ends.
"""

import contextlib
import json
import secrets
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NoReturn, TypeVar

from grader.classroom.digests import digest
from grader.classroom.encoding import from_json, to_json
from grader.errors import GraderError, UsageError

NAME = "results.sqlite"
FORMAT = 3
_APPLICATION = int.from_bytes(b"Ply1", "big")
_COMMIT_SECONDS = 0.25
"""The most work that a kill can undo."""
_TABLES = (
    "settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "results (suite TEXT, submission TEXT, record TEXT NOT NULL, PRIMARY KEY (suite, submission))",
    "code (digest TEXT PRIMARY KEY, files TEXT NOT NULL)",
    "written (path TEXT, digest TEXT, PRIMARY KEY (path, digest))",
    "history (kind TEXT NOT NULL, record TEXT NOT NULL)",
    "files (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
)

T = TypeVar("T")
Migration = Callable[["Store", Path], None]
"""Converts the records of a store in an older format. It is also given the store's folder."""


class InUse(UsageError):
    """Another run holds the store."""


@contextlib.contextmanager
def open_store(
    path: Path | None, migrate: Migration, must_be_new: bool = False
) -> Iterator["Store"]:
    """Open a store, in the present format whatever format its file has.

    Without a path, it is an empty one in memory. The file is not changed before `Store.commit`,
    so a command that is refused leaves an older one as it was.
    """
    try:
        with contextlib.closing(sqlite3.connect(path or ":memory:", timeout=0.5)) as database:
            store = Store(database, path, migrate)
            if must_be_new and not store.is_new:
                raise sqlite3.OperationalError("another run has locked it first")
            try:
                yield store
            except BaseException:
                with contextlib.suppress(sqlite3.Error):
                    store.keep_results()
                raise
    except sqlite3.DatabaseError as error:
        _explain(error, path or Path(NAME))


@contextlib.contextmanager
def open_copy(path: Path, migrate: Migration) -> Iterator["Store"]:
    """Open a copy in memory. That needs no right to write, even if the store must be migrated."""
    try:
        with contextlib.closing(sqlite3.connect(":memory:")) as copy:
            with contextlib.closing(sqlite3.connect(path, timeout=0.5)) as database:
                database.execute("BEGIN")
                database.execute("SELECT count(*) FROM sqlite_master")  # It fails if it is in use.
                database.backup(copy)
            yield Store(copy, path, migrate)
    except sqlite3.DatabaseError as error:
        _explain(error, path)


def _explain(error: sqlite3.DatabaseError, path: Path) -> NoReturn:
    if "locked" in str(error):
        raise InUse(
            f"{path.parent} is in use by another run, or {path.name} is open in another "
            "program. Wait for it to end, or choose another folder with --out."
        ) from error
    if isinstance(error, sqlite3.OperationalError) and "no such" not in str(error):
        raise GraderError(
            f"Cannot write {path} ({error}). Free some disk space or check the folder's "
            "permissions, then run the same command again. It goes on where it stopped."
        ) from error
    raise UsageError(
        f"{path} is damaged, or is not Plygrade's ({error}). "
        "Move it away and run again. The marks and changes are then taken from the CSV files, and "
        "the work in the download is graded anew, with a new seed."
    ) from error


class Store:
    def __init__(self, database: sqlite3.Connection, path: Path | None, migrate: Migration) -> None:
        self._database = database
        self.is_in_memory = path is None
        self._committed = time.monotonic()
        self._is_all_or_nothing = False
        """Whether the open transaction holds changes that count only all together."""
        self.has_damage = False
        """Whether a record of the history could not be read."""
        database.text_factory = lambda data: data.decode(errors="replace")
        database.execute("BEGIN EXCLUSIVE")
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.execute("PRAGMA secure_delete = ON")
        self.is_new = not self._one("SELECT count(*) FROM sqlite_master")
        format = 0 if self.is_new else int(str(self._one("PRAGMA user_version")))
        if not self.is_new and self._one("PRAGMA application_id") != _APPLICATION:
            raise sqlite3.DatabaseError("another program made it")
        if format > FORMAT:
            raise UsageError(
                f"{path} is in format {format}, and this Plygrade reads up to format "
                f"{FORMAT}. Upgrade Plygrade, or choose another folder with --out."
            )
        if format < FORMAT:
            self._create()
            if path and not self.is_new:
                migrate(self, path.parent)

    def _create(self) -> None:
        self._is_all_or_nothing = True
        for table in _TABLES:
            self._database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        self._database.execute(f"PRAGMA application_id = {_APPLICATION}")
        self._database.execute(f"PRAGMA user_version = {FORMAT}")
        if self.is_new:
            self._set("seed", str(secrets.randbits(48)))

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
        if time.monotonic() - self._committed > _COMMIT_SECONDS and not self._is_all_or_nothing:
            self.commit()

    def forget_results(self, suite: str) -> None:
        self._database.execute("DELETE FROM results WHERE suite = ?", (suite,))

    def keep_only(self, results: Collection[tuple[str, str]], code: Collection[str]) -> None:
        """Delete every other result and copy of code, since those can quote a student's work."""
        self._is_all_or_nothing = True
        execute, execute_many = self._database.execute, self._database.executemany
        others = [
            key for key in execute("SELECT suite, submission FROM results") if key not in results
        ]
        execute_many("DELETE FROM results WHERE suite = ? AND submission = ?", others)
        others = [key for key in execute("SELECT digest FROM code") if key[0] not in code]
        execute_many("DELETE FROM code WHERE digest = ?", others)

    def erase_free_space(self) -> None:
        """An older release may have left deleted records in the file's unused pages."""
        self.commit()
        self._database.execute("VACUUM")

    def save_code(self, files: Mapping[str, str]) -> str:
        """Gives the key to read it by."""
        key, text = digest(files), json.dumps(files)
        if self._one("SELECT files FROM code WHERE digest = ?", key) != text:
            self._database.execute("REPLACE INTO code VALUES (?, ?)", (key, text))
        return key

    def code(self, key: str) -> dict[str, str]:
        text = self._one("SELECT files FROM code WHERE digest = ?", key)
        return dict(json.loads(str(text))) if text else {}

    def recall(self, kind: str, form: type[T]) -> list[T]:
        """The records of one kind, in order. One that is damaged is left out."""
        found = []
        query = "SELECT record FROM history WHERE kind = ? ORDER BY rowid"
        for (text,) in self._database.execute(query, (kind,)):
            try:
                found.append(from_json(text, form))
            except ValueError:
                self.has_damage = True
        return found

    def remember(self, kind: str, records: Iterable[object]) -> None:
        """Replace the records of one kind. They count only once `commit` is called."""
        self._is_all_or_nothing = True
        self._database.execute("DELETE FROM history WHERE kind = ?", (kind,))
        rows = ((kind, to_json(each)) for each in records)
        self._database.executemany("INSERT INTO history VALUES (?, ?)", rows)

    def file(self, digest: str) -> bytes | None:
        data = self._one("SELECT data FROM files WHERE digest = ?", digest)
        return data if isinstance(data, bytes) else None

    def file_digests(self) -> set[str]:
        return {digest for (digest,) in self._database.execute("SELECT digest FROM files")}

    def save_files(self, files: Iterable[tuple[str, bytes]]) -> None:
        self._database.executemany("REPLACE INTO files VALUES (?, ?)", files)

    def drop_files(self, digests: Iterable[str]) -> None:
        self._is_all_or_nothing = True
        self._database.executemany("DELETE FROM files WHERE digest = ?", ((d,) for d in digests))

    def keep_results(self) -> None:
        """After a failure: what was graded so far is kept, and half a history is not."""
        if self._is_all_or_nothing:
            self._database.rollback()
        self._database.commit()

    def written(self) -> set[tuple[str, str]]:
        """The path and digest of each file that a batch may have left in the folder."""
        return set(self._database.execute("SELECT path, digest FROM written"))

    def save_written(self, files: Iterable[tuple[str, str]]) -> None:
        self._is_all_or_nothing = True
        self._database.execute("DELETE FROM written")
        self._database.executemany("INSERT INTO written VALUES (?, ?)", files)
        self.commit()

    def commit(self) -> None:
        self._database.commit()
        self._committed, self._is_all_or_nothing = time.monotonic(), False

    def _set(self, name: str, value: str) -> None:
        self._database.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def _one(self, query: str, *values: str) -> object:
        row = self._database.execute(query, values).fetchone()
        return row[0] if row else None
