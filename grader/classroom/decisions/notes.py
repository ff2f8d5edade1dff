"""What each decision was about when the folder first read its row.

A teacher decides with the last run's results in view. So a new row covers the work that the last
run had, and not the work that comes with the run that first reads the row.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from grader.classroom.decisions.rows import Decision
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, MarkKey, WorkId
from grader.lms.names import plain_id

NoteKey = tuple[str, str, str, Fraction | None, str]


@dataclass(frozen=True)
class Note:
    """The first five fields tell which decision it is for."""

    who: str
    exercise: str
    subject: str
    points: Fraction | None
    text: str
    """A digest of the comment, the reason, or an extension's end."""
    out_of: Fraction | None
    """The maximum that the points were written for."""
    work: tuple[WorkId, ...]
    """The work that the decision covers."""
    name: str = ""
    """What the row called the student or their team."""
    has_row: bool = True
    """Whether the last run read the row. A row that comes back is about the same work again."""

    @classmethod
    def of(cls, decision: Decision, work: Iterable[WorkId]) -> "Note":
        name = plain_id(decision.typed_name)
        return cls(*key_of(decision), decision.out_of, tuple(sorted(work)), name)

    @property
    def key(self) -> NoteKey:
        return self.who, self.exercise, self.subject, self.points, self.text


def key_of(decision: Decision) -> NoteKey:
    said = decision.text.split() or decision.until
    text = digest(said)[:12] if said else ""
    return decision.who, decision.exercise, decision.subject, decision.points, text


def token_of(work: WorkId) -> str:
    """A short name for some work, by which a page says what it has shown."""
    return digest(work)[:16]


def student_key(id: str) -> str:
    return f"student:{id}"


def groups_of(mark: Mark) -> list[str]:
    """The names under which a row for many reaches this mark: its group, then its mistakes."""
    mistakes = [f"mistake:{each.mistake}".casefold() for each in mark.result.diagnoses]
    return [f"group:{mark.group}", *mistakes] if mark.group else mistakes


class SeenWork:
    """The work that a teacher can have had in view when they wrote a new row."""

    def __init__(
        self,
        last: Mapping[MarkKey, Mark],
        attempts: Mapping[MarkKey, Sequence[Mark]],
        unshown: Collection[WorkId] = (),
    ) -> None:
        """`last` are the last run's marks, and `attempts` are each student's in this run.

        `unshown` is work that came in a run that was cut short before it wrote its outputs.
        """
        self._last, self._attempts, self._unshown = last, attempts, set(unshown)

    def by(self, decision: Decision) -> set[WorkId]:
        if decision.is_for_many:
            return self._of_groups.get((decision.who, decision.exercise), set())
        key = decision.who.partition(":")[2], decision.exercise
        now = {mark.work_id for mark in self._attempts.get(key, ())}
        if key not in self._last:
            return now - self._unshown
        # The last run may have shown this student's work under a team, or as unmatched.
        return ({mark.work_id for mark in self._as_last_run(key)} - self._unshown) | (
            now & self._shown
        )

    def _as_last_run(self, key: MarkKey) -> Sequence[Mark]:
        """If the folder does not know which work it had, it is taken to be the present work."""
        mark = self._last[key]
        return [mark] if mark.work or not mark.has_work else self._attempts.get(key, ())

    @cached_property
    def _shown(self) -> set[WorkId]:
        return {mark.work_id for mark in self._last.values()} - self._unshown

    @cached_property
    def _of_groups(self) -> dict[tuple[str, str], set[WorkId]]:
        """Rows that are written before an exercise's first run are for the work of that run."""
        known = {exercise for _, exercise in self._last}
        marks = [mark for key in self._last for mark in self._as_last_run(key)]
        marks += (m for key, own in self._attempts.items() if key[1] not in known for m in own)
        found = defaultdict(set)
        for mark in (each for each in marks if each.work_id not in self._unshown):
            for who in groups_of(mark):
                found[who, mark.exercise].add(mark.work_id)
        return found


class Notes:
    """The stored notes, together with a new one for each decision that has none."""

    def __init__(
        self,
        stored: Sequence[Note],
        decisions: Iterable[Decision],
        seen: SeenWork,
        on_page: Callable[[Decision], Collection[str] | None],
    ) -> None:
        """For a row that the review saved, `on_page` gives the tokens of the work in view."""
        self._stored, self._decisions = {note.key: note for note in stored}, list(decisions)
        self._seen, self._on_page = seen, on_page
        self._work: dict[NoteKey, frozenset[WorkId]] = {}

    def covers(self, decision: Decision, mark: Mark) -> bool:
        return mark.work_id in self._work_of(decision)

    def staying_with(self, mark: Mark) -> list[Decision]:
        """The points for many that were given to any of this sender's work for the exercise."""
        return self._staying.get((mark.work_id[0], mark.exercise), [])

    def to_store(self) -> list[Note]:
        """A "seen" row is forgotten once it is removed, so that it can be written anew."""
        kept = (note for note in self._stored.values() if note.subject != "seen")
        notes = {note.key: replace(note, has_row=False) for note in kept}
        notes |= {key_of(each): Note.of(each, self._work_of(each)) for each in self._decisions}
        return list(notes.values())

    def _work_of(self, decision: Decision) -> frozenset[WorkId]:
        if (key := key_of(decision)) not in self._work:
            self._work[key] = frozenset(self._find_work(decision, key))
        return self._work[key]

    def _find_work(self, decision: Decision, key: NoteKey) -> Collection[WorkId]:
        if decision.kind == "extension":
            return ()
        note = self._stored.get(key)
        # To reword a row for many, or change its points, is not to read their later work.
        if decision.is_for_many and (note := note or self._edited.get(key[:3])):
            return note.work
        if (tokens := self._on_page(decision)) is None:
            return note.work if note else self._seen.by(decision)
        # A run may have brought new work while the page still showed the old.
        shown = {work for work in self._seen.by(decision) if token_of(work) in tokens}
        return shown.union(note.work if note else ())

    @cached_property
    def _edited(self) -> dict[tuple[str, str, str], Note]:
        """The notes whose rows have gone since the last run, by whom and what they were about."""
        present = {key_of(each) for each in self._decisions if each.is_for_many}
        gone = (note for key, note in self._stored.items() if note.has_row and key not in present)
        return {note.key[:3]: note for note in gone}

    @cached_property
    def _staying(self) -> dict[tuple[str, str], list[Decision]]:
        found = defaultdict(list)
        for decision in (each for each in self._decisions if each.stays_with_its_work):
            for sender_id in {sender_id for sender_id, _ in self._work_of(decision)}:
                found[sender_id, decision.exercise].append(decision)
        return found
