"""Parses a shared host's report of a failed test.

The submission can forge such a report, or put a hidden input into it. So everything that a student
will see is validated here. For a hidden test, only the teacher sees the host's own text.
"""

import sys
from typing import Any

from grader.causes import Cause
from grader.course.bundles import Bundle
from grader.host.doctest_output import NUMPY_ADVICE
from grader.host.protocol.wire import WireError
from grader.judge.checks.failures import FailedTest
from grader.sandbox.program import uncallable
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

_MAX_DETAILS_LENGTH = 10_000
_MAX_TARGET_LENGTH = 200
_MAX_WORK_COUNT = 10**9


def parse_failure(data: Any, program: Program) -> FailedTest:
    """Parse a shared host's description of a failed test. Raise WireError if it is not valid."""
    match data:
        case {
            "ending": "skips" | "asserts" | "raises",
            "details": str(details),
            "missing-name": str(missing_name),
            "patch-target": str(target),
            "needs-reference": bool(needs_reference),
            "numpy": str(numpy_difference),
            "work": work,
        }:
            pass
        case _:
            raise WireError("not a failure")
    error = Raised.from_wire(data, program.sources)
    too_much_work = _work_cause(work)
    # These two end a test on purpose, even when they pass through the student's code.
    is_from_student = bool(error.frames) and not (too_much_work or data["ending"] == "skips")
    special_cause = (
        _missing_name_cause(missing_name, program)
        or _patch_target_cause(target[:_MAX_TARGET_LENGTH], program)
        or too_much_work
    )
    if advice := NUMPY_ADVICE.get(numpy_difference):
        special_cause = Cause("wrong-answer", advice=advice)
    return FailedTest(
        data["ending"],
        error.type,
        details[:_MAX_DETAILS_LENGTH],
        raised=error if is_from_student else None,
        special_cause=Cause("needs-reference") if needs_reference else special_cause,
    )


def _work_cause(data: Any) -> Cause | None:
    """Return the reason for failure if a shared host says that the program did too much work.

    The work is how many values, such as leaves of a game tree, the program read through a counter
    that the test gave it. Return None if `data` says no such thing, or its counts are implausible.
    """
    match data:
        case {"kind": kind, "amount": int(amount), "limit": int(limit) | float(limit)}:
            is_plausible = 0 <= limit < amount < _MAX_WORK_COUNT
            if kind in ("too-many-leaves", "too-many-reads") and is_plausible:
                return Cause(kind, amount=amount, limit=limit)
    return None


def _missing_name_cause(name: str, program: Program) -> Cause | None:
    """Return the reason for failure if the student had to define `name` and has not, else None."""
    exercise = program.exercise
    if name and name in {*exercise.wanted, *exercise.facts.names} - program.names:
        return uncallable.undefined(name, program)
    return None


def _patch_target_cause(target: str, program: Program) -> Cause | None:
    """Return the reason for failure of a test that tried to mock a dotted name that is missing.

    A host could leak a hidden input through that name. So return None unless each part of it
    appears in the code of the tests.
    """
    if not target:
        return None
    exercise = program.exercise
    hidden, visible = exercise.facts.suite, exercise.visible_syntax
    known = {*hidden.names, *hidden.patched, *visible.names, *visible.patched, *exercise.modules}
    if not known.issuperset(target.split(".")):
        return None
    module = next((each for each in exercise.modules if target.startswith(f"{each}.")), "")
    name = target.removeprefix(f"{module}.").partition(".")[0]
    if not module or exercise.key_of(module, name) in program.names:
        return Cause("patch-target", target, advice="Define it with exactly that name.")
    how = f"`import {name}`" if name in sys.stdlib_module_names else "a definition or an import"
    advice = f"{module.replace('.', '/')}.py needs the name {name}, from {how}."
    return Cause("patch-target", target, advice=advice)


def advice_on_loading(failure: FailedTest, bundle: Bundle) -> str:
    """Return advice for the author of a suite that cannot import a module, or else ""."""
    if failure.error_name != "ModuleNotFoundError":
        return ""
    if bundle.withheld:
        return f"\n{bundle.withheld[0]} holds the reference's code, so no shared host gets it."
    from grader.installing import install_command

    return (
        f"\nIf that is a package, install it with `{install_command('PACKAGE')}`. If it is a "
        f"file of yours, put it in {bundle.home}."
    )
