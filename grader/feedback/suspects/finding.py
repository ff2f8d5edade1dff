"""From a result that lacks points to its suspect line. A repair counts only once it is graded."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.course.languages.source import Source
from grader.course.submissions.model import Submission, with_texts
from grader.errors import GraderError, NoScore, describe_failure
from grader.feedback.suspects.editable_file import Splice
from grader.feedback.suspects.patches import Repair, SearchState
from grader.feedback.suspects.problem import Inquiry
from grader.feedback.suspects.questions import QUESTIONS
from grader.results import Certainty, Diagnosis, Result, Suspect

_MOST_PROOFS, _A_SLOW_PROOF = 6, 3
"""A proof that is refuted by a time-out counts as several."""
FAILED = "The search for the suspect line was given up, which changes no mark."
_MOST_MISLEADING = 2
"""If edits at so many lines have all but worked, one that works is likely to be luck too."""
_CONTEXT = 2
_LEAST_MENDED, _DEAREST_PART = 3, 2.2


class SuspectFound(NamedTuple):
    suspect: Suspect | None
    partly_mended: tuple[Submission, ...] = ()
    """Where the program has several faults: the program with all but one of them mended."""


class Runners(NamedTuple):
    """What runs code for the search. Each may raise NoScore."""

    search: Callable[[SearchState], SearchState]
    """Runs `Inquiry.search`."""
    grade: Callable[[Submission, bool], Result]
    """Grades as usual. If it is told so, it may stop at the first point that is lost."""
    name: Callable[[Sequence[Submission]], tuple[Diagnosis, ...]]
    """Runs `tutor.name_mistakes`."""


def with_suspect(inquiry: Inquiry, runners: Runners) -> Result:
    """The result with its suspect line, and the mistakes that show once another is mended."""
    result = inquiry.result
    try:
        suspect, partly_mended = (
            _find(inquiry, runners) if inquiry.is_worthwhile else SuspectFound(None)
        )
        result = replace(result, suspect=suspect)
        if partly_mended and inquiry.practice.mistakes and len(result.diagnoses) < 2:
            diagnoses = dict.fromkeys([*result.diagnoses, *runners.name(partly_mended)])
            result = replace(result, diagnoses=tuple(diagnoses)[:2])
    except NoScore:
        pass
    except Exception as error:  # Whatever goes wrong here, the score stands.
        why = str(error) if isinstance(error, GraderError) else describe_failure(error)
        result = replace(result, warnings=(*result.warnings, f"{FAILED} {why}"))
    return result


def _find(inquiry: Inquiry, runners: Runners) -> SuspectFound:
    progress, proofs, misled = SearchState(), 0, set[tuple[str, int]]()
    while proofs < _MOST_PROOFS and (repair := (progress := runners.search(progress)).repair):
        progress.refuted.add(repair.version.changes)
        proofs += 1
        if (program := _program(inquiry, repair.version.texts)) is None:
            continue
        try:
            result = runners.grade(program, not inquiry.hopeless - _waiting(inquiry.result))
        except NoScore:
            continue
        lost = {n for n, check in enumerate(result.checks) if check.cause} - inquiry.hopeless
        if result.is_done or (result.status == "graded" and not lost):
            places = sum(mend.places for mend in repair.mends)
            sure: Certainty = "proven" if places <= 2 else "several-places"
            suspect = _suspect(inquiry, repair, sure if result.is_done else "all-that-runs")
            return SuspectFound(
                suspect, _partly_mended(inquiry, repair) if len(repair.mends) == 2 else ()
            )
        progress.refuting_checks |= lost
        misled.add(repair.mends[0].place)
        if len(misled) >= _MOST_MISLEADING:
            return SuspectFound(None)
        proofs += (_A_SLOW_PROOF - 1) * any(c.outcome == "timeout" for c in result.checks)
    part = max(progress.parts, key=_promise, default=None)
    if not (part and _is_strong(part, progress.parts)):
        return SuspectFound(None)
    return SuspectFound(_suspect(inquiry, part, "a-part"), _partly_mended(inquiry, part))


def _is_strong(part: Repair, parts: Sequence[Repair]) -> bool:
    """Whether a partial repair may be shown.

    It must be cheap, mend enough, and mend twice as much as any at another line, since edits mend
    some answers by luck.
    """
    mend = part.mends[0]
    rivals = (each.mended for each in parts if each.mends[0].place != mend.place)
    least = max(_LEAST_MENDED, part.unmended, 2 * max(rivals, default=0))
    return mend.cost <= _DEAREST_PART and part.mended >= least


def _waiting(result: Result) -> set[int]:
    return set() if result.pending is None else {len(result.checks) - 1}


def _promise(part: Repair) -> float:
    return 4 * part.mended / (part.mended + part.unmended) - part.mends[0].cost


def _program(inquiry: Inquiry, texts: Mapping[str, str]) -> Submission | None:
    changed = {name: text for name, text in texts.items() if text != inquiry.sources[name].text}
    return with_texts(inquiry.submission, changed, inquiry.exercise.file)


def _partly_mended(inquiry: Inquiry, repair: Repair) -> tuple[Submission, ...]:
    original, first = replace(repair.version, changes=()), repair.mends[0]
    versions = [original.edited(first.file, first.splices)]
    for second in repair.mends[1:]:
        made = first.splices if first.file == second.file else ()
        if all(moved := tuple(_before(each, made) for each in second.splices)):
            versions.insert(0, original.edited(second.file, tuple(filter(None, moved))))
    return tuple(filter(None, (_program(inquiry, each.texts) for each in versions)))


def _before(splice: Splice, made: tuple[Splice, ...]) -> Splice | None:
    """The same splice in the text as it was before others were made. None if they overlap."""
    start, end, text = splice
    for begin, finish, new in sorted(made):
        if end <= begin:
            break
        if start < begin + len(new):
            return None
        growth = len(new) - (finish - begin)
        start, end = start - growth, end - growth
    return start, end, text


def _suspect(inquiry: Inquiry, repair: Repair, certainty: Certainty) -> Suspect:
    mend, texts = repair.mends[0], repair.version.texts
    source = inquiry.sources[mend.file]
    first, last = max(mend.line - _CONTEXT, 1), mend.line + _CONTEXT
    shown = "\n".join(line[:200] for line in source.lines[first - 1 : last]).rstrip().split("\n")
    return Suspect(
        source.name,
        mend.line,
        source.place(mend.line),
        certainty,
        QUESTIONS[mend.topic],
        tuple(enumerate(shown, start=first)),
        fixed_source=texts[mend.file] if certainty == "proven" else "",
        diff="".join(_diff(inquiry.sources[name], text) for name, text in texts.items()),
    )


def _diff(source: Source, text: str) -> str:
    lines = difflib.unified_diff(
        source.lines, text.split("\n"), source.name, "edited", n=1, lineterm=""
    )
    return "".join(f"{line}\n" for line in lines)
