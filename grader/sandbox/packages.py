"""Finds the installed packages that an exercise lets submissions import."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from grader.course.needs import Needs
from grader.errors import UsageError, nearest
from grader.installing import install_command

_FOR_TESTS = ("pytest", "pytest_timeout")
_USED_BY_TESTS = """grader.judge grader.games.graph grader.games.solved grader.games.trees
    unittest.mock subprocess doctest"""
"""No host can read Plygrade's own files, and the others are slow to import."""
_PARTS = {
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "gradescope_utils": ["gradescope_utils.autograder_utils.files"],
}


def locate(needs: Needs) -> dict[str, Any]:
    """For a host: where each module is that it needs, and the paths that it must read."""
    names = [name for name in needs.packages if name not in sys.stdlib_module_names]
    distributions = _makers()
    for name in names:
        if not find_spec(name):
            raise UsageError(_missing(name, distributions))
    imported = [name for name in needs.imported if name.partition(".")[0] in distributions]
    imported = [name for name in imported if not name.startswith("grader") and "__" not in name]
    plugins = _plugins([*names, *imported], distributions) if needs.has_tests else []
    names += [name.partition(".")[0] for name in imported] + [*_FOR_TESTS] * needs.has_tests
    needed = closure([each for name in names for each in distributions.get(name, ())])
    tops = {top for top, own in distributions.items() if any(key(each) in needed for each in own)}
    origins, roots = {}, []
    for top in sorted({*names, *filter(str.isidentifier, tops)} - {"grader", "__pycache__"}):
        if spec := find_spec(top):
            folders = list(spec.submodule_search_locations or ())
            origins[top] = spec.origin or folders[0]
            roots += folders or [origins[top]]
    for distribution in needed.values():  # Shared libraries lie beside a package, as numpy.libs.
        beside = {file.parts[0] for file in distribution.files or ()}
        folders = [name for name in beside if name.endswith((".libs", ".dist-info"))]
        roots += [str(distribution.locate_file(name)) for name in sorted(folders)]
    likely = [*imported, *(part for name in names for part in _PARTS.get(name, ()))]
    return {
        "origins": origins,
        "roots": list(map(os.path.realpath, roots)),
        "preloaded": [name for name in names if name in needs.packages],
        "likely": [*likely, *plugins, *(*_FOR_TESTS, *_USED_BY_TESTS.split()) * needs.has_tests],
        "plugins": plugins,
        "environment": _environment(origins),
    }


def _plugins(modules: Sequence[str], distributions: Mapping[str, Sequence[str]]) -> list[str]:
    """The pytest plugins that come with them. The judge does the work of pytest-timeout."""
    own = {key(each) for name in modules for each in distributions.get(name.partition(".")[0], ())}
    found = metadata.entry_points(group="pytest11")
    return sorted(
        e.module for e in found if e.dist and key(e.dist.name) in own - {"pytest-timeout"}
    )


def _environment(origins: Mapping[str, str]) -> dict[str, str]:
    """For importing them. matplotlib takes seconds to list the fonts, so it keeps that list."""
    if "matplotlib" not in origins:
        return {}
    from grader.cache import cache_folder

    with contextlib.suppress(OSError):
        return {"MPLBACKEND": "Agg", "MPLCONFIGDIR": str(cache_folder() / "matplotlib")}
    return {"MPLBACKEND": "Agg"}


def _makers() -> dict[str, list[str]]:
    """The distributions that bring each module. Python 3.10 knows only those that declare it."""
    distributions = dict(metadata.packages_distributions())
    for distribution in metadata.distributions() if sys.version_info < (3, 11) else ():
        files = (file for file in distribution.files or () if file.suffix == ".py")
        for top in {file.parts[0].removesuffix(".py") for file in files}:
            distributions.setdefault(top, [distribution.name])
    return distributions


def _missing(name: str, distributions: Any) -> str:
    tops = [top for top, own in distributions.items() if name.lower() in map(str.lower, own)]
    if meant := max(tops, default=None) or nearest(name, distributions, 0.85):
        return f'"packages" takes the name that is imported. Write "{meant}" for "{name}".'
    return f"This exercise needs the package {name}. Install it: {install_command(name)}"


def key(distribution: str) -> str:
    return distribution.lower().replace("_", "-").replace(".", "-")


def closure(names: Sequence[str], **markers: str) -> dict[str, metadata.Distribution]:
    """Those distributions and all that they require, as far as they are installed."""
    found: dict[str, metadata.Distribution] = {}
    pending = list(names)
    while pending:
        if (name := key(pending.pop())) not in found:
            try:
                found[name] = metadata.distribution(name)
            except metadata.PackageNotFoundError:
                continue
            pending += requirements(found[name], **markers)
    return found


def requirements(distribution: metadata.Distribution, **markers: str) -> Iterator[str]:
    """`markers` describe another system than this one."""
    from packaging.requirements import Requirement

    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": "", **markers}):
            yield requirement.name
