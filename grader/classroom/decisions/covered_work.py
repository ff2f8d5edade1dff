"""Records which version of a student's work each of the teacher's decisions is about.

A decision is a row in one of the teacher's CSV files, such as overrides.csv. It *covers* the work
that the teacher could see when they wrote it, and a stored `Note` remembers that work.

A teacher decides while looking at the last run's results. So a new row covers the work that the
last run had. It does not cover new work that arrives in the run that first reads the row.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.classroom.decisions.rows import TIME_KINDS, Decision
from grader.classroom.digests import digest
from grader.classroom.marks import Mark, MarkKey, Notice, WorkId
from grader.classroom.needs_attention import NEEDS_A_TICK
from grader.lms.names import normalise_id

NoteKey = tuple[str, str, str, Fraction | None, str]
"""The first five fields of a `Note`, which identify its decision."""


@dataclass(frozen=True)
class Note:
    """A stored record of which work the teacher had seen when they made one decision.

    It is made when the decision's row in the teacher's CSV files is first read.

    The first five fields identify the decision.
    """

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
    """The normalised `student_id` cell of the row, which names a student or their team."""
    has_row: bool = True
    """Whether the row still existed in the last run.

    The note outlives its row, so that a row that is put back covers the same work as before.
    """
    notices: tuple[str, ...] | None = None
    """The hashes (`Notice.token`) of the notices that the teacher had seen, or None if unknown."""

    @classmethod
    def of(cls, decision: Decision, work: Iterable[WorkId]) -> "Note":
        name = normalise_id(decision.typed_name)
        return cls(*note_key(decision), decision.out_of, tuple(sorted(work)), name)

    @property
    def key(self) -> NoteKey:
        return self.who, self.exercise, self.subject, self.points, self.text


class ShownNotice(NamedTuple):
    """A stored record of one notice about a student that a run showed to the teacher."""

    student_id: str
    token: str


def note_key(decision: Decision) -> NoteKey:
    """Return the values that identify a teacher's decision from one run to the next.

    They are the key of the stored `Note` that says which work the decision was about.
    """
    # A change to an item of the rubric does not show that the teacher has seen any more work.
    points = None if decision.item else decision.points
    content: object = None if decision.item else decision.text.split() or decision.until
    if decision.line:
        content = content, decision.code_file, decision.line
    text = digest(content)[:12] if content else ""
    return decision.who, decision.exercise, decision.subject, points, text


@lru_cache(maxsize=2**16)
def work_token(work: WorkId) -> str:
    """Return a short hash that identifies one version of a student's work.

    When the teacher saves a decision, the review's page sends this back to say which work it
    showed.
    """
    return digest(work)[:16]


def student_key(id: str) -> str:
    """Return `student:ID`, the key under which the teacher's decisions for a student are found."""
    return f"student:{id}"


def group_keys(mark: Mark) -> list[str]:
    """Return the keys of the teacher's decisions that a mark shares with other students' marks.

    They are `group:ID` for its group of programs that fail in the same way, if it is in one, and
    `mistake:ID` for each of its mistakes.
    """
    mistakes = [f"mistake:{each.mistake}".casefold() for each in mark.result.diagnoses]
    return [f"group:{mark.group}", *mistakes] if mark.group else mistakes


class SeenWork:
    """Works out which work the teacher could see when they added a row to their CSV files."""

    def __init__(
        self,
        last: Mapping[MarkKey, Mark],
        attempts: Mapping[MarkKey, Sequence[Mark]],
        unshown: Collection[WorkId] = (),
        notices: Iterable[ShownNotice] = (),
    ) -> None:
        """Take the last run's marks (`last`), and each student's `attempts` in this run.

        `unshown` is the work that came in a run that was interrupted before it wrote its outputs.
        `notices` are those that the last run showed.
        """
        self._notices: dict[str, set[str]] = defaultdict(set)
        for each in notices:
            self._notices[each.student_id].add(each.token)
        self._last = last
        self._attempts = attempts
        self._unshown = set(unshown)

    def for_decision(self, decision: Decision) -> set[WorkId]:
        """Return the work that the teacher could see when they made this new decision."""
        if decision.is_for_group_or_mistake:
            return self._by_group.get((decision.who, decision.exercise), set())
        key = decision.student_id, decision.exercise
        current = {mark.work_id for mark in self._attempts.get(key, ())}
        if key not in self._last:
            return current - self._unshown
        own = {mark.work_id for mark in self._last_marks(key)} - self._unshown
        # The last run may also have shown this student's work under a team, or as unmatched.
        return own | (current & self._shown)

    def notices_for(self, decision: Decision) -> Collection[str] | None:
        """Return the hashes of the notices that the teacher could see when making a new decision.

        Return None if the last run did not have the student, so that this run's notices count.
        """
        if (decision.student_id, decision.exercise) not in self._last:
            return None
        return self._notices.get(decision.student_id, ())

    def _last_marks(self, key: MarkKey) -> Sequence[Mark]:
        """Return a list with the last run's mark for one student and exercise.

        If that mark does not record which work it was for, return this run's attempts instead.
        """
        mark = self._last[key]
        return [mark] if mark.work or not mark.has_work else self._attempts.get(key, ())

    @cached_property
    def _shown(self) -> set[WorkId]:
        return {mark.work_id for mark in self._last.values()} - self._unshown

    @cached_property
    def _by_group(self) -> dict[tuple[str, str], set[WorkId]]:
        """Return the work that the last run showed for each mistake or group of similar failures.

        Each key is `mistake:ID` or `group:ID`, and an exercise id.

        For an exercise that is graded for the first time, this run's work counts as shown.
        """
        graded_before = {exercise for _, exercise in self._last}
        marks = [mark for key in self._last for mark in self._last_marks(key)]
        for (_, exercise), attempts in self._attempts.items():
            if exercise not in graded_before:
                marks += attempts
        found = defaultdict(set)
        for mark in marks:
            if mark.work_id not in self._unshown:
                for who in group_keys(mark):
                    found[who, mark.exercise].add(mark.work_id)
        return found


