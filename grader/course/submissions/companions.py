"""Collects the files that go with a student's main file, such as helper modules and data.

A host gets these files beside the main file. Their number and total size are limited.
"""

import contextlib
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from grader.course.languages import language_of
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.files import File
from grader.course.submissions.sources import read_source

_PACKAGE_FILE = "__init__.py"
MAX_FILES = 1000
MAX_BYTES = 32 * 2**20
_MAX_SHOWN = 3

FindFile = Callable[[str], File | None]
"""A function that returns the file at a path relative to the main file's folder, or None."""


@dataclass
class Companions:
    """The helper modules and data files that go with a student's main file.

    Each is stored by its path relative to the main file's folder.
    """

    modules: dict[str, Source] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """The paths of the files that did not fit within the limits."""
    unreadable: list[Rejected] = field(default_factory=list)
    """The error for each file that could not be read."""
    _size: int = 0

    def add(self, path: str, file: File, is_code: bool) -> Source | None:
        """Read a file, and keep it as a module or as data. Return its source if it is a module."""
        if len(self.modules) + len(self.data) >= MAX_FILES or self._size + file.size > MAX_BYTES:
            self.left_out.append(path)
            return None
        self._size += file.size
        try:
            data = file.read(file.size)
        except Rejected as refusal:
            self.unreadable.append(refusal)
            return None
        if is_code:
            try:
                is_empty = not data.strip()  # An empty module is valid. `__init__.py` often is.
                self.modules[path] = Source(file.path, "") if is_empty else read_source(file)
                return self.modules[path]
            except Rejected:
                pass  # Keep it as data. If it is imported, the host reports the error.
        self.data[path] = data
        return None

    @property
    def warnings(self) -> list[str]:
        """The warnings for the student about files that were unreadable or left out."""
        warnings = list(map(str, self.unreadable[:_MAX_SHOWN]))
        if self.left_out:
            shown = ", ".join(self.left_out[:_MAX_SHOWN])
            if len(self.left_out) > _MAX_SHOWN:
                shown += f" and {len(self.left_out) - _MAX_SHOWN} more"
            warnings.append(
                f"Left out {shown}: a submission may have "
                f"{MAX_FILES:,} files and {MAX_BYTES // 2**20} MB."
            )
        return warnings


def all_of(files: Mapping[str, File], main: Source) -> Companions:
    """Read all of these files as helper modules or data for `main`, the student's main file.

    Their number and total size are limited. So code is taken first, then files at or below the main
    file's folder, and smaller files before larger ones.
    """
    found = Companions()
    language = language_of(main)

    def rank(path: str) -> tuple[bool, bool, int, str]:
        return not path.endswith(language.suffix), path.startswith("../"), files[path].size, path

    if not language.has_top_level:  # For Java, take only the code that javac would look for.
        by_name = {posixpath.basename(path): files[path] for path in sorted(files, key=rank)[::-1]}
        found = named_by(main, by_name.get, with_data=False)
    for path in sorted(files, key=rank):
        is_code = path.endswith(language.suffix)
        if language.has_top_level or not is_code:
            found.add(path, files[path], is_code)
    if main.cells:
        _add_files_run(found, main, files.get)
    return found


def _add_files_run(found: Companions, source: Source, find: FindFile) -> list[tuple[str, Source]]:
    """Add the notebooks and scripts that a notebook runs with `%run`, as modules, and return them.

    In the notebook's code, each such command has become an import of that module.
    """
    from grader.course.notebooks.commands import files_run

    added = []
    for name, path in files_run(source.text).items():
        file = find(path) or find(f"{path}.py") or find(f"{path}.ipynb")
        if file and name not in found.modules and (module := found.add(name, file, is_code=True)):
            if module.cells:
                with contextlib.suppress(Rejected):  # Its broken cells are left out, if possible.
                    found.modules[name] = module = language_of(module).read(module, {})[0]
            added += [(name, module), *_add_files_run(found, module, find)]
    return added


def named_by(main: Source, find: FindFile, with_data: bool, path: str = "") -> Companions:
    """Collect only the modules that `main` imports, directly or through one another.

    `path` is the path of `main` itself. If `with_data` is true, also collect the data files whose
    names occur in the code.
    """
    found = Companions()
    language = language_of(main)
    seen = set()
    pending = [(path, main), *(_add_files_run(found, main, find) if main.cells else ())]
    while pending:
        here, source = pending.pop()
        for path in language.files_named(here, source.text):
            is_code = path.endswith(language.suffix)
            file = find(path) if path not in seen and (is_code or with_data) else None
            seen.add(path)
            if file and (module := found.add(path, file, is_code)):
                if module.text == main.text and not language.has_top_level:
                    del found.modules[path]  # A copy of the main file would redefine its classes.
                else:
                    pending.append((path, module))
    return found


def imported(
    main: Source, modules: Mapping[str, Source], parts: Iterable[str] = ()
) -> list[Source]:
    """Return the student's code, other than `main`, that the exercise asks for or that is imported.

    `parts` are the names of the files that the exercise asks for, starting with the main one. Any
    other of the `modules` is returned only if those files import it, directly or not.
    """
    if not modules:
        return []
    language = language_of(main)
    main_path, *other_parts = list(parts) or [""]
    found = {name: modules[name] for name in other_parts if name in modules}
    pending = [(main_path, main), *found.items()]
    while pending:
        here, source = pending.pop()
        for named in language.files_named(here, source.text):
            path = next((each for each in _possible_paths(named) if each in modules), None)
            if path and path not in found:
                found[path] = modules[path]
                pending.append((path, modules[path]))
    return list(found.values())


def _possible_paths(path: str) -> list[str]:
    """Return the paths, relative to the main file's folder, at which an imported file may be.

    There are several, because an import may be written from a folder above that one, as
    `import src.tools` in `src/main.py` is.
    """
    steps = path.split("/")
    below = [
        "/".join(steps[start:]) for start in range(1, len(steps)) if steps[start] != _PACKAGE_FILE
    ]
    return [path, *below, f"../{path}", f"../../{path}"]
