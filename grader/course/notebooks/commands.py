"""Turns a code cell into plain Python, by translating or removing IPython's and Otter's commands.

No function here changes the number of lines, so a line's number is the same as in the notebook.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from grader.course.languages.python.parsing import parse, parse_or_empty

# Matches %magic, !shell, `files = !ls`, `help?`, and commands that IPython accepts without a "%".
_COMMAND = re.compile(r"\s*([%!?]|\w[\w, ]*=\s*[%!]|[\w.]+\?+\s*$|(pip|conda|cd|ls) )")
_TIMED = re.compile(r"(\s*(?:\w[\w, ]*=\s*)?)%time\s+(\S.*)")
_RUN = re.compile(r"""(\s*)%run\s+(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|(\S+))""")
_RUN_AS_IMPORT = re.compile(r"(?m)^[ \t]*from ([\w.]+) import \*  # %run (.+)$")
_PROMPT = re.compile(r"^(>>>|\.\.\.)( |$)")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file", "%%prun", "%%python")
_MAX_COMMANDS = 200
_OTTER_METHODS = ("check", "check_all", "export", "to_pdf", "run_plugin", "add_plugin_files")
_OTTER_OBJECT = re.compile(r"(?m)^[ \t]*(\w+)\s*=\s*otter\.Notebook\(")
_OTTER_CHECK = re.compile(r"""(?m)^[^#\n]*\.check\(\s*["']([^"'\n]+)["']""")


def as_python(code: str) -> str:
    """Return a cell's code as IPython runs it, but without the commands that only IPython has."""
    lines = _without_indent_and_prompts(code.split("\n"))
    if code.lstrip().startswith("%%") and not code.lstrip().startswith(_PYTHON_CELL_MAGICS):
        return "\n" * (len(lines) - 1)
    for index in _command_lines(lines):
        _translate(lines, index)
    return "\n".join(lines)


def commands_in(code: str) -> list[str]:
    """Return the lines of a cell that are commands of IPython's, such as `%time f()` or `!ls`."""
    lines = _without_indent_and_prompts(code.split("\n"))
    if code.lstrip().startswith("%%") and not code.lstrip().startswith(_PYTHON_CELL_MAGICS):
        return [code.lstrip().partition("\n")[0]]
    return [lines[index].strip() for index in sorted(_command_lines(lines))]


def files_run(python: str) -> dict[str, str]:
    """Return the files that `%run` named in some translated code, by the module's file for each.

    For example, `%run "My tools.ipynb"` gives {"My_tools.py": "My tools.ipynb"}.
    """
    found = _RUN_AS_IMPORT.findall(python)
    return {f"{module.replace('.', '/')}.py": path for module, path in found}


def _without_indent_and_prompts(lines: list[str]) -> list[str]:
    """Remove the indentation that a whole cell has, and any prompts that were pasted with it."""
    first = next((line for line in lines if line.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    if indent and not (first.lstrip().startswith("#") and parse_or_empty("\n".join(lines)).body):
        lines = [line.removeprefix(indent) for line in lines]
    if first.lstrip().startswith(">>> "):
        lines = [_PROMPT.sub("", line) for line in lines]
    return lines


def _command_lines(lines: list[str]) -> list[int]:
    """Return the indexes of the lines that are IPython's commands.

    A line counts only if Python rejects it, since a line like `% 4` may continue an expression.
    """
    lines = list(lines)
    found: list[int] = []
    suspects = [index for index, line in enumerate(lines) if _COMMAND.match(line)]
    while suspects and len(found) < _MAX_COMMANDS:
        try:
            parse("\n".join(lines))
            break
        except SyntaxError as error:
            above = [index for index in suspects if index < (error.lineno or 1)]
        if not above:
            break
        suspects.remove(above[-1])
        found.append(above[-1])
        _translate(lines, above[-1])
    return found


def _translate(lines: list[str], index: int) -> None:
    """Replace the command at this index, and any lines that continue it, by its Python."""
    is_continued = lines[index].endswith("\\") and not _TIMED.match(lines[index])
    lines[index] = _translated(lines[index])
    while is_continued and (index := index + 1) < len(lines):
        is_continued = lines[index].endswith("\\")
        lines[index] = ""


def _translated(command: str) -> str:
    """Return the Python that has the effect of a line with one of IPython's commands, if any."""
    if timed := _TIMED.match(command):
        return timed[1] + timed[2]
    if (run := _RUN.match(command)) and not run[1]:
        path = (run[2] or run[3] or run[4]).removeprefix("./")
        stem = re.sub(r"\.(py|ipynb)$", "", path)
        module = ".".join(re.sub(r"\W|^(?=\d)", "_", step) for step in stem.split("/"))
        return f"from {module} import *  # %run {path}"
    indent = command[: len(command) - len(command.lstrip())]
    return f"{indent}pass" if indent else ""


# Otter's commands.


def otter_objects(codes: Iterable[str]) -> set[str]:
    """Return the variables that a notebook's cells set to `otter.Notebook()`, such as `grader`.

    `grader` also counts if the cells never set it, as when the student has deleted that cell.
    """
    text = "\n".join(codes)
    names = set(_OTTER_OBJECT.findall(text))
    if not re.search(r"(?m)^[ \t]*(grader\s*=|import grader\b)", text):
        names.add("grader")
    return names


def questions_checked(code: str) -> list[str]:
    """Return the names of the questions in a cell's calls such as `grader.check("q1")`."""
    return _OTTER_CHECK.findall(code)


def without_otter(python: str, objects: set[str]) -> str:
    """Return a cell's code without the statements that only import or call Otter.

    `objects` are the names of the variables that hold `otter.Notebook()`.
    """
    if "otter" not in python and not any(f"{name}." in python for name in objects):
        return python
    lines = python.split("\n")
    for statement in _otter_statements(parse_or_empty(python), objects):
        first, last = statement.lineno - 1, (statement.end_lineno or statement.lineno) - 1
        before = lines[first].encode()[: statement.col_offset].decode()
        after = lines[last].encode()[statement.end_col_offset :].decode()
        lines[first : last + 1] = [""] * (last + 1 - first)
        if before or after.strip(" ;"):
            lines[first] = f"{before}pass{after}"
    return "\n".join(lines)


def _otter_statements(tree: ast.Module, objects: set[str]) -> Iterator[ast.stmt]:
    """Yield the statements that import or call Otter, starting from the end of the cell."""
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    for each in sorted(statements, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        match each:
            case (
                ast.Import([ast.alias("otter")])
                | ast.ImportFrom("otter")
                | ast.Assign(_, ast.Call(ast.Attribute(ast.Name("otter"), "Notebook")))
            ):
                yield each
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))):
                if name in objects and method in _OTTER_METHODS:
                    yield each
