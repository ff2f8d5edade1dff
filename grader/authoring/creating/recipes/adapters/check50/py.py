"""The functions with which a check loads or changes a Python file."""

import builtins
from pathlib import Path
from types import CodeType, ModuleType

from .failures import Failure
from .files import exists


def import_(path: str) -> ModuleType:
    """Run a file as a new module, and return that. Fail if any statement of it raises."""
    exists(path)
    module = ModuleType(Path(path).stem)
    module.__file__ = str(Path(path).absolute())
    try:
        exec(_code_of(path), vars(module))
    except Exception as error:
        # The traceback is kept, so that the report can show the student's line.
        raise Failure(f"{path} raised {error!r}").with_traceback(error.__traceback__) from None
    return module


def compile(file: str) -> None:
    """Fail if the file has a syntax error."""
    try:
        _code_of(file)
    except (SyntaxError, ValueError) as error:
        raise Failure(f"{file} does not compile: {error}") from None


def append_code(original: str, codefile: str) -> None:
    """Add the text of `codefile` at the end of the file `original`."""
    Path(original).write_bytes(b"\n".join(Path(each).read_bytes() for each in (original, codefile)))


def _code_of(path: str) -> CodeType:
    file = Path(path).absolute()
    return builtins.compile(file.read_bytes(), file, "exec", dont_inherit=True)
