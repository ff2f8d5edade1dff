"""An autograder for Gradescope: some exercises, Plygrade, and the libraries that it runs on."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from grader.authoring.new import TEMPLATES
from grader.course import privacy
from grader.course.exercise import Exercise, plain_files
from grader.course.languages.python import versions
from grader.decoding import decode
from grader.errors import UsageError
from grader.judge.needed_files import files_needed
from grader.sandbox import packages

SETTINGS = "autograder.json"
FORMAT = 2
_PYTHON = "3.10.12"
_THERE = {
    "python_version": "3.10",
    "python_full_version": _PYTHON,
    "sys_platform": "linux",
    "platform_system": "Linux",
    "os_name": "posix",
}
_NEEDED = (
    "pytest",
    "pytest-timeout",
    "PyYAML",
    "py-landlock",
    "pyseccomp",
    "chardet",
    "platformdirs",
    "gradescope-utils",
)
_NOT_NEEDED_THERE = ("builtin", "authoring", "classroom", "lms", "web")
_COMPILED = (".so", ".pyd", ".dll", ".dylib", ".pyc")


def course_files(exercise: Exercise, seed: int) -> dict[str, Path]:
    """All that the exercise needs, and nothing else of the course. Raises UsageError."""
    opened = files_needed(exercise, seed)
    if opened is None:
        raise UsageError(
            f"{exercise.id}: the suite needs a file outside its folder that it does not open "
            'itself. Nothing was written. List that under "suite_files" in exercise.yaml.'
        )
    for name in (name for name in opened if name.startswith("../")):
        raise UsageError(
            f"{exercise.id}: the suite opens {name}, which is outside the course's folder. "
            "Nothing was written. Move that file into the course."
        )
    return privacy.for_judge(exercise, opened)


def check_python(files: Mapping[str, Path]) -> None:
    """Raises UsageError if the exercise's code is too new for the Python there."""
    for path in files.values():
        is_run = path.suffix == ".py" and path.parent.name not in ("right", "wrong")
        if what := is_run and versions.newer_than(decode(path.read_bytes()).text, (3, 10)):
            raise UsageError(
                f"{path}: {what}, and Gradescope's image has Python 3.10. Nothing was written. "
                "Write it for 3.10, or grade the download here with `grade batch`."
            )


def autograder(
    exercises: Sequence[Exercise], course: Mapping[str, Path], seed: int, visibility: str
) -> tuple[bytes, list[str]]:
    """The zip, and the requirements that its `setup.sh` must download.

    `course` has the exercises' `course_files`.
    """
    libraries, requirements = _libraries()
    tops = {top for each in exercises for top in (*each.spec.packages, *_imported(each, course))}
    makers = metadata.packages_distributions()
    # Not pinned: the teacher's release of a package may not exist for the Python there.
    names = {packages.key(name) for top in tops for name in makers.get(top, ())[:1]}
    requirements += sorted(names - {*map(packages.key, _NEEDED), "plygrade"})
    ids = [each.id for each in exercises]
    settings = {"format": FORMAT, "exercises": ids, "seed": seed, "hidden": visibility}
    texts = {
        SETTINGS: json.dumps(settings, indent=1) + "\n",
        "debian-packages.txt": "openjdk-17-jdk-headless\n"
        * any(each.spec.java for each in exercises),
        "requirements.txt": "".join(f"{name}\n" for name in requirements),
    }
    package = Path(__file__).parent.parent
    own = (
        path
        for path in plain_files(package)
        if path.relative_to(package).parts[0] not in _NOT_NEEDED_THERE
    )
    files = {
        **{f"lib/grader/{path.relative_to(package).as_posix()}": path for path in own},
        **{f"lib/{name}": path for name, path in libraries.items()},
        **{f"course/{name}": path for name, path in course.items()},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ("setup.sh", "run_autograder"):
            script = (TEMPLATES / "gradescope" / name).read_bytes()
            _add(archive, name, script.replace(b"\r\n", b"\n"), 0o755)
        for name, text in texts.items():
            _add(archive, name, text.encode())
        for name, path in files.items():
            _add(archive, name, path.read_bytes())
    return buffer.getvalue(), requirements


def _imported(exercise: Exercise, course: Mapping[str, Path]) -> set[str]:
    own = {path.stem for path in course.values()}
    return (exercise.terms.suite.tops | exercise.visible_syntax.tops) - own


def _add(archive: zipfile.ZipFile, name: str, data: bytes, mode: int = 0o644) -> None:
    entry = zipfile.ZipInfo(name)
    entry.create_system, entry.external_attr = 3, (0o100000 | mode) << 16  # A Unix file.
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def _libraries() -> tuple[dict[str, Path], list[str]]:
    """The Python files of those that are installed here and run there. And the others' names."""
    from packaging.specifiers import SpecifierSet

    installed = packages.closure(_NEEDED, **_THERE)
    needed = {
        *_NEEDED,
        *(n for d in installed.values() for n in packages.requirements(d, **_THERE)),
    }
    files, others = {}, []
    for name in sorted(set(map(packages.key, needed))):
        found = installed.get(name)
        fits = found and _PYTHON in SpecifierSet(found.metadata.get_all("Requires-Python", [""])[0])
        if not (found and fits and any(file.suffix == ".py" for file in found.files or ())):
            others.append(name)
            continue
        for file in found.files or ():
            if ".." not in file.parts and file.suffix not in _COMPILED and file.locate().is_file():  # type: ignore[attr-defined,unused-ignore]
                files[file.as_posix()] = Path(str(file.locate()))
    return files, others
