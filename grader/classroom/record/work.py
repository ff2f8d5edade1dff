"""Keeps what was handed in, so that a later download need only hold what is new.

Each run grades all the downloads that the folder has seen, as if they had come as one.
"""

import contextlib
import hashlib
import io
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import partial
from itertools import takewhile
from typing import IO

from grader import writing
from grader.classroom.digests import digest
from grader.classroom.record.store import Store
from grader.course.languages.source import Rejected
from grader.course.submissions.files import File, refuse
from grader.lms import plain
from grader.lms.downloads import Delivery, Download, Sender, Upload
from grader.lms.entries import Entry
from grader.lms.systems import system_named
from grader.results import Obstacle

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
    late: bool | None = None
    """If the LMS says this of each file."""


@dataclass(frozen=True)
class KeptAttempt:
    sender: Sender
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
        return self.time is None, time, self.sender.system == plain.FOLDER, self.order, self.rank


def _latest_first(attempts: Collection[KeptAttempt]) -> list[KeptAttempt]:
    """A file that was added by hand yields only to what the LMS has had since."""
    ordered = sorted(attempts, key=lambda each: each.recency, reverse=True)
    own = [each for each in ordered if each.sender.system == plain.FOLDER]
    if not own:
        return ordered
    lms = [each for each in ordered if each not in own]
    since = list(takewhile(lambda e: e.rank > own[0].rank and e.source != own[0].source, lms))
    return ordered if since == lms else [*since, *own, *lms[len(since) :]]


