"""Looks for the likeliest edits that make a program pass all its probes.

The cheapest proposal is tried first. An edit that mends a part becomes a new starting point.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from grader.feedback.suspects.cases import Probe
from grader.feedback.suspects.evaluation import Examiner, Start
from grader.feedback.suspects.localisation import Evidence, Proposal, proposals
from grader.feedback.suspects.patches import Mend, Repair, SearchState
from grader.feedback.suspects.runners import BenchJob, BenchResult
from grader.feedback.suspects.variants import Changes, Version

_BATCH, _MOST_STARTS, _MOST_HUNCHES, _MOST_EDITS = 24, 10, 4, 3
# In steps.
_A_PROPOSAL, _LEAST_LIMIT, _BATCH_STEPS, _FURTHER_WORK = 60, 400, 200_000, 200_000
# As costs.
_MARGIN, _ASIDE, _DEAREST_ASIDE, _HARM, _DEAREST = 0.6, 2.5, 3.2, 4.0, 9.0


class _Try(NamedTuple):
    start: Start
    proposal: Proposal
    patience: int = 1
    """How many times the usual steps it may take."""
    was_put_off: bool = False

    @property
    def place(self) -> tuple[str, int]:
        return self.proposal.file, self.proposal.edits[0].line


class Search:
    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._bench, self._progress = examiner, examiner.bench, examiner.progress
        self._waiting: list[tuple[float, int, _Try | Start]] = []
        self._serial = count()
        self._tried: set[tuple[Changes, bool]] = set()
        self._harmful: set[tuple[str, int]] = set()
        """Where one edit has cost a host, the next is likely to."""
        self._found: list[tuple[float, Repair]] = []
        self._last_resort: Repair | None = None
        """One that fails nothing, but may still loop."""
        self._starts = self._hunches = self._last_work = 0

    def run(self, version: Version, wrong_call: Collection[tuple[str, int]]) -> SearchState:
        progress, bench = self._progress, self._bench
        self._open(Start(Repair(version, ()), 0.0), wrong_call)
        while self._waiting and self._examiner.may_go_on() and not self._has_enough():
            if isinstance(first := self._waiting[0][2], Start):
                heapq.heappop(self._waiting)
                self._open(first, ())
            else:
                self._try(list(self._batch()))
        progress.repair = _likeliest(self._found) or self._last_resort
        progress.work, progress.seconds = bench.work, progress.seconds + bench.seconds
        return progress

    def _has_enough(self) -> bool:
        """After the first repair, those that are nearly as likely get a short while to show."""
        if not self._found:
            return False
        is_late = self._waiting[0][0] > self._found[0][0] + _MARGIN if self._waiting else False
        return is_late or self._bench.work > self._last_work

    def _push(self, cost: float, entry: _Try | Start) -> None:
        if cost <= _DEAREST:
            heapq.heappush(self._waiting, (cost, next(self._serial), entry))

    # Finding out where to edit.

    def _open(self, start: Start, wrong_call: Collection[tuple[str, int]]) -> None:
        self._starts += 1
        if self._starts > _MOST_STARTS:
            return
        if not start.is_aside:
            self._examiner.survey(start)
        seen = sorted(start.seen, key=lambda probe: start.seen[probe].steps)
        failing = [probe for probe in seen if self._examiner.fails(start.seen[probe])]
        passing = [
            p
            for p in self._examiner.probes
            if p in start.seen and start.seen[p].verdict == "passed"
        ]
        if not failing:
            return
        target = min(failing, key=lambda probe: not probe.has_failed and self._examiner.loops)
        target = start.order[0] if start.is_aside else target
        failing = [target, *(probe for probe in failing if probe is not target)]
        start.order = list(dict.fromkeys([target, *passing, *failing, *self._examiner.probes]))
        is_slow = start.target.verdict == "slow"
        start.limit = _LEAST_LIMIT + (_LEAST_LIMIT if is_slow else 5 * start.target.steps)
        bad, good = ([start.seen[probe].survey for probe in each] for each in (failing, passing))
        for proposal in proposals(start.repair.version.texts, Evidence(bad, good, wrong_call)):
            self._bench.work += _A_PROPOSAL
            if proposal.cost <= _DEAREST_ASIDE or not start.is_aside:
                self._push(start.cost + proposal.cost, _Try(start, proposal))
        if not (start.repair.mends or start.is_aside) and (other := _unlike(start, failing)):
            self._push(2 * _ASIDE, Start(start.repair, _ASIDE, start.seen, [other], is_aside=True))

    # Trying edits.

    def _batch(self) -> Iterator[tuple[float, _Try, Version]]:
        size = steps = 0
        while self._waiting and size < _BATCH and steps < _BATCH_STEPS:
            cost, _, entry = self._waiting[0]
            if isinstance(entry, Start):
                return
            heapq.heappop(self._waiting)
            if entry.place in self._harmful and not entry.was_put_off:
                self._push(cost + _HARM, entry._replace(was_put_off=True))
                continue
            splices = tuple(each for edit in entry.proposal.edits for each in edit.splices)
            version = entry.start.repair.version.edited(entry.proposal.file, splices)
            key, progress = (version.changes, entry.start.is_aside), self._progress
            is_new = entry.patience > 1 or key not in self._tried
            if is_new and key not in progress.dropped and version.changes not in progress.refuted:
                self._tried.add(key)
                size, steps = size + 1, steps + entry.start.limit * entry.patience
                yield cost, entry, version

    def _try(self, batch: Sequence[tuple[float, _Try, Version]]) -> None:
        jobs = [
            BenchJob(e.start.order[0], v.changes, e.start.limit * e.patience) for _, e, v in batch
        ]
        for (cost, entry, version), run in zip(batch, self._bench.runs(jobs), strict=True):
            start = entry.start
            repair = Repair(version, (*start.repair.mends, _mend(entry.proposal)))
            if run.verdict == "passed":
                start.limit = max(start.limit, 3 * run.steps)
                self._vet(cost, start, repair, run.steps)
            elif run.verdict == "slow" and entry.patience < 1000:
                has_ended = start.target.verdict == "failed" and not start.target.survey.raised
                self._push(
                    cost + (2 if has_ended else 1.5), entry._replace(patience=entry.patience * 10)
                )
            elif run.verdict == "harmful":
                self._harmful.add(entry.place)
                self._progress.dropped.add((version.changes, start.is_aside))
            elif _gets_further(entry, run) and self._hunches < _MOST_HUNCHES:
                self._hunches += 1
                self._branch(cost + 0.5, repair, [start.order[0]])
            else:
                self._progress.dropped.add((version.changes, start.is_aside))
            if not self._examiner.may_go_on() or (
                self._found and self._bench.work > self._last_work
            ):
                break

    def _vet(self, cost: float, start: Start, repair: Repair, steps: int) -> None:
        changes = repair.version.changes
        self._tried.add((changes, True))
        verdict, mended, left = self._examiner.vet(start, changes, steps, bool(self._found))
        if verdict == "mends":
            self._last_work = self._last_work or self._bench.work + _FURTHER_WORK
            self._found.append((cost, repair))
        elif verdict == "spoils":
            self._progress.dropped |= {(changes, False), (changes, True)}
        else:
            if verdict == "may-loop":
                self._last_resort = self._last_resort or repair
            if len(repair.mends) == 1:
                self._progress.parts.append(repair._replace(mended=mended, unmended=len(left)))
            self._branch(cost + 0.3 + 2.0 * len(left) / (mended + len(left)), repair, [*left])

    def _branch(self, cost: float, repair: Repair, left: list[Probe]) -> None:
        if len(repair.mends) < _MOST_EDITS and repair.version.is_python:
            self._push(cost, Start(repair, cost, order=left[:12]))


def _likeliest(found: Sequence[tuple[float, Repair]]) -> Repair | None:
    """The repair at the line with the most and cheapest repairs.

    Many edits work at the real fault, and few elsewhere.
    """
    weights: dict[tuple[str, int], float] = defaultdict(float)
    for cost, repair in found:
        weights[repair.mends[0].place] += 3**-cost
    repairs = (repair for _, repair in found)
    return max(repairs, key=lambda repair: weights[repair.mends[0].place], default=None)


def _mend(proposal: Proposal) -> Mend:
    first, edits = proposal.edits[0], proposal.edits
    splices = tuple(splice for edit in edits for splice in edit.splices)
    places = max(len({edit.line for edit in edits}), first.places)
    return Mend(proposal.file, first.line, first.topic, splices, places, proposal.cost)


def _unlike(start: Start, failing: Sequence[Probe]) -> Probe | None:
    """The quick failing probe that misses the most of the lines that the first one runs."""
    first = start.target
    quick = [probe for probe in failing[1:] if start.seen[probe].steps <= 10 * first.steps + 200]
    return max(
        quick, key=lambda p: len(first.survey.lines - start.seen[p].survey.lines), default=None
    )


def _gets_further(entry: _Try, run: BenchResult) -> bool:
    """Whether a likely edit has done away with an exception, though the answer is still wrong."""
    target, edit = entry.start.target, entry.proposal.edits[0]
    if not target.survey.raised or entry.proposal.cost > 0.6:
        return False
    return run.outcome != target.outcome or (not run.outcome and edit.topic == "undefined")
