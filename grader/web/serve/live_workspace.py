"""A student's folder while it is served. Each exercise is graded whenever its work is saved."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError, UsageError
from grader.results import Progress, Result, TimeOut
from grader.student import saves
from grader.web.children import Child
from grader.web.serve import jobs

T = TypeVar("T")
_MOST_AT_ONCE = 2
"""The most gradings that run at once, as when a whole folder is copied in."""


@dataclass(frozen=True)
class Grading:
    """The latest for one exercise. While it runs, `result` may still be that of the one before."""

    number: int = 0
    is_running: bool = False
    is_current: bool = False
    result: Result | None = None
    fault: str = ""
    time: str = field(default_factory=lambda: datetime.now().strftime("%H:%M:%S"))
    time_out: TimeOut | None = None
    """The first one, while the other checks are still running."""


class LiveWorkspace:
    def __init__(self, course: Course) -> None:
        """Raises UsageError if there is no work here."""
        self.course = course
        self._exercises: dict[str, tuple[object, Exercise]] = {}
        self._stamps = {id: saves.stamp(self.exercise(id)) for id in course.ids}
        if not any(self._stamps.values()):
            raise UsageError(saves.NO_WORK)
        self._gradings: dict[str, Grading] = {}
        self._lessons: dict[str, tuple[object, list[dict[str, object]]]] = {}
        self._children: dict[tuple[str, object], Child[Any]] = {}
        self._changing, self._is_closing = threading.RLock(), threading.Event()
        self._places = threading.Semaphore(_MOST_AT_ONCE)

    def __enter__(self) -> "LiveWorkspace":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._changing:
            self._is_closing.set()
            children = list(self._children.values())
        for child in children:
            child.stop()

    def exercise(self, id: str) -> Exercise:
        """It is read anew once its files change, as they do when a handout is updated."""
        stamp = saves.of_files((self.course.root / "exercises" / id).glob("*.*"))
        if self._exercises.get(id, (None,))[0] != stamp:
            self._exercises[id] = stamp, Exercise.load(self.course.root, id)
        return self._exercises[id][1]

    def lesson(self, id: str) -> list[dict[str, object]]:
        stamp = saves.of_files([self.exercise(id).lesson])
        if self._lessons.get(id, (None,))[0] != stamp:
            self._lessons[id] = stamp, self.run(object(), jobs.lesson, id) if stamp else []
        return self._lessons[id][1]

    def run(self, purpose: object, job: Callable[..., T], id: str, *args: object) -> T:
        """An earlier job with the same purpose is stopped: nobody waits for it any longer."""
        with self._child(purpose, job, id, *args) as child:
            return child.outcome()

    @contextlib.contextmanager
    def _child(
        self, purpose: object, job: Callable[..., T], id: str, *args: object
    ) -> Iterator[Child[T]]:
        with self._changing:
            if self._is_closing.is_set():
                raise UsageError("`grade serve` is ending.")
            self._stop(purpose, id)
            child = self._children[id, purpose] = Child(job, self.course, id, *args)
        try:
            yield child
        finally:
            with self._changing:
                if self._children.get((id, purpose)) is child:
                    del self._children[id, purpose]

    def _stop(self, purpose: object, id: str) -> None:
        if child := self._children.get((id, purpose)):
            child.stop()

    def grading(self, id: str) -> Grading:
        """The latest grading of an exercise. The first call starts one."""
        with self._changing:
            if id not in self._gradings:
                self.grade(id)
            return self._gradings[id]

    def grade(self, id: str) -> None:
        with self._changing:
            last = self._gradings.get(id, Grading())
            self._gradings[id] = Grading(last.number + 1, True, False, last.result)
            self._stop("grade", id)
        threading.Thread(target=self._grade, args=(id, last.number + 1), daemon=True).start()

    def _grade(self, id: str, number: int) -> None:
        def note(result: Result | None, is_running: bool = True, fault: str = "") -> None:
            with self._changing:
                if self._gradings[id].number == number:
                    self._gradings[id] = Grading(number, is_running, True, result, fault)

        def note_progress(news: Progress) -> None:
            with self._changing:
                if isinstance(news, Result):
                    note(news)
                elif self._gradings[id].number == number:
                    self._gradings[id] = replace(self._gradings[id], time_out=news)

        try:
            with self._places, contextlib.ExitStack() as stack:
                with self._changing:
                    if self._gradings[id].number != number:
                        return
                    child = stack.enter_context(self._child("grade", jobs.grade, id))
                note(child.outcome(note_progress), False)
        except (UsageError, GraderError) as error:
            note(None, False, str(error))

    def _watch(self) -> None:
        """A save counts once the files have been still for a moment."""
        seen = dict(self._stamps)
        while not self._is_closing.wait(saves.POLL_SECONDS):
            for id in self._stamps:
                with contextlib.suppress(UsageError, OSError):  # The page says what is wrong.
                    before, seen[id] = seen[id], saves.stamp(self.exercise(id))
                    if before == seen[id] != self._stamps[id]:
                        self._stamps[id] = before
                        self.grade(id)
