"""Finds the name that a test tried to mock, if that failed because there is no such name."""

import traceback
from types import ModuleType
from typing import Any


def missing_target(error: BaseException) -> str:
    """Return the dotted name that a test failed to mock, such as "hand.random.choice".

    Return "" unless the exception comes from using `mock.patch` or `monkeypatch` on a name that
    does not exist.
    """
    if not isinstance(error, (AttributeError, ImportError)):
        return ""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in reversed(frames):
        module = frame.f_globals.get("__name__")
        variables = frame.f_locals
        if module == "unittest.mock" and type(variables.get("self")).__name__ == "_patch":
            if frame.f_code.co_name in ("__enter__", "get_original"):
                return f"{_owner_of(variables['self'])}.{variables['self'].attribute}"
        elif module == "_pytest.monkeypatch" and frame.f_code.co_name in ("setattr", "delattr"):
            target, name = variables["target"], variables["name"]
            return target if isinstance(target, str) else f"{_name_of(target)}.{name}"
        elif not str(module).startswith(("unittest", "_pytest", "pkgutil", "importlib")):
            break  # The test or the submission raised it, while a patch was in place.
    return ""


def _owner_of(patch: Any) -> str:
    """Return the name of the module, class or object whose attribute a mock patch replaces.

    `patch("a.b")` stores the text "a", and `patch.object(a, "b")` stores the object itself.
    """
    getter = patch.getter
    captured = getattr(getter, "args", None) or [cell.cell_contents for cell in getter.__closure__]
    return captured[0] if isinstance(captured[0], str) else _name_of(captured[0])


def _name_of(target: Any) -> str:
    return target.__name__ if isinstance(target, (type, ModuleType)) else type(target).__name__
