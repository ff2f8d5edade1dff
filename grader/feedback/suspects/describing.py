"""Turns an edit that helps, or an observation, into the `Suspect` that a report shows."""

import ast
import difflib
from collections.abc import Sequence
from dataclasses import replace

from grader.course.languages.source import Source
from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.evidence import exceptions
from grader.feedback.suspects.evidence.lint import compiler_warnings
from grader.feedback.suspects.evidence.model import Observation, Strength
from grader.feedback.suspects.patches import AppliedEdit, Patch
from grader.feedback.suspects.problem import RepairProblem
from grader.feedback.suspects.questions import question_about
from grader.results import Certainty, Suspect

_CONTEXT_LINES = 2
_MAX_LINE_LENGTH = 200
_MAX_OTHER_PLACES = 2


def suspect_for_edit(
    problem: RepairProblem, patch: Patch, edit: AppliedEdit, certainty: Certainty
) -> Suspect:
    """Return the suspect line for one edit of a patch. Its offsets must be in the original text."""
    texts = patch.variant.texts
    is_one_line = all(e.location == edit.location and e.place_count == 1 for e in patch.edits)
    return replace(
        _suspect_at(problem, edit.file, edit.line, certainty, _question(problem, edit)),
        fixed_source=texts[edit.file] if certainty == "proven" else "",
        diff="".join(_diff(problem.sources[name], text) for name, text in texts.items()),
        place_count=1 if is_one_line else patch.place_count,
        has_other_bugs=not is_one_line and len({each.topic for each in patch.edits}) > 1,
    )


def suspect_for_observation(problem: RepairProblem, seen: Observation) -> Suspect:
    return _suspect_at(problem, seen.file, seen.line, "observed", f"{seen.fact} {seen.question}")


def with_other_places(
    problem: RepairProblem, suspect: Suspect, observations: Sequence[Observation]
) -> Suspect:
    """Return the suspect line with a sentence on each other line that is sure to need work."""
    sentences = []
    for seen in observations:
        source = problem.sources[seen.file]
        is_elsewhere = (source.name, seen.line) != (suspect.file, suspect.line)
        if is_elsewhere and seen.strength <= Strength.IS_A_BUG:
            place = source.place(seen.line)
            if source.name != suspect.file:
                place += f" of {source.name}"
            sentences.append(f"Also look at {place}. {seen.fact}")
    return replace(suspect, other_places=tuple(sentences[:_MAX_OTHER_PLACES]))


def _question(problem: RepairProblem, edit: AppliedEdit) -> str:
    """Return the question for an edit. If its line raised an exception, it is about that."""
    code = problem.code_of(edit.file)
    question = question_about(code, _node_at(code, edit), edit.topic)
    for seen in exceptions.observations(problem):
        if (seen.file, seen.line) == edit.location and seen.strength != Strength.CAUSES_THE_REST:
            if seen.question != exceptions.GENERAL_QUESTION:
                question = seen.question
            question = f"{seen.fact} {question}"
            break
    if edit.topic in ("identity", "comma"):
        return f"{compiler_warnings(code.text).get(edit.line, '')} {question}".strip()
    return question


def _node_at(code: EditableFile, edit: AppliedEdit) -> ast.AST:
    """Return the piece of code that an edit is about, in a tree that was parsed anew."""
    nodes = (each for each in code.parent if type(each).__name__ == edit.node_type)
    return next(each for each in nodes if code.span(each) == edit.node_span)


def _suspect_at(
    problem: RepairProblem, file: str, line: int, certainty: Certainty, question: str
) -> Suspect:
    source = problem.sources[file]
    cell_start = max((start for _, start in source.cells if start <= line), default=1)
    next_cells = (start - 1 for _, start in source.cells if start > line)
    first = max(line - _CONTEXT_LINES, cell_start)
    last = min([line + _CONTEXT_LINES, *next_cells])
    context = "\n".join(map(_shortened, source.lines[first - 1 : last]))
    numbered = tuple(enumerate(context.rstrip().split("\n"), start=first))
    return Suspect(
        source.name, line, source.place(line), certainty, question, numbered, cell_start=cell_start
    )


def _shortened(line: str) -> str:
    return line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}..."


def _diff(source: Source, edited_text: str) -> str:
    lines = difflib.unified_diff(
        source.lines, edited_text.split("\n"), source.name, "edited", n=1, lineterm=""
    )
    return "".join(f"{line}\n" for line in lines)
