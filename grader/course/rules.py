"""The `rules` key of `exercise.yaml`: requirements for how a submission is written.

As in `model.py`, each field's docstring is shown to authors as the description of its key.
`judge/checks/rules.py` checks a submission against the rules.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from grader.errors import InvalidValue

Construct = Literal[
    "recursion", "loop", "for", "while", "comprehension", "lambda", "global", "class", "yield",
    "try", "slice", "import",
]  # fmt: skip
CONSTRUCT_DESCRIPTIONS: dict[Construct, str] = {
    "recursion": "recursion",
    "loop": "a loop or comprehension",
    "for": "a for loop",
    "while": "a while loop",
    "comprehension": "a comprehension",
    "lambda": "a lambda",
    "global": "a global statement",
    "class": "a class",
    "yield": "yield",
    "try": "try",
    "slice": "a slice",
    "import": "an import",
}
"""How a message describes each construct."""
_REQUIREMENT_KEYS = ("must_use", "may_not_use", "must_call", "may_not_call", "may_not_import")


@dataclass(frozen=True)
class Rule:
    """One requirement for how the code is written, such as that it may not use a loop."""

    must_use: tuple[Construct, ...] = ()
    """Constructs that must all occur in the code."""
    may_not_use: tuple[Construct, ...] = ()
    """Constructs that may not occur in the code."""
    must_call: tuple[str, ...] = ()
    """Functions or methods that the code must use."""
    may_not_call: tuple[str, ...] = ()
    """Functions or methods that the code may not use, such as sorted, sort or math.sqrt."""
    may_not_import: tuple[str, ...] = ()
    """Modules that the code may not use."""
    function: str = ""
    """The function or class to check, with everything that it uses. Default: the whole task."""
    weight: Fraction | None = None
    """The points for this rule. Without a weight, a submission that breaks it scores 0."""

    def __post_init__(self) -> None:
        given = [name for name in _REQUIREMENT_KEYS if getattr(self, name)]
        if len(given) != 1:
            raise InvalidValue(
                given[1] if given else "",
                f"a rule has one of {', '.join(_REQUIREMENT_KEYS)}. Start each rule with a dash.",
            )
        for name in (*self.must_call, *self.may_not_call, *self.may_not_import):
            if not all(part.isidentifier() for part in name.split(".")):
                raise InvalidValue(
                    given[0], f'"{name}" is not a name. Write a list: [sorted, sort].'
                )
        if self.weight is not None and self.weight < 0:
            raise InvalidValue("weight", '"weight" cannot be negative. Use 0 for no points.')

    @property
    def text(self) -> str:
        """The rule as a sentence, such as "Your code must use recursion"."""
        requirements = (
            ("must use", " and ", [CONSTRUCT_DESCRIPTIONS[each] for each in self.must_use]),
            ("may not use", " or ", [CONSTRUCT_DESCRIPTIONS[each] for each in self.may_not_use]),
            ("must call", " and ", self.must_call),
            ("may not call", " or ", self.may_not_call),
            ("may not import", " or ", self.may_not_import),
        )
        requirement = next(
            f"{verb} {word.join(items)}" for verb, word, items in requirements if items
        )
        return f"{self.function or 'Your code'} {requirement}"


def methods_named(rules: Iterable[Rule]) -> list[str]:
    """Return the names of the functions and methods that the rules require or forbid calling.

    Only the part after the last dot is kept: `sort` for `list.sort`.
    """
    names = (name for rule in rules for name in (*rule.must_call, *rule.may_not_call))
    return sorted({name.rpartition(".")[2] for name in names})
