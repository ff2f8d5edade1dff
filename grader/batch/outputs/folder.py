"""The output folder. A file in it is whole or absent, and none of the teacher's is overwritten."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from grader.batch import store as database
from grader.batch.model import Notice
from grader.batch.store import Store
from grader.errors import GraderError, UsageError

GRADES, WORKBOOK, PAGE = "grades.csv", "grades.xlsx", "class.html"
REPORTS, UPLOAD, KEPT = "reports", "upload", "kept"
_DRAFTS = ".drafts"
_SIGNATURE = b'<meta name="generator" content="Plygrade">'


def check(out: Path, source: Path, gradebook: Path | None) -> None:
    """Raises UsageError if writing to `out` could harm something."""
    real, real_source = Path(os.path.realpath(out)), Path(os.path.realpath(source))
    outputs = [real / name for name in (GRADES, WORKBOOK, PAGE, REPORTS, UPLOAD)]
    if os.path.exists(out) and not os.path.isdir(out):
        raise UsageError(f"{out} is a file. Give --out a folder, which need not exist yet.")
    is_among_work = real.is_relative_to(real_source) and (
        real.parent != real_source or (_has_files(real) and not _is_ours(real))
    )
    if is_among_work or any(map(real_source.is_relative_to, outputs)):
        raise UsageError(f"{out} would mix marks with the work in {source}. Choose another --out.")
    if gradebook and any(map(Path(os.path.realpath(gradebook)).is_relative_to, outputs)):
        raise UsageError(
            f"{gradebook} is where this command writes. "
            "Give --gradebook the LMS's own export, kept somewhere else."
        )
    if not _is_ours(real):
        for path in outputs:
            if os.path.lexists(path) and (not os.path.isdir(path) or _has_files(path)):
                raise UsageError(
                    f"{out / path.name} exists, and no batch wrote it. "
                    "Move it, or choose another --out."
                )


def all_in(source: Path, out: Path) -> list[Path]:
    """`out`, and the folders of other batches that lie beside the students' work."""
    pages = Path(os.path.realpath(source)).glob(f"*/{PAGE}")
    others = [page.parent for page in pages if os.path.exists(page.with_name(database.NAME))]
    return [Path(os.path.realpath(out)), *others]


def _has_files(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(folder.iterdir())
    return False


def _is_ours(folder: Path) -> bool:
    with contextlib.suppress(OSError), (folder / PAGE).open("rb") as page:
        if _SIGNATURE in page.read(1000):
            return True
    return os.path.exists(folder / database.NAME)


def make(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise UsageError(
            f"{out} cannot be made ({error.strerror}). Choose another --out."
        ) from None


def add_missing(out: Path, files: Mapping[str, bytes]) -> None:
    with _Drafts(out) as drafts:
        for name, data in files.items():
            if not os.path.lexists(out / name):
                drafts.write(data).replace(out / name)


def publish(
    out: Path, files: Iterable[tuple[str, bytes]], store: Store
) -> tuple[list[str], list[Notice]]:
    """Replace the last run's files. Gives their names, and a notice for each edited one."""
    before = store.written()
    now: dict[str, str] = {}
    with _Drafts(out) as drafts:
        pending: dict[str, Path] = {}
        for name, data in files:
            now[name] = hashlib.sha256(data).hexdigest()
            if _digest(out / name) != now[name]:
                pending[name] = drafts.write(data)
        # From here a kill may leave old and new files side by side. Both are known to be ours.
        store.save_written(before | set(now.items()))
        notices = []
        for name in sorted({name for name, _ in before} - now.keys()):
            if (name, _digest(out / name)) in before:
                (out / name).unlink()
        for name, draft in pending.items():
            path = out / name
            if os.path.lexists(path) and (name, _digest(path)) not in before:
                kept = _set_aside(out, name)
                notices.append(Notice("files", f"{path} had been edited. It is now {kept}."))
            path.parent.mkdir(exist_ok=True)
            draft.replace(path)
    store.save_written(now.items())
    return list(now), notices


def _digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except (FileNotFoundError, IsADirectoryError):
        return None


def _set_aside(out: Path, name: str) -> Path:
    path = Path(name)
    choices = (out / KEPT / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    kept = next(choice for choice in choices if not os.path.lexists(choice))
    kept.parent.mkdir(exist_ok=True)
    return (out / name).rename(kept)


class _Drafts:
    """Files are written in a folder of their own, then renamed. It explains a failure to write."""

    def __init__(self, out: Path) -> None:
        self._out, self._folder, self._numbers = out, out / _DRAFTS, count()

    def write(self, data: bytes) -> Path:
        self._folder.mkdir(exist_ok=True)
        path = self._folder / f"{next(self._numbers)}.part"
        path.write_bytes(data)
        return path

    def __enter__(self) -> "_Drafts":
        shutil.rmtree(self._folder, ignore_errors=True)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        if isinstance(error, OSError):
            fix = "Free some disk space"
            if isinstance(error, PermissionError):
                fix = "Close any program that has it open, and check its permissions"
            named = error.filename2 or error.filename
            where = self._out if not named or _DRAFTS in str(named) else named
            raise GraderError(
                f"Cannot write {where} ({error.strerror}). {fix}, then run the same command "
                "again. Nothing needs to be graded twice."
            ) from error
