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
    loaded: dict[Path, ModuleType] = field(default_factory=dict)


setting = Setting()


def seeded(label: str) -> random.Random:
    """Random numbers that depend on the marking seed and on `label`, and on nothing else."""
    return random.Random(f"{setting.seed}/{label}")


def reference() -> ModuleType:
    """The teacher's solution. Importing `solution` always gives the student's."""
    path = setting.reference or Path(sys._getframe(1).f_code.co_filename).with_name("solution.py")
    if path not in setting.loaded:
        module = sys.modules["_reference"] = ModuleType("_reference")
        module.__file__ = str(path)
        exec(compile(decode(path.read_bytes()).text, path, "exec"), vars(module))
        setting.loaded[path] = module
    return setting.loaded[path]
