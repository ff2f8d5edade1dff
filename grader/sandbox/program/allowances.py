"""Records the exceptions to two guards against cheating that an exercise's reference needs.

The guards are that a student's object may not stand in for a plain value, and that a callback's
attributes are hidden. An *allowance* lifts a guard at one place, because the reference was seen to
return an object or to read that attribute there. The reference is run to find the allowances only
when a submission first meets one of the guards.
"""

from dataclasses import dataclass, field
from typing import Literal

from grader.causes import Uncrossable

OperatorUse = tuple[str, int, str]
"""A file of the suite, a line in it, and the family of an operator used there, such as "order"."""


class NeedsAllowances(Uncrossable):
    """A submission has met a guard, and it is not yet known whether the reference needs it lifted.

    The checks must be run again after the reference has been observed.
    """

    def __init__(self) -> None:
        super().__init__("needs a run of the reference")


@dataclass(frozen=True)
class Allowances:
    """The places where guards against cheating are lifted, because the reference needs that."""

    state: Literal["unknown", "learning", "known"] = "known"
    """Whether the reference's needs are unknown, being learned from its run, or known.

    While they are being learned, everything is allowed and recorded.
    """
    operators: dict[OperatorUse, bool] = field(default_factory=dict)
    """The places where the suite applies an operator to an object from the reference.

    The value says whether that object's own operator decided the result. It does not when `in`
    falls back on iteration, for example.
    """
    attributes: set[str] = field(default_factory=set)
    """The attributes that the reference uses on callbacks or iterators of the suite's classes."""

    def operator_at(self, use: OperatorUse, decides_result: bool) -> bool | None:
        """Return whether the reference's own operator decided the result at this place.

        Return None if the reference had no object there. While learning, first record
        `decides_result`.
        """
        if self._is_learning():
            self.operators[use] = decides_result or self.operators.get(use, False)
        return self.operators.get(use)

    def has_object_at(self, file: str, line: int) -> bool:
        """Return whether the suite applies any operator to a reference's object at this line."""
        return any(use[:2] == (file, line) for use in self.operators)

    def has_attribute(self, name: str) -> bool:
        """Return whether a callback's attribute may be used. While learning, always allow it."""
        if self._is_learning():
            self.attributes.add(name)
        return name in self.attributes

    def allowed_among(self, names: set[str]) -> set[str]:
        """Return those of a callback's attribute names that may be used, without recording any."""
        return names if not names or self._is_learning() else names & self.attributes

    def _is_learning(self) -> bool:
        """Return whether this is the reference's run.

        Raise NeedsAllowances if that is yet to be made.
        """
        if self.state == "unknown":
            raise NeedsAllowances
        return self.state == "learning"
