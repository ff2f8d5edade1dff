"""A message about a missing package gives the command for the way that Plygrade was installed."""

import shlex
import sys

import pytest
from support import linux_only, make_course, run, write

from grader import installing

PYTHON = "/my courses/bin/python"
BY_UV = {"pyvenv.cfg": "home = /usr/bin\nuv = 0.9.0\n"}
WITH_PIP = f"'{PYTHON}' -m pip install numpy"


def uv_tool(requirements, more=""):
    return {**BY_UV, "uv-receipt.toml": f"[tool]\nrequirements = [{requirements}]\n{more}"}


@linux_only
@pytest.mark.parametrize(
    ("files", "has_pip", "command"),
    [
        ({}, True, WITH_PIP),
        (BY_UV, True, WITH_PIP),
        ({}, False, f"'{PYTHON}' -m ensurepip && {WITH_PIP}"),
        (BY_UV, False, f"uv pip install --python '{PYTHON}' numpy"),
        ({**BY_UV, "pipx_metadata.json": "{}"}, False, "pipx inject plygrade-2 numpy"),
        (uv_tool('{name = "plygrade"}'), False, "uv tool install plygrade --with numpy"),
        (
            uv_tool(
                '{name = "plygrade", directory = "/src"}, {name = "six", specifier = ">=1"}',
                'python = "3.12"',
            ),
            False,
            "uv tool install --python 3.12 /src --with 'six>=1' --with numpy",
        ),
        (
            uv_tool('{name = "plygrade", extras = ["test"], editable = "/src"}'),
            False,
            "uv tool install --editable '/src[test]' --with numpy",
        ),
        (
            uv_tool('{name = "plygrade", git = "https://example.org/p?rev=v1"}'),
            False,
            "uv tool install 'plygrade @ git+https://example.org/p@v1' --with numpy",
        ),
        (uv_tool("{damaged"), False, f"uv pip install --python '{PYTHON}' numpy"),
    ],
)
def test_the_command_fits_the_install(tmp_path, monkeypatch, files, has_pip, command):
    home = tmp_path / "venvs/plygrade-2"
    for name, text in files.items():
        write(home / name, text)
    monkeypatch.setattr(sys, "prefix", str(home))
    monkeypatch.setattr(sys, "executable", PYTHON)
    monkeypatch.setattr(installing, "find_spec", lambda name: has_pip)
    assert installing.install_command("numpy") == command


@linux_only
def test_grading_and_new_both_name_this_python(tmp_path):
    suite = "from solution import f\ndef test_f(): assert f() == 1\n"
    source = write(tmp_path / "own/solution.py", "import zzqqxx\ndef f(): return 1\n")
    tests = write(tmp_path / "own/test_f.py", suite)
    course = make_course(tmp_path / "course", suite, "def f(): return 1", "packages: [zzqqxx]")
    graded = run("task", source, "--course", course)
    made = run("new", "other", "--tests", tests, "--solution", source, "--course", course)
    for result in (graded, made):
        assert installing.install_command("zzqqxx") in result.words
        assert shlex.quote(sys.executable) in result.words
