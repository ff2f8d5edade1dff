"""Runs and describes pytest's doctests in a shared host, by the rules of `doctest_output.py`."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from grader.host.doctest_output import (
    OutputRecorder,
    PrintingJobs,
    as_written,
    numpy_difference,
)

_MAX_SHOWN_LENGTH = 300


@contextlib.contextmanager
def ignoring_debug_prints(item: Any, student_files: Collection[str]) -> Iterator[None]:
    """Let the student's debug prints pass while pytest runs the doctest `item`."""
    import doctest

    runner, jobs = item.runner, PrintingJobs()
    checker = runner._checker
    started: list[doctest.Example] = []
    accepted: list[tuple[Callable[[], bool], doctest.Example, str]] = []

    def report_start(out: object, test: object, example: doctest.Example) -> None:
        started.append(example)
        recorder.take()

    def check_output(want: str, got: str, flags: int) -> bool:
        example = started[-1]
        is_match = partial(_is_match, checker, flags)
        if example.exc_msg is not None:
            return is_match(want, got)
        accepts = partial(jobs.accepts, is_match, want, got, recorder.take())
        if is_accepted := accepts():
            accepted.append((accepts, example, got))
        return is_accepted

    runner.report_start, checker.check_output = report_start, check_output
    try:
        with OutputRecorder(runner._fakeout, student_files) as recorder:
            yield
    finally:
        del runner.report_start, checker.check_output
    for accepts, example, got in accepted:
        if not accepts():
            raise doctest.DocTestFailure(item.dtest, example, got)


def _is_match(checker: Any, flags: int, want: str, got: str) -> bool:
    """Compare two texts with the checker's own method, even while that is replaced."""
    if got and not got.endswith("\n"):
        got += "\n"
    return bool(type(checker).check_output(checker, want, got, flags))


def failed_doctest(error: BaseException) -> Any:
    """Return doctest's record of the first failed example, or None if this is another error."""
    is_from_doctest = type(error).__module__ in ("doctest", "_pytest.doctest")
    return getattr(error, "failures", [error])[0] if is_from_doctest else None


def describe(failure: Any) -> str:
    """Return the lines of a failed example as they are written, and what it gave instead."""
    example = failure.example
    lines = [f"line {example.lineno + 1} of the doctest", as_written(example.source, example.want)]
    if hasattr(failure, "got"):
        lines += ["Got:", failure.got.rstrip()[-_MAX_SHOWN_LENGTH:] or "nothing"]
    return "\n".join(lines)


def with_whole_statement(report: str, failure: Any) -> str:
    """Complete pytest's report of a failed example, which ends at the statement's first line."""
    if not hasattr(failure, "example") or failure.test.lineno is None:
        return report
    first = failure.test.lineno + failure.example.lineno + 1
    lines = as_written(failure.example.source).split("\n")
    numbered = [f"{number:03} {line}" for number, line in enumerate(lines, start=first)]
    return re.sub(rf"(?m)^{first:03} .*", lambda _: "\n".join(numbered), report, count=1)


def numpy_difference_in(failure: Any, item: Any) -> str:
    """Return a key of `NUMPY_ADVICE` if NumPy's types alone made an example fail, or else ""."""
    if not (hasattr(failure, "got") and hasattr(item, "runner")):
        return ""
    flags = item.runner.optionflags
    for flag, is_on in failure.example.options.items():
        flags = flags | flag if is_on else flags & ~flag
    is_match = partial(_is_match, item.runner._checker, flags)
    want = failure.example.want
    last_lines = "".join(failure.got.splitlines(keepends=True)[-want.count("\n") :])
    return numpy_difference(is_match, want, last_lines)  # Debug prints may come before those.
