"""A rule about how a submission is written, as `exercise.yaml` gives it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Literal

from grader.course.invalid import Invalid

Construct = Literal[
    "recursion", "loop", "for", "while", "comprehension", "lambda", "global", "class", "yield",
    "try", "slice", "import",
]  # fmt: skip
WORDS: dict[Construct, str] = {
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


@dataclass(frozen=True)
class Rule:
    """One demand on how the code is written."""

    must_use: tuple[Construct, ...] = ()
    """Each of these must be in the code."""
    may_not_use: tuple[Construct, ...] = ()
    """None of these may be in the code."""
    must_call: tuple[str, ...] = ()
    """Functions or methods that the code must use."""
    may_not_call: tuple[str, ...] = ()
    """Functions or methods that the code may not use, such as sorted, sort or math.sqrt."""
    may_not_import: tuple[str, ...] = ()
    """Modules that the code may not use."""
    function: str = ""
    """The function or class that it is about, with all that this uses. Default: the whole task."""
    weight: Fraction | None = None
    """Its points. Without a weight, a submission that breaks it earns nothing."""

    def __post_init__(self) -> None:
        demands = [field.name for field in fields(self)[:5]]
        given = [name for name in demands if getattr(self, name)]
        if len(given) != 1:
            raise Invalid(
                given[1] if given else "",
                f"a rule has one of {', '.join(demands)}. Start each rule with a dash.",
            )
        for name in (*self.must_call, *self.may_not_call, *self.may_not_import):
            if not all(part.isidentifier() for part in name.split(".")):
                raise Invalid(given[0], f'"{name}" is not a name. Write a list: [sorted, sort].')
        if self.weight is not None and self.weight < 0:
            raise Invalid("weight", '"weight" cannot be negative. Use 0 for no points.')

    @property
    def text(self) -> str:
        demands = (
            ("must use", " and ", [WORDS[each] for each in self.must_use]),
            ("may not use", " or ", [WORDS[each] for each in self.may_not_use]),
            ("must call", " and ", self.must_call),
            ("may not call", " or ", self.may_not_call),
            ("may not import", " or ", self.may_not_import),
        )
        said = next(f"{verb} {joint.join(what)}" for verb, joint, what in demands if what)
        return f"{self.function or 'Your code'} {said}"


def methods_named(rules: Iterable[Rule]) -> list[str]:
    """The attributes that a rule may be about: `sort` for `sort` and for `list.sort`."""
    names = (name for rule in rules for name in (*rule.must_call, *rule.may_not_call))
    return sorted({name.rpartition(".")[2] for name in names})
