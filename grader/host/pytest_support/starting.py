"""Starts pytest in a shared host. What is the same for every host is done in the template."""

import os
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.config import get_config
from _pytest.fixtures import FixtureFunctionDefinition, FixtureManager
from _pytest.nodes import Node

from grader.host.pytest_support.outcomes import Outcomes

_UNUSED_PLUGINS = "faulthandler pastebin stepwise setuponly setupplan unraisableexception"
_IN_FULL = ("--tb=short", "--color=no", "--override-ini=verbosity_assertions=1")


def run_pytest(order: dict[str, Any], plugin: Outcomes) -> None:
    """As `pytest.main` does, but an error in a conftest.py is raised, and not printed."""
    config, words = _unused_config(order["visible"]), _arguments(order)
    _unused_config.cache_clear()
    config.invocation_params = config.InvocationParams(args=words, plugins=[plugin], dir=Path.cwd())
    config.pluginmanager.register(plugin)
    config = config.hook.pytest_cmdline_parse(pluginmanager=config.pluginmanager, args=words)
    config.hook.pytest_cmdline_main(config=config)


def warm_up(folder: str, plugins: list[str]) -> None:
    """Run pytest on an empty folder, so that it imports all that it needs."""
    _skip_barren_plugins()
    order = {"tests": [folder], "settings": "", "visible": False, "plugins": plugins}
    places = {"folder": folder, "temporary": folder, "options": ["-pno:cacheprovider"]}
    run_pytest(order | places, Outcomes())
    _unused_config(False)


@cache
def _unused_config(is_visible: bool) -> pytest.Config:
    """With pytest's own plugins. Only a visible test's failure needs the terminal's."""
    unused = _UNUSED_PLUGINS.split() + ["terminal"] * (not is_visible)
    return get_config([f"-pno:{name}" for name in unused])


def _arguments(order: dict[str, Any]) -> list[str]:
    temporary, folder = order["temporary"], order["folder"]
    return [
        *order["tests"],
        *order["options"],
        f"--config-file={order['settings'] or os.devnull}",
        f"--rootdir={folder}",
        f"--confcutdir={folder}",
        f"--basetemp={os.path.join(temporary, 'pytest')}",
        f"--override-ini=cache_dir={os.path.join(temporary, 'cache')}",
        "--override-ini=addopts=",
        "--override-ini=required_plugins=",
        "--override-ini=tmp_path_retention_policy=failed",  # Or they would fill the folder.
        "--disable-plugin-autoload",
        "--capture=no",
        *(_IN_FULL if order["visible"] else ["--assert=plain"]),
        *(f"-p{name}" for name in order["plugins"]),
    ]


def _skip_barren_plugins() -> None:
    """pytest would look for fixtures again in each of its own plugins that has none."""
    search = FixtureManager.parsefactories

    def search_unless_barren(manager: FixtureManager, /, *args: Any, **kwargs: Any) -> None:
        holder = kwargs.get("holder", args[0] if args else None)
        is_plugin = not isinstance(holder, Node)  # A collector stands for a test module.
        key: Any = holder if type(holder) is ModuleType else type(holder)
        if not (is_plugin and _is_barren(key)):
            search(manager, *args, **kwargs)

    FixtureManager.parsefactories = search_unless_barren  # type: ignore[method-assign,assignment]


@cache
def _is_barren(holder: Any) -> bool:
    home = holder.__module__ if isinstance(holder, type) else holder.__name__
    owners = getattr(holder, "__mro__", [holder])
    members = (each for owner in owners for each in vars(owner).values())
    return home.startswith("_pytest.") and FixtureFunctionDefinition not in map(type, members)
