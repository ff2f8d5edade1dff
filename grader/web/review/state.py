"""A marks folder as it stands now: the last run's results, under the decisions in its files.

A change is written to its list at once, and the marks on the page follow from the files. A batch
then brings the outputs up to date, once the teacher pauses.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from grader.classroom.decisions import edits
from grader.classroom.decisions.files import MATCHES, Cells, TeacherFiles
from grader.classroom.decisions.policy import Policy
from grader.classroom.digests import digest
from grader.classroom.marks import ClassMarks, Mark, MarkKey
from grader.classroom.planning import BatchRequest
from grader.classroom.record import store
from grader.classroom.settling import Settler
from grader.classroom.similarity.pairs import Pair
from grader.errors import GraderError, UsageError
from grader.lms.row_index import RowIndex
from grader.lms.tables import as_written
from grader.web.children import Child
from grader.web.review import runs

_TICK, _LEAST_PAUSE = 0.2, 0.6


class CurrentMarks:
    """The marks of one run under one state of the files. Each is settled when it is asked for."""

    def __init__(self, run: runs.FinishedBatch, files: TeacherFiles) -> None:
        """Raises UsageError for a fault in the files."""
        self.run, self._inputs = run, run.summary.settling_inputs
        self.policy = Policy(files, self._inputs.context)
        self.marker = self.policy.marker(run.seen_work)
        self._settler = Settler(self.policy, self.marker, self._inputs.columns)

    def mark(self, key: MarkKey) -> Mark | None:
        attempts = self.run.attempts.get(key)
        return self._settler.mark(attempts) if attempts else None

    @cached_property
    def outcome(self) -> ClassMarks:
        marks = list(filter(None, map(self.mark, sorted(self.run.attempts))))
        notices = [*self.policy.notices_on(marks, self.marker), *self._inputs.notices]
        outcome = self.run.summary.outcome
        return replace(outcome, marks=marks, notices=notices, criteria=self.policy.criteria)


class Review:
    def __init__(self, request: BatchRequest) -> None:
        """Raises what a batch would."""
        self.out, self._request = request.out, request
        self.pairs: list[Pair] | None = None
        """None until the work has been compared."""
        self.fault = ""
        """Why the outputs could not be brought up to date."""
        self._saving, self._running = threading.RLock(), threading.Lock()
        self._is_closing = threading.Event()
        self._files = ""
        """A digest of the teacher's files, as they were last read."""
        self._changed_at = self._pause = 0.0
        self._current: CurrentMarks
        self._run: runs.FinishedBatch
        self._done: object = None
        self._compared: object = None
        self._comparing: Child[list[Pair]] | None = None
        self.bring_up_to_date()

    def __enter__(self) -> "Review":
        for work in (self._keep_up, self._keep_comparing):
            threading.Thread(target=work, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_closing.set()
        if self._comparing:
            self._comparing.stop()
        with self._saving:  # A save that has begun is finished first.
            pass
        self.bring_up_to_date()

    # The marks.

    def current(self) -> CurrentMarks:
        """The marks under the files as they are now. If a file has a fault, the last good marks."""
        with self._saving:
            if (files := TeacherFiles.read(self.out)).digest != self._files:
                self._files, self._changed_at = files.digest, time.monotonic()
                try:
                    self._current, self.fault = CurrentMarks(self._run, files), ""
                except UsageError as error:
                    self.fault = str(error)
            return self._current

    @property
    def version(self) -> str:
        """It changes when anything on the page does."""
        self.current()
        return digest(
            self._files, self._run.page_digest, self.pairs and len(self.pairs), self.pairs is None
        )[:16]

    def change(
        self, name: str, old: Cells | None, new: Cells | None, on_page: tuple[str, ...] | None
    ) -> None:
        """Add, change or remove a row. `on_page` are the tokens of the work that it is about."""
        if name == MATCHES and new:
            self._check_match(as_written(new["gradebook_id"]))
        self._save(lambda files: edits.with_edit(files, name, old, new, on_page))

    def restore_edits(self) -> None:
        self._save(edits.restored)

    def drop_edits(self) -> None:
        self._save(edits.dropped)

    def _save(self, change: Callable[[TeacherFiles], TeacherFiles]) -> None:
        """The change is saved only if all the files can then be read."""
        with self._saving:
            after = change(before := TeacherFiles.read(self.out))
            current = CurrentMarks(self._run, after)
            after.save_over(before)
            self._current, self._files, self.fault = current, after.digest, ""
            self._changed_at = time.monotonic()
        if after.contents[MATCHES] != before.contents[MATCHES]:
            self.bring_up_to_date()  # Only a run finds out who is in the class.

    def _check_match(self, text: str) -> None:
        book = self._run.roster.book
        if not book or len(RowIndex(book.rows).meant_by(text)) != 1:
            raise UsageError(f'"{text}" is not one person in the gradebook. Choose from the list.')

    # The outputs.

    @property
    def is_up_to_date(self) -> bool:
        return self._done == (TeacherFiles.read(self.out).digest, self._store_time())

    def _store_time(self) -> int:
        with contextlib.suppress(OSError):
            return os.stat(self.out / store.NAME).st_mtime_ns
        return 0

    def bring_up_to_date(self) -> None:
        with self._running:
            if self.is_up_to_date:
                return
            read, began = TeacherFiles.read(self.out).digest, time.monotonic()
            run = Child(runs.run_again, self._request).outcome()
            with self._saving:
                self._current = CurrentMarks(run, files := TeacherFiles.read(self.out))
                self._run, self._files, self.fault = run, files.digest, ""
                self._done, self._pause = (read, self._store_time()), time.monotonic() - began

    def _keep_up(self) -> None:
        failed: object = None
        while not self._is_closing.wait(_TICK):
            self.current()
            has_paused = time.monotonic() - self._changed_at > max(self._pause, _LEAST_PAUSE)
            if has_paused and (state := (self._files, self._store_time())) not in (
                self._done,
                failed,
            ):
                try:
                    self.bring_up_to_date()
                except (UsageError, GraderError) as error:
                    failed, self.fault = (state[0], self._store_time()), str(error)

    def _keep_comparing(self) -> None:
        while not self._is_closing.wait(_TICK):
            if (run := self._run).work != self._compared:
                self._compared = run.work
                with contextlib.suppress(UsageError, GraderError):
                    course = run.summary.settling_inputs.context.course
                    self._comparing = Child(runs.similar, course, run.authors())
                    self.pairs = self._comparing.outcome()
