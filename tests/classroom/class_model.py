"""A small model of what each gradebook cell should hold, for `test_sequences.py`.

It is written from the docs, and uses none of Plygrade's code.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from fake_lms import STUDENTS

SCORES = {"right": 10, "also right": 10, "half": 5, "also half": 5, "most": Fraction(15, 2)}
"""The score of each sample program. Programs with the same lost points are in one group."""


class Row(NamedTuple):
    """One row in the teacher's CSV files."""

    kind: str
    """One of "style", "further" (points added to the score), "override" and "extension"."""
    level: str
    """Whom the row is for: a "student", a "team" or a "group"."""
    target: object
    """A student, the student that a team's work is filed under, or a group's score."""
    value: int

    @property
    def subject(self):
        """Return what the row decides, and for whom. Only one row can exist for each subject."""
        return self[:3]


@dataclass
class Pack:
    """One marker's pack."""

    path: object
    work: dict
    """The owner and program of the work in it, by student."""
    aliases: dict
    has_style: set
    """The students who had points for style when it was made. The marker leaves those alone."""
    item: list
    """The points that the rubric's one item has in the pack. Several are a conflict."""
    rows: dict = field(default_factory=dict)
    """The points of the marker's rows, by their kind ("style" or "item") and their student."""
    merged_rows: dict = field(default_factory=dict)
    merged_item: list = field(default_factory=list)
    """These two are `rows` and `item` as of the last merge."""
    old_copy: object = None
    """The path of a copy that is older than the last merged state."""


class Expected(NamedTuple):
    """What one student's gradebook cell should hold after a run."""

    share: Fraction | None
    """The score as a share of the column's maximum, or None if the cell must be left unchanged."""
    may_wait: bool = False
    """Whether it is also acceptable to leave the cell unchanged for now."""
    must_be_listed: bool = False
    """Whether the student must be in the "Needs attention" list."""


