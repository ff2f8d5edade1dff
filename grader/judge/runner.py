"""Runs one hidden test. A pytest plugin: it keeps each failure, and renders none."""

import contextlib
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

import pytest

from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.judge import failures
from grader.judge.authors import setting
from grader.judge.boundary import Unfit, UnfitSuite
from grader.judge.boundary.binding import Binding
from grader.judge.boundary.standin import StandInModule
from grader.judge.boundary.surroundings import Surroundings, Usual, unseen_patch
from grader.judge.folders import working_in
from grader.judge.guard import Guard, Hung
from grader.judge.plan import Step, place_of
from grader.program.program import Program, Trial
from grader.results import Check
from grader.sandbox import scratch
from grader.sandbox.host import Stopped

_CAPTURING = {"capsys", "capfd", "capsysbinary", "capfdbinary", "capteesys"}
_seed = random.seed
"""Not the one that tests call, which passes the seed on to the student's code."""


class Runner:
    def __init__(self, exercise: Exercise, module: StandInModule) -> None:
        self.guard = Guard()
        self.is_strict = False
        """Whether to refuse every patch of a library, and not only one that would matter."""
        self._exercise, self._module, self._usual = exercise, module, Usual()
        self._failures: list[tuple[str, BaseException]] = []

    def prepare(self, items: Sequence[pytest.Item]) -> None:
        """Once the suite is collected."""
        self._binding = Binding(self._module.__state__, self._exercise.private, items)
        self._surroundings = Surroundings(self._exercise, self._module, self._usual)
        quoted = rf"([\"'/]|python\S* ){re.escape(self._exercise.spec.file)}([\"']| <)"
        self._names_file = bool(re.search(quoted, self._exercise.terms.suite))

    @contextlib.contextmanager
    def serving(self, program: Program, session: pytest.Session) -> Iterator[None]:
        files = self._surroundings.files
        program.heartbeat, program.echo = self.guard.heartbeat, self._surroundings.echo
        self._module.__state__.target = program
        try:
            desk = files.at_desk() if files else contextlib.nullcontext(str(self._exercise.private))
            with desk as folder, working_in(folder):
                yield
        finally:
            self._binding.release()
            self._module.__state__.target = None
            if program.link.has_seen_hidden:
                program.forget()
            scratch.remove(session.config.option.basetemp)

    @pytest.hookimpl
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        if call.excinfo is not None:
            self._failures.append((call.when, call.excinfo.value))
        outcome: Any = "passed" if call.excinfo is None else "failed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def run(self, step: Step, following: pytest.Item | None, program: Program) -> Check:
        item = step.source
        assert isinstance(item, pytest.Item)
        if step.fresh_host:
            program.forget()
        if not program.alive:
            self.release_fixtures(item.session)  # They may hold objects of the host that is gone.
        self._failures.clear()
        program.begin(step.cpu_seconds)
        program.link.has_seen_hidden = True
        _seed(f"{setting.seed}/{item.nodeid}")
        began = monotonic()
        try:
            self._binding.bind(program.link, item)
            program.note_setup(is_used=self._binding.is_named_by(item))
            is_captured = not _CAPTURING.isdisjoint(getattr(item, "fixturenames", ()))
            self._surroundings.begin(program.link, is_captured)
            self._run_test(step, item, following, program)
        except (pytest.exit.Exception, pytest.fail.Exception, Hung, Stopped, Unfit) as error:
            self._failures.append(("call", error))
        finally:
            self.guard.disarm()
            self._surroundings.end()
        trial = program.end()
        self._refuse_unfit(step.check, item, program, trial)
        for _, failure in self._failures:
            if isinstance(failure, GraderError):
                raise failure
            if isinstance(failure, Hung):
                program.spent += monotonic() - began
        # A fault while tearing down says nothing about the answers.
        found = [
            each for each in self._failures if each[0] != "teardown" or failures.asserts(each[1])
        ]
        if not found and not trial.stopped:
            return replace(step.check, outcome="passed")
        return failures.conclude(step.check, program, trial, found)

    def _run_test(
        self, step: Step, item: pytest.Item, following: pytest.Item | None, program: Program
    ) -> None:
        with contextlib.ExitStack() as stack:
            if files := self._surroundings.files:
                temporary = Path(stack.enter_context(files.during_check(program.link)))
                factory = item.config._tmp_path_factory  # type: ignore[attr-defined]
                if factory._basetemp != temporary or not temporary.is_dir():
                    factory._given_basetemp, factory._basetemp = temporary, None
            if step.direct:
                self._call(step.direct, item.config.option.timeout)
            else:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)

    def _call(self, test: Callable[[], object], seconds: float) -> None:
        self.guard.start(seconds)
        try:
            test()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._failures.append(("call", error))

    def _refuse_unfit(
        self, check: Check, item: pytest.Item, program: Program, trial: Trial
    ) -> None:
        unfit = [error for _, error in self._failures if isinstance(error, Unfit)]
        for name in self._surroundings.patched:
            word = re.compile(rf"\b{name.rpartition('.')[2]}\b")
            if self.is_strict or any(word.search(each.text) for each in program.sources.values()):
                unfit.append(unseen_patch(name))
        if self._names_file and check.max_score and not (trial.used or trial.stopped):
            module = self._exercise.module
            unfit.append(
                Unfit(
                    f"never calls the student's code. {module}.py beside the test is the "
                    f"reference, so opening or running that file cannot cross. Import {module}, "
                    f'or use runpy.run_module("{module}", run_name="__main__")'
                )
            )
        if unfit:
            line = failures.lines_of(unfit[0], self._exercise.private)[-1:]
            place = "{}:{}".format(*line[0]) if line else place_of(item)
            raise UnfitSuite(f"{Path(place).name}: this test {unfit[0]}.")

    def release_fixtures(self, session: pytest.Session) -> None:
        try:
            session._setupstate.teardown_exact(None)
        except (Exception, Stopped, Unfit, pytest.fail.Exception):
            return  # A fixture that cannot be torn down belongs to no check any more.
