"""The base class for an exercise's collected checks and tests, whichever way they are run."""

from collections.abc import Iterator, Mapping, Sequence

from grader.causes import Cause
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.host.listed_test import ListedTest
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.loading import ImportTimeSetup
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession


class Suite:
    """An exercise's checks and tests, once they have been collected.

    This base class has no hidden tests. `judge/suites/` has a subclass for each isolation, and
    one for a handout.
    """

    def __init__(
        self,
        exercise: Exercise,
        seed: int,
        checks: Sequence[Check],
        visible: Sequence[ListedTest],
        hidden: Sequence[ListedTest] = (),
    ) -> None:
        self.exercise = exercise
        self.seed = seed
        self.checks = checks
        """The checks with their points, in the order in which a report lists them."""
        self.visible = visible
        self.hidden = hidden
        self.arrangements = ImportTimeSetup()
        """The settings that the tests made on import, which a host applies before it loads a
        file.
        """
        self.can_be_forked = True
        """False if importing the tests left a file open or a thread running."""

    def blank(self, sandbox: Sandbox) -> Result:
        """Return a result that lists every check with its points, before any has been run."""
        spec = self.exercise.spec
        sandbox.provide(self.exercise.needs)
        return Result(
            self.exercise.id,
            spec.title,
            "graded",
            spec.points,
            tuple(sandbox.gaps),
            checks=tuple(self.checks),
            isolation=spec.isolation,
        )

    def run_hidden(self, session: HiddenSession, overruns: Mapping[int, Cause]) -> Iterator[Check]:
        """Run the hidden tests, and yield each one's check with its outcome.

        `overruns` has the tests that took an earlier judge past its time or memory limit, by index.
        They fail without being run again.
        """
        return iter(())

    def run_further_checks(self, program: Program) -> Sequence[Check]:
        """Run the extra checks that a report lists last, and return them with their outcomes.

        Only a handout has any: its practice inputs, and a placeholder for the hidden tests.
        """
        return ()

    def calls_to_reference(self, sandbox: Sandbox) -> list[Call]:
        """Run the hidden tests on the reference, and return their calls to it, shortest first.

        Only calls whose arguments can be written out as source text are included. The list is empty
        if the tests run in a host, where the judge cannot see their calls.
        """
        return []

    def files_opened(self) -> tuple[str, ...]:
        """Return the files outside their own folder that the hidden tests were seen to open."""
        return ()
