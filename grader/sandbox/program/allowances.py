"""Two guards against cheating give way where the reference is seen to need that.

An object of the student's may not stand in for a plain value, and a callback's attributes are
closed. Whether a test has an object or a plain value at some line is observed in a run of the
reference. That run is made only when a submission first meets one of these guards.
"""

from dataclasses import dataclass, field
from typing import Literal

from grader.causes import Uncrossable

OperatorUse = tuple[str, int, str]
"""A file of the suite, a line in it, and the family of the operator, such as "order"."""


class NeedsAllowances(Uncrossable):
    """The checks are to be run again, once the reference has been observed."""

    def __init__(self) -> None:
        super().__init__("needs a run of the reference")


@dataclass(frozen=True)
class Allowances:
    state: Literal["unknown", "learning", "known"] = "known"
    """While they are being learned from the reference, everything is allowed and noted."""
    operators: dict[OperatorUse, bool] = field(default_factory=dict)
    """Where the suite applies an operator to an object of the reference's, and whether the outcome
    was up to that object's operator. It is not where `in` goes by iteration, for example."""
    attributes: set[str] = field(default_factory=set)
    """What the reference uses of a callback or an iterator whose class is the suite's."""

    def operator_at(self, use: OperatorUse, is_up_to_it: bool) -> bool | None:
        """Whether the outcome was up to the reference's operator. None if it gave no object."""
        if self._is_learning():
            self.operators[use] = is_up_to_it or self.operators.get(use, False)
        return self.operators.get(use)

    def has_object_at(self, file: str, line: int) -> bool:
        """Whether the suite applies any operator at all to an object of the reference's there."""
        return any(use[:2] == (file, line) for use in self.operators)

    def has_attribute(self, name: str) -> bool:
        if self._is_learning():
            self.attributes.add(name)
        return name in self.attributes

    def among(self, names: set[str]) -> set[str]:
        """Those of the attributes that may be used. It notes none of them."""
        return names if not names or self._is_learning() else names & self.attributes

    def _is_learning(self) -> bool:
        if self.state == "unknown":
            raise NeedsAllowances
        return self.state == "learning"
