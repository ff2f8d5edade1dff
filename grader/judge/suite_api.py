"""The helpers that hidden suites may import. They also work under plain pytest, with seed 0."""

import random
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from grader.decoding import decode


class ReferenceUnavailable(RuntimeError):
    """Raised by `reference()` in a suite that may not use the reference."""


@dataclass
class SuiteContext:
    """The settings that the judge gives to the helpers, for the suite that it is running."""

    seed: int = 0
    reference: Path | None = None
    is_reading: bool = False
    """Whether `reference()` is opening the reference's file now. No other code in a suite may."""
    loaded: dict[Path, ModuleType] = field(default_factory=dict)
    refusal: str = ""
    """The reason why `reference()` may not be used, or "" if it may."""

    def use(self, seed: int, reference: Path | None, refusal: str) -> None:
        """Set the marking seed, and either the reference's path or the reason why there is none."""
        self.seed = seed
        self.reference = reference
        self.refusal = refusal


setting = SuiteContext()


def seeded(label: str) -> random.Random:
    """Return a random generator that depends only on the marking seed and on `label`."""
    return random.Random(f"{setting.seed}/{label}")


def reference() -> ModuleType:
    """Return the teacher's solution as a module. `import solution` always imports the student's."""
    if setting.refusal:
        raise ReferenceUnavailable(
            f"reference() {setting.refusal}. Write the expected values in the tests"
        )
    path = setting.reference or Path(sys._getframe(1).f_code.co_filename).with_name("solution.py")
    if path not in setting.loaded:
        setting.is_reading = True
        try:
            text = decode(path.read_bytes()).text
        finally:
            setting.is_reading = False
        module = sys.modules["_reference"] = ModuleType("_reference")
        module.__file__ = str(path)
        exec(compile(text, path, "exec"), vars(module))
        setting.loaded[path] = module
    return setting.loaded[path]
