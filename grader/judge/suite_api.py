"""Helpers for hidden suites. They work under plain pytest too, with seed 0."""

import random
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from grader.decoding import decode


@dataclass
class Setting:
    """What the judge tells the helpers about the suite that it is running."""

    seed: int = 0
    reference: Path | None = None
    is_reading: bool = False
    """Whether `reference` is opening the file, which nothing else in a suite may."""
    loaded: dict[Path, ModuleType] = field(default_factory=dict)

    refusal: str = ""
    """Why there is no `reference`, if there is none."""

    def use(self, seed: int, reference: Path | None, refusal: str) -> None:
        self.seed, self.reference, self.refusal = seed, reference, refusal


setting = Setting()


def seeded(label: str) -> random.Random:
    """Random numbers that depend on the marking seed and on `label`, and on nothing else."""
    return random.Random(f"{setting.seed}/{label}")


def reference() -> ModuleType:
    """The teacher's solution. Importing `solution` always gives the student's."""
    if setting.refusal:
        raise RuntimeError(f"reference() {setting.refusal}. Write the expected values in the tests")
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
