"""Keeps a copy of all work that was handed in, so that a later download needs only the new work.

Each run grades all downloads that the folder has seen, as if they were one download.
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

MAX_BYTES = 64 * 2**20
"""How many bytes of one attempt are kept. The smallest files are kept first."""
MAX_FILES = 5000
"""How many files of one attempt are kept."""

Refusal = tuple[Obstacle, str]
"""The kind and the message of the `Rejected` error that reading some work raised."""


@dataclass(frozen=True)
class KeptFile:
    """The stored description of one file that a student handed in."""

    path: str
    size: int
    order: int
    original: str
    digest: str
    """The key of the file's contents in the store. Empty if it was too large, or was unreadable."""
    refusal: Refusal | None = None
    late: bool | None = None
    """Whether this file was late, if the LMS says so for each file."""


@dataclass(frozen=True)
class KeptAttempt:
    """The stored description of what one student or team handed in at one time."""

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
    """The path of the download in which the attempt came."""
    rank: int = 0
    """A number that is higher for those of a sender's attempts that the folder got later."""
    reported: datetime | None = None
    """The attempt's time according to the gradebook, if the download has no time."""

    @property
    def recency(self) -> tuple[bool, datetime, bool, int, int]:
        """Return a sort key that is higher for a later attempt.

        A file that the teacher has added by hand has no time, and sorts after the LMS's files.
        """
        time = self.time or datetime.min
        if time.tzinfo:
            time = time.astimezone(timezone.utc).replace(tzinfo=None)
        return (
            self.time is None,
            time,
            self.sender.system == plain.SYSTEM_NAME,
            self.order,
            self.rank,
        )

    def ties_with(self, other: "KeptAttempt") -> bool:
        """Return whether two attempts can be ordered only by when the marks folder got them."""
        return self.recency[:-1] == other.recency[:-1]


def _latest_first(attempts: Collection[KeptAttempt]) -> list[KeptAttempt]:
    """Sort one student's or team's attempts, the latest first.

    A file that the teacher added by hand counts as the latest, except for the LMS's attempts that
    have come since then in another download.
    """
    ordered = sorted(attempts, key=lambda each: each.recency, reverse=True)
    by_hand = [each for each in ordered if each.sender.system == plain.SYSTEM_NAME]
    if not by_hand:
        return ordered
    added = by_hand[0]
    from_lms = [each for each in ordered if each not in by_hand]
    since = list(takewhile(lambda e: e.rank > added.rank and e.source != added.source, from_lms))
    return ordered if since == from_lms else [*since, *by_hand, *from_lms[len(since) :]]


