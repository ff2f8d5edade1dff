"""A marks folder as it stands now: the last run's results, under the decisions in its files.

A change is written to its list at once, and the marks on the page follow from the files. A batch
then brings the outputs up to date, once the teacher pauses.
"""

import contextlib
import os
import threading
import time
from dataclasses import replace
from functools import cached_property

from grader import writing
from grader.classroom.decisions import lists
from grader.classroom.decisions.applying import Policy, digest_of_files
from grader.classroom.decisions.lists import Cells, Lists
from grader.classroom.digests import digest
from grader.classroom.marks import ClassMarks, Mark
from grader.classroom.matching import Matcher
from grader.classroom.planning import BatchRequest
from grader.classroom.record import store
from grader.classroom.record.marks import MarkKey
from grader.classroom.settling import Settler
from grader.errors import GraderError, UsageError
from grader.local.children import Child
from grader.review import runs
from grader.review.saved import Lost, SavedRows
from grader.similarity.pairs import Pair

_TICK, _LEAST_PAUSE = 0.2, 0.6


class CurrentMarks:
    """The marks of one run under one state of the files. Each is settled when it is asked for."""

    def __init__(self, run: runs.FinishedBatch, files: Lists) -> None:
        """Raises UsageError for a fault in the files."""
        self.run, self.folder, self._from = run, files.folder, run.summary.settling_inputs
        self.policy = Policy(files, self._from.setting)
        self._settler = Settler(self.policy, self._from.setting, self._from.columns)

    def mark(self, key: MarkKey) -> Mark | None:
        attempts = self.run.attempts.get(key)
        return self._settler.mark(attempts) if attempts else None

    @cached_property
    def outcome(self) -> ClassMarks:
        marks = list(filter(None, map(self.mark, sorted(self.run.attempts))))
        notices = [*self.policy.notices_on(marks), *self._from.notices]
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
        self._saved = SavedRows()
        self._lost: list[Lost] = []
        self._files = self._checked = ""
        """Digests of the teacher's files: as last read, and as last searched for lost rows."""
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
            if (files := digest_of_files(self.out)) != self._files:
                self._files, self._changed_at = files, time.monotonic()
                try:
                    self._current, self.fault = CurrentMarks(self._run, Lists(self.out)), ""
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

    def change(self, name: str, old: Cells | None, new: Cells | None) -> None:
        """Add, change or remove a row. It is saved only if all the files can then be read."""
        with self._saving:
            before = digest_of_files(self.out)
            files = (last := Lists(self.out)).with_change(name, old, new)
            if name == lists.MATCHES and new:
                self._check_match(new["gradebook_id"])
            current = CurrentMarks(self._run, files)
            self._saved.note(last, name, old, new)
            writing.replace(self.out / name, files.pending[name])
            was_checked = self._checked == self._files == before
            self._current, self._files, self.fault = current, digest_of_files(self.out), ""
            self._checked = self._files if was_checked else ""
            self._changed_at = time.monotonic()
            self._lost = [e for e in self._lost if e.file != name or e.new not in (old, new)]
        if name == lists.MATCHES:  # Who is in the class is known only to a run.
            self.bring_up_to_date()

    def _check_match(self, person: str) -> None:
        book = self._run.summary.settling_inputs.book
        if not book or len(Matcher(book).named(person)) != 1:
            raise UsageError(
                f'"{person}" is not one person in the gradebook. Choose from the list.'
            )

    def lost(self) -> list[Lost]:
        with self._saving:
            if self._checked != self._files and self._saved and not self.fault:
                self._lost = self._saved.lost(Lists(self.out))
            self._checked = self._files
            return self._lost

    def forget_lost(self) -> None:
        with self._saving:
            self._saved.forget(self.lost())
            self._lost = []

    # The outputs.

    @property
    def is_up_to_date(self) -> bool:
        return self._done == (digest_of_files(self.out), self._store_time())

    def _store_time(self) -> int:
        with contextlib.suppress(OSError):
            return os.stat(self.out / store.NAME).st_mtime_ns
        return 0

    def bring_up_to_date(self) -> None:
        with self._running:
            if self.is_up_to_date:
                return
            files, began = digest_of_files(self.out), time.monotonic()
            run = Child(runs.run_again, self._request).outcome()
            with self._saving:
                self._current = CurrentMarks(run, Lists(self.out))
                self._run, self._files, self.fault = run, digest_of_files(self.out), ""
                self._done, self._pause = (files, self._store_time()), time.monotonic() - began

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
                    course = run.summary.settling_inputs.setting.course
                    self._comparing = Child(runs.similar, course, run.authors())
                    self.pairs = self._comparing.outcome()
