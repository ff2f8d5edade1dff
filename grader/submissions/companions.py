"""The student's other files that the main one uses: helper modules, and data."""

import ast
import re
from collections.abc import Callable, Iterator

from grader.languages.python.parsing import parse
from grader.languages.source import Rejected, Source
from grader.submissions.files import File
from grader.submissions.sources import MAX_SOURCE, read_source

MAX_FILES = 200
MAX_BYTES = 4 * 2**20
_RELATIVE_PATH = re.compile(r"(\w[\w -]*/)*\w[\w .-]*\.\w+")

Lookup = Callable[[str], File | None]
"""From a path below the main file's folder to the file there."""


def gather(
    main: str, tree: ast.Module, module: Lookup, data: Lookup | None
) -> tuple[dict[str, Source], dict[str, bytes]]:
    """Only what the code names is taken, so a host never holds the rest of a folder."""
    helpers: dict[str, Source] = {}
    files: dict[str, bytes] = {}
    seen, size = {main}, 0
    pending = [(main, tree)]
    while pending:
        for path in paths_named(*pending.pop()):
            if path in seen or len(helpers) + len(files) >= MAX_FILES:
                continue
            seen.add(path)
            lookup = module if path.endswith(".py") else data
            file = lookup(path) if lookup else None
            if file is None or size + file.size > MAX_BYTES:
                continue
            size += file.size
            try:
                if path.endswith(".py"):
                    empty = not file.read(1000).strip()  # As `__init__.py` often is.
                    helpers[path] = Source(file.path, "") if empty else read_source(file)
                    pending.append((path, parse(helpers[path].text)))
                elif file.size <= MAX_SOURCE:
                    files[path] = file.read(MAX_SOURCE)
            except (Rejected, SyntaxError):
                continue  # Importing or opening it fails in the host, and is reported there.
    return helpers, files


def paths_named(path: str, tree: ast.Module) -> Iterator[str]:
    package = path.split("/")[:-1]
    for node in ast.walk(tree):
        modules: list[list[str]] = []
        match node:
            case ast.Import(names):
                modules = [alias.name.split(".") for alias in names]
            case ast.ImportFrom(module, names, level):
                base = package[: len(package) + 1 - level] if level else []
                base += module.split(".") if module else []
                modules = [[*base, alias.name] for alias in names]
            case ast.Call(
                ast.Name("__import__" | "import_module") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)), *_],
            ):
                modules = [name.split(".")]
            case ast.Constant(str(text)) if len(text) < 200:
                text = text.removeprefix("./")
                if _RELATIVE_PATH.fullmatch(text) and not text.endswith(".py"):
                    yield text
        for parts in modules:
            for length, part in enumerate(parts, start=1):
                if not part.isidentifier():
                    break
                yield "/".join(parts[:length]) + ".py"
                yield "/".join(parts[:length]) + "/__init__.py"
