"""Reads a master notebook in either format, and makes the starter from it."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.course.notebooks import nbgrader, otter, otter_text
from grader.course.notebooks.cells import Cell, DamagedNotebook, nested, parse_notebook
from grader.course.notebooks.commands import commands_in
from grader.course.notebooks.otter_tests import settings_in
from grader.course.notebooks.plan import BadMaster, Master
from grader.decoding import decode
from grader.errors import UsageError, unreadable_error

MAX_BYTES = 20 * 2**20
_HARMLESS_COMMAND = re.compile(
    r"%%(time|capture)\b|([\w, ]+=\s*)?%(time|timeit|run|matplotlib|load_ext|reload_ext|autoreload"
    r"|config)\b|[%!]?(pip3?|conda)\b|\?|[\w.]+\?"
)
"""Matches IPython's commands that are translated to Python, or whose removal changes no result."""
_SECRET_MARKER = re.compile(r"(?m)BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME|TESTS)|# ?SOLUTION$")
_KEPT_METADATA = ("nbgrader", "plygrade", "editable", "deletable", "tags", "slideshow")


def read_master(path: Path, data: bytes | None = None) -> Master:
    """Read a master. Raise UsageError if it is damaged, or has an unsupported feature.

    If `data` is given, it is used in place of the file's contents.
    """
    notebook, cells = _parse(path, data)
    try:
        _check_language(notebook)
        if otter_text.is_master(cells):
            master = otter.read(cells)
            cells = otter_text.as_submission(cells)
        elif nbgrader.is_master(cells):
            master = nbgrader.read(cells)
        else:
            raise _no_master(cells)
        for cell in cells:
            _check_commands(cell)
        if not (master.by_hand or any(test.points for test in master.plan.tests)):
            raise BadMaster(None, "nothing in it has any points. Give its tests some.")
    except BadMaster as error:
        raise UsageError(f"{path}{error}") from None
    return master


def starter_of(path: Path, data: bytes | None = None) -> bytes:
    """Return the notebook that students get for the master at `path`.

    It is built from a list of what may be kept, so no output or unknown metadata can be in it.
    """
    notebook, _ = _parse(path, data)
    master = read_master(path, data)
    kept = {key: nested(notebook, "metadata", key) for key in ("kernelspec", "language_info")}
    cells = [_cell_data(cell, f"cell-{number}") for number, cell in enumerate(master.starter, 1)]
    metadata = {key: value for key, value in kept.items() if value}
    starter = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return f"{json.dumps(starter, indent=1)}\n".encode()


def secret_in(data: bytes) -> str:
    """Return a phrase on the first solution or hidden test in a notebook for students, or ""."""
    try:
        _, cells = parse_notebook(decode(data).text)
    except DamagedNotebook:
        return ""
    for cell in cells:
        if marker := _SECRET_MARKER.search(cell.text):
            return f"cell {cell.number}: this has `{marker[0]}`, as only the master should"
    return ""


def self_contained(path: Path) -> bytes:
    """Return a master's contents, with the settings from any `config_file` of Otter's put in."""
    notebook, cells = _parse(path, None)
    for cell in filter(otter_text.is_config, cells):
        try:
            own = dict(settings_in(cell, cell.text))
            if not (name := own.pop("config_file", None)):
                continue
            shared = settings_in(cell, decode((path.parent / str(name)).read_bytes()).text)
        except OSError:
            raise UsageError(
                f"{path}, cell {cell.number}: its `config_file`, {name}, cannot be read. Put it "
                "there, or copy its settings into that cell."
            ) from None
        except BadMaster as error:
            raise UsageError(f"{path}{error}") from None
        settings = json.dumps(_merged(shared, own), indent=2, default=str)  # JSON is also YAML.
        notebook["cells"][cell.number - 1]["source"] = f"# ASSIGNMENT CONFIG\n{settings}"
        return json.dumps(notebook, indent=1).encode()
    return path.read_bytes()


def _merged(shared: Any, own: Any) -> Any:
    """Return the shared settings with a master's own put over them, at any depth."""
    if not (isinstance(shared, dict) and isinstance(own, dict)):
        return own
    return shared | {key: _merged(shared.get(key), value) for key, value in own.items()}


def _parse(path: Path, data: bytes | None) -> tuple[Mapping[str, Any], list[Cell]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over 20 MB. Clear its largest outputs, and save it again.")
        return parse_notebook(decode(data or path.read_bytes()).text)
    except OSError as error:
        raise unreadable_error(path, error) from None
    except DamagedNotebook:
        raise UsageError(
            f"{path} is not a notebook, or is damaged. Open it in Jupyter and save it again."
        ) from None


def _check_language(notebook: Mapping[str, Any]) -> None:
    language = nested(notebook, "metadata", "kernelspec", "language") or "python"
    if not str(language).lower().startswith("python"):
        raise BadMaster(None, f"its language is {language}, and only Python is supported.")


def _no_master(cells: Sequence[Cell]) -> BadMaster:
    """Return the error for a notebook that has the markers of neither format."""
    for cell in cells:
        if cell.type == "markdown" and re.search(r"```\s*BEGIN QUESTION", cell.text):
            return BadMaster(
                cell,
                "Otter's format from before its version 4 is not supported. Mark its "
                "questions with raw cells such as `# BEGIN QUESTION`, as Otter does now.",
            )
    return BadMaster(
        None,
        "it has no cell that nbgrader grades, and no `# BEGIN QUESTION` cell of Otter's. Give the "
        "notebook that has your solutions and tests, and not the students' version.",
    )


def _check_commands(cell: Cell) -> None:
    """Raise BadMaster if a cell has a command of IPython's without which a score could change."""
    if cell.type != "code":
        return
    is_graded = cell.metadata("nbgrader", "grade") and not cell.metadata("nbgrader", "solution")
    for command in commands_in(cell.text):
        makes_files = command.startswith(("%%writefile", "%%file"))
        if (is_graded or makes_files) and not _HARMLESS_COMMAND.match(command):
            raise BadMaster(
                cell, f"`{command[:40]}` is not supported here. Write it in plain Python."
            )


def _cell_data(cell: Cell, new_id: str) -> dict[str, Any]:
    """Return the JSON of one of the starter's cells."""
    metadata = {key: cell.metadata(key) for key in _KEPT_METADATA if cell.metadata(key) is not None}
    if isinstance(marks := metadata.get("nbgrader"), dict):
        metadata["nbgrader"] = {key: value for key, value in marks.items() if key != "checksum"}
        if any(map(marks.get, ("grade", "locked", "solution"))):
            metadata["deletable"] = False
        if any(map(marks.get, ("grade", "locked"))) and not marks.get("solution"):
            metadata["editable"] = False
    data = {
        "cell_type": cell.type,
        "id": cell.data.get("id") or new_id,
        "metadata": metadata,
        "source": cell.text.splitlines(keepends=True),
    }
    if cell.type == "code":
        return data | {"execution_count": None, "outputs": []}
    attachments = cell.data.get("attachments")
    if isinstance(attachments, dict):
        data["attachments"] = {
            k: v for k, v in attachments.items() if f"attachment:{k}" in cell.text
        }
    return data
