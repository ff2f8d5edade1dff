"""Builds pytest's command-line arguments, and starts pytest in a shared host.

The work that is the same for every host is done once, in the template process that hosts are forked
from.
"""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.config import get_config
from _pytest.fixtures import FixtureFunctionDefinition, FixtureManager
from _pytest.nodes import Node

from grader.host.pytest_support.outcomes import BasePlugin

_UNUSED_PLUGINS = "faulthandler pastebin stepwise setuponly setupplan unraisableexception"
"""Pytest's own plugins that are disabled everywhere, to save time."""
_FULL_FAILURE_TEXT = ("--tb=short", "--color=no", "--override-ini=verbosity_assertions=1")


def common_arguments(
    folder: str, config_file: str, temporary: str, rewrites_asserts: bool = False
) -> list[str]:
    """Return the arguments for pytest that the judge and a shared host both use.

    They stop pytest from looking for a config or a conftest.py above `folder`, and put its
    temporary files inside `temporary`.
    """
    arguments = [
        f"--config-file={config_file}",
        f"--rootdir={folder}",
        f"--confcutdir={folder}",
        f"--basetemp={os.path.join(temporary, 'pytest')}",
    ]
    if not rewrites_asserts:
        arguments.append("--assert=plain")
    return arguments


def disabling_arguments(extra_plugins: Iterable[str]) -> list[str]:
    """Return the arguments that disable the pytest plugins we never use, and `extra_plugins`."""
    return [f"-pno:{name}" for name in (*_UNUSED_PLUGINS.split(), *extra_plugins)]


def run_pytest(order: dict[str, Any], plugin: BasePlugin) -> None:
    """Run pytest in a shared host, with `order`, the settings that the judge has sent.

    If a conftest.py has an error, this raises it, whereas `pytest.main` would print it.
    """
    config = _new_config(order["visible"])
    _new_config.cache_clear()  # A config can be used only once.
    arguments = _shared_host_arguments(order)
    config.invocation_params = config.InvocationParams(
        args=arguments, plugins=[plugin], dir=Path.cwd()
    )
    config.pluginmanager.register(plugin)
    config = config.hook.pytest_cmdline_parse(pluginmanager=config.pluginmanager, args=arguments)
    config.hook.pytest_cmdline_main(config=config)


def warm_up(folder: str, plugins: list[str]) -> None:
    """Run pytest on an empty folder, in the process that shared hosts are forked from.

    Every host then inherits pytest's imports, and starts faster.
    """
    _speed_up_fixture_search()
    order = {
        "tests": [folder],
        "folder": folder,
        "temporary": folder,
        "settings": "",
        "options": ["-pno:cacheprovider"],
        "visible": False,
        "plugins": plugins,
    }
    run_pytest(order, BasePlugin())
    _new_config(False)


@cache
def _new_config(is_visible: bool) -> pytest.Config:
    """Return a pytest config with its built-in plugins, cached so that forked hosts inherit it.

    The terminal plugin is loaded only if `is_visible`, because it is needed only to describe the
    failure of a test that students may see.
    """
    return get_config(disabling_arguments([] if is_visible else ["terminal"]))


def _shared_host_arguments(order: dict[str, Any]) -> list[str]:
    temporary = order["temporary"]
    config_file = order["settings"] or os.devnull
    is_visible = order["visible"]
    return [
        *order["tests"],
        *order["options"],
        *common_arguments(order["folder"], config_file, temporary, rewrites_asserts=is_visible),
        f"--override-ini=cache_dir={os.path.join(temporary, 'cache')}",
        "--override-ini=addopts=",
        "--override-ini=required_plugins=",
        "--override-ini=tmp_path_retention_policy=failed",  # Kept files would fill the folder.
        "--disable-plugin-autoload",
        "--capture=no",
        *(_FULL_FAILURE_TEXT if is_visible else ()),
        *(f"-p{name}" for name in order["plugins"]),
    ]


def _speed_up_fixture_search() -> None:
    """Patch pytest so that it does not search those of its own plugins that have no fixtures."""
    search = FixtureManager.parsefactories

    def search_if_needed(manager: FixtureManager, /, *args: Any, **kwargs: Any) -> None:
        holder = kwargs.get("holder", args[0] if args else None)
        is_plugin = not isinstance(holder, Node)  # A node stands for a test module or class.
        key: Any = holder if type(holder) is ModuleType else type(holder)
        if not (is_plugin and _is_builtin_without_fixtures(key)):
            search(manager, *args, **kwargs)

    FixtureManager.parsefactories = search_if_needed  # type: ignore[method-assign,assignment]


@cache
def _is_builtin_without_fixtures(plugin: Any) -> bool:
    """Return whether a module or class is part of pytest itself, and defines no fixture."""
    module = plugin.__module__ if isinstance(plugin, type) else plugin.__name__
    owners = getattr(plugin, "__mro__", [plugin])
    members = (each for owner in owners for each in vars(owner).values())
    return module.startswith("_pytest.") and FixtureFunctionDefinition not in map(type, members)
