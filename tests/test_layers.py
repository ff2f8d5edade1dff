"""Imports point one way, as docs/architecture.md lists them."""

import ast
import sys

import pytest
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
    {"causes", "picture_data", "points", "errors", "times", "restart", "installing", "__init__"},
]
IN_A_HOST = {"host", "games", "causes"}
HEIGHT = {name: -number for number, names in enumerate(LAYERS) for name in names}


def imports(package):
    top = ROOT / "grader" / package
    for path in top.rglob("*.py") if top.is_dir() else top.parent.glob(f"{package}.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((prefix + alias.name).split(".") for alias in node.names)


@pytest.mark.parametrize("package", sorted(path.stem for path in (ROOT / "grader").glob("[a-z]*")))
def test_imports_point_down(package):
    own = {parts[1] for parts in imports(package) if parts[0] == "grader"} - {
        package,
        "__version__",
        "HASH_SEED",
    }
    libraries = {parts[0] for parts in imports(package)} - {"grader", *sys.stdlib_module_names}
    assert {name for name in own if HEIGHT[name] >= HEIGHT[package]} == set()
    assert ("pytest" in libraries) == (package in ("judge", "host"))
    assert not (libraries - {"pytest", "_pytest", "pytest_timeout"} and package in IN_A_HOST)
