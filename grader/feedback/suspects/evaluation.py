"""Runs one version on many probes: to see where it fails, or whether an edit has mended it.

All limits are counts, so the same program gives the same answer on every run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.feedback.suspects.cases import Probe
from grader.feedback.suspects.patches import Repair, SearchState
from grader.feedback.suspects.runners import MOST_WORK, Bench, BenchJob, BenchResult
from grader.feedback.suspects.variants import Changes

MOST_SECONDS = 7.0
"""A backstop, for time that no count shows, such as a test that sleeps."""
_MOST_SURVEYED, _MOST_SLOW = 36, 4
_SURVEY_LIMITS = (4_000, 60_000, 1_200_000)
_LONG, _BRIEFLY, _THOROUGHLY = 3000, 40_000, 150_000
"""In steps."""


@dataclass
class Start:
    """A version from which edits are tried."""

    repair: Repair
    cost: float
    seen: dict[Probe, BenchResult] = field(default_factory=dict)
    order: list[Probe] = field(default_factory=list)
    """The probe that an edit must mend, and then the others, as they are to be tried."""
    limit: int = 0
    is_aside: bool = False
    """Whether it aims at a second failing probe, in case the first shows two faults at once."""

    @property
    def target(self) -> BenchResult:
        return self.seen[self.order[0]]


class Vetted(NamedTuple):
    verdict: Literal["mends", "helps", "may-loop", "spoils"]
    mended: int = 0
    left: Sequence[Probe] = ()
    """Some of the probes that it still fails."""


class Examiner:
    def __init__(
        self, bench: Bench, probes: Sequence[Probe], progress: SearchState, loops: bool
    ) -> None:
        """`loops` says whether the student's program ran out of time or memory in grading."""
        self.bench, self.probes, self.progress, self.loops = bench, probes, progress, loops
        bench.work = progress.work

    def may_go_on(self) -> bool:
        has_time = self.progress.seconds + self.bench.seconds < MOST_SECONDS
        return has_time and self.bench.work < MOST_WORK

    def fails(self, run: BenchResult) -> bool:
        return run.verdict in ("failed", "harmful") or (run.verdict == "slow" and self.loops)

    def survey(self, start: Start) -> None:
        """Run it on a sample of the probes. A slow one gets more steps only if that is needed."""
        known = [p for p in self.probes if p.has_failed or p.check in self.progress.refuting_checks]
        spread = self.probes[:: len(self.probes) // (_MOST_SURVEYED // 3) + 1]
        sample = dict.fromkeys([*start.order, *known[:12], *spread, *self.probes])
        waiting, changes = list(sample)[:_MOST_SURVEYED], start.repair.version.changes
        for limit in _SURVEY_LIMITS:
            slow: list[Probe] = []
            for probes in _doubling(waiting):
                jobs = [BenchJob(probe, changes, limit) for probe in probes]
                start.seen.update(zip(probes, self.bench.runs(jobs, True), strict=True))
                slow += (probe for probe in probes if start.seen[probe].verdict == "slow")
                if len(slow) >= _MOST_SLOW or not self.may_go_on():
                    break
            has_failed = any(run.verdict in ("failed", "harmful") for run in start.seen.values())
            if has_failed or self.loops or not self.may_go_on():
                return
            waiting = slow[:1] if limit > _SURVEY_LIMITS[0] else slow[:_MOST_SLOW]

    def vet(self, start: Start, changes: Changes, most: int, is_brief: bool) -> Vetted:
        """Try an edit on the other probes, while they are quick. The first took `most` steps."""
        began, mended, left = self.bench.work, 1, list[Probe]()
        for probes in _doubling(start.order[1:]):
            known = (start.seen[p].steps for p in probes if p in start.seen)
            limit = max(40 * most, 10 * max(known, default=0), 5_000)
            limit = min(limit, _BRIEFLY if left else _THOROUGHLY)
            runs = self.bench.runs([BenchJob(probe, changes, limit) for probe in probes])
            for probe, run in zip(probes, runs, strict=True):
                before = start.seen.get(probe)
                if run.verdict == "slow" and not left and most < _LONG and limit < _patience(most):
                    run = self._run(probe, changes, _patience(most))
                if run.verdict == "passed":
                    most = max(most, run.steps)
                    mended += bool(before and self.fails(before))
                    continue
                is_undecided = run.verdict == "slow" and not left
                if is_undecided and self._is_growing(probe, changes, most):
                    return Vetted("mends")
                if self._was_passed(start, probe, limit):
                    start.order.insert(1, start.order.pop(start.order.index(probe)))
                    return Vetted("spoils")
                if is_undecided:  # The student's own program takes long on it too.
                    return Vetted("may-loop" if self.loops else "mends", mended, [probe])
                left.append(probe)
                if before is None or run.verdict == "slow":
                    return Vetted("helps", mended, left)
            allowed = _BRIEFLY if left or is_brief else _THOROUGHLY
            is_late = self.bench.work - began > allowed or not self.may_go_on()
            if is_late or (left and probes[-1] not in start.seen):
                break
        return Vetted("helps" if left else "mends", mended, left)

    def _run(self, probe: Probe, changes: Changes, limit: int) -> BenchResult:
        return next(self.bench.runs([BenchJob(probe, changes, limit)]))

    def _is_growing(self, slow: Probe, changes: Changes, most: int) -> bool:
        """Whether smaller inputs take long too, as with a whole search and not a stray loop."""
        if most < _LONG:
            smaller = self.probes[self.probes.index(slow) * 2 // 3]
            run = self._run(smaller, changes, _patience(most))
            most = run.steps if run.verdict == "passed" else 0
        return most >= _LONG

    def _was_passed(self, start: Start, probe: Probe, limit: int) -> bool:
        if probe not in start.seen:
            start.seen[probe] = self._run(probe, start.repair.version.changes, limit)
            start.order.insert(1, start.order.pop(start.order.index(probe)))
        return start.seen[probe].verdict == "passed"


def _patience(most: int) -> int:
    """The steps for a slow probe, given the most that any other has taken."""
    return min(2000 * most, _THOROUGHLY)


def _doubling(probes: Sequence[Probe]) -> Iterator[Sequence[Probe]]:
    """In groups of growing size, since the first few mostly settle the matter."""
    start, size = 0, 2
    while start < len(probes):
        yield probes[start : start + size]
        start, size = start + size, min(2 * size, 32)
