"""Records where two guards against cheating must be lifted for an exercise's reference to pass.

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
    """Raised when a submission meets a guard against cheating that the reference may meet too.

    The reference must first be run, to learn where the guards have to be lifted for it to pass.
    Then the submission's checks are run again.
    """

    def __init__(self) -> None:
        super().__init__("needs a run of the reference")


@dataclass(frozen=True)
class Allowances:
    """The places where guards against cheating are lifted, because the reference needs that.

    The guards are that a student's object may not stand in for a plain value, and that the
    attributes of a test's callback are hidden.
    """

    state: Literal["unknown", "learning", "known"] = "known"
    """Whether it is known yet where the reference needs the guards lifted.

    The state is "learning" while the reference is run to find out. Everything is then allowed and
    recorded.
    """
    operators: dict[OperatorUse, bool] = field(default_factory=dict)
    """The places where the suite applies an operator to an object from the reference.

    The value says whether that object's own operator decided the result. It does not when `in`
    falls back on iteration, for example.
    """
    attributes: set[str] = field(default_factory=set)
    """The attributes that the reference uses on callbacks or iterators of the suite's classes."""

    def operator_at(self, use: OperatorUse, decides_result: bool) -> bool | None:
        """Return whether the reference's own operator method decides a result in the suite.

        `use` is a file of the suite, a line, and a kind of operator, such as "order". Return None
        if no such operator was applied there to an object from the reference. If the reference is
        being run now, first record `decides_result` as the answer for this use.
        """
        if self._is_learning():
            self.operators[use] = decides_result or self.operators.get(use, False)
        return self.operators.get(use)

    def has_object_at(self, file: str, line: int) -> bool:
        """Return whether this line of the suite uses an operator on a reference's object."""
        return any(use[:2] == (file, line) for use in self.operators)

    def has_attribute(self, name: str) -> bool:
        """Return whether a program may use the attribute `name` of a test's callback.

        It may if the reference uses it. If the reference is being run now, record that it does.
        """
        if self._is_learning():
            self.attributes.add(name)
        return name in self.attributes

    def allowed_among(self, names: set[str]) -> set[str]:
        """Return those of `names` that a program may use as attributes of a test's callback.

        They are the ones that the reference uses, or all of them while the reference is being run.
        Nothing is recorded.
        """
        return names if not names or self._is_learning() else names & self.attributes

    def _is_learning(self) -> bool:
        """Return whether the reference is being run now, to learn which guards it needs lifted.

        Raise NeedsAllowances if that run has not been made yet.
        """
        if self.state == "unknown":
            raise NeedsAllowances
        return self.state == "learning"
