"""Runs edited copies (variants) of a program on test cases in one host, and counts the effort.

Nothing that this host returns or prints is shown to anyone, and no score depends on it.
`host/edit_trials.py` is the host's side.
"""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from grader.causes import Stopped, Uncrossable
from grader.errors import NoScore
from grader.feedback.suspects.cases import ActionResult, TestCase
from grader.feedback.suspects.variants import ChangedChunks, Chunk
from grader.host.protocol import wire
from grader.sandbox.host_process import Host
from grader.sandbox.program.program import Program

MAX_WORK = 6_000_000
"""The effort after which a search ends, in steps (executed lines of the student's code)."""

# Work is counted in steps of the student's code. Other activities count as this many steps.
_WORK_PER_RUN = 250
_WORK_PER_REPLAYABLE_TEST = 1500
_WORK_PER_TEST = 7000
_WORK_PER_SUBPROCESS = 150_000
_WORK_PER_NEW_HOST = 600_000

_SECONDS_PER_STEP = 10e-6
"""The timeout for each allowed step. It is generous, and only stops a line such as `9**9**9`."""


class VariantRun(NamedTuple):
    """A request to run one edited copy of a student's program on one test case."""

    case: TestCase
    changes: ChangedChunks
    step_limit: int


class Coverage(NamedTuple):
    """What the student's code did during one run. Each location is a file name and a line."""

    lines: frozenset[tuple[str, int]] = frozenset()
    """The locations that were executed."""
    raised_at: frozenset[tuple[str, int]] = frozenset()
    """The location where an uncaught exception was raised, if there was one."""
    returned_none_at: frozenset[tuple[str, int]] = frozenset()
    """The locations where a function returned None."""
    kinds: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a variable's name and a kind of value that it held, such as "number"."""
    late_lines: frozenset[tuple[str, int]] = frozenset()
    """The locations that were executed after half of the allowed steps had been taken."""


class VariantResult(NamedTuple):
    """The result of running one edited copy of a student's program on one test case."""

    verdict: Literal["passed", "failed", "slow", "fatal"]
    """How the run ended. "slow" means that it reached its step limit. "fatal" means that the host
    was lost: the variant crashed it, ran out of memory, or hung where steps are not counted."""
    steps: int = 0
    output: str = ""
    """The host's encoded results of the case's actions. Equal behaviour gives equal text."""
    coverage: Coverage = Coverage()
    entries: int = 0
    """How often the student's code was called from outside, which shows how far a test got."""


