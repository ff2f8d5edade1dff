"""Tries versions of a program on probes, in one confined host, and counts the work that it takes.

Nothing that this host says is shown to anyone, and no score depends on it.
"""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from grader.causes import Stopped, Uncrossable
from grader.course.calls import Call
from grader.errors import NoScore
from grader.feedback.suspects.cases import ActionResult, Probe, action_for
from grader.feedback.suspects.variants import Changes, Chunk
from grader.host.listed_test import ListedTest
from grader.host.protocol import wire
from grader.judge.checks.shared_tests import SharedTests
from grader.sandbox.host_process import Host
from grader.sandbox.program.display import show_call
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession, PublicSession

MOST_WORK = 6_000_000
# Work is counted in steps of the student's code. These say what other things cost, in steps.
_A_TRY, _A_PLAIN_TEST, _A_TEST, _A_REQUEST = 250, 1500, 7000, 400
_A_PROCESS, _A_NEW_HOST = 150_000, 600_000
_SECONDS_A_STEP = 10e-6
"""Many times what a step takes. It only ends a line that never does, such as `9**9**9`."""
_MOST_RECORDED, _LONGEST_RECORDED = 60, 3000


class BenchJob(NamedTuple):
    probe: Probe
    changes: Changes
    limit: int
    """The most steps that it may take."""


class Survey(NamedTuple):
    """Each place is a file and a line."""

    lines: frozenset[tuple[str, int]] = frozenset()
    raised: frozenset[tuple[str, int]] = frozenset()
    nones: frozenset[tuple[str, int]] = frozenset()
    kinds: frozenset[tuple[str, str]] = frozenset()


class BenchResult(NamedTuple):
    verdict: Literal["passed", "failed", "slow", "harmful"]
    """A harmful one has cost a host: it hung where no step is counted, crashed, or took memory."""
    steps: int = 0
    outcome: str = ""
    survey: Survey = Survey()


class Bench(ABC):
    def __init__(
        self, program: Program, chunks: Sequence[Chunk], on_work: Callable[[], None]
    ) -> None:
        """`on_work` is called now and then, for whoever watches this process."""
        self.work = 0
        self._program, self._chunks, self._on_work = program, chunks, on_work
        self._host: Host | None = None
        self._started = time.process_time()

    @property
    def seconds(self) -> float:
        """Of CPU and of waiting, here and in the hosts, but not of standing in line for a core."""
        return self._program.spent + time.process_time() - self._started

    @abstractmethod
    def _connect(self) -> Host:
        """A living host in which the program is loaded. Raises Stopped."""

    @abstractmethod
    def _passes(self, probe: Probe, seconds: float, outcome: str) -> bool:
        """Run a test on the version that is in place."""

    def runs(self, jobs: Sequence[BenchJob], with_survey: bool = False) -> Iterator[BenchResult]:
        """One for each job. A test is run only when its turn comes, and only if it must be."""
        sifted = iter(self._sift([job for job in jobs if job.probe.actions], with_survey))
        for job, has_actions in [(job, bool(job.probe.actions)) for job in jobs]:
            run = next(sifted) if has_actions else BenchResult("failed")
            if has_actions and (run.verdict != "failed" or not run.outcome.startswith("[")):
                yield run
            elif has_actions and (verdict := _verdict(job.probe, run.outcome)) is not None:
                yield run._replace(verdict="passed" if verdict else "failed")
            else:
                yield self._test(job, with_survey, run.outcome)

    def _ready_host(self) -> Host:
        self._on_work()
        if not (self._host and self._host.alive):
            self._host = host = self._connect()
            host.allow(self._program.limits.total_seconds, self._program.limits.wait_seconds)
            host.send(["chunks", self._chunks])
            host.send(["steps"])
            self._read(host)
        return self._host

    def _sift(self, jobs: Sequence[BenchJob], with_survey: bool) -> list[BenchResult]:
        runs: list[BenchResult] = []
        while left := jobs[len(runs) :]:
            host = self._ready_host()
            numbers = {probe: n for n, probe in enumerate(dict.fromkeys(j.probe for j in left))}
            rows = [[job.changes, numbers[job.probe], job.limit] for job in left]
            try:
                host.send(["sift", [probe.actions for probe in numbers], rows, with_survey])
                for job in left:
                    self._count(job)
                    if not host.has_message:  # Else this try is over already.
                        self._allow(host, job)
                    runs.append(self._read(host))
            except Stopped:
                runs.append(self._lose(host))
                if self.work >= MOST_WORK:  # Each of the others could cost a host too.
                    runs += [BenchResult("harmful")] * (len(jobs) - len(runs))
        return runs

    def _count(self, job: BenchJob) -> None:
        self.work += _A_TRY + sum(len(text) for _, text in job.changes)

    def _allow(self, host: Host, job: BenchJob) -> float:
        self._on_work()
        self._program.spent += host.spent()
        seconds = self._program.limits.cpu_seconds + job.limit * _SECONDS_A_STEP
        host.allow(seconds, seconds)
        return seconds

    def _test(self, job: BenchJob, with_survey: bool, outcome: str) -> BenchResult:
        host = self._ready_host()
        self.work += _A_PLAIN_TEST if job.probe.actions else _A_TEST
        try:
            self._count(job)
            seconds = self._allow(host, job)
            host.send(["swap", job.changes, job.limit, with_survey])
            has_passed = self._passes(job.probe, seconds, outcome)
            host.allow(seconds, seconds)
            host.send(["steps"])
            run = self._read(host)._replace(outcome=outcome)
        except (Stopped, Uncrossable, NoScore):
            Uncrossable.so_far.clear()
            return self._lose(host)
        return run._replace(verdict="passed") if has_passed and run.verdict != "slow" else run

    def _lose(self, host: Host) -> BenchResult:
        host.stop()
        self._program.spent += host.spent()
        self.work += _A_NEW_HOST
        return BenchResult("harmful")

    def _read(self, host: Host) -> BenchResult:
        while (message := host.receive())[0] in ("printed", "opened"):
            pass
        match message:
            case ["steps", "memory", *_]:
                self.work += _A_NEW_HOST  # Whether the host survives that is a matter of timing.
                return BenchResult("harmful")
            case ["steps", str(outcome), int(steps), int(others), bool(is_slow), survey]:
                self.work += _A_PROCESS if outcome == "forks" else max(steps + others, 0)
                with contextlib.suppress(TypeError):
                    found = Survey(*(frozenset(map(tuple, each)) for each in survey or ()))
                    return BenchResult("slow" if is_slow else "failed", steps, outcome, found)
        host.garbled()


