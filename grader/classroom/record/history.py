"""All that a marks folder remembers, read from its store and written back in one step."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader import writing
from grader.classroom.decisions.overrides import KnownOverride
from grader.classroom.filling import KnownCell
from grader.classroom.marks import Change, Notice
from grader.classroom.record import marks
from grader.classroom.record import recovery as outputs
from grader.classroom.record.assignment import Assignment
from grader.classroom.record.marks import MarkKey, PastMark
from grader.classroom.record.store import Store
from grader.classroom.record.work import KeptAttempt, KeptWork
from grader.lms.downloads import Student


@dataclass(frozen=True)
class LastRun:
    decisions: str = ""
    """A digest of the teacher's files, as the run read them."""
    told: int = 0
    """How many of the changes have been reported. A run that is killed leaves some unreported."""
    download: str = ""
    system: str = ""
    ignored: tuple[str, ...] = ()
    present: tuple[tuple[str, str], ...] = ()
    """The student's id and the digest of each attempt in that download."""
    with_lines: bool = True
    unconfined: bool = False
    """Whether --unconfined was given. A run without a download reuses this and `with_lines`."""


@dataclass
class History:
    assignment: Assignment
    marks: dict[MarkKey, PastMark]
    changes: list[Change]
    work: KeptWork
    overrides: list[KnownOverride] = field(default_factory=list)
    cells: list[KnownCell] = field(default_factory=list)
    last_run: LastRun = field(default_factory=LastRun)
    _forgotten: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, store: Store, out: Path) -> "History":
        """Whatever the store lacks, or holds damaged, is taken from the outputs."""
        past, changes = store.recall("marks", PastMark), store.recall("changes", Change)
        if not past or store.has_damage:
            past = [*outputs.marks_in(out), *past]
            changes = list(dict.fromkeys([*outputs.changes_in(out), *changes]))
        kept = store.recall("assignment", Assignment)
        return cls(
            kept[0] if kept else outputs.assignment_in(out, past),
            {mark.key: mark for mark in past},
            changes,
            KeptWork(store.recall("attempts", KeptAttempt), store.file),
            store.recall("overrides", KnownOverride),
            store.recall("cells", KnownCell),
            next(iter(store.recall("last run", LastRun)), LastRun(told=len(changes))),
        )

    def forget(self, names: Iterable[str]) -> Iterator[Notice]:
        for name in names:
            if self.work.forget(name) | any(m.owner.id == name for m in self.marks.values()):
                self._forgotten.add(name)
            elif (rest := self.assignment.without(name)) != self.assignment:
                self.assignment = rest
                self.cells = [
                    c for c in self.cells if c.column in [e.heading for e in rest.columns]
                ]
                if not rest.exercises:  # The work was for those, and is not for what comes next.
                    self.work.forget_all()
            elif students := self.work.forget_download(name):
                self._forgotten |= students
            else:
                what = "no student, download, exercise or column of that very name"
                yield Notice("kept", f'"{name}" was not forgotten: this folder knows {what}.')

    def with_work(self) -> dict[tuple[str, str], PastMark]:
        """The marks that stand if their work is not at hand, by its owner's id and the exercise."""
        return {
            (mark.owner.id, mark.exercise): mark
            for mark in self.marks.values()
            if mark.has_work and mark.owner.id not in self._forgotten
            if mark.exercise in self.assignment.ids
        }

    def owners(self) -> list[Student]:
        return list({id: mark.owner for (id, _), mark in self.with_work().items()}.values())

    def advance(self, now: Mapping[MarkKey, PastMark]) -> list[Change]:
        """Take on the new marks. Gives the changes, with those of any run that was cut short."""
        self.changes += marks.changes(self.marks, now)
        self.marks = dict(now)
        return self.changes[self.last_run.told :]

    def save(self, store: Store, gradebook: bytes | None) -> None:
        files = {file.digest for attempt in self.work.attempts for file in attempt.files}
        saved = store.file_digests()
        store.save_files(self.work.unsaved(saved))
        if gradebook is not None:
            files.add(key := writing.digest(gradebook))
            store.save_files([(key, gradebook)])
        store.drop_files(saved - files)
        store.remember("assignment", [self.assignment])
        store.remember("marks", self.marks.values())
        store.remember("changes", self.changes)
        store.remember("attempts", self.work.attempts)
        store.remember("overrides", self.overrides)
        store.remember("cells", self.cells)
        store.remember("last run", [self.last_run])
        store.commit()

    def note_told(self, store: Store) -> None:
        store.remember("last run", [replace(self.last_run, told=len(self.changes))])
        store.commit()
