"""All that a marks folder remembers, read from its store and written back in one step."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.classroom.decisions.notes import Note, student_key
from grader.classroom.filling import KnownCell
from grader.classroom.marks import Change, Mark, MarkKey, Notice, WorkId
from grader.classroom.record import backup, recovery
from grader.classroom.record.assignment import Assignment
from grader.classroom.record.changes import changes
from grader.classroom.record.migration import migrate
from grader.classroom.record.store import NAME, Store, open_copy, open_store
from grader.classroom.record.teams import KnownTeam
from grader.classroom.record.work import KeptWork
from grader.lms.downloads import Sender


def open_marks_store(out: Path, must_be_new: bool = False) -> AbstractContextManager[Store]:
    """If the folder has no store, this is an empty one in memory, unless it `must_be_new`."""
    path = out / NAME if must_be_new or os.path.exists(out / NAME) else None
    return open_store(path, migrate, must_be_new)


def read_history(out: Path) -> "History":
    """For a command that changes nothing in the folder."""
    path = out / NAME
    with open_copy(path, migrate) if os.path.exists(path) else open_store(None, migrate) as store:
        return History.read(store, out)


@dataclass(frozen=True)
class LastRun:
    decisions: str = ""
    """A digest of the teacher's files, as the run read them."""
    told: int = 0
    """How many of the changes have been reported. A run that is killed leaves some unreported."""
    unshown: tuple[WorkId, ...] = ()
    """Likewise, the work that no output has shown yet."""
    download: str = ""
    system: str = ""
    ignored: tuple[str, ...] = ()
    present: tuple[tuple[str, str], ...] = ()
    """The sender's id and the digest of each attempt in that download."""
    with_lines: bool = True
    unconfined: bool = False
    """Whether --unconfined was given. A run without a download reuses this and `with_lines`."""


@dataclass
class History:
    assignment: Assignment
    marks: dict[MarkKey, Mark]
    """The summary of each mark, as the last run left it."""
    changes: list[Change]
    work: KeptWork
    notes: list[Note]
    teams: list[KnownTeam]
    cells: list[KnownCell]
    last_run: LastRun
    has_forgotten: bool = False
    """Whether this run has dropped some work, of which no trace may stay in the store."""
    _forgotten: set[str] = field(default_factory=set)
    """The senders whose marks do not stand without their work."""

    @classmethod
    def read(cls, store: Store, out: Path) -> "History":
        """Whatever the store lacks, or holds damaged, is taken from the outputs."""
        marks, changes = store.recall("marks", Mark), store.recall("changes", Change)
        notes, cells = store.recall("notes", Note), store.recall("cells", KnownCell)
        work, assignments = KeptWork(store), store.recall("assignment", Assignment)
        teams = store.recall("teams", KnownTeam)
        if not marks or store.has_damage:
            saved = backup.read(out)
            marks = [*recovery.marks_in(out, saved.origins), *marks]
            changes = list(dict.fromkeys([*recovery.changes_in(out), *changes]))
            notes = list({note.key: note for note in (*saved.notes, *notes)}.values())
            teams = teams or list(saved.teams)
            cells = cells or recovery.cells_in(out)
        return cls(
            assignments[0] if assignments else recovery.assignment_in(out, marks),
            {mark.key: mark for mark in marks},
            changes,
            work,
            notes,
            teams,
            cells,
            next(iter(store.recall("last run", LastRun)), LastRun(told=len(changes))),
        )

    def forget(self, names: Iterable[str]) -> Iterator[Notice]:
        for name in names:
            if problem := self._forget(name):
                yield Notice("kept", f'"{name}" was not forgotten: {problem}')
            else:
                self.has_forgotten = True

    def with_work(self) -> dict[tuple[str, str], Mark]:
        """The marks that stand if their work is not at hand, by the sender's id and exercise."""
        exercises = set(self.assignment.ids)
        return {
            (mark.sender.id, mark.exercise): mark
            for mark in self.marks.values()
            if mark.sender and mark.has_work and mark.exercise in exercises
            if self._forgotten.isdisjoint(mark.sender.ids)
        }

    def senders(self) -> list[Sender]:
        found = (mark.sender for mark in self.with_work().values())
        return list({sender.id: sender for sender in found if sender}.values())

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """Let each student's marks and notes follow them to their present id."""
        for key in [key for key in self.marks if key[0] in new_ids]:
            if (new_key := (new_ids[key[0]], key[1])) not in self.marks:
                mark = self.marks.pop(key)
                self.marks[new_key] = replace(mark, student=replace(mark.student, id=new_key[0]))
        whos = {student_key(old): student_key(new) for old, new in new_ids.items()}
        self.notes = [replace(n, who=whos[n.who]) if n.who in whos else n for n in self.notes]

    def advance(self, marks: Iterable[Mark], run: LastRun) -> list[Change]:
        """Take on a run's marks. Gives the changes, with those of any run that was cut short."""
        now = {mark.key: mark.summary() for mark in marks}
        shown = {mark.work_id for mark in self.marks.values()} - set(self.last_run.unshown)
        unshown = {mark.work_id for mark in now.values() if mark.has_work} - shown
        self.changes += changes(self.marks, now)
        self.marks = now
        self.last_run = replace(run, told=self.last_run.told, unshown=tuple(sorted(unshown)))
        return self.changes[self.last_run.told :]

    def save(self, store: Store, gradebook: bytes | None) -> None:
        self.work.save(store, other_files=[gradebook] if gradebook else [])
        store.remember("assignment", [self.assignment])
        store.remember("marks", self.marks.values())
        store.remember("changes", self.changes)
        store.remember("notes", self.notes)
        store.remember("teams", self.teams)
        store.remember("cells", self.cells)
        store.remember("last run", [self.last_run])
        store.commit()

    def note_outputs_written(self, store: Store) -> None:
        store.remember("last run", [replace(self.last_run, told=len(self.changes), unshown=())])
        store.commit()

    def _forget(self, name: str) -> str:
        """Forget a student, team, exercise, column or download. Gives the reason if it cannot."""
        marks = [mark for mark in self.marks.values() if mark.student.id == name]
        if marks and marks[0].sender and name not in marks[0].sender.ids:
            team = marks[0].student.team
            return f'their work is the team\'s. To drop that, give --forget "{team}".'
        marks = marks or [mark for mark in self.marks.values() if mark.student.team == name != ""]
        ids = {id for mark in marks if mark.sender for id in mark.sender.ids} or {name}
        if self.work.forget(ids) or marks:
            self._forgotten |= ids
        elif (rest := self.assignment.without(name)) != self.assignment:
            self.assignment = rest
            headings = {each.heading for each in rest.columns}
            self.cells = [each for each in self.cells if each.column in headings]
            if not rest.exercises:  # The work was for those, and is not for what comes next.
                self.work.forget_all()
        elif ids := self.work.forget_download(name):
            self._forgotten |= ids
        else:
            return (
                "this folder knows no student, team, download, exercise or column of that very "
                f"name. Its exercises are: {', '.join(self.assignment.ids)}."
            )
        return ""
