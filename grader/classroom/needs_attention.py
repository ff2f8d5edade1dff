"""The reasons why a mark may need the teacher's attention, and what each means for the gradebook.

Only the table in this module decides whether a mark may go into the gradebook. An uncertain mark is
*held back*: it stays out until the teacher has dealt with it. A zero goes in only if the fault is
surely the student's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from grader.reports import wording
from grader.results import Obstacle, Result

AttentionTopic = Literal[
    "grader_error", "unmatched", "decision", "unreadable", "load_error", "doubtful", "timeout",
    "marking", "missing", "lateness", "gradebook", "kept", "files",
]  # fmt: skip
TOPIC_HEADINGS: dict[AttentionTopic, str] = {
    "grader_error": "No score",
    "unmatched": "Not matched",
    "decision": "Your decisions",
    "unreadable": "Unreadable",
    "load_error": "Does not load",
    "doubtful": "Check what was graded",
    "timeout": "Out of time or memory",
    "marking": "Still to be marked",
    "missing": "Missing",
    "lateness": "Lateness",
    "gradebook": "Gradebook",
    "kept": "From an earlier download",
    "files": "Files",
}
"""The headings of the "Needs attention" list, the most urgent first."""
NEEDS_ACTION = ("decision", "unmatched")
"""The topics whose notices stay until their cause is gone, even if the teacher has seen them."""
NEEDS_A_TICK = ("gradebook", "kept", "files")
"""The topics whose notices are not about the code. So giving points does not show that the teacher
has seen them. Only a "seen" row does.
"""

DoubtKind = Literal[
    "over-limit", "routing", "unread-file", "unread-answers", "unread-marked-answers",
    "below-earlier", "still-open", "late-without-time", "unclear-decision", "outdated-override",
    "work-after-override", "earlier-download", "outdated-mark", "draft", "locked", "changed-since",
    "time-in-doubt", "reaches", "to-be-marked", "outdated-points", "work-after-marking",
    "work-after-group", "above-maximum", "student-or-team", "lost-edit", "which-work",
    "markers-differ", "work-after-marker", "ungraded-attempt", "two-markers", "replaced-answer",
    "unlisted-package",
]  # fmt: skip
"""The kinds of concern that a batch finds. An `Obstacle` is a kind that a result reports."""
ConcernKind = Obstacle | DoubtKind

_HELD, _FILLED = True, False
_RULINGS: dict[ConcernKind, tuple[AttentionTopic, bool]] = {
    "missing": ("missing", _FILLED),  # As `missing` in the policy says.
    "still-open": ("missing", _HELD),
    "syntax": ("load_error", _FILLED),
    "stopped-loading": ("load_error", _FILLED),
    "past-limit-to-load": ("load_error", _HELD),
    "wrong-format": ("unreadable", _FILLED),
    "empty": ("unreadable", _FILLED),
    "no-answer": ("unreadable", _FILLED),
    "text-entry": ("unreadable", _HELD),
    "rival-files": ("unreadable", _HELD),
    "which-exercise": ("unreadable", _HELD),
    "unopened": ("unreadable", _HELD),
    "past-limit": ("unreadable", _HELD),
    "link": ("unreadable", _HELD),
    "no-access": ("grader_error", _HELD),
    "newer-language": ("grader_error", _HELD),
    "grader-failed": ("grader_error", _HELD),
    "isolations-differ": ("grader_error", _HELD),
    "over-limit": ("timeout", _FILLED),
    "reaches": ("doubtful", _FILLED),
    "replaced-answer": ("doubtful", _FILLED),
    "unlisted-package": ("doubtful", _HELD),
    "routing": ("doubtful", _FILLED),
    "unread-file": ("doubtful", _HELD),
    "unread-answers": ("doubtful", _FILLED),
    "unread-marked-answers": ("doubtful", _HELD),
    "below-earlier": ("doubtful", _FILLED),
    "draft": ("doubtful", _FILLED),
    "changed-since": ("doubtful", _HELD),
    "time-in-doubt": ("lateness", _HELD),
    "late-without-time": ("lateness", _FILLED),
    "unclear-decision": ("decision", _HELD),
    "outdated-override": ("decision", _HELD),
    "work-after-override": ("decision", _FILLED),
    "to-be-marked": ("marking", _HELD),
    "outdated-points": ("decision", _HELD),
    "work-after-marking": ("decision", _FILLED),
    "work-after-group": ("decision", _FILLED),
    "above-maximum": ("decision", _FILLED),
    "student-or-team": ("decision", _FILLED),
    "which-work": ("unmatched", _HELD),
    "lost-edit": ("decision", _HELD),
    "markers-differ": ("decision", _HELD),
    "work-after-marker": ("doubtful", _FILLED),
    "two-markers": ("doubtful", _FILLED),
    "ungraded-attempt": ("doubtful", _HELD),
    "earlier-download": ("kept", _FILLED),
    "outdated-mark": ("kept", _HELD),
    "locked": ("gradebook", _HELD),
}
"""For each kind of concern: its heading, and whether it holds the mark back."""
_MAX_LISTED_REACHES = 5


@dataclass(frozen=True)
class Concern:
    """One reason why the teacher should look at a mark."""

    kind: ConcernKind
    message: str

    @property
    def topic(self) -> AttentionTopic:
        return _RULINGS[self.kind][0]

    @property
    def holds_back(self) -> bool:
        """Return whether this concern keeps the mark out of the gradebook."""
        return _RULINGS[self.kind][1]


def concerns_about(result: Result) -> Iterator[Concern]:
    """Yield each reason in a result why the teacher should look at it, such as a timeout.

    An untouched starter is not such a reason.
    """
    if result.differences:
        advice = "Read the code and each check's two verdicts, and give the mark in overrides.csv."
        yield Concern("isolations-differ", f"{wording.both_scores(result)} {advice}")
    elif result.obstacle and result.obstacle != "not-started":
        yield Concern(result.obstacle, result.message)
    if result.unlisted_packages and result.failures:
        yield Concern(
            "unlisted-package",
            f"This could not import {', '.join(result.unlisted_packages)}, and has lost points. "
            "Add that to `packages` in exercise.yaml and run the batch again, or give an override.",
        )
    if result.reaches:
        how = "; ".join(result.reaches[:_MAX_LISTED_REACHES])
        yield Concern("reaches", f"This may reach for the tests that share its process: {how}.")
    stopped = [
        check
        for check in result.checks
        if check.outcome in ("timeout", "memory")
        or (check.cause and check.cause.kind in ("out-of-time", "threads", "processes", "disk"))
    ]
    if stopped:
        count = f"{len(stopped)} of {len(result.checks)} checks."
        yield Concern("over-limit", f"{count} {stopped[0].cause}")
