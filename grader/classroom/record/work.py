"""Keeps what was handed in, so that a later download need only hold what is new.

Each run grades all the downloads that the folder has seen, as if they had come as one.
"""

import contextlib
import hashlib
import io
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import partial
from itertools import takewhile
from typing import IO

from grader.classroom.digests import digest
from grader.languages.source import Rejected
from grader.lms import canvas, plain
from grader.lms.downloads import Delivery, Download, Student, Upload
from grader.lms.entries import Entry
from grader.results import Obstacle
from grader.submissions.files import File, refuse

MAX_BYTES, MAX_FILES = 64 * 2**20, 5000
"""What is kept of one attempt, the smallest files first."""

Refusal = tuple[Obstacle, str]


@dataclass(frozen=True)
class KeptFile:
    path: str
    size: int
    order: int
    original: str
    digest: str
    """Empty if it was too large to keep, or could not be read."""
    refusal: Refusal | None = None


@dataclass(frozen=True)
class KeptAttempt:
    student: Student
    digest: str
    title: str
    exercise: str
    time: datetime | None
    late: bool | None
    order: int
    files: tuple[KeptFile, ...]
    refusal: Refusal | None
    source: str = ""
    """The download that it first came in."""
    rank: int = 0
    """Higher for one that the folder got later."""
    reported: datetime | None = None
    """Its time according to the gradebook, where the download has none."""

    @property
    def recency(self) -> tuple[bool, datetime, bool, int, int]:
        """A file that the teacher has added by hand has no time, and replaces the LMS's."""
        time = self.time or datetime.min
        time = time.astimezone(timezone.utc).replace(tzinfo=None) if time.tzinfo else time
        return self.time is None, time, self.student.system == plain.SYSTEM, self.order, self.rank


def _latest_first(attempts: Collection[KeptAttempt]) -> list[KeptAttempt]:
    """A file that was added by hand yields only to what the LMS has had since."""
    ordered = sorted(attempts, key=lambda each: each.recency, reverse=True)
    own = [each for each in ordered if each.student.system == plain.SYSTEM]
    if not own:
        return ordered
    lms = [each for each in ordered if each not in own]
    since = list(takewhile(lambda e: e.rank > own[0].rank and e.source != own[0].source, lms))
    return ordered if since == lms else [*since, *own, *lms[len(since) :]]


