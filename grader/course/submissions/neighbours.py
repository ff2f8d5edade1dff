"""Finds the files on disk that belong with a single file which the user has named.

The folder of such a file was not handed in, and may hold anything, as a Downloads folder does. So
only the files that the code refers to are taken from it.
"""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import companions
from grader.course.submissions.companions import Companions
from grader.course.submissions.files import File, file_on_disk, files_in_folder
from grader.course.submissions.sources import read_source


def folder_name(path: Path) -> str:
    """Return the name of the folder that a file is in, even if the path is relative."""
    return Path(os.path.abspath(path)).parent.name


def used_by(main: Source, path: Path, private: Sequence[Path], with_data: bool) -> Companions:
    """Return the modules beside `path` that its code imports, directly or through one another.

    If `with_data` is true, include the data files that the code names. No file in one of the
    `private` folders is read.
    """
    folder = path.parent
    prefix = f"{folder_name(path)}/"
    prefixed: set[str] = set()  # Files that are imported by their folder's name, as `src.tools` is.

    def find(name: str) -> File | None:
        if os.path.lexists(folder / name):
            return file_on_disk(folder / name, name, folder, private)
        short_name = name.removeprefix(prefix)
        if not os.path.lexists(folder / short_name):
            return None
        prefixed.add(name)
        return file_on_disk(folder / short_name, short_name, folder, private)

    found = companions.named_by(main, find, with_data)
    for name in prefixed & found.modules.keys():
        found.modules[name.removeprefix(prefix)] = found.modules.pop(name)
    return found


def with_other_parts(
    file: File, exercise: Exercise, top: Path, private: Sequence[Path], with_folder: bool
) -> list[File]:
    """Return `file`, the other files that the exercise asks for, and the modules that they import.

    They are looked for in `top`, the student's folder. `file.path` must be the exercise's name for
    `file`. If `with_folder` is true, return all other files in `top` too.
    """

    def find(name: str) -> File | None:
        return file_on_disk(top / name, name, top, private) if os.path.lexists(top / name) else None

    parts = {}
    for name in exercise.parts:
        found = file if name == file.path else find(name)
        if found:
            parts[name] = found
    if with_folder:
        everything = {each.path: each for each in files_in_folder(top, private)}
        return list((everything | parts).values())
    files = parts
    for name, part in parts.items():
        with contextlib.suppress(Rejected):  # That is reported when the parts are chosen.
            imports = companions.named_by(read_source(part), find, with_data=False, path=name)
            helpers = {path: helper for path in imports.modules if (helper := find(path))}
            files = helpers | files
    return list(files.values())
