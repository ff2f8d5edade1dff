"""Lets a host import the packages that an exercise allows, and no other installed package."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

# A numeric library would start a thread for each core, and reserve memory for each.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Finder:
    """An import finder for the installed packages that the exercise allows.

    Their site-packages folder cannot be put on `sys.path`, because a host may not list it.
    """

    def __init__(self, origins: Mapping[str, str], roots: Sequence[str]) -> None:
        self._origins = origins
        self._metadata = [root for root in roots if root.endswith(".dist-info")]

    def find_distributions(self, context: Any) -> Iterator[Any]:
        """Yield the metadata of the allowed packages, since many look up their own version."""
        from importlib.metadata import Distribution

        wanted = re.sub(r"[-_.]+", "_", context.name or "").lower()
        for path in self._metadata:
            if wanted in ("", os.path.basename(path).partition("-")[0].replace(".", "_").lower()):
                yield Distribution.at(path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (origin := self._origins.get(name)) is None:
            return None
        if spec := spec_from_file_location(name, origin):
            return spec
        spec = ModuleSpec(name, None, is_package=True)  # A folder without `__init__.py`.
        spec.submodule_search_locations = [origin]
        return spec


def provide(packages: Mapping[str, Any]) -> None:
    """Make the packages that the exercise allows importable, and import them now.

    Importing in advance keeps their start-up out of the submission's time and memory. `packages`
    comes from `sandbox/packages.py`.
    """
    if packages["origins"]:
        sys.meta_path.append(_Finder(packages["origins"], packages["roots"]))
        os.environ.update(ONE_THREAD, **packages["environment"])
        for name in packages["preloaded"]:
            import_module(name)
        for name in packages["likely"]:
            with suppress(Exception):  # A program that needs it will get the error itself.
                import_module(name)
        if "numpy" in sys.modules:
            import_module("numpy.random")  # Import it now, so that it can be seeded.
        os.environ.clear()


class MissedImports:
    """An import finder that finds nothing. As the last finder, it notes what no other has found."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        """The top-level modules that were asked for, and that cannot be imported here."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        if path is None:
            self.names.add(name)
