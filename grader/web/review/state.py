"""Holds the current marks of a marks folder while a teacher reviews them.

The marks come from the results of the last batch (a run that grades the whole class) and from the
teacher's files, such as `adjustments.csv`. A change is written to its file at once, and the marks
on the page are calculated from the files. When the teacher pauses, a new batch updates the output
files, such as the reports and the gradebook.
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
from grader.classroom.scores.final_mark import MarkFinalizer
from grader.classroom.similarity.pairs import Pair
from grader.errors import GraderError, UsageError
from grader.lms.row_index import RowIndex
from grader.lms.tables import unescape_formula
from grader.web.background import BackgroundTasks
from grader.web.children import Child
from grader.web.review import runs

_POLL_SECONDS = 0.2
_MIN_IDLE_SECONDS = 0.6
"""How long the teacher's files must stay unchanged before a batch starts."""
_FolderState = tuple[str, int]
"""A digest of the teacher's files, and the modification time of the results database."""


class CurrentMarks:
    """The marks that follow from one grading of the class and one version of the teacher's files.

    Those files, such as `adjustments.csv`, hold the teacher's decisions. Each mark is calculated
    only when it is asked for.
    """

    def __init__(self, run: runs.FinishedBatch, files: TeacherFiles) -> None:
        """Read the decisions in the teacher's files. Raise UsageError if a file is invalid."""
        self.run = run
        self._inputs = run.summary.final_mark_inputs
        self.policy = Policy(files, self._inputs.context)
        self.applier = self.policy.points_applier(run.seen_work)
        self._settler = MarkFinalizer(self.policy, self.applier, self._inputs.columns)

    def mark(self, key: MarkKey) -> Mark | None:
        """Calculate the mark for one student and exercise. Return None if there is none."""
        attempts = self.run.attempts.get(key)
        return self._settler.mark(attempts) if attempts else None

    @cached_property
    def outcome(self) -> ClassMarks:
        """The marks of the whole class, with the notices for the teacher."""
        marks = list(filter(None, map(self.mark, sorted(self.run.attempts))))
        notices = [*self.policy.notices_on(marks, self.applier), *self._inputs.notices]
        outcome = self.run.summary.outcome
        return replace(outcome, marks=marks, notices=notices, criteria=self.policy.criteria)


