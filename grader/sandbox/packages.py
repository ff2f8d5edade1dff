"""Finds the installed packages that an exercise lets submissions import."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from grader.course.inference import Needs
from grader.errors import UsageError, nearest
from grader.installing import install_command

_PYTEST_MODULES = ("pytest", "pytest_timeout")
_USED_BY_TESTS = """grader.judge grader.games.graph grader.games.solved grader.games.trees
    unittest.mock subprocess doctest"""
"""Modules that are imported in advance for a shared host's tests.

A confined host cannot read Plygrade's own files, and the other modules are slow to import.
"""
_SUBMODULES = {
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "gradescope_utils": ["gradescope_utils.autograder_utils.files"],
}
"""Submodules that are imported in advance, together with their package."""
_MIN_NAME_LIKENESS = 0.85


def locate(needs: Needs) -> dict[str, Any]:
    """Return the data that lets a host import the packages in `needs`.

    It says where each module is, which paths the host must be able to read, and what to import in
    advance: see `host/packages.py`. Raise UsageError if a package is not installed.
    """
    names = [name for name in needs.packages if name not in sys.stdlib_module_names]
    distributions = _distributions_by_module()
    for name in names:
        if not find_spec(name):
            raise UsageError(_missing_message(name, distributions))
    imported = [name for name in needs.imported if name.partition(".")[0] in distributions]
    imported = [name for name in imported if not name.startswith("grader") and "__" not in name]
    plugins = _plugins([*names, *imported], distributions) if needs.has_tests else []
    names += [name.partition(".")[0] for name in imported]
    if needs.has_tests:
        names += _PYTEST_MODULES
    origins, roots = _find_paths(names, distributions)
    likely = list(imported)
    for name in names:
        likely += _SUBMODULES.get(name, ())
    if needs.has_tests:
        likely += [*plugins, *_PYTEST_MODULES, *_USED_BY_TESTS.split()]
    return {
        "origins": origins,
        "roots": list(map(os.path.realpath, roots)),
        "preloaded": [name for name in names if name in needs.packages],
        "likely": likely,
        "plugins": plugins,
        "environment": _environment(origins),
    }


def _find_paths(
    names: Sequence[str], distributions: Mapping[str, Sequence[str]]
) -> tuple[dict[str, str], list[str]]:
    """Find the top-level modules `names` and all the modules that they depend on.

    Return the file that each module is imported from, and all the paths that they need to read.
    """
    needed = with_dependencies([each for name in names for each in distributions.get(name, ())])
    modules = set(names)
    for module, providers in distributions.items():
        if module.isidentifier() and any(key(each) in needed for each in providers):
            modules.add(module)
    origins, roots = {}, []
    for module in sorted(modules - {"grader", "__pycache__"}):
        if spec := find_spec(module):
            folders = list(spec.submodule_search_locations or ())
            origins[module] = spec.origin or folders[0]
            roots += folders or [origins[module]]
    for distribution in needed.values():  # Shared libraries lie beside a package, as numpy.libs.
        beside = {file.parts[0] for file in distribution.files or ()}
        folders = [name for name in beside if name.endswith((".libs", ".dist-info"))]
        roots += [str(distribution.locate_file(name)) for name in sorted(folders)]
    return origins, roots


def _plugins(modules: Sequence[str], distributions: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the pytest plugins that are installed by the same distributions as `modules`.

    pytest-timeout is left out, because the judge enforces timeouts itself.
    """
    wanted: set[str] = set()
    for name in modules:
        wanted.update(map(key, distributions.get(name.partition(".")[0], ())))
    wanted.discard("pytest-timeout")
    points = metadata.entry_points(group="pytest11")
    return sorted(each.module for each in points if each.dist and key(each.dist.name) in wanted)


def _environment(origins: Mapping[str, str]) -> dict[str, str]:
    """Return the environment variables to set while these packages are imported.

    matplotlib takes seconds to list the fonts, so it is given a folder in which to cache that list.
    """
    if "matplotlib" not in origins:
        return {}
    from grader.cache import cache_folder

    with contextlib.suppress(OSError):
        return {"MPLBACKEND": "Agg", "MPLCONFIGDIR": str(cache_folder() / "matplotlib")}
    return {"MPLBACKEND": "Agg"}


def _distributions_by_module() -> dict[str, list[str]]:
    """Return the names of the installed distributions that provide each top-level module.

    Python 3.10 finds only the distributions that declare their modules, so there the files are
    scanned too.
    """
    distributions = dict(metadata.packages_distributions())
    is_complete = sys.version_info >= (3, 11)
    if not is_complete:
        for distribution in metadata.distributions():
            files = (file for file in distribution.files or () if file.suffix == ".py")
            for top in {file.parts[0].removesuffix(".py") for file in files}:
                distributions.setdefault(top, [distribution.name])
    return distributions


def _missing_message(name: str, distributions: Any) -> str:
    """Return the error message for a package that cannot be imported, with the likely fix."""
    tops = [top for top, own in distributions.items() if name.lower() in map(str.lower, own)]
    if meant := max(tops, default=None) or nearest(name, distributions, _MIN_NAME_LIKENESS):
        return f'"packages" takes the name that is imported. Write "{meant}" for "{name}".'
    return f"This exercise needs the package {name}. Install it: {install_command(name)}"


def key(distribution: str) -> str:
    """Return a distribution's name in normal form: lower case, with hyphens as separators."""
    return distribution.lower().replace("_", "-").replace(".", "-")


def with_dependencies(names: Sequence[str], **markers: str) -> dict[str, metadata.Distribution]:
    """Return the named distributions and all their dependencies, by normalised name.

    Any that are not installed are left out. `markers` are passed on to `requirements`.
    """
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
    """Yield the names of the distributions that one distribution directly depends on.

    `markers` override environment markers such as `sys_platform`, to ask about another system.
    """
    from packaging.requirements import Requirement

    for requirement in map(Requirement, distribution.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": "", **markers}):
            yield requirement.name