class KeptWork:
    """Everything that students handed in, from all downloads that an output folder has seen."""

    def __init__(self, store: Store) -> None:
        self._read = store.file
        self._attempts: dict[str, dict[str, KeptAttempt]] = {}
        """The attempts by sender id, and then by their digest. The oldest sender comes first."""
        self._unsaved: dict[str, File] = {}
        """The files of this run's download that `save` may have to store, by their digest."""
        for attempt in store.read_records("attempts", KeptAttempt):
            self._attempts.setdefault(attempt.sender.id, {})[attempt.digest] = attempt

    @property
    def attempts(self) -> list[KeptAttempt]:
        return [attempt for own in self._attempts.values() for attempt in own.values()]

    def files_by_attempt(self) -> dict[str, Sequence[KeptFile]]:
        """Return the description of each attempt's files, by the attempt's digest."""
        return {attempt.digest: attempt.files for attempt in self.attempts}

    def forget(self, sender_ids: Iterable[str]) -> bool:
        """Drop all attempts of these students or teams, and return whether there were any."""
        dropped = [self._attempts.pop(id, None) for id in sender_ids]
        return any(dropped)

    def forget_all(self) -> None:
        self._attempts.clear()

    def forget_download(self, name: str) -> set[str]:
        """Drop the attempts that came in a download, and return the ids of who handed them in.

        `name` is the download's path, or else its file name.
        """
        path = os.path.realpath(name)
        dropped = [each for each in self.attempts if path == each.source]
        if not dropped:
            dropped = [each for each in self.attempts if name == os.path.basename(each.source)]
        for each in dropped:
            del self._attempts[each.sender.id][each.digest]
        self._attempts = {id: own for id, own in self._attempts.items() if own}
        return {each.sender.id for each in dropped}

    def merge(
        self, download: Download, source: str, teams: Collection[Collection[str]] = ()
    ) -> Download:
        """Add a download's attempts to those of earlier runs, and return them all as a download.

        `source` is the download's path. `teams` has the ids in each team of matches.csv.
        """
        downloaded: dict[tuple[str, str], Delivery] = {}
        for sender, deliveries in download.deliveries.items():
            for delivery in reversed(deliveries):
                added = self._add(delivery, sender, source)
                downloaded[sender.id, added.digest] = added
        present = {sender.id: sender for sender in download.deliveries}
        senders = {id: self._sender(id, present.get(id)) for id in self._attempts}
        merged: dict[Sender, list[Delivery]] = {}
        for id, ids in self._same_senders(senders, teams).items():
            attempts = [attempt for each in ids for attempt in self._attempts[each].values()]
            # An attempt may have come under two ids. The copy in this download is then preferred.
            attempts.sort(key=lambda each: (each.sender.id, each.digest) in downloaded)
            distinct = {attempt.digest: attempt for attempt in attempts}.values()
            sender = replace(senders[id], merged_ids=tuple(ids)) if len(ids) > 1 else senders[id]
            merged[sender] = []
            for each in _latest_first(distinct):
                delivery = downloaded.get((each.sender.id, each.digest)) or self._as_delivery(each)
                merged[sender].append(replace(delivery, reported=each.reported))
        return replace(download, deliveries=merged)

    def report_time(self, delivery: Delivery, time: datetime) -> datetime | None:
        """Record when the gradebook says that an attempt was handed in, and return that time.

        An attempt keeps the first time that was ever recorded for it. Return None if it has no time
        yet, and this time already belongs to another attempt of the same student or team.
        """
        own = self._attempts[delivery.uploads[-1].sender.id]
        attempt = own[delivery.digest]
        if attempt.reported is None and all(each.reported != time for each in own.values()):
            attempt = own[delivery.digest] = replace(attempt, reported=time)
        return attempt.reported

    def save(self, store: Store, other_files: Sequence[bytes] = ()) -> None:
        """Save the attempts, their files and `other_files` in the database.

        Every other file in the database is deleted.
        """
        others = {writing.digest(data): data for data in other_files}
        needed = {file.digest for attempt in self.attempts for file in attempt.files}
        saved = store.file_digests()
        store.drop_files(saved - needed - others.keys())
        store.save_files(self._contents(needed - saved))
        store.save_files(others.items())
        store.save_records("attempts", self.attempts)

    def _contents(self, digests: set[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the digest and bytes of each of these files that is readable in this download."""
        for key in digests & self._unsaved.keys():
            with contextlib.suppress(Rejected):
                yield key, self._unsaved[key].read(self._unsaved[key].size)

    def _sender(self, id: str, present: Sender | None) -> Sender:
        """Return the student or team with this id, combining what all downloads said about them.

        They get the name that the LMS last gave, and every other id that was seen. A file that the
        teacher added by hand has only one id, so the LMS's description is preferred.
        """
        known = [attempt.sender for attempt in _latest_first(self._attempts[id].values())]
        known = [present, *known] if present else known
        sender = min(known, key=lambda each: each.system == plain.SYSTEM_NAME)
        keys = dict.fromkeys(key for each in (sender, *known) for key in each.keys)
        return replace(sender, keys=tuple(keys))

    def _same_senders(
        self, senders: dict[str, Sender], teams: Collection[Collection[str]]
    ) -> dict[str, list[str]]:
        """Find the ids that belong to the same student or team, and return them by the main id."""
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

    def _add(self, delivery: Delivery, sender: Sender, source: str) -> Delivery:
        """Add one attempt from a download, and return it with its `digest` and `is_new` set."""
        attempt = self._as_attempt(delivery)
        own = self._attempts.setdefault(sender.id, {})
        known = own.get(attempt.digest)
        # Grading an old download again does not make its work the latest. But if the same path has
        # held other work in between, then the teacher has put this work back on purpose.
        is_put_back = False
        if known:
            later = [each for each in own.values() if each.rank > known.rank]
            was_replaced = any(each.source == source for each in later)
            is_put_back = was_replaced and any(known.ties_with(each) for each in later)
        if known is None or is_put_back:
            rank = 1 + max((each.rank for each in own.values()), default=0)
            own[attempt.digest] = replace(known or attempt, source=source, rank=rank)
        return replace(delivery, digest=attempt.digest, is_new=known is None)

    def _as_attempt(self, delivery: Delivery) -> KeptAttempt:
        """Read what a student handed in at one time, and return the description to store for it.

        The description has a digest that identifies the attempt.
        """
        files: tuple[KeptFile, ...] = ()
        refusal = None
        try:
            lateness = {each.order: each.late for each in delivery.uploads if each.order}
            kept = self._keep_files(delivery.files())
            files = tuple(replace(e, late=lateness[e.order]) if e.order else e for e in kept)
        except Rejected as rejected:
            refusal = rejected.obstacle, str(rejected)
        sender = delivery.uploads[0].sender
        order = max(each.order for each in delivery.uploads)
        facts = delivery.title, delivery.exercise, delivery.time, delivery.late, order
        contents = [(each.path, each.size, each.digest) for each in files]
        obstacle = refusal[0] if refusal else None
        key = digest(sender.system, *map(str, facts), sorted(contents), obstacle)
        return KeptAttempt(sender, key, *facts, files, refusal)

    def _keep_files(self, files: list[File]) -> Iterator[KeptFile]:
        """Yield the description to store for each file of one attempt.

        The files that fit the limits on size and number are remembered, to store their contents
        later.
        """
        room = MAX_BYTES
        chosen = set()
        for file in sorted(files, key=lambda file: file.size)[:MAX_FILES]:
            room -= file.size
            if room >= 0:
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

    def _as_delivery(self, attempt: KeptAttempt) -> Delivery:
        """Turn a stored attempt back into the `Delivery` that reading its download gave."""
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
    """Stands in for a folder in a download, but reads its files from our database."""

    def __init__(
        self, attempt: KeptAttempt, files: Sequence[KeptFile], read: Callable[[str], bytes | None]
    ) -> None:
        self.name, self.is_folder = f"attempt-{attempt.rank}", True
        self._refusal = attempt.refusal
        self._files = files
        self._read = read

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
