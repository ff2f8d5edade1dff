"""The report for a terminal. It aims at one screen, however much went wrong."""

import textwrap
from collections.abc import Iterator, Sequence

from grader.reports import wording
from grader.reports.wording import Row, safe
from grader.results import WRONG_ANSWER, Attempt, Check, Frame, Result

WIDTH = 79
_MAX_ROWS = 12
_MAX_NOTES = 3
_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"


def render(result: Result, colour: bool = False) -> str:
    blocks = _Writer(result, colour).blocks()
    return "\n\n".join("\n".join(lines) for block in blocks if (lines := list(block))) + "\n"


class _Writer:
    def __init__(self, result: Result, colour: bool) -> None:
        self._result = result
        self._colour = colour

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._colour else text

    def blocks(self) -> Iterator[Iterator[str]]:
        yield self._heading()
        if self._result.status == "graded":
            yield self._table()
            yield self._example()
            yield self._notes()
            for check in wording.failures(self._result):
                if check.hidden and (check.attempt or check.assertion):
                    yield self._for_teacher(check)
        else:
            yield self._rejection()
        yield self._warnings()

    def _heading(self) -> Iterator[str]:
        result = self._result
        yield self._paint(_one_line(f"{result.exercise}: {result.title}"), _BOLD)
        score = "none" if result.score is None else wording.points(result.score, result.max_score)
        line = self._paint(f"Score: {score}", f"{_BOLD};{_GREEN if result.full_marks else _RED}")
        yield f"{line}   {_one_line(result.file, 200)}".rstrip()

    def _rejection(self) -> Iterator[str]:
        result = self._result
        yield from _wrap(f"{wording.STATUS_WORDS[result.status]}. {result.message}")
        if result.location:
            source, caret = wording.caret_line(result.location)
            yield from ("", f"    {source}", "    " + self._paint(caret, _RED))

    def _table(self) -> Iterator[str]:
        rows = wording.rows(self._result)
        shown: Sequence[Row] = rows
        if len(rows) > _MAX_ROWS:
            shown = sorted(rows, key=lambda row: row.outcome == "passed")[: _MAX_ROWS - 1]
        width = max(len(row.points) for row in shown)
        for row in shown:
            code = {"passed": _GREEN, "skipped": _DIM}.get(row.outcome, _RED)
            word = self._paint(f"{wording.OUTCOME_WORDS[row.outcome]:<7}", code)
            yield f"  {word}  {row.points:>{width}}  {_one_line(row.name, WIDTH - width - 13)}"
        if left := [row for row in rows if row not in shown]:
            passed = sum(row.outcome == "passed" for row in left)
            yield f"  and {len(left)} more, of which {passed} passed (--format html lists them all)"

    def _example(self) -> Iterator[str]:
        check = wording.first_example(self._result)
        if check and check.attempt:
            yield self._paint("First failing example", _BOLD)
            yield from self._attempt(check.attempt)
            if check.cause != WRONG_ANSWER:
                yield from _wrap(check.cause, "  ")

    def _attempt(self, attempt: Attempt) -> Iterator[str]:
        yield f"  call      {_one_line(attempt.call, 400)}"
        if attempt.expected:
            yield f"  expected  {_one_line(attempt.expected, 2 * WIDTH)}"
        actual = textwrap.wrap(_one_line(attempt.actual, 2 * WIDTH), WIDTH - 12) or [""]
        for number, line in enumerate(actual):
            yield f"  {'' if number else 'actual':<10}{self._paint(line, _RED)}"
        if printed := attempt.printed.strip():
            earlier, _, last = printed.rpartition("\n")
            yield f"  printed   {'... ' * bool(earlier)}{_one_line(last, WIDTH - 16)}"
        for frame in attempt.traceback:
            yield from self._frame(frame)

    def _frame(self, frame: Frame) -> Iterator[str]:
        file = frame.file.replace("\\", "/").rpartition("/")[2]
        more = f" (and {frame.repeats} more calls)" if frame.repeats > 1 else ""
        yield "    " + self._paint(
            _one_line(f"{file}, {frame.place}, in {frame.function}{more}"), _DIM
        )
        yield "      " + _one_line(frame.source, WIDTH - 6)

    def _notes(self) -> Iterator[str]:
        for cause in wording.other_causes(self._result)[:_MAX_NOTES]:
            yield from _wrap(cause)
        for check in wording.hints(self._result)[:_MAX_NOTES]:
            yield from _wrap(f'Hint for "{check.group}": {check.hint}')

    def _for_teacher(self, check: Check) -> Iterator[str]:
        yield self._paint(_one_line(f"Hidden check: {check.name}"), _BOLD)
        if check.attempt:
            yield from self._attempt(check.attempt)
        for line in check.assertion.split("\n"):
            yield f"  {_one_line(line, 400)}"

    def _warnings(self) -> Iterator[str]:
        for warning in self._result.warnings:
            yield from (self._paint(line, _YELLOW) for line in _wrap(f"Warning: {warning}"))
        yield from (self._paint(line, _DIM) for line in _wrap(wording.limits_note(self._result)))


def _one_line(text: str, width: int = WIDTH) -> str:
    text = safe(text[: width + 1]).replace("\n", "\\n").replace("\t", " ")
    return text if len(text) <= width else text[: width - 3] + "..."


def _wrap(text: str, indent: str = "") -> list[str]:
    # "line 7" stays together, so that it can be searched for.
    glued = safe(text).replace("line ", "line\0")
    lines = textwrap.wrap(
        glued,
        WIDTH,
        initial_indent=indent,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]
