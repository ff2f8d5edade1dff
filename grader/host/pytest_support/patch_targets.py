"""Finds the name that a test wanted to patch, if the patch failed because there is no such name."""

import traceback
from types import ModuleType
from typing import Any


def missing_target(error: BaseException) -> str:
    """Such as "hand.random.choice". Empty if the exception has another cause."""
    if not isinstance(error, (AttributeError, ImportError)):
        return ""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in reversed(frames):
        home, names = frame.f_globals.get("__name__"), frame.f_locals
        if home == "unittest.mock" and type(names.get("self")).__name__ == "_patch":
            if frame.f_code.co_name in ("__enter__", "get_original"):
                return f"{_owner_of(names['self'])}.{names['self'].attribute}"
        elif home == "_pytest.monkeypatch" and frame.f_code.co_name in ("setattr", "delattr"):
            target, name = names["target"], names["name"]
            return target if isinstance(target, str) else f"{_name_of(target)}.{name}"
        elif not str(home).startswith(("unittest", "_pytest", "pkgutil", "importlib")):
            break  # The test or the submission raised it, while a patch was in place.
    return ""


def _owner_of(patch: Any) -> str:
    """`patch("a.b")` keeps the text "a", and `patch.object(a, "b")` keeps the object."""
    getter = patch.getter
    kept = getattr(getter, "args", None) or [cell.cell_contents for cell in getter.__closure__]
    return kept[0] if isinstance(kept[0], str) else _name_of(kept[0])


def _name_of(target: Any) -> str:
    return target.__name__ if isinstance(target, (type, ModuleType)) else type(target).__name__
