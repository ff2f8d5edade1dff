"""Keeps the module's name the student's, however a test imports it again.

Without this, `importlib.reload` would find the reference, which is beside the test.
"""

from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

from grader.judge.boundary.standin import StandInModule

_AS_SCRIPT = """
import sys
next(each for each in sys.meta_path if hasattr(each, "run_student")).run_student(as_script=True)
"""


class Importer:
    def __init__(self, module: StandInModule) -> None:
        self._module = module
        self._name = module.__name__
        module.__spec__ = self.find_spec(self._name, None)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == self._name else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._module

    def exec_module(self, module: ModuleType) -> None:
        self.run_student(as_script=False)

    def get_code(self, name: str) -> CodeType:
        """For `runpy.run_module`."""
        return compile(_AS_SCRIPT, "<the submission>", "exec")

    def run_student(self, as_script: bool) -> None:
        self._module.__state__.connected(self._name).run(as_script)
