"""The student's other files, which a host gets beside the main one."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from grader.course.languages.source import Rejected, Source
from grader.course.submissions.files import File
from grader.course.submissions.sources import read_source

_PACKAGE = "__init__.py"
MAX_FILES = 1000
MAX_BYTES = 32 * 2**20

Lookup = Callable[[str], File | None]
"""From a path below the main file's folder to the file there."""


@dataclass
class Companions:
    """Each is known by its path from the main file's folder."""

    modules: dict[str, Source] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """Those that are past the limits."""
    unreadable: list[Rejected] = field(default_factory=list)
    """Why some others could not be read."""
    _size: int = 0

    def add(self, path: str, file: File, is_code: bool) -> Source | None:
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
                is_empty = not data.strip()  # As `__init__.py` often is.
                self.modules[path] = Source(file.path, "") if is_empty else read_source(file)
                return self.modules[path]
            except Rejected:
                pass  # Importing it fails in the host, and is reported there.
        self.data[path] = data
        return None

    @property
    def warnings(self) -> list[str]:
        warnings = list(map(str, self.unreadable[:3]))
        if self.left_out:
            more = f" and {len(self.left_out) - 3} more" if len(self.left_out) > 3 else ""
            warnings.append(
                f"Left out {', '.join(self.left_out[:3])}{more}: a submission may have "
                f"{MAX_FILES:,} files and {MAX_BYTES // 2**20} MB."
            )
        return warnings


def all_of(files: Mapping[str, File], main: Source) -> Companions:
    """All that was handed in. Past the limits, code comes first, then what is near and small."""
    found, language = Companions(), main.language

    def rank(path: str) -> tuple[bool, bool, int, str]:
        return not path.endswith(language.suffix), path.startswith("../"), files[path].size, path

    if not language.has_top_level:  # The compiler is given the files that it would look for.
        by_name = {posixpath.basename(path): files[path] for path in sorted(files, key=rank)[::-1]}
        found = named_by(main, by_name.get, with_data=False)
    for path in sorted(files, key=rank):
        is_code = path.endswith(language.suffix)
        if language.has_top_level or not is_code:
            found.add(path, files[path], is_code)
    return found


def named_by(main: Source, find: Lookup, with_data: bool, path: str = "") -> Companions:
    """Only what the code names. This is for a lone file, whose folder was not handed in."""
    found, language = Companions(), main.language
    seen, pending = set(), [(path, main)]
    while pending:
        here, source = pending.pop()
        for path in language.files_named(here, source.text):
            is_code = path.endswith(language.suffix)
            file = find(path) if path not in seen and (is_code or with_data) else None
            seen.add(path)
            if file and (module := found.add(path, file, is_code)):
                if module.text == main.text and not language.has_top_level:
                    del found.modules[path]  # It would define each class a second time.
                else:
                    pending.append((path, module))
    return found


def imported(
    main: Source, modules: Mapping[str, Source], parts: Iterable[str] = ()
) -> list[Source]:
    """The exercise's other `parts`, and the modules that any of them leads to. For showing."""
    first, *rest = *parts, ""
    found = {name: modules[name] for name in rest if name in modules}
    pending = [(first, main), *found.items()] if modules else []
    while pending:
        here, source = pending.pop()
        for named in main.language.files_named(here, source.text):
            path = next((each for each in _from_above(named) if each in modules), None)
            if path and path not in found:
                found[path] = modules[path]
                pending.append((path, modules[path]))
    return list(found.values())


def _from_above(path: str) -> list[str]:
    """The path itself, and what it means if it starts in a folder above the main file's."""
    steps = path.split("/")
    below = ["/".join(steps[start:]) for start in range(1, len(steps)) if steps[start] != _PACKAGE]
    return [path, *below, f"../{path}", f"../../{path}"]
