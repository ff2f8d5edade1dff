"""What the report formats share: safe text, points, and the list of checks."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from grader.causes import Outcome
from grader.course.play import game_called
from grader.errors import first_few
from grader.games import MAX, Nim
from grader.points import rounded, total
from grader.results import (
    WAITING,
    Certainty,
    Check,
    Difference,
    Frame,
    Match,
    Reply,
    Result,
    Status,
    Suspect,
    TimeOut,
)

STATUS_WORDS: dict[Status, str] = {
    "graded": "Graded",
    "not_started": "Not started",
    "load_error": "Does not load",
    "missing": "Missing",
    "unreadable": "Unreadable",
    "grader_error": "The grader failed",
}
OUTCOME_WORDS: dict[Outcome, str] = {
    "passed": "passed",
    "failed": "FAILED",
    "error": "ERROR",
    "timeout": "TIMEOUT",
    "memory": "MEMORY",
    "skipped": "skipped",
}
_CERTAINTY_WORDS: dict[Certainty, str] = {
    "proven": "A small change here, and at most one elsewhere, {passes}.",
    "several-places": "This is very likely: changing what it does, in a few places, {passes}.",
    "all-that-runs": "This is very likely: a small change here mends every wrong answer. "
    "Other points are lost for the reasons that this report gives.",
    "a-part": "This is not certain: a small change here mends most of the wrong answers that "
    "were tried, and spoils none. There is more to find elsewhere.",
}

# Terminal controls, marks that reverse the reading direction, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def safe(text: str) -> str:
    """Text that can only be read: each control character is spelled out as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def status_words(result: Result) -> str:
    return (
        "No automatic score"
        if result.obstacle == "isolations-differ"
        else STATUS_WORDS[result.status]
    )


def time_out(found: TimeOut) -> str:
    subject = safe(found.subject if len(found.subject) <= 200 else f"{found.subject[:200]}...")
    return f"Time-out in {subject}. {found.cause} Grading goes on."


def both_scores(result: Result) -> str:
    """For the teacher, where the cross-check has found differences."""
    apart = result.score_apart or Fraction(0)
    shared = apart + total(each.shared.score - each.separate.score for each in result.differences)
    causes = "; ".join(list(dict.fromkeys(each.cause for each in result.differences))[:3])
    return (
        f"It earns {points(apart, result.max_score)} apart from the tests, and "
        f"{points(shared, result.max_score)} in one process with them, where a program can forge "
        f"its verdicts. The likely cause: {causes}."
    )


def difference(found: Difference) -> str:
    """For the teacher: both verdicts of one check."""
    return (
        f'"{found.separate.name}": apart from the tests it earns {_verdict(found.separate)}, and '
        f"in one process with them {_verdict(found.shared)}."
    )


def _verdict(check: Check) -> str:
    earned = points(check.score, check.max_score)
    if check.cause is None:
        return earned
    # The assertion starts with the suite's own lines, and the exception follows them.
    lines = (line for line in check.assertion.split("\n") if not re.match(r"\S+:\d+: ", line))
    return f"{earned} ({next(lines, '')[:200] or check.cause.phrase})"


def shared_note(result: Result) -> str:
    """Which points of a `separate` exercise the judge could not confirm."""
    checks = [check for check in result.checks if check.rests_on_shared_host and check.max_score]
    if not checks:
        return ""
    names = first_few(list(dict.fromkeys(check.group for check in checks)))
    return (
        f"{number(total(check.max_score for check in checks))} of the points rest on a shared "
        f"host, because these visible tests cannot run apart from the submission: {names}."
    )


def suspect_heading(suspect: Suspect) -> str:
    name = suspect.file.replace("\\", "/").rpartition("/")[2]
    look = "Look at" if suspect.certainty == "proven" else "Perhaps look at"
    return f"{look} {suspect.place} of {name}"


def certainty(result: Result) -> str:
    """How sure the suspect line is."""
    passes = "gives full marks" if result.pending is None else "passes all that is checked here"
    return (
        _CERTAINTY_WORDS[result.suspect.certainty].format(passes=passes) if result.suspect else ""
    )


def suspect_message(result: Result) -> str:
    return f"{result.suspect.question} {certainty(result)}" if result.suspect else ""


def suspect_lines(suspect: Suspect) -> list[tuple[bool, str, str]]:
    """For each line around it: whether it is the one, its number, and its text."""
    texts = textwrap.dedent("\n".join(text.expandtabs(4) for _, text in suspect.context))
    shift = suspect.line - int(suspect.place.rpartition(" ")[2])  # A notebook counts by cells.
    width = len(str(suspect.context[-1][0] - shift))
    rows = zip(suspect.context, texts.split("\n"), strict=True)
    return [
        (n == suspect.line, f"{n - shift:>{width}}", safe(text))
        for (n, _), text in rows
        if n > shift
    ]