@dataclass
class Model:
    """The state of a marks folder, as the docs describe it."""

    lms: object
    policy: dict = field(default_factory=dict)
    known: dict = field(default_factory=lambda: {student: [] for student in STUDENTS})
    """The attempts that have come in a download, by their owner, the oldest first."""
    rows: dict = field(default_factory=dict)
    """The rows that the teacher's CSV files have now, by their subject."""
    edits: dict = field(default_factory=dict)
    """Each row that the review has added (True) or removed (False)."""
    exported: dict = field(default_factory=dict)
    """For each student: their last hand-in, and any extension, according to Moodle's worksheet."""
    shown: set = field(default_factory=set)
    """The owner and program of each mark that the last run showed."""
    shown_maximum: int | None = None
    covered: dict = field(default_factory=dict)
    """The work that each row for a group is about."""
    written_for: dict = field(default_factory=dict)
    """The maximum that each student's override was written for, by the student and row."""
    last_read: dict = field(default_factory=dict)
    unsure: set = field(default_factory=set)
    """The rows for groups where Plygrade may hold back more marks than this model does."""

    packs: list = field(default_factory=list)
    item: list = field(default_factory=lambda: [Fraction(-1, 10)])
    """The points of the rubric's one item. Several are a conflict."""

    @property
    def maximum(self):
        return 12 if self.policy.get("by_hand") else 10

    @property
    def lost(self):
        """Return the rows that the review added or removed, and whose edit the files have lost."""
        return [row for row, is_added in self.edits.items() if self._has(row) != is_added]

    def _has(self, row):
        return self.rows.get(row.subject) == row

    def decide(self, subject, row, in_review):
        """Replace the row on a subject with `row`, or remove it if `row` is None."""
        old = self.rows.pop(subject, None)
        if in_review and old != row:
            if row:
                lost_rivals = [e for e in self.lost if e.subject == subject and self.edits[e]]
                self.edits = {e: added for e, added in self.edits.items() if e not in lost_rivals}
            self.edits |= {each: each is row for each in (old, row) if each}
        if row:
            self.rows[subject] = row

    def restore_edits(self):
        for row in sorted(self.lost, key=self.edits.get):
            if self.edits[row] or self._has(row):
                self.decide(row.subject, row if self.edits[row] else None, in_review=True)

    def drop_edits(self):
        self.edits = {row: added for row, added in self.edits.items() if row not in self.lost}

    def take_in(self, attempts):
        """Add the attempts of a download to the known ones."""
        for owner, own in attempts.items():
            self.known[owner] = sorted({*self.known[owner], *own}, key=lambda each: each.serial)

    def unshared(self):
        """Return the owner and program of the work that no marker has, by student."""
        latest = {student: work for pack in self.packs for student, work in pack.work.items()}
        counted = {student: self._counted_work(student) for student in STUDENTS}
        return {s: work for s, work in counted.items() if work and latest.get(s) != work}

    def merge(self, pack):
        # A new row is left out if the student's work has been forgotten.
        pack.merged_rows = {
            (kind, student): value
            for (kind, student), value in pack.rows.items()
            if self.counted(student) or pack.merged_rows.get((kind, student)) == value
        }
        if pack.item != pack.merged_item:
            self.item = [each for each in self.item if each not in pack.merged_item] + pack.item
            pack.merged_item = pack.item

    def from_markers(self, kind, student):
        """Return the points and the work of each merged row of this kind for a student."""
        packs = (pack for pack in self.packs if (kind, student) in pack.merged_rows)
        return [(pack.merged_rows[kind, student], pack.work[student]) for pack in packs]

    def _counted_work(self, student):
        attempt = self.counted(student)
        return attempt and (self.lms.owner_of(student), attempt.program)

    def note_run(self):
        """Record that a run has read the teacher's rows, and has shown its marks."""
        for row in self.rows.values():
            if row.level == "group" and row not in self.covered:
                if edited := self.last_read.get(row.subject):
                    self.covered[row] = self.covered[edited]
                    if edited in self.unsure:
                        self.unsure.add(row)
                else:
                    self.covered[row] = {w for w in self.shown if SCORES[w[1]] == row.target}
            if row[:2] == ("style", "student") and row not in self.covered:
                self.covered[row] = {w for w in self.shown if w[0] == self.lms.owner_of(row.target)}
            for student in (s for s in STUDENTS if row.kind == "override" and self.reaches(row, s)):
                choices = [self.shown_maximum, self.maximum]
                self.written_for.setdefault((student, row.value), next(filter(None, choices)))
        self.last_read, self.shown_maximum = dict(self.rows), self.maximum
        counted = {student: self.counted(student) for student in STUDENTS}
        self.shown = {(self.lms.owner_of(s), each.program) for s, each in counted.items() if each}

    def reaches(self, row, student):
        """Return whether a row applies to a student."""
        if row.level == "group":
            return bool(work := self.counted(student)) and SCORES[work.program] == row.target
        if row.level == "team":  # The folder knows a team only by its work.
            return self.lms.owner_of(student) == row.target and bool(self.known[row.target])
        return student == row.target

    def counted(self, student):
        """Return the attempt that counts. Of several with the same code, it is the first."""
        attempts = self.known[self.lms.owner_of(student)]
        firsts = {each.program: each for each in reversed(attempts)}
        latest_first = [firsts[each.program] for each in reversed(attempts)]
        if self.policy.get("attempts") != "best":
            return next(iter(latest_first), None)
        return max(
            latest_first, key=lambda e: SCORES[e.program] * self._kept(student, e), default=None
        )

    def _kept(self, student, attempt):
        """Return the share of the score that is left after the late penalty."""
        is_extended = self._nearest("extension", student) or self.exported.get(student, (0, 0))[1]
        is_late = attempt.is_late and self.lms.has_lateness and not is_extended
        return 1 - Fraction(self.policy.get("penalty_percent", 0), 100) if is_late else 1

    def _nearest(self, kind, student):
        """Return the student's own row of this kind, else their team's row, else None."""
        rows = [row for row in self.rows.values() if row.kind == kind and row.level != "group"]
        own = [row for row in rows if self.reaches(row, student)]
        return min(own, key=lambda row: row.level == "team", default=None)

    def expected(self, student):
        """Return what the student's gradebook cell should hold now, or None if that is open."""
        if any(self.reaches(row, student) for row in self.lost):
            return Expected(None, must_be_listed=True)
        if override := self._nearest("override", student):
            if self.written_for[student, override.value] != self.maximum:
                return Expected(None, must_be_listed=True)
            return Expected(Fraction(override.value, self.maximum))
        attempt, style = self.counted(student), self._nearest("style", student)
        may_wait = self._worksheet_is_ahead(student)
        has_item = bool(self.from_markers("item", student))
        if attempt is None and (has_item or self.from_markers("style", student)):
            return None  # The work was forgotten, and the id in the marker's rows may be gone too.
        if has_item and len(self.item) > 1:
            return Expected(None, must_be_listed=True)
        if rivals := self.from_markers("style", student):
            values, is_sure = self._points_for_style(student, style, rivals)
            if len(values) > 1:
                return Expected(None, must_be_listed=True) if is_sure else None
            style, may_wait = Row("style", "student", student, *values), may_wait or not is_sure
        if attempt is None:
            has_stray_row = any(
                row.level == "team" and not self.known[row.target] for row in self.rows.values()
            )
            if style:
                return Expected(Fraction(style.value, self.maximum), may_wait or has_stray_row)
            is_zero = self.policy.get("missing") == "zero"
            return Expected(Fraction(0) if is_zero else None, may_wait or has_stray_row)

        work, score = (self.lms.owner_of(student), attempt.program), SCORES[attempt.program]
        for_group = self.rows.get(("style", "group", score))
        if style is None and for_group and work in self.covered[for_group]:
            style, may_wait = for_group, may_wait or for_group in self.unsure
        if style is None and self.policy.get("by_hand"):
            return Expected(None, must_be_listed=True)
        further = self.rows.get(("further", "group", score))
        is_unseen = bool(further) and work not in self.covered[further]
        score += sum(row.value for row in (style, further) if row)
        score += self.item[0] if has_item else 0
        has_own_row = bool(self._nearest("style", student) or rivals or has_item)
        share = Fraction(score) * self._kept(student, attempt) / self.maximum
        return Expected(share, may_wait, is_unseen and not has_own_row)

    def _points_for_style(self, student, teachers_row, rivals):
        """Return the points that compete for a student's style, and whether that is certain.

        Points that were given to the current work win over those for earlier work.
        """
        work, is_sure = self._counted_work(student), True
        rivals = [(value, seen == work) for value, seen in rivals]
        if teachers_row and teachers_row.level == "student":
            is_sure = teachers_row not in self.unsure
            rivals.append((teachers_row.value, is_sure and work in self.covered[teachers_row]))
        for_this_work = {value for value, is_for_it in rivals if is_for_it}
        return for_this_work or {value for value, _ in rivals}, is_sure

    def _worksheet_is_ahead(self, student):
        """Return whether Moodle's worksheet has a later time than any new files that were seen."""
        last, _ = self.exported.get(self.lms.owner_of(student), (None, False))
        known = self.known[self.lms.owner_of(student)]
        is_resent = last in known and last.program in [each.program for each in known[:-1]]
        return bool(last) and (last not in known or is_resent)
