"""Joins edits that belong together: one slip that is repeated, or mirrored for the other player."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

from grader.feedback.suspects.editable_file import Edit, EditableFile

_DEAREST = 4.7
_MOST_PLACES = 6
_KEPT_WORDS = {"if", "return", "for", "while", "and", "or", "in"}
_MIRRORED = {"max": "min", "alpha": "beta", "true": "false", "<": ">", "'o'": "'x'", "all": "any"}


def joined(code: EditableFile, edits: Sequence[Edit]) -> Iterator[tuple[Edit, ...]]:
    """Each group is to be made at once."""
    mirrored: dict[object, list[Edit]] = defaultdict(list)
    repeated: dict[tuple[object, str, tuple[str, ...]], list[Edit]] = defaultdict(list)
    for edit in (each for each in edits if each.cost <= _DEAREST):
        start, end, _ = edit.splices[0]
        news = tuple(new for _, _, new in edit.splices)
        left = code.text[code.text.rfind("\n", 0, start) + 1 : start]
        right = code.text[end:].partition("\n")[0].partition("#")[0]
        shape = _shape(left), _shape(code.text[start:end]), _shape(right)
        mirrored[edit.topic, shape, tuple(map(_unsided, news))].append(edit)
        if start < end:
            home = edit.topic == "undefined" or code.function(edit.statement)
            for scope in (home, edit.statement):
                repeated[scope, _quoted(code.text[start:end]), tuple(map(_quoted, news))].append(
                    edit
                )
    for (where, old, news), group in repeated.items():
        others = repeated.get((where, news[0], (old,)), ()) if old < news[0] else ()
        if len(group) == len(others) == 1 and _are_apart(pair := (*group, *others)):
            yield pair  # Each has what the other should have.
    for group in mirrored.values():
        if len({each.splices[0][0] for each in group}) <= _MOST_PLACES:
            yield from (two for two in combinations(group, 2) if _are_apart(two))
    for group in repeated.values():
        if 1 < len(group) <= _MOST_PLACES and _are_apart(group):
            yield tuple(group)


def _quoted(text: str) -> str:
    return text.replace('"', "'")


def _are_apart(edits: Sequence[Edit]) -> bool:
    spans = sorted((min(s[0] for s in e.splices), max(s[1] for s in e.splices)) for e in edits)
    return all(one[1] < other[0] for one, other in pairwise(spans))


@lru_cache(maxsize=4096)
def _shape(text: str) -> str:
    """Code without its names, numbers and signs."""
    text = re.sub(
        r"\w+", lambda w: w[0] if w[0] in _KEPT_WORDS else "n", text.replace("elif", "if")
    )
    return re.sub(r"[-+\s]", "", text).replace("<", ">")


@lru_cache(maxsize=4096)
def _unsided(text: str) -> str:
    text = re.sub(r"[-+\s]", "", _quoted(text).lower())
    for one, other in _MIRRORED.items():
        text = text.replace(one, other)
    return text