def lost_game_heading(match: Match) -> str:
    game = game_called(match.game)
    side = ("first", "second") if isinstance(game, Nim) else ("X", "O")
    return f"A game that you lost to {match.opponent}, playing {side[match.lost_as != MAX]}"


def limits_note(result: Result) -> str:
    if not result.gaps or result.status != "graded":
        return ""
    return f"Run with time and memory limits only: {'; '.join(result.gaps)}."


def pending(result: Result) -> str:
    """Empty unless it was graded in a handout."""
    if result.pending is None or result.status != "graded":
        return ""
    lead = "All that can be checked here passes. " if result.is_done else ""
    if len(result.checks) == 1:
        lead = "Your file loads, and no more can be checked here. "
    if not result.pending:
        return f"{lead}Your teacher runs the same checks."
    return (
        f"{lead}This is not your final score: {number(result.pending)} of "
        f"{number(result.max_score)} points wait for your teacher's run."
    )


def questions(result: Result) -> str:
    """Empty unless some are answered, or carry points."""
    replies = result.questions
    worth = total(reply.max_score for reply in replies)
    if all(reply.outcome == "unanswered" for reply in replies) and not worth:
        return ""
    effect = f"They earn {points(total(reply.score for reply in replies), worth)}."
    if result.pending is not None:
        effect = "Their points wait for your teacher's run."
    return f"{tally(replies)}. {effect if worth else 'They are not in the score.'}"


def tally(replies: Sequence[Reply]) -> str:
    """An answer that has no key here is neither right nor wrong."""
    counts = Counter(reply.outcome for reply in replies)
    marked = len(replies) - counts["unmarked"]
    parts = [f"{counts['right']} of {marked} right"] * bool(counts["right"] or counts["wrong"])
    words = {"wrong": "wrong", "unanswered": "not answered", "unmarked": "for your teacher to mark"}
    parts += (f"{count} {words[each]}" for each, count in counts.items() if each in words)
    return ", ".join(parts)


def origins(result: Result) -> list[str]:
    """What the score came from, besides the main file and the built-in course."""
    others = first_few(result.other_files)
    return [f"Also used: {others}"] * bool(others) + [f"Course: {result.course}"] * bool(
        result.course
    )


def number(score: Fraction, out_of: Fraction | None = None) -> str:
    return str(rounded(score, out_of, places=2))


def points(score: Fraction, out_of: Fraction) -> str:
    return f"{number(score, out_of)} / {number(out_of)}"


def caret_line(location: Frame, width: int = 70) -> tuple[str, str]:
    """The part of a line around a syntax error, and a caret to put under it."""
    column = location.column or 0
    start = max(column - width + 10, 0)
    before = safe(location.source[start:column]).expandtabs(4)
    return safe(location.source[start : start + width]).expandtabs(4), " " * len(before) + "^"


@dataclass(frozen=True)
class Row:
    """A line of the list of checks: one check, or all the cases of one test."""

    checks: Sequence[Check]

    @property
    def outcome(self) -> Outcome:
        return next((each.outcome for each in self.checks if each.outcome != "passed"), "passed")

    @property
    def name(self) -> str:
        group, passed = self.checks[0].group, sum(each.outcome == "passed" for each in self.checks)
        group = f"{self.checks[0].number} {group}".strip()
        return f"{group} ({passed} of {len(self.checks)})" if len(self.checks) > 1 else group

    @property
    def points(self) -> str:
        score = total(each.score for each in self.checks)
        out_of = total(each.max_score for each in self.checks)
        if self.is_waiting:
            return f"? / {number(out_of)}"
        return points(score, out_of) if out_of else ""

    @property
    def is_waiting(self) -> bool:
        return self.checks[0].name == WAITING and self.outcome == "skipped"


def rows(result: Result) -> list[Row]:
    groups: dict[tuple[bool, str], list[Check]] = {}
    for check in result.checks:
        groups.setdefault((check.hidden, check.group), []).append(check)
    return sorted(map(Row, groups.values()), key=_place)


def _place(row: Row) -> tuple[bool, list[str]]:
    """Numbered tests come in the order of their numbers, in which 1.10 follows 1.9."""
    first = row.checks[0]
    return first.hidden, [each.zfill(9) for each in re.findall(r"\w+", first.number)] or ["~"]
