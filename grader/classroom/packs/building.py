"""Makes the files of one pack, and the record of it that the marks folder keeps."""

import json
import re
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader import writing
from grader.classroom import stored_json
from grader.classroom.decisions.covered_work import Note, student_key
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    EDITS,
    HEADINGS,
    RUBRIC,
    Cells,
    RowChange,
    TeacherFiles,
)
from grader.classroom.decisions.rows import Decision
from grader.classroom.handed_in.files import HandedIn, MarkFiles
from grader.classroom.marks import Mark, Student, WorkId
from grader.classroom.outputs import folder, grades
from grader.classroom.packs import contents as pack_format
from grader.classroom.packs.anonymity import Hide, NameHider, hide_in_file, hide_in_result
from grader.classroom.packs.contents import PackContents, PackedFiles
from grader.classroom.packs.moving_rows import RowUses, by_target, groups_outside, note_for
from grader.classroom.packs.opening import inputs_of, marker_files
from grader.classroom.packs.returned import state_of
from grader.classroom.record.packs import PackedWork, PackRecord, SharedRow
from grader.classroom.record.work import KeptFile
from grader.classroom.scores.current import CurrentMarks
from grader.course.languages.source import Rejected
from grader.course.submissions.files import File
from grader.lms.downloads import Sender
from grader.lms.tables import escape_formula, unescape_formula
from grader.points import rounded_signed
from grader.reports.wording import base_name
from grader.results import Result

_README = Path(__file__).with_name("README.txt")
_CONSONANTS = "bcdfghjkmnpqrstvwxz"
"""The letters of random ids. Without vowels and digits, they spell no name or student number."""
_ALIAS_LENGTH, _PACK_ID_LENGTH = 5, 24
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,5}$")


@dataclass(frozen=True)
class ClassToSplit:
    """What all the packs of one split are made from."""

    current: CurrentMarks
    blanks: dict[str, Result]
    handed_in: HandedIn
    given_names: Collection[str]
    """The names of the files that students were given. Such a name says nothing about a student."""
    hider: NameHider | None
    """The object that hides names, or None if the packs are not anonymous."""
    aliases: dict[str, str]
    """The alias of each student who has been in an anonymous pack, by their id."""


def _random_word(length: int) -> str:
    return "".join(secrets.choice(_CONSONANTS) for _ in range(length))


def _unchanged(text: str) -> str:
    return text


