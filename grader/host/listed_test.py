"""Describes a test that pytest has collected, as plain data that a host can send to the judge."""

from dataclasses import dataclass
from typing import Literal

Visibility = Literal["", "visible", "after_due_date", "after_published", "hidden"]
"""When students may see a test's result, as gradescope-utils defines it. "" means not set."""


@dataclass(frozen=True)
class ListedTest:
    """One test, or one case of a parametrized test."""

    test: str
    """The test's file, classes and function. Unlike pytest's id, this contains no input value."""
    case: int
    """The number of the case in a parametrized test, counted from 1."""
    title: str
    weight: str | None = None
    """The test's weight, as the text of a fraction, if it has one."""
    hint: str = ""
    seconds: float | None = None
    """The timeout that a pytest marker sets for this test, if any."""
    fresh_host: bool = False
    number: str = ""
    visibility: Visibility = ""
    case_id: str = ""
    """Pytest's id for the case, such as "1-2". It shows inputs, so it is for the teacher only."""

    @property
    def key(self) -> str:
        return f"{self.test}[{self.case}]"

    @property
    def file(self) -> str:
        return self.test.partition("::")[0]
