"""Gives a notebook's cells what Jupyter would give them, without IPython."""

import ast
import sys
from typing import Any


class Inert:
    """Stands in for one of IPython's objects, such as `HTML`. Using it does nothing."""

    def __call__(self, *arguments: object, **options: object) -> "Inert":
        return self

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


def stand_ins_for(statement: ast.stmt) -> dict[str, Inert]:
    """Return the names that a statement imports from IPython, if any, each with a stand-in."""
    match statement:
        case ast.ImportFrom(str(module), names) if module.partition(".")[0] == "IPython":
            return {each.asname or each.name: Inert() for each in names}
        case ast.Import([ast.alias(module, alias)]) if module.partition(".")[0] == "IPython":
            return {alias or "IPython": Inert()}
    return {}


def close_figures() -> None:
    """Close matplotlib's figures, as Jupyter does once it has shown them at the end of a cell."""
    if close := getattr(sys.modules.get("matplotlib.pyplot"), "close", None):
        close("all")


def make_show_close_figures() -> None:
    """Have `pyplot.show()` close the figures too, as it does in Jupyter, once it is imported."""
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    if getattr(getattr(pyplot, "show", None), "__module__", None) == "matplotlib.pyplot":
        pyplot.show = lambda *arguments, **options: close_figures()
