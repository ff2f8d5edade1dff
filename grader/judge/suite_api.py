"""The functions that a hidden test may import from Plygrade: `seeded` and `reference`.

They also work under plain pytest, where the seed for random inputs is 0.
"""

import random
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from grader.decoding import decode


class ReferenceUnavailable(RuntimeError):
    """Raised when a test asks for the reference as a module, in a suite that may not use it."""


@dataclass
class SuiteContext:
    """The random seed and the reference's path for the suite that is running.

    The judge sets them. The functions `seeded` and `reference`, which tests call, read them.
    """

    seed: int = 0
    reference: Path | None = None
    is_reading: bool = False
    """Whether `reference()` is opening the reference's file now. No other code in a suite may."""
    loaded: dict[Path, ModuleType] = field(default_factory=dict)
    refusal: str = ""
    """The reason why `reference()` may not be used, or "" if it may."""

    def use(self, seed: int, reference: Path | None, refusal: str) -> None:
        """Set the seed for the tests' random inputs, and the path of the reference.

        `refusal` is the reason why tests may not import the reference, or "" if they may.
        """
        self.seed = seed
        self.reference = reference
        self.refusal = refusal


setting = SuiteContext()


def seeded(label: str) -> random.Random:
    """Return a random generator that depends only on the seed of this grading and on `label`."""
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