class KeptWork:
    def __init__(
        self, attempts: Iterable[KeptAttempt], read: Callable[[str], bytes | None]
    ) -> None:
        self._read = read
        self._attempts: dict[str, dict[str, KeptAttempt]] = {}
        """By the student's id, then the attempt's digest."""
        self._unsaved: dict[str, File] = {}
        for attempt in attempts:
            self._attempts.setdefault(attempt.student.id, {})[attempt.digest] = attempt

    @property
    def attempts(self) -> list[KeptAttempt]:
        return [attempt for own in self._attempts.values() for attempt in own.values()]

    def forget(self, id: str) -> bool:
        return self._attempts.pop(id, None) is not None

    def forget_all(self) -> None:
        self._attempts.clear()

    def forget_download(self, name: str) -> set[str]:
        """Drop the attempts that first came in it, and give their students' ids."""
        path = os.path.realpath(name)
        dropped = [e for e in self.attempts if name == os.path.basename(e.source)]
        dropped = [e for e in self.attempts if path == e.source] or dropped
        for each in dropped:
            del self._attempts[each.student.id][each.digest]
        self._attempts = {id: own for id, own in self._attempts.items() if own}
        return {each.student.id for each in dropped}

    def merge(self, download: Download, source: str, members: Mapping[str, str]) -> Download:
        """The download with every earlier attempt added. Its own are remembered from now on.

        `members` gives, for the id of a group's member, the id that the group's work is under.
        """
        live: dict[str, dict[str, Delivery]] = {}
        present: dict[str, Student] = {}
        for given, deliveries in download.deliveries.items():
            student = self._group_of(given, members.get(given.id, ""))
            present[student.id] = student
            noted = (self._note(each, student, source) for each in reversed(deliveries))
            live.setdefault(student.id, {}).update({each.digest: each for each in noted})
        merged = {}
        for id, own in self._attempts.items():
            attempts = _latest_first(own.values())
            known = [*filter(None, [present.get(id)]), *(each.student for each in attempts)]
            student = min(known, key=lambda each: each.system == plain.SYSTEM)
            keys = tuple(dict.fromkeys(key for each in (student, *known) for key in each.keys))
            merged[replace(student, keys=keys)] = [
                replace(live.get(id, {}).get(a.digest) or self._recalled(a), reported=a.reported)
                for a in attempts
            ]
        return replace(download, deliveries=merged)

    def _group_of(self, student: Student, group: str) -> Student:
        """Canvas files a group's work under whichever member handed it in."""
        known = (each.student for each in self._attempts.get(group, {}).values())
        is_canvas = student.system == canvas.SYSTEM
        return next((each for each in known if is_canvas and each.name == student.name), student)

    def report_time(self, id: str, delivery: Delivery, time: datetime) -> datetime | None:
        """The first time that a gradebook has given for an attempt. None if it is another's."""
        own = self._attempts[id]
        attempt = own[delivery.digest]
        if attempt.reported is None and all(each.reported != time for each in own.values()):
            attempt = own[delivery.digest] = replace(attempt, reported=time)
        return attempt.reported

    def unsaved(self, saved: set[str]) -> Iterator[tuple[str, bytes]]:
        """The files of this download that the store lacks, by their digests."""
        for key in self._unsaved.keys() - saved:
            with contextlib.suppress(Rejected):
                yield key, self._unsaved[key].read(self._unsaved[key].size)

    def _note(self, delivery: Delivery, student: Student, source: str) -> Delivery:
        attempt = self._described(delivery)
        if attempt.student.id != student.id:
            attempt = replace(attempt, student=student)
        own = self._attempts.setdefault(attempt.student.id, {})
        known = own.get(attempt.digest)
        # Work that has been seen is not made later by an old download. But if one folder has
        # held something else meanwhile, the teacher has put this back.
        if known is None or any(e.source == source and e.rank > known.rank for e in own.values()):
            rank = 1 + max((each.rank for each in own.values()), default=0)
            is_put_back = known and known.recency[:4] in [
                each.recency[:4] for each in own.values() if each.rank > known.rank
            ]
            if known is None or is_put_back:
                own[attempt.digest] = replace(known or attempt, source=source, rank=rank)
        return replace(delivery, digest=attempt.digest, is_new=known is None)

    def _described(self, delivery: Delivery) -> KeptAttempt:
        files: tuple[KeptFile, ...] = ()
        refusal = None
        try:
            files = tuple(self._kept(delivery.files()))
        except Rejected as rejected:
            refusal = rejected.obstacle, str(rejected)
        student, order = delivery.uploads[0].student, max(e.order for e in delivery.uploads)
        about = delivery.title, delivery.exercise, delivery.time, delivery.late, order
        contents = [(each.path, each.size, each.digest) for each in files]
        key = digest(student.system, *map(str, about), sorted(contents), refusal and refusal[0])
        return KeptAttempt(student, key, *about, files, refusal)

    def _kept(self, files: list[File]) -> Iterator[KeptFile]:
        room, chosen = MAX_BYTES, set()
        for file in sorted(files, key=lambda file: file.size)[:MAX_FILES]:
            if (room := room - file.size) >= 0:
                chosen.add(id(file))
        for file in files:
            kept = KeptFile(file.path, file.size, file.order, file.original, "")
            try:
                if id(file) in chosen:
                    kept = replace(kept, digest=hashlib.sha256(file.read(file.size)).hexdigest())
                    self._unsaved[kept.digest] = file
            except Rejected as rejected:
                kept = replace(kept, refusal=(rejected.obstacle, str(rejected)))
            yield kept

    def _recalled(self, attempt: KeptAttempt) -> Delivery:
        upload = Upload(
            _KeptEntry(attempt, self._read),
            attempt.student,
            title=attempt.title,
            time=attempt.time,
            late=attempt.late,
            exercise=attempt.exercise,
        )
        return Delivery((upload,), attempt.digest, kept_from=attempt.source)


class _KeptEntry(Entry):
    def __init__(self, attempt: KeptAttempt, read: Callable[[str], bytes | None]) -> None:
        self.name, self.is_folder = f"attempt-{attempt.rank}", True
        self._attempt, self._read = attempt, read

    def files(self) -> list[File]:
        if self._attempt.refusal:
            raise Rejected(*self._attempt.refusal)
        return [
            File(each.path, each.size, partial(self._open, each), each.order, each.original)
            for each in self._attempt.files
        ]

    def _open(self, file: KeptFile) -> IO[bytes]:
        if file.refusal:
            raise Rejected(*file.refusal, file.path)
        data = self._read(file.digest)
        if data is None or hashlib.sha256(data).hexdigest() != file.digest:
            refuse(
                file.path, "could not be kept. Grade the download that has it again", "no-access"
            )
        return io.BytesIO(data)

    def _list(self) -> list[Entry]:
        return []
