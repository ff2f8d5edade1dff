"""The report for a terminal. It aims at one screen, however much went wrong."""

import textwrap
from collections.abc import Iterator, Sequence

from grader.reports import advice, boards, pictures, wording
from grader.reports.advice import Exhibit
from grader.reports.wording import Row, safe
from grader.results import Attempt, Check, Diagnosis, Frame, Picture, Result

WIDTH = 79
_MAX_ROWS = 12
_MAX_NOTES = 3
_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"


def render(
    result: Result, colour: bool = False, boxes: bool = False, with_score: bool = True
) -> str:
    """`boxes` says whether the terminal can show box-drawing characters."""
    blocks = _Writer(result, colour, boxes).blocks(with_score)
    return "\n\n".join("\n".join(lines) for block in blocks if (lines := list(block))) + "\n"


def heading(result: Result, colour: bool) -> str:
    """How the report starts. That is known as soon as the score is."""
    return "\n".join(next(_Writer(result, colour, False).blocks(True))) + "\n"


def suspect(result: Result, colour: bool) -> str:
    return "\n".join(_Writer(result, colour, False).suspect())


class _Writer:
    def __init__(self, result: Result, colour: bool, boxes: bool) -> None:
        self._boxes = boxes
        self._result = result
        self._colour = colour

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._colour else text

    def blocks(self, with_score: bool) -> Iterator[Iterator[str]]:
        yield self._heading(with_score)
        if self._result.status == "graded":
            yield self._table()
            yield iter(_wrap(wording.pending(self._result)))
            yield from map(self._exhibit, advice.exhibits(self._result))
            yield from self._failed_tests()
            yield self._matches()
            yield iter(_wrap(advice.missing_input(self._result)))
            yield from map(self._diagnosis, self._result.diagnoses)
            yield self.suspect()
            yield self._notes()
            for check in self._result.failures:
                if check.hidden and (check.attempt or check.assertion):
                    yield self._for_teacher(check)
        else:
            yield self._rejection()
        if told := wording.questions(self._result):
            yield iter(_wrap(f"Questions: {told}"))
        yield self._warnings()

    def _heading(self, with_score: bool) -> Iterator[str]:
        result = self._result
        yield self._paint(_one_line(f"{result.exercise}: {result.title}"), _BOLD)
        score = "none" if result.score is None else wording.points(result.score, result.max_score)
        label = "Score" if result.pending is None else "Score so far"
        colour = _GREEN if result.full_marks else _YELLOW if result.is_done else _RED
        line = self._paint(f"{label}: {score}", f"{_BOLD};{colour}")
        if with_score:
            yield f"{line}   {_one_line(result.file, 200)}".rstrip()
        for origin in wording.origins(result):
            label, _, names = origin.partition(": ")
            if len(origin) > WIDTH and label == "Course":  # The end of a path says the most.
                origin = f"{label}: ...{names[len(label) + 5 - WIDTH :]}"
            yield from (self._paint(line, _DIM) for line in _wrap(origin))

    def _rejection(self) -> Iterator[str]:
        result = self._result
        yield from _wrap(f"{wording.status_words(result)}. {result.message}")
        yield from self._caret()
        if result.differences:
            yield from ("", *_wrap(wording.both_scores(result)))
        for each in result.differences:
            yield from ("", *_wrap(wording.difference(each)))

    def _caret(self) -> Iterator[str]:
        if self._result.location:
            source, caret = wording.caret_line(self._result.location)
            yield from ("", f"    {source}", "    " + self._paint(caret, _RED))

    def _table(self) -> Iterator[str]:
        rows = wording.rows(self._result)
        shown: Sequence[Row] = rows
        if len(rows) > _MAX_ROWS:
            shown = sorted(rows, key=lambda row: row.outcome == "passed")[: _MAX_ROWS - 1]
        width = max((len(row.points) for row in shown), default=0)
        for row in shown:
            code = {"passed": _GREEN, "skipped": _DIM}.get(row.outcome, _RED)
            word = "later" if row.is_waiting else wording.OUTCOME_WORDS[row.outcome]
            word = self._paint(f"{word:<7}", code)
            yield f"  {word}  {row.points:>{width}}  {_one_line(row.name, WIDTH - width - 13)}"
        if left := [row for row in rows if row not in shown]:
            passed = sum(row.outcome == "passed" for row in left)
            yield f"  and {len(left)} more, of which {passed} passed (--format html lists them all)"

    def _exhibit(self, exhibit: Exhibit) -> Iterator[str]:
        yield from self._attempt(exhibit.heading, exhibit.attempt)
        yield from _wrap(str(exhibit.cause or ""), "  ")
        yield from _wrap(exhibit.remark, "  ")
        if exhibit.drawing:
            yield from self._picture(exhibit.drawing)

    def _matches(self) -> Iterator[str]:
        if matches := advice.matches(self._result):
            yield self._paint("Against     Won  Drawn  Lost  Lead  Needed", _BOLD)
        for each in matches:
            counts = f"{each.won:>5}{each.drawn:>7}{each.lost:>6}{each.won - each.lost:>6}"
            yield f"{each.opponent:<10}{counts}{each.lead:>8}"
        if lost := advice.lost_game(self._result):
            yield from ("", self._paint(f"{wording.lost_game_heading(lost)}:", _BOLD))
            yield from (f"  {' '.join(row)}" for row in boards.replay(lost)[-1]["text"].split())
            yield from _wrap(f"The moves: {' '.join(map(str, lost.lost_moves))}", "  ")
            yield "  `grade serve` and --format html replay it."

    def _failed_tests(self) -> Iterator[Iterator[str]]:
        failed = advice.failed_tests(self._result)
        for check in failed[:_MAX_NOTES]:
            heading = self._paint(_one_line(f"Failing test: {check.name}"), _BOLD)
            yield iter([heading, *(f"  {_one_line(e, 400)}" for e in check.assertion.split("\n"))])
        if more := failed[_MAX_NOTES:]:
            yield iter([f"Further failing tests: {len(more)} (--format html shows them all)"])

    def _picture(self, picture: Picture) -> Iterator[str]:
        lines = [safe(line).partition("<-") for line in pictures.lines(picture)]
        if any(len(drawn.rstrip()) > WIDTH - 4 for drawn, _, _ in lines):
            return
        yield ""
        for drawn, arrow, note in lines:
            drawn = drawn if self._boxes else drawn.translate(pictures.TO_ASCII)
            if len(drawn + arrow + note) > WIDTH - 4:
                yield f"    {drawn.rstrip()}"
                drawn, arrow = "", "[ ]"
            yield f"    {drawn}{self._paint(arrow + note, _RED) if arrow else ''}"
        yield from (f"  {line}" for line in _wrap(pictures.caption(picture), "  ", WIDTH - 2))

    def _attempt(self, heading: str, attempt: Attempt) -> Iterator[str]:
        # The call is never wrapped, so that it can be pasted into Python.
        call = _one_line(attempt.pasted, 5000)
        gap = " " if len(heading) + len(call) + 2 <= WIDTH else "\n  "
        yield f"{self._paint(_one_line(heading) + ':', _BOLD)}{gap}{call}"
        expected, actual = (
            _one_line(each, 2 * WIDTH) for each in (attempt.expected, attempt.actual)
        )
        if expected and len(expected) + len(actual) + 20 <= WIDTH:
            yield f"  expected {expected}, actual {self._paint(actual, _RED)}"
        else:
            yield from _wrap(expected and f"expected {expected}", "  ")
            yield from (self._paint(line, _RED) for line in _wrap(f"actual {actual}", "  "))
        if printed := attempt.printed.strip():
            earlier, _, last = printed.rpartition("\n")
            yield f"  printed {'... ' * bool(earlier)}{_one_line(last, WIDTH - 14)}"
        for frame in attempt.traceback:
            yield from self._frame(frame)

    def _diagnosis(self, found: Diagnosis) -> Iterator[str]:
        also = "also " * (found != self._result.diagnoses[0])
        yield self._paint(_one_line(f"This {also}behaves like: {found.mistake}"), _BOLD)
        yield from _wrap(found.hint, "  ")

    def suspect(self) -> Iterator[str]:
        if not (suspect := self._result.suspect):
            return
        yield self._paint(_one_line(wording.suspect_heading(suspect)) + ":", _BOLD)
        for is_it, number, text in wording.suspect_lines(suspect):
            line = _one_line(
                f"  {'>' if is_it else ' '} {number}  {text}".rstrip(), 160 if is_it else WIDTH
            )
            yield self._paint(line, _YELLOW if is_it else _DIM)
        yield from _wrap(suspect.question, "  ")
        yield from (
            self._paint(line, _DIM) for line in _wrap(wording.certainty(self._result), "  ")
        )
        if suspect.diff:
            yield from ("", self._paint("The edit, which a student is not shown:", _BOLD))
        for line in suspect.diff.split("\n")[:-1]:
            colour = {"-": _RED, "+": _GREEN}.get(line[:1], _DIM)
            yield self._paint(_one_line(f"  {line.expandtabs(4)}".rstrip(), 160), colour)

    def _frame(self, frame: Frame) -> Iterator[str]:
        file = frame.file.replace("\\", "/").rpartition("/")[2]
        more = f" (and {frame.repeats} more calls)" if frame.repeats > 1 else ""
        yield "    " + self._paint(
            _one_line(f"{file}, {frame.place}, in {frame.function}{more}"), _DIM
        )
        yield "      " + _one_line(frame.source, WIDTH - 6)

    def _notes(self) -> Iterator[str]:
        for cause in advice.other_causes(self._result)[:_MAX_NOTES]:
            yield from _wrap(cause)
        for check in advice.hints(self._result)[:_MAX_NOTES]:
            yield from _wrap(f'Hint for "{check.group}": {check.hint}')

    def _for_teacher(self, check: Check) -> Iterator[str]:
        yield self._paint(_one_line(f"Hidden check: {check.name}"), _BOLD)
        if check.attempt:
            yield from self._attempt("Last call", check.attempt)
        for line in check.assertion.split("\n"):
            yield f"  {_one_line(line, 400)}"

    def _warnings(self) -> Iterator[str]:
        reaches = (f"This may reach for the tests: {each}." for each in self._result.reaches)
        for warning in *self._result.warnings, *reaches:
            yield from (self._paint(line, _YELLOW) for line in _wrap(f"Warning: {warning}"))
        if self._result.status == "graded":
            yield from self._caret()
        for note in (wording.shared_note(self._result), wording.limits_note(self._result)):
            yield from (self._paint(line, _DIM) for line in _wrap(note))


def _one_line(text: str, width: int = WIDTH) -> str:
    text = safe(text[: width + 1]).replace("\n", "\\n").replace("\t", " ")
    return text if len(text) <= width else text[: width - 3] + "..."


def _wrap(text: str, indent: str = "", width: int = WIDTH) -> list[str]:
    # "line 7" stays together, so that it can be searched for.
    glued = safe(text).replace("line ", "line\0")
    lines = textwrap.wrap(
        glued,
        width,
        initial_indent=indent,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]