class KeptWork:
    def __init__(self, store: Store) -> None:
        self._read = store.file
        self._attempts: dict[str, dict[str, KeptAttempt]] = {}
        """By the sender's id, then the attempt's digest. The oldest sender comes first."""
        self._unsaved: dict[str, File] = {}
        for attempt in store.recall("attempts", KeptAttempt):
            self._attempts.setdefault(attempt.sender.id, {})[attempt.digest] = attempt

    @property
    def attempts(self) -> list[KeptAttempt]:
        return [attempt for own in self._attempts.values() for attempt in own.values()]

    def forget(self, sender_ids: Iterable[str]) -> bool:
        """Gives whether any of them had work."""
        dropped = [self._attempts.pop(id, None) for id in sender_ids]
        return any(dropped)

    def forget_all(self) -> None:
        self._attempts.clear()

    def forget_download(self, name: str) -> set[str]:
        """Drop the attempts that first came in it, and give their senders' ids."""
        path = os.path.realpath(name)
        dropped = [e for e in self.attempts if name == os.path.basename(e.source)]
        dropped = [e for e in self.attempts if path == e.source] or dropped
        for each in dropped:
            del self._attempts[each.sender.id][each.digest]
        self._attempts = {id: own for id, own in self._attempts.items() if own}
        return {each.sender.id for each in dropped}

    def merge(
        self, download: Download, source: str, teams: Collection[Collection[str]] = ()
    ) -> Download:
        """The download with every earlier attempt added. Its own are remembered from now on.

        `teams` has the ids in each team that the teacher has listed.
        """
        live: dict[tuple[str, str], Delivery] = {}
        for sender, deliveries in download.deliveries.items():
            for delivery in (self._note(each, sender, source) for each in reversed(deliveries)):
                live[sender.id, delivery.digest] = delivery
        present = {sender.id: sender for sender in download.deliveries}
        senders = {id: self._sender(id, present.get(id)) for id in self._attempts}
        merged = {}
        for id, ids in self._same_senders(senders, teams).items():
            attempts = [attempt for each in ids for attempt in self._attempts[each].values()]
            # An attempt may have come under two ids. One in this download stands for both.
            attempts.sort(key=lambda each: (each.sender.id, each.digest) in live)
            distinct = {attempt.digest: attempt for attempt in attempts}.values()
            sender = replace(senders[id], merged_ids=tuple(ids)) if len(ids) > 1 else senders[id]
            merged[sender] = [
                replace(
                    live.get((each.sender.id, each.digest)) or self._recalled(each),
                    reported=each.reported,
                )
                for each in _latest_first(distinct)
            ]
        return replace(download, deliveries=merged)

    def report_time(self, delivery: Delivery, time: datetime) -> datetime | None:
        """The first time that a gradebook has given for an attempt. None if it is another's."""
        own = self._attempts[delivery.uploads[-1].sender.id]
        attempt = own[delivery.digest]
        if attempt.reported is None and all(each.reported != time for each in own.values()):
            attempt = own[delivery.digest] = replace(attempt, reported=time)
        return attempt.reported

    def save(self, store: Store, other_files: Sequence[bytes] = ()) -> None:
        """Store the attempts, their files and `other_files`, and drop every other file."""
        others = {writing.digest(data): data for data in other_files}
        needed = {file.digest for attempt in self.attempts for file in attempt.files}
        saved = store.file_digests()
        store.drop_files(saved - needed - others.keys())
        store.save_files(self._contents(needed - saved))
        store.save_files(others.items())
        store.remember("attempts", self.attempts)

    def _contents(self, digests: set[str]) -> Iterator[tuple[str, bytes]]:
        for key in digests & self._unsaved.keys():
            with contextlib.suppress(Rejected):
                yield key, self._unsaved[key].read(self._unsaved[key].size)

    def _sender(self, id: str, present: Sender | None) -> Sender:
        """As the LMS last named them. A file that was added by hand tells only their id."""
        known = [attempt.sender for attempt in _latest_first(self._attempts[id].values())]
        known = [present, *known] if present else known
        sender = min(known, key=lambda each: each.system == plain.FOLDER)
        keys = dict.fromkeys(key for each in (sender, *known) for key in each.keys)
        return replace(sender, keys=tuple(keys))

    def _same_senders(
        self, senders: dict[str, Sender], teams: Collection[Collection[str]]
    ) -> dict[str, list[str]]:
        """All the ids that each sender's work has come under, by the id that stands for them."""
        kept_ids: dict[str, str] = {}
        for name in {sender.system for sender in senders.values()}:
            upload_ids = {
                sender: {file.order for each in self._attempts[id].values() for file in each.files}
                for id, sender in senders.items()
                if sender.system == name
            }
            kept_ids |= system_named(name).duplicates(upload_ids, teams)
        found: dict[str, list[str]] = {}
        for id in senders:
            found.setdefault(kept_ids.get(id, id), []).append(id)
        return found

    def _note(self, delivery: Delivery, sender: Sender, source: str) -> Delivery:
        attempt = self._described(delivery)
        own = self._attempts.setdefault(sender.id, {})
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
            lateness = {each.order: each.late for each in delivery.uploads if each.order}
            kept = self._kept(delivery.files())
            files = tuple(replace(e, late=lateness[e.order]) if e.order else e for e in kept)
        except Rejected as rejected:
            refusal = rejected.obstacle, str(rejected)
        sender, order = delivery.uploads[0].sender, max(e.order for e in delivery.uploads)
        about = delivery.title, delivery.exercise, delivery.time, delivery.late, order
        contents = [(each.path, each.size, each.digest) for each in files]
        key = digest(sender.system, *map(str, about), sorted(contents), refusal and refusal[0])
        return KeptAttempt(sender, key, *about, files, refusal)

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
        """An upload for each of the LMS's ids, as in the download."""
        by_order: dict[int, list[KeptFile]] = {}
        for file in attempt.files:
            by_order.setdefault(file.order, []).append(file)
        uploads = (
            Upload(
                _KeptEntry(attempt, files, self._read),
                attempt.sender,
                title=attempt.title,
                time=attempt.time,
                late=next((each.late for each in files if each.late is not None), attempt.late),
                order=order,
                exercise=attempt.exercise,
            )
            for order, files in (by_order or {0: []}).items()
        )
        return Delivery(tuple(uploads), attempt.digest, kept_from=attempt.source)


class _KeptEntry(Entry):
    def __init__(
        self, attempt: KeptAttempt, files: Sequence[KeptFile], read: Callable[[str], bytes | None]
    ) -> None:
        self.name, self.is_folder = f"attempt-{attempt.rank}", True
        self._refusal, self._files, self._read = attempt.refusal, files, read

    def files(self) -> list[File]:
        if self._refusal:
            raise Rejected(*self._refusal)
        return [
            File(each.path, each.size, partial(self._open, each), each.order, each.original)
            for each in self._files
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