class Notes:
    """Says which work the teacher had seen when they made each of their decisions.

    For a decision that an earlier run has read, the answer is in a stored `Note`. For a new one,
    `SeenWork` works it out.
    """

    def __init__(
        self,
        stored: Sequence[Note],
        decisions: Iterable[Decision],
        seen: SeenWork,
        tokens_on_page: Callable[[Decision], Collection[str] | None],
    ) -> None:
        """Take the teacher's current decisions, and the stored notes on the work behind each.

        For a decision that the review saved, `tokens_on_page` returns the hashes of the work and of
        the notices that the review's page was showing. For any other decision, it returns None.
        """
        self._stored = {note.key: note for note in stored}
        self._decisions = list(decisions)
        self._seen = seen
        self._tokens_on_page = tokens_on_page
        self._seen_notices: dict[NoteKey, set[str]] = defaultdict(set)
        """The hashes of this run's notices that each decision was found to have seen."""
        self._cache: dict[NoteKey, frozenset[WorkId]] = {}

    def covers(self, decision: Decision, mark: Mark) -> bool:
        """Return whether the teacher had seen this mark's work when they made the decision."""
        return mark.work_id in self._work_of(decision)

    def has_seen(self, decision: Decision, notice: Notice) -> bool:
        """Return whether this notice was shown to the teacher when they made the decision."""
        tokens = self._notices_of(decision)
        if tokens is None and notice.topic not in NEEDS_A_TICK:
            self._seen_notices[note_key(decision)].add(notice.token)
            return True
        return notice.token in (tokens or ())

    def group_points_for_sender(self, mark: Mark) -> list[Decision]:
        """Return the shared points that the teacher gave to any attempt by this student or team.

        These are decisions that give points for a criterion, such as style, to all programs with
        the same failure or mistake. Only those for the mark's exercise are returned. They may be
        for an earlier attempt than the mark's.
        """
        return self._group_points.get((mark.work_id[0], mark.exercise), [])

    def to_store(self) -> list[Note]:
        """Return the notes that tell later runs which work each decision was about.

        There is one for each current decision, and for each whose CSV row was removed. The
        exception is a removed "seen" row, which only says that the teacher has looked at the work.
        Its note is dropped, so that the teacher can write the row again for new work.
        """
        kept = (note for note in self._stored.values() if note.subject != "seen")
        notes = {note.key: replace(note, has_row=False) for note in kept}
        for each in self._decisions:
            key, tokens = note_key(each), self._notices_of(each)
            if tokens is None:
                tokens = self._seen_notices.get(key, ())
            notes[key] = replace(Note.of(each, self._work_of(each)), notices=tuple(sorted(tokens)))
        return list(notes.values())

    def _work_of(self, decision: Decision) -> frozenset[WorkId]:
        if (key := note_key(decision)) not in self._cache:
            self._cache[key] = frozenset(self._find_work(decision, key))
        return self._cache[key]

    def _notices_of(self, decision: Decision) -> Collection[str] | None:
        """Return the hashes of the notices that were shown with a decision, or None if unknown."""
        if decision.is_for_group_or_mistake or decision.kind in TIME_KINDS:
            return ()
        note = self._stored.get(note_key(decision))
        if (tokens := self._tokens_on_page(decision)) is not None:
            return {*tokens, *(note.notices or ())} if note else tokens
        return note.notices if note else self._seen.notices_for(decision)

    def _find_work(self, decision: Decision, key: NoteKey) -> Collection[WorkId]:
        if decision.kind in TIME_KINDS:
            return ()
        note = self._stored.get(key)
        # If the teacher edits the text or points of a row for a group or mistake, the row still
        # covers the same work. The edit does not show that they have read any later work.
        if decision.is_for_group_or_mistake and (note := note or self._edited.get(key[:3])):
            return note.work
        if (tokens := self._tokens_on_page(decision)) is None:
            return note.work if note else self._seen.for_decision(decision)
        # A run may have brought new work while the page still showed the old.
        seen = self._seen.for_decision(decision)
        shown = {work for work in seen if work_token(work) in tokens}
        return shown.union(note.work if note else ())

    @cached_property
    def _edited(self) -> dict[tuple[str, str, str], Note]:
        """Return the notes of decisions whose CSV rows were edited or removed since the last run.

        Each key is a note's `who`, `exercise` and `subject`.
        """
        present = {note_key(each) for each in self._decisions if each.is_for_group_or_mistake}
        gone = (note for key, note in self._stored.items() if note.has_row and key not in present)
        return {note.key[:3]: note for note in gone}

    @cached_property
    def _group_points(self) -> dict[tuple[str, str], list[Decision]]:
        """Return the decisions that give criterion points to all programs that fail alike.

        A criterion is something that is marked by hand, such as style. Each key is the id of a
        student or team whose work the teacher had seen, and an exercise id.
        """
        found = defaultdict(list)
        for decision in self._decisions:
            if decision.is_only_for_seen_work:
                for sender_id in {sender_id for sender_id, _ in self._work_of(decision)}:
                    found[sender_id, decision.exercise].append(decision)
        return found
