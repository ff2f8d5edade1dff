"""What is known of a test once it has been collected. It is plain data, so it can leave a host."""

from dataclasses import dataclass
from typing import Literal

Visibility = Literal["", "visible", "after_due_date", "after_published", "hidden"]
"""As gradescope-utils has it. Empty if the test does not say."""


@dataclass(frozen=True)
class ListedTest:
    """One test, or one case of a parametrized test."""

    test: str
    """Its file, classes and function. Unlike pytest's id, that holds no input."""
    case: int
    """Counted from 1."""
    title: str
    weight: str | None = None
    """A fraction, as text."""
    hint: str = ""
    seconds: float | None = None
    """The time that its own mark allows."""
    fresh_host: bool = False
    number: str = ""
    visibility: Visibility = ""

    @property
    def key(self) -> str:
        return f"{self.test}[{self.case}]"

    @property
    def file(self) -> str:
        return self.test.partition("::")[0]
