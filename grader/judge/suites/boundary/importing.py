"""Runs the student's file again in the host, when a test reloads it or runs it as a script."""

from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

_AS_SCRIPT = """
import sys
next(each for each in sys.meta_path if getattr(each, "student", "") == {!r}).run_student(True)
"""


class StandInImporter:
    """An import finder and loader that resolves the name of a student's module to a proxy module.

    The real module is in the host.
    """

    def __init__(self, module: ModuleType, run_student: Callable[[bool], None]) -> None:
        """Create the importer for `module`, the judge's proxy for one of the student's modules.

        `run_student` runs the student's whole file again in the host. Its argument says whether to
        run it as a script.
        """
        self.run_student = run_student
        self._module = module
        self.student = module.__name__
        module.__spec__ = self.find_spec(self.student, None)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == self.student else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._module

    def exec_module(self, module: ModuleType) -> None:
        self.run_student(False)

    def get_code(self, name: str) -> CodeType:
        """Return code that runs the student's file as a script. `runpy.run_module` calls this."""
        return compile(_AS_SCRIPT.format(name), "<the submission>", "exec")
