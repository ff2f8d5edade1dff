"""Builds the shell command that installs a package into the Python that Plygrade runs in."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit


def install_command(package: str) -> str:
    """Return the shell command that a user should run to install a package for Plygrade.

    The command depends on whether Plygrade was installed with pipx, uv or pip. A plain `pip
    install` is not enough: `python` on PATH is often another Python, and this one may have no pip.
    """
    home = Path(sys.prefix)
    if (home / "pipx_metadata.json").is_file() and home.parent.name == "venvs":
        global_home = Path(os.environ.get("PIPX_GLOBAL_HOME", "/opt/pipx"))
        options = ["--global"] if home.parent.parent == global_home else []
        return _shell_command("pipx", "inject", *options, home.name, package)
    if arguments := _uv_tool_arguments(home / "uv-receipt.toml"):
        return _shell_command("uv", "tool", "install", *arguments, "--with", package)
    with_pip = _shell_command(sys.executable, "-m", "pip", "install", package)
    if find_spec("pip"):
        return with_pip
    if _is_made_by_uv(home):
        return _shell_command("uv", "pip", "install", "--python", sys.executable, package)
    return f"{_shell_command(sys.executable, '-m', 'ensurepip')} && {with_pip}"


def _uv_tool_arguments(receipt: Path) -> list[str]:
    """Return the arguments that `uv tool install` was run with, or [] if it was not used.

    The new command must repeat them all, because uv removes each package that is left out.
    """
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        tool = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]
        arguments = ["--python", tool["python"]] if "python" in tool else []
        for number, requirement in enumerate(tool["requirements"]):
            is_editable = isinstance(requirement, dict) and "editable" in requirement
            if number > 0:
                arguments.append("--with-editable" if is_editable else "--with")
            elif is_editable:
                arguments.append("--editable")
            arguments.append(_requirement_text(requirement))
    except (OSError, ValueError, LookupError, TypeError):
        return []
    return arguments


def _requirement_text(requirement: str | dict[str, Any]) -> str:
    """Format a requirement from `uv-receipt.toml` as a command-line argument."""
    if isinstance(requirement, str):
        return requirement
    extras = f"[{','.join(requirement['extras'])}]" if requirement.get("extras") else ""
    for key in ("editable", "directory", "path"):
        if key in requirement:
            return f"{requirement[key]}{extras}"
    name = f"{requirement['name']}{extras}"
    if "git" in requirement:
        return f"{name} @ {_git_url(requirement['git'])}"
    if "url" in requirement:
        return f"{name} @ {requirement['url']}"
    return f"{name}{requirement.get('specifier', '')}"


def _git_url(stored: str) -> str:
    """Convert a git URL from the form that uv stores to the form that its command line takes.

    For example, `https://host/repo?rev=main` becomes `git+https://host/repo@main`.
    """
    parts = urlsplit(stored)
    query = dict(parse_qsl(parts.query))
    url = f"git+{parts.scheme}://{parts.netloc}{parts.path}"
    if revision := query.get("rev") or query.get("branch") or query.get("tag"):
        url += f"@{revision}"
    if "subdirectory" in query:
        url += f"#subdirectory={query['subdirectory']}"
    return url


def _is_made_by_uv(home: Path) -> bool:
    try:
        lines = (home / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return False
    return any(line.partition("=")[0].strip() == "uv" for line in lines)


def _shell_command(*words: str) -> str:
    """Join the words of a command, quoted for this system's shell."""
    if sys.platform != "win32":
        return shlex.join(words)
    # A Windows shell would take the > of `numpy>=2` for a redirection.
    quoted = (f'"{w}"' if {"<", ">"} & set(w) else subprocess.list2cmdline([w]) for w in words)
    return " ".join(quoted)