class PackBuilder:
    """Builds the pack of one marker. Take all of `files()` first, which then sets `record`."""

    def __init__(self, source: ClassToSplit, marker: str, marks: Sequence[Mark]) -> None:
        self._source, self._marker = source, marker
        self._current = source.current
        self._ids = self._choose_ids(marks)
        # Sorted by their ids in the pack, so that the order does not give anonymous students away.
        self._marks = sorted(marks, key=lambda each: (self._ids[each.student.id], each.exercise))
        self._teams: dict[str, str] = {}
        """The name of each team in the pack, by the id under which its work came."""
        self._by_sender: dict[str, list[Mark]] = {}
        for mark in self._marks:
            self._by_sender.setdefault(mark.work_id[0], []).append(mark)
            if mark.student.team:
                alias = f"team-{_random_word(_ALIAS_LENGTH)}"
                self._teams.setdefault(
                    mark.work_id[0], alias if source.hider else mark.student.team
                )
        self._numbers: dict[str, str] = {}
        """The number of each file in the pack, by a digest of its contents."""
        self._packed: dict[tuple[str, str], tuple[Mark, PackedWork]] = {}
        """Each mark as the pack has it, and the record of it, by the real mark's key."""
        self.record: PackRecord

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and the contents of each file of the pack."""
        listed: dict[str, PackedFiles] = {}
        keys: dict[tuple[WorkId, str], str] = {}
        for mark in self._marks:
            files = self._source.handed_in.files(mark)
            names = self._choose_file_names(files, self._hider([mark]))
            hide = self._hider([mark], {base_name(old): new for old, new in names.items()} | names)
            kept = []
            for file in files.all:
                described, data = self._pack_file(file, names.get(file.path, file.path), hide)
                kept.append(described)
                if data is not None:
                    yield f"{pack_format.WORK}/{described.digest}", data
            # The members of a team have the same work, and so they get the same key.
            key = keys.setdefault((mark.work_id, mark.exercise), str(len(keys) + 1))
            listed[key] = PackedFiles(tuple(e.path for e in kept[: len(files.graded)]), tuple(kept))
            self._packed[mark.key] = (
                self._pack_mark(mark, key, hide),
                self._work_record(mark, names),
            )
        yield from self._lists(listed)

    def _lists(self, listed: Mapping[str, PackedFiles]) -> Iterator[tuple[str, bytes]]:
        """Yield the pack's files other than the students' own, and set `record`."""
        rows, notes, fixed = self._shared_rows()
        items = self._shared_items()
        contents = PackContents(
            pack_format.FORMAT,
            _random_word(_PACK_ID_LENGTH),
            self._marker,
            self._source.hider is not None,
            tuple(self._current.policy.context.course.ids),
            self._source.blanks,
            self._policy(),
            tuple(mark for mark, _ in self._packed.values()),
            listed,
            tuple(notes),
            tuple(map(dict, fixed)),
        )
        own = marker_files(Path(), contents.policy, {ADJUSTMENTS: b"", RUBRIC: b"", EDITS: b""})
        for name, shared in ((RUBRIC, items), (ADJUSTMENTS, rows)):
            own = own.with_changes(name, [RowChange(None, each.in_pack) for each in shared])
            yield name, own.contents[name] or b""
        table = self._grades(contents, own)
        yield folder.GRADES, table
        yield pack_format.WRITTEN, json.dumps([[folder.GRADES, writing.digest(table)]]).encode()
        yield _README.name, _README.read_bytes()
        data = stored_json.to_json(contents).encode()
        yield folder.PACK, data
        self.record = PackRecord(
            contents.id,
            self._marker,
            writing.digest(data),
            contents.is_anonymous,
            tuple(work for _, work in self._packed.values()),
            {name: f"team:{id}" for id, name in self._teams.items()},
            tuple(rows),
            tuple(items),
            (state_of(own),),
        )

    # Students and their files.

    def _choose_ids(self, marks: Sequence[Mark]) -> dict[str, str]:
        """Return each student's id in the pack. An alias is the same in all anonymous packs."""
        if self._source.hider is None:
            return {mark.student.id: mark.student.id for mark in marks}
        aliases = self._source.aliases
        taken = set(aliases.values())
        for id in {mark.student.id for mark in marks} - aliases.keys():
            while (alias := f"s-{_random_word(_ALIAS_LENGTH)}") in taken:
                pass
            aliases[id] = alias
            taken.add(alias)
        return aliases

    def _choose_file_names(self, files: MarkFiles, hide: Hide) -> dict[str, str]:
        """Return the name of each of a mark's files in an anonymous pack, by its real path."""
        names: dict[str, str] = {}
        for number, file in enumerate(files.all if self._source.hider else (), start=1):
            # The name of an imported file stands in the code anyway.
            is_imported = 1 < number <= len(files.graded) and hide(file.name) == file.name
            is_known = is_imported or file.name in self._source.given_names
            if is_known and file.name not in names.values():
                names[file.path] = file.name
            else:
                suffix = found[0] if (found := _SUFFIX.search(file.name)) else ""
                names[file.path] = f"file-{number}{suffix if hide(suffix) == suffix else ''}"
        return names

    def _hider(self, marks: Sequence[Mark], renamed: Mapping[str, str] | None = None) -> Hide:
        """Return the function that hides the names of these marks' students and of their teams."""
        if self._source.hider is None:
            return _unchanged
        everyone = [each for mark in marks for each in self._by_sender.get(mark.work_id[0], [mark])]
        return self._source.hider.hider_for(everyone, renamed)

    def _pack_file(self, file: File, name: str, hide: Hide) -> tuple[KeptFile, bytes | None]:
        """Return the description of a file in the pack, and its contents unless they are there."""
        try:
            data = hide_in_file(file, hide) if self._source.hider else file.read(file.size)
        except Rejected as rejected:
            return KeptFile(name, 0, 0, "", "", (rejected.obstacle, hide(str(rejected)))), None
        digest = writing.digest(data) + str(len(data))
        is_new = digest not in self._numbers
        number = self._numbers.setdefault(digest, str(len(self._numbers) + 1))
        return KeptFile(name, len(data), 0, "", number), data if is_new else None

    def _pack_mark(self, mark: Mark, key: str, hide: Hide) -> Mark:
        """Return a mark as the pack has it: without decisions, times and what the tests are."""
        id, team = self._ids[mark.student.id], self._teams.get(mark.work_id[0], "")
        name = "" if self._source.hider else mark.student.name
        result, concerns = _for_marker(mark.result), self._as_graded(mark).concerns
        if self._source.hider:
            checks = tuple(
                replace(
                    e, cause=hide_in_result(e.cause, hide), attempt=hide_in_result(e.attempt, hide)
                )
                if e.cause
                else e
                for e in result.checks
            )
            result = replace(hide_in_result(replace(result, checks=()), hide), checks=checks)
            concerns = hide_in_result(concerns, hide)
        sender_id = mark.work_id[0] if team and not self._source.hider else team or id
        return Mark(
            Student(id, name, team=team),
            result,
            Sender(sender_id, "", ""),
            code=key,
            work=key,
            note=hide(_earlier_points(mark)),
            concerns=concerns,
            is_frozen=mark.is_frozen,
            group=mark.group,
            deliveries=(key,),
        )

    def _as_graded(self, mark: Mark) -> Mark:
        """Return the attempt that a mark is for, as it was before the teacher's decisions."""
        attempts = self._current.graded.attempts[mark.key]
        return next(each for each in attempts.marks if each.work == mark.work)

    def _work_record(self, mark: Mark, file_names: Mapping[str, str]) -> PackedWork:
        about_rows = tuple(each for each in mark.concerns if each.kind == "work-after-marker")
        shown = replace(mark, concerns=(*self._as_graded(mark).concerns, *about_rows)).notices()
        return PackedWork(
            mark.student.id,
            self._current.policy.context.roster.unambiguous_id_of(mark.student),
            mark.exercise,
            mark.work_id,
            self._ids[mark.student.id],
            {new: old for old, new in file_names.items()},
            tuple(each.token for each in shown if each.only_asks_for_a_look),
        )

    # The teacher's files.

    def _policy(self) -> str:
        policy = self._current.policy
        by_hand = [
            {"name": each.name, "points": float(each.out_of), "exercise": id}
            for id, criteria in policy.criteria.items()
            for each in criteria
        ]
        settings = {"by_hand": by_hand, "extra_credit": policy.rules.extra_credit}
        return json.dumps(settings, ensure_ascii=False)  # JSON is also YAML.

    def _shared_items(self) -> list[SharedRow]:
        """Return the whole rubric. An item may name the students whom it was written for."""
        holders: dict[str, list[Mark]] = {}
        for mark in self._current.marks if self._source.hider else ():
            for _, remark in mark.hand.all_remarks:
                holders.setdefault(remark.item, []).append(mark)
        shared = []
        for item in self._current.policy.decisions.rubric:
            hide = self._hider(holders.get(item.name, []))
            cells = {**item.row.cells, "comment": hide(item.row["comment"])}
            shared.append(SharedRow(cells | {"item": self._item_name(item.name)}, item.row.cells))
        return shared

    def _item_name(self, name: str) -> str:
        """Return an item's name in the pack. The real one is made of words from its comment."""
        names = list(dict.fromkeys(each.name for each in self._current.policy.decisions.rubric))
        if self._source.hider is None or name not in names:
            return escape_formula(name)
        return f"item-{names.index(name) + 1}"

    def _shared_rows(self) -> tuple[list[SharedRow], list[Note], list[Cells]]:
        """Return the rows of adjustments.csv for the pack's students, and the notes on them.

        The third value has those of the rows that also reach students outside the pack.
        """
        uses: dict[str, list[tuple[Decision, Mark]]] = {}
        for mark in self._marks:
            for each in self._current.applier.decisions_for(mark):
                uses.setdefault(each.place, []).append((each, mark))
        outside = groups_outside(self._current.marks, self._packed)
        rows, fixed = [], []
        notes: list[Note] = []
        for own in uses.values():
            decision, cells = own[0][0], self._row_in_pack(own)
            rows.append(SharedRow(cells, decision.row.cells))
            notes += self._notes(cells, own)
            if decision.who in outside:
                fixed.append(cells)
        return rows, notes, fixed

    def _row_in_pack(self, uses: RowUses) -> Cells:
        """Return a row as the pack has it, given its decision for each mark that it reaches."""
        decision, mark = uses[0]
        cells = {heading: decision.row[heading] for heading in HEADINGS[ADJUSTMENTS]}
        if decision.team:
            cells["student_id"] = f"team:{self._teams[mark.work_id[0]]}"
        elif not decision.is_for_group_or_mistake:
            id = self._ids[mark.student.id]
            cells["student_id"] = (
                f"student:{id}" if id in self._teams.values() else escape_formula(id)
            )
        if len({each.exercise for each, _ in uses}) == 1:
            cells["exercise"] = decision.exercise
        if decision.item:
            cells["item"] = self._item_name(decision.item)
        if self._source.hider:
            cells["comment"] = self._hider([mark for _, mark in uses])(cells["comment"])
            file = self._source.handed_in.files(mark).find(unescape_formula(cells["file"]))
            aliases = {old: new for new, old in self._packed[mark.key][1].file_names.items()}
            if cells["file"]:
                cells["file"] = aliases[file.path] if file else "file"
        return cells

    def _notes(self, cells: Cells, uses: RowUses) -> Iterator[Note]:
        """Yield the notes that say which of the pack's work a row of the marks folder covers.

        A student's row needs none if it covers their work, as that is what a pack assumes.
        """
        for own in by_target(uses):
            decision, covers = own[0][0], self._current.applier.notes.covers
            covered = [self._packed[m.key][0].work_id for each, m in own if covers(each, m)]
            if not decision.is_for_group_or_mistake:
                if covered:
                    continue
                decision = decision._replace(who=student_key(self._ids[decision.student_id]))
            yield note_for(cells, decision, covered)

    def _grades(self, contents: PackContents, files: TeacherFiles) -> bytes:
        return grades.render(inputs_of(contents).current_marks(files).marks)


def _earlier_points(mark: Mark) -> str:
    """Return sentences on the points that work like this got before, so that a marker can match."""
    return " ".join(
        f"{criterion.name} for {each.source}: {rounded_signed(each.points)}. {each.comment}".strip()
        for criterion in mark.hand.criteria
        for each in criterion.earlier
    )


def _for_marker(result: Result) -> Result:
    """Return a result as its student may see it, but with the edit at the suspect line.

    It then has no hidden input, and no line of any test.
    """
    shown = result.for_student()
    checks = tuple(replace(e, assertion="") if e.assertion else e for e in shown.checks)
    suspect = replace(result.suspect, fixed_source="") if result.suspect else None
    if found := shown.counterexample:
        found = replace(found, drawing=None, attempt=replace(found.attempt, imports=()))
    return replace(shown, checks=checks, suspect=suspect, counterexample=found)
