"""Imports point one way, as docs/architecture.md lists them."""

import ast
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from support import ROOT

LAYERS = [
    {"__main__"},
    {"cli"},
    {"web"},
    {"classroom"},
    {"lms", "authoring"},
    {"student"},
    {"reports"},
    {"feedback"},
    {"judge"},
    {"sandbox"},
    {"course"},
    {"host"},
    {"games"},
    {"results", "decoding", "cache", "writing"},
    {"causes", "picture_data", "points", "errors", "times", "restart", "installing"},
    {"__init__"},
]
IN_A_HOST = {"host", "games", "causes"}
OURS_AND_PYTHONS = {"grader", *sys.stdlib_module_names}
PYTEST = {"pytest", "_pytest", "pytest_timeout"}
RUNNING_TESTS = ("grader.judge.suites.", "grader.host.pytest_support.")
HEIGHT = {name: -number for number, names in enumerate(LAYERS) for name in names}


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


TREES = {name_of(path): ast.parse(path.read_bytes()) for path in (ROOT / "grader").rglob("*.py")}


def imported_by(module):
    """Yield every module that this one imports, even inside a function or only for its types."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), own_package(module))
            names = (f"{source}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else source for name in names)


def own_package(module):
    """Return the package that a relative import in this module starts from."""
    is_package = ROOT.joinpath(*module.split(".")).is_dir()
    return module if is_package else module.rpartition(".")[0]


def package_of(module):
    return module.split(".")[1] if "." in module else "__init__"


def libraries_of(module):
    return {name.split(".")[0] for name in imported_by(module)} - OURS_AND_PYTHONS


def test_imports_point_down():
    upwards = [
        (module, imported)
        for module in TREES
        for imported in imported_by(module)
        if imported in TREES
        and package_of(imported) != package_of(module)
        and HEIGHT[package_of(imported)] >= HEIGHT[package_of(module)]
    ]
    assert upwards == []


def test_there_is_no_circle_of_imports():
    graph = {module: set(imported_by(module)) for module in TREES}
    assert set(TREES) <= set(TopologicalSorter(graph).static_order())


def test_only_the_code_that_runs_tests_imports_pytest():
    importers = {module for module in TREES if libraries_of(module) & PYTEST}
    assert importers
    assert {module for module in importers if not module.startswith(RUNNING_TESTS)} == set()


def test_a_host_needs_no_library_but_pytest():
    in_a_host = [module for module in TREES if package_of(module) in IN_A_HOST]
    assert in_a_host
    assert set().union(*map(libraries_of, in_a_host)) <= PYTEST


def test_no_two_public_classes_have_one_name():
    statements = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in statements if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