def _verdict(probe: Probe, outcome: str) -> bool | None:
    if outcome not in probe.verdicts and probe.accepts:
        try:
            rows = wire.Unpacker(_Unplain()).unpack(wire.decode(outcome.encode())[1])
            probe.verdicts[outcome] = probe.accepts([ActionResult(*row) for row in rows])
        except (wire.WireError, *wire.MALFORMED):
            probe.verdicts[outcome] = False
    return probe.verdicts.get(outcome)


class _Unplain(wire.Side):
    def resolve(self, tag: str, body: Any) -> object:
        return object()


RunHiddenTest = Callable[[HiddenSession, int, float], bool]
"""Runs the hidden test of that number, with so many seconds, and says whether it passes."""


class SeparateBench(Bench):
    """The tests run in this process, as they do in grading."""

    run_test: RunHiddenTest | None = None
    _may_record = True

    def _connect(self) -> Host:
        self._session = HiddenSession(PublicSession(self._program))
        self._session.begin()
        return self._session.link.host

    def _passes(self, probe: Probe, seconds: float, outcome: str) -> bool:
        """If a test only makes plain calls, it need not run again for the same answers."""
        assert self.run_test and probe.test is not None
        session, link, calls = self._session, self._session.link, list[str]()

        def witness(function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            is_kept = len(calls) < _MOST_RECORDED and (probe.calls is None or bool(probe.calls))
            calls.append(show_call(function, args, kwargs, _LONGEST_RECORDED) if is_kept else "")

        session.witness, before = witness, link.serial
        has_passed = self.run_test(session, probe.test, seconds)
        self.work += _A_REQUEST * (link.serial - before + link.callbacks)
        self._may_record = self._may_record and link.serial - before == len(calls)
        if probe.calls is None:
            probe.calls = []
            with contextlib.suppress(ValueError):
                probe.actions = [action_for(Call.parse(e), True) for e in calls if self._may_record]
                probe.calls = calls if probe.actions else []
        elif outcome and calls == probe.calls[: len(calls)] and link.host.alive:
            probe.verdicts[outcome] = has_passed
        return has_passed


class SharedBench(Bench):
    """The tests run in the host, under pytest."""

    shared: SharedTests
    tests: Sequence[ListedTest]

    def _connect(self) -> Host:
        return self.shared.host_for(self.tests[0])

    def _passes(self, probe: Probe, seconds: float, outcome: str) -> bool:
        assert probe.test is not None
        return self.shared.passes(self.tests[probe.test], seconds)