class VariantRunner(ABC):
    """Runs edited copies of one student's program in a host, and replaces the host when it dies.

    A test case that is only a list of calls or statements is run in bulk by the host alone, which
    is fast. A test of the suite is slower, and each subclass (`suite_runners.py`) runs it in
    its own way.
    """

    def __init__(
        self, program: Program, chunks: Sequence[Chunk], on_work: Callable[[], None]
    ) -> None:
        """Prepare to run edited copies of a program, whose top-level statements are `chunks`.

        `on_work` is called often, to show the process that supervises this one that it is alive.
        """
        self.work = 0
        """The effort so far, counted in executed lines of the student's code."""
        self._program = program
        self._chunks = chunks
        self._on_work = on_work
        self._host: Host | None = None
        self._start_time = time.process_time()

    @property
    def seconds(self) -> float:
        """The CPU time of this process, plus the CPU and sleep time of its hosts.

        Time spent waiting for a free core is not included.
        """
        return self._program.spent + time.process_time() - self._start_time

    @abstractmethod
    def _start_host(self) -> Host:
        """Return a live host in which the program is loaded. Raise Stopped if it does not load."""

    @abstractmethod
    def _passes_test(self, case: TestCase, seconds: float, output: str) -> bool:
        """Return whether the edited program that is now in the host passes a test of the suite."""

    def run_all(
        self, runs: Sequence[VariantRun], with_coverage: bool = False
    ) -> Iterator[VariantResult]:
        """Run edited programs on test cases, and yield the result of each run, in order.

        A test of the suite is run only when its result is requested. Even then it is skipped if
        repeating the calls that it made in an earlier run gives answers whose verdict is already
        known.
        """
        # Running a test can add actions to its case, so note now which cases have them.
        with_actions = [bool(run.case.actions) for run in runs]
        bulk_runs = [run for run in runs if run.case.actions]
        bulk_results = iter(self._run_actions(bulk_runs, with_coverage))
        for run, has_actions in zip(runs, with_actions, strict=True):
            if not has_actions:
                yield self._run_test(run, with_coverage, output="")
                continue
            result = next(bulk_results)
            has_results = result.verdict == "failed" and result.output.startswith("[")
            if not has_results:
                yield result
            elif (has_passed := _verdict_for(run.case, result.output)) is not None:
                yield result._replace(verdict="passed" if has_passed else "failed")
            else:
                yield self._run_test(run, with_coverage, result.output)

    def _live_host(self) -> Host:
        """Return the current host, or start one and send it the program's top-level statements."""
        self._on_work()
        if not (self._host and self._host.alive):
            self._host = host = self._start_host()
            host.set_time_limits(
                self._program.limits.total_seconds, self._program.limits.wait_seconds
            )
            host.send(["chunks", self._chunks])
            host.send(["steps"])
            self._read_result(host)
        return self._host

    def _run_actions(self, runs: Sequence[VariantRun], with_coverage: bool) -> list[VariantResult]:
        """Have the host run the calls or statements of all these runs, sent in one message.

        The results are not yet compared with the right answers. If the host dies, a new host
        continues with the next run.
        """
        results: list[VariantResult] = []
        while remaining := runs[len(results) :]:
            host = self._live_host()
            cases = dict.fromkeys(run.case for run in remaining)
            numbers = {case: number for number, case in enumerate(cases)}
            rows = [[run.changes, numbers[run.case], run.step_limit] for run in remaining]
            try:
                host.send(["sift", [case.actions for case in cases], rows, with_coverage])
                for run in remaining:
                    self._count_work(run)
                    if not host.has_message:  # If there is a message, this run has already ended.
                        self._set_timeout(host, run)
                    results.append(self._read_result(host))
            except Stopped:
                results.append(self._discard_host(host))
                if self.work >= MAX_WORK:  # Give up, since each further run could kill a host too.
                    results += [VariantResult("fatal")] * (len(runs) - len(results))
        return results

    def _run_test(self, run: VariantRun, with_coverage: bool, output: str) -> VariantResult:
        """Load an edited copy of the program into the host, and run a test of the suite on it."""
        host = self._live_host()
        self.work += _WORK_PER_REPLAYABLE_TEST if run.case.actions else _WORK_PER_TEST
        try:
            self._count_work(run)
            seconds = self._set_timeout(host, run)
            host.send(["swap", run.changes, run.step_limit, with_coverage])
            has_passed = self._passes_test(run.case, seconds, output)
            host.set_time_limits(seconds, seconds)
            host.send(["steps"])
            result = self._read_result(host)._replace(output=output)
        except (Stopped, Uncrossable, NoScore):
            Uncrossable.so_far.clear()
            return self._discard_host(host)
        if has_passed and result.verdict != "slow":
            return result._replace(verdict="passed")
        return result

    def _count_work(self, run: VariantRun) -> None:
        """Add the effort of starting a run and compiling its edited statements to `work`."""
        self.work += _WORK_PER_RUN + sum(len(text) for _, text in run.changes)

    def _set_timeout(self, host: Host, run: VariantRun) -> float:
        """Set the host's time limit for one run of a test case, and return it in seconds."""
        self._on_work()
        self._program.spent += host.spent()
        seconds = self._program.limits.cpu_seconds + run.step_limit * _SECONDS_PER_STEP
        host.set_time_limits(seconds, seconds)
        return seconds

    def _discard_host(self, host: Host) -> VariantResult:
        """Stop a host that has failed, and return the result for the run that was in progress."""
        host.stop()
        self._program.spent += host.spent()
        self.work += _WORK_PER_NEW_HOST
        return VariantResult("fatal")

    def _read_result(self, host: Host) -> VariantResult:
        """Read the host's message about one run, and add the lines that it executed to `work`.

        The host does not know the right answers, so the verdict is never "passed".
        """
        while (message := host.receive())[0] in ("printed", "opened"):
            pass
        match message:
            case ["steps", "memory", *_]:
                # Whether the host survives this depends on timing, so it always counts as lost.
                self.work += _WORK_PER_NEW_HOST
                return VariantResult("fatal")
            case [
                "steps",
                str(output),
                int(steps),
                int(calls),
                int(entries),
                bool(is_slow),
                survey,
            ]:
                if output == "forks":
                    self.work += _WORK_PER_SUBPROCESS
                else:
                    self.work += max(steps + calls, 0)
                with contextlib.suppress(TypeError):
                    coverage = Coverage(*(frozenset(map(tuple, each)) for each in survey or ()))
                    verdict: Literal["slow", "failed"] = "slow" if is_slow else "failed"
                    return VariantResult(verdict, steps, output, coverage, entries)
        host.fail_as_garbled()


def _verdict_for(case: TestCase, output: str) -> bool | None:
    """Return whether a program passes a test case, given the host's encoded results of its calls.

    Return None if the case is a test of the suite that must itself be run to know.
    """
    if output not in case.verdicts and case.accepts:
        try:
            rows = wire.Unpacker(_OpaqueObjects()).unpack(wire.decode(output.encode())[1])
            case.verdicts[output] = case.accepts([ActionResult(*row) for row in rows])
        except (wire.WireError, *wire.MALFORMED):
            case.verdicts[output] = False
    return case.verdicts.get(output)


class _OpaqueObjects(wire.ValueHandler):
    """Decodes each of the student's own objects as a placeholder that is equal to nothing else."""

    def resolve(self, tag: str, body: Any) -> object:
        return object()