class Review:
    """The state behind `grade review`, which all request threads share.

    Use it in a `with` block. Inside the block, background threads keep the output files and the
    list of similar programs up to date.
    """

    def __init__(self, request: BatchRequest) -> None:
        """Mark the class once, in a subprocess. Raise UsageError or GraderError if that fails."""
        self.out = request.out
        self.pairs: list[Pair] | None = None
        """The pairs of similar programs, or None until the first comparison has ended."""
        self.error = ""
        """Why the teacher's files cannot be read or the last batch failed. Empty if all is well."""
        self._request = request
        self._files_lock = threading.RLock()
        self._batch_lock = threading.Lock()
        self._background = BackgroundTasks()

        self._current: CurrentMarks
        self._files_digest = ""
        """A digest of the teacher's files, as they were last read."""
        self._changed_at = 0.0

        self._run: runs.FinishedBatch
        self._batch_seconds = 0.0
        self._state_of_outputs: _FolderState | None = None
        """The state of the folder for which the output files were last written."""
        self._failed_state: _FolderState | None = None
        """The state of the folder in which a background batch failed. It is not tried again."""

        self._compared_digest: str | None = None
        self._comparing: Child[list[Pair]] | None = None
        self.bring_up_to_date()

    def __enter__(self) -> "Review":
        self._background.repeat(self._update_outputs_if_idle, _POLL_SECONDS)
        self._background.repeat(self._compare_new_work, _POLL_SECONDS)
        return self

    def __exit__(self, *exception: object) -> None:
        self._background.stop()
        if self._comparing:
            self._comparing.stop()
        with self._files_lock:  # Wait for any save that has begun.
            pass
        self.bring_up_to_date()

    # The marks.

    def current(self) -> CurrentMarks:
        """Return the marks that follow from the teacher's files as they are now.

        If a file is invalid, set `error` and return the last valid marks.
        """
        with self._files_lock:
            files = TeacherFiles.read(self.out)
            if files.digest != self._files_digest:
                self._files_digest = files.digest
                self._changed_at = time.monotonic()
                try:
                    self._current = CurrentMarks(self._run, files)
                    self.error = ""
                except UsageError as error:
                    self.error = str(error)
            return self._current

    @property
    def version(self) -> str:
        """A short text that changes whenever anything on the page changes."""
        self.current()
        pair_count = None if self.pairs is None else len(self.pairs)
        return digest(self._files_digest, self._run.page_digest, pair_count)[:16]

    def change(
        self, name: str, old: Cells | None, new: Cells | None, on_page: tuple[str, ...] | None
    ) -> None:
        """Replace the row `old` with `new` in the teacher's CSV file called `name`, and save it.

        If `old` is None, a row is added. If `new` is None, the row is removed. `on_page` has short
        ids of the submissions that the page was showing, which are the ones that the row applies
        to.
        """
        if name == MATCHES and new:
            self._require_one_student(unescape_formula(new["gradebook_id"]))
        self._save(lambda files: edits.with_edit(files, name, old, new, on_page))

    def restore_edits(self) -> None:
        """Redo the review's changes to the teacher's CSV files that another program overwrote."""
        self._save(edits.with_lost_edits_restored)

    def drop_edits(self) -> None:
        """Forget the review's changes to the teacher's CSV files that another program overwrote.

        The page then stops offering to restore them.
        """
        self._save(edits.with_lost_edits_dropped)

    def _save(self, change: Callable[[TeacherFiles], TeacherFiles]) -> None:
        """Apply a change to the teacher's files and save them.

        If any file would then be invalid, raise UsageError and save nothing.
        """
        with self._files_lock:
            before = TeacherFiles.read(self.out)
            after = change(before)
            current = CurrentMarks(self._run, after)
            after.save_over(before)
            self._current = current
            self._files_digest = after.digest
            self._changed_at = time.monotonic()
            self.error = ""
        if after.contents[MATCHES] != before.contents[MATCHES]:
            self.bring_up_to_date()  # This can change who is in the class, which needs a batch.

    def _require_one_student(self, text: str) -> None:
        book = self._run.roster.book
        if not book or len(RowIndex(book.rows).with_id_or_name(text)) != 1:
            raise UsageError(f'"{text}" is not one person in the gradebook. Choose from the list.')

    # The output files.

    @property
    def is_up_to_date(self) -> bool:
        """Whether the reports and other outputs reflect the teacher's files and the results."""
        return self._state_of_outputs == (TeacherFiles.read(self.out).digest, self._store_time())

    def _store_time(self) -> int:
        """Return the modification time of the results database, or 0 if it cannot be read."""
        with contextlib.suppress(OSError):
            return os.stat(self.out / store.NAME).st_mtime_ns
        return 0

    def bring_up_to_date(self) -> None:
        """Rewrite the reports and other output files, if outdated, in a subprocess. Wait for it.

        They are outdated if the teacher's CSV files or the stored results have changed.
        """
        with self._batch_lock:
            if self.is_up_to_date:
                return
            digest_at_start = TeacherFiles.read(self.out).digest
            began = time.monotonic()
            run = Child(runs.run_again, self._request).outcome()
            with self._files_lock:
                files = TeacherFiles.read(self.out)
                self._current = CurrentMarks(run, files)
                self._run = run
                self._files_digest = files.digest
                self.error = ""
                self._state_of_outputs = digest_at_start, self._store_time()
                self._batch_seconds = time.monotonic() - began

    def _update_outputs_if_idle(self) -> None:
        """Rewrite the reports and other outputs if they are outdated and the teacher has paused.

        The pause must be as long as the last rewrite took, so slow ones run less often.
        """
        self.current()
        if time.monotonic() - self._changed_at <= max(self._batch_seconds, _MIN_IDLE_SECONDS):
            return
        files_digest = self._files_digest
        if (files_digest, self._store_time()) in (self._state_of_outputs, self._failed_state):
            return
        try:
            self.bring_up_to_date()
        except (UsageError, GraderError) as error:
            self._failed_state = files_digest, self._store_time()
            self.error = str(error)

    def _compare_new_work(self) -> None:
        """Look for similar programs in a subprocess, if the work has changed since the last try."""
        run = self._run
        if run.work_digest == self._compared_digest:
            return
        self._compared_digest = run.work_digest
        with contextlib.suppress(UsageError, GraderError):
            course = run.summary.final_mark_inputs.context.course
            self._comparing = Child(runs.find_similar_pairs, course, run.authors())
            self.pairs = self._comparing.outcome()
