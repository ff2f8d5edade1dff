"""Why a test in a shared host failed. Of a hidden one, only the teacher gets the host's words."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.causes import Cause
from grader.course.bundles import Bundle
from grader.course.languages.source import Source
from grader.host.protocol.wire import WireError
from grader.judge.checks import explaining
from grader.results import Check
from grader.sandbox.program import uncallable
from grader.sandbox.program.answers import Answer, Trial
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

_LONGEST = 10_000


@dataclass(frozen=True)
class Failure:
    raised: Raised
    kind: str
    """Whether the test "skips", "asserts" or "raises"."""
    name: str
    """A name that was not found."""
    work: Cause | None
    words: str
    unpatched: str = ""
    """What a test wanted to patch, and did not find."""

    @classmethod
    def from_wire(cls, data: Any, sources: Mapping[str, Source]) -> "Failure":
        match data:
            case {"kind": str(kind), "name": str(name), "words": str(words), "work": work}:
                raised = Raised.from_wire(data, sources)
                unpatched = str(data.get("unpatched", ""))[:200]
                return cls(raised, kind, name, _too_much(work), words[:_LONGEST], unpatched)
        raise WireError("not a failure")


def _too_much(data: Any) -> Cause | None:
    match data:
        case {"kind": kind, "amount": int(amount), "limit": int(limit) | float(limit)}:
            if kind in ("too-many-leaves", "too-many-reads") and 0 <= limit < amount < 10**9:
                return Cause(kind, amount=amount, limit=limit)
    return None


def conclude(check: Check, program: Program, failure: Failure | None) -> Check:
    """Without a failure, the test was not there: what the student's code gave has removed it."""
    if failure is None:
        return check.lost(Cause("check-skipped"))
    return check.lost(_cause(program, failure), assertion=failure.words)


def _cause(program: Program, failure: Failure) -> Cause:
    raised, exercise = failure.raised, program.exercise
    if failure.kind == "skips":
        return Cause("check-skipped")
    if raised.frames and not failure.work:
        return explaining.cause_of(program, Answer(Trial(), raised))
    if failure.name in {*exercise.wanted, *exercise.terms.names} - program.names:
        return uncallable.undefined(failure.name, program)
    if cause := _unpatched(program, failure.unpatched):
        return cause
    if failure.work or failure.kind == "asserts":
        return failure.work or Cause("wrong-answer")
    return Cause("unusable-answer", raised.type)


def _unpatched(program: Program, target: str) -> Cause | None:
    """A host could put a hidden input into the name, so each part must stand in a test's code."""
    exercise, steps = program.exercise, target.split(".")
    visible = exercise.visible_syntax
    known = {*exercise.terms.suite.names, *visible.names, *exercise.modules}
    known |= {*exercise.terms.suite.patched, *visible.patched}
    if not known.issuperset(steps):
        return None
    module = next((each for each in exercise.modules if target.startswith(f"{each}.")), "")
    name = target.removeprefix(f"{module}.").partition(".")[0]
    if not module or exercise.key_of(module, name) in program.names:
        return Cause("patch-target", target, advice="Define it under that very name.")
    how = f"`import {name}`" if name in sys.stdlib_module_names else "a definition or an import"
    advice = f"{module.replace('.', '/')}.py needs the name {name}, from {how}."
    return Cause("patch-target", target, advice=advice)


def advice_on_loading(failure: Failure, bundle: Bundle) -> str:
    if failure.raised.base != "ModuleNotFoundError":
        return ""
    if bundle.withheld:
        return f"\n{bundle.withheld[0]} holds the reference's code, so no shared host gets it."
    from grader.installing import install_command

    return (
        f"\nIf that is a package, install it with `{install_command('PACKAGE')}`. If it is a "
        f"file of yours, put it in {bundle.home}."
    )
