"""Finds linked edits: edits that must be made together, because one bug is in several places.

A student may repeat a bug, or make it once in the code for MAX and once, mirrored, in the code for
MIN. Fixing only one of the places may then fix no test case.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

from grader.feedback.suspects.editable_file import CodeEdit, EditableFile

_MAX_EDIT_COST = 4.7
_MAX_PLACES = 6
_MAX_EXCHANGES = 3
_STRUCTURE_KEYWORDS = {"if", "return", "for", "while", "and", "or", "in"}
_WORD = re.compile(r"\w+")
_SIGN_OR_SPACE = re.compile(r"[-+\s]")
_OPPOSITES = {"max": "min", "alpha": "beta", "true": "false", "<": ">", "'o'": "'x'", "all": "any"}


def linked_edits(code: EditableFile, edits: Sequence[CodeEdit]) -> Iterator[tuple[CodeEdit, ...]]:
    """Yield each set of these edits that may fix one bug in several places, to try together."""
    cheap_edits = [edit for edit in edits if edit.cost <= _MAX_EDIT_COST]
    repeated = _repeated_edits(code, cheap_edits)

    # Two places each have the text that the other should have.
    for (scope, old, new_texts), forward in repeated.items():
        if old < new_texts[0]:  # Each pair appears in both directions, and is yielded only once.
            backward = repeated.get((scope, new_texts[0], (old,)), [])
            if len(forward) == len(backward) <= _MAX_EXCHANGES:
                pairs = zip(_in_order(forward), _in_order(backward), strict=True)
                yield from (pair for pair in pairs if _are_apart(pair))

    for mirrored in _mirrored_edits(code, cheap_edits):
        if len(mirrored) > 1 and len({edit.replacements[0][0] for edit in mirrored}) <= _MAX_PLACES:
            yield from (pair for pair in combinations(mirrored, 2) if _are_apart(pair))

    for same_edits in repeated.values():
        if 1 < len(same_edits) <= _MAX_PLACES and _are_apart(same_edits):
            yield tuple(same_edits)


def _repeated_edits(
    code: EditableFile, edits: Sequence[CodeEdit]
) -> dict[tuple[object, str, tuple[str, ...]], list[CodeEdit]]:
    """Group the edits that replace the same text in the same way, by (scope, old text, new texts).

    Each edit is listed under two scopes: its statement and its function. For an edit of an
    undefined name, the whole file takes the place of its function.
    """
    found: dict[tuple[object, str, tuple[str, ...]], list[CodeEdit]] = defaultdict(list)
    for edit in edits:
        start, end, _ = edit.replacements[0]
        if start < end:
            old = _with_single_quotes(code.text[start:end])
            new_texts = tuple(_with_single_quotes(new) for _, _, new in edit.replacements)
            wide_scope = (
                code.tree if edit.topic == "undefined" else code.function_of(edit.statement)
            )
            for scope in (wide_scope, edit.statement):
                found[scope, old, new_texts].append(edit)
    return found


def _mirrored_edits(code: EditableFile, edits: Sequence[CodeEdit]) -> list[list[CodeEdit]]:
    """Return lists of edits that make the same or the opposite change, in lines that look alike."""
    spans = {edit.replacements[0][:2] for edit in edits}
    structures = {span: _structure_of_line(code.text, *span) for span in spans}
    counts = Counter(structures.values())
    found = defaultdict(list)
    for edit in edits:
        structure = structures[edit.replacements[0][:2]]
        if counts[structure] > 1:  # Most places look like no other.
            new_texts = tuple(_same_for_both_players(new) for _, _, new in edit.replacements)
            found[edit.topic, structure, new_texts].append(edit)
    return list(found.values())


def _in_order(edits: Sequence[CodeEdit]) -> list[CodeEdit]:
    return sorted(edits, key=_span_of)


def _with_single_quotes(text: str) -> str:
    return text.replace('"', "'")


def _are_apart(edits: Sequence[CodeEdit]) -> bool:
    """Return whether no two of the edits overlap or touch in the text."""
    spans = sorted(map(_span_of, edits))
    return all(end < next_start for (_, end), (next_start, _) in pairwise(spans))


def _span_of(edit: CodeEdit) -> tuple[int, int]:
    starts, ends, _ = zip(*edit.replacements, strict=True)
    return min(starts), max(ends)


def _structure_of_line(text: str, start: int, end: int) -> tuple[str, ...]:
    """Return the structure of a piece of text, and of what is before and after it on its line."""
    line_start = text.rfind("\n", 0, start) + 1
    rest_of_line = text[end:].partition("\n")[0].partition("#")[0]
    return tuple(map(_structure, (text[line_start:start], text[start:end], rest_of_line)))


@lru_cache(maxsize=4096)
def _structure(text: str) -> str:
    """Return code with its names, numbers and signs blanked out, so that similar code is equal."""
    text = text.replace("elif", "if")
    text = _WORD.sub(lambda word: word[0] if word[0] in _STRUCTURE_KEYWORDS else "n", text)
    return _SIGN_OR_SPACE.sub("", text).replace("<", ">")


@lru_cache(maxsize=4096)
def _same_for_both_players(text: str) -> str:
    """Return code in a form that is equal for opposites, such as `max` and `min`, or 1 and -1."""
    text = _SIGN_OR_SPACE.sub("", _with_single_quotes(text).lower())
    for one, opposite in _OPPOSITES.items():
        text = text.replace(one, opposite)
    return text
