"""The package grades when installed away from the checkout, and hides its solutions there."""

import shutil
import subprocess
import sys
import venv
import zipfile

import pytest
from servers import Server
from support import BEST_MOVE, ROOT, linux_only, run, write

pytestmark = linux_only

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")


def call(*words, **how):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **how)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the files that the package is built from."""
    clone = tmp_path_factory.mktemp("clone")
    for name in ("grader", "exercises", "solutions"):
        shutil.copytree(ROOT / name, clone / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    return clone


def build_wheel(source, folder):
    call(*PIP, "wheel", "--no-deps", "-w", folder, source)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    return build_wheel(clone, tmp_path_factory.mktemp("wheel"))


def files_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_git_address_gives_the_same_package(clone, wheel, tmp_path):
    """To install from git, pip builds this wheel first. So the next test covers that route too."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "."), (*author, "commit", "-m", "All")):
        call("git", *words, cwd=clone)
    assert files_in(build_wheel(f"git+{clone.as_uri()}", tmp_path)) == files_in(wheel)


def test_installed_elsewhere(wheel, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    call(*PIP, "--python", tmp_path / "env/bin/python", "install", "--no-compile", wheel)

    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    assert not {"exercises", "solutions"} & {path.name for path in packages.iterdir()}
    assert sum(each.stat().st_size for each in packages.rglob("*") if each.is_file()) < 50 * 10**6
    how = {"command": [tmp_path / "env/bin/grade"], "cwd": tmp_path}
    assert run("init", "work", **how).status == 0
    how["cwd"] = tmp_path / "work"
    mine = write(tmp_path / "work/exercises/exercise-03/solution.py", BEST_MOVE)
    assert "10 / 10" in run("exercise-03", "--format", "html", **how).out
    with Server("serve", **how) as server:
        assert "best_move" in server.request("exercises/exercise-03/")[1]
    write(tmp_path / "work/class/ada.py", BEST_MOVE)
    assert run("batch", "class", "-e", 3, "--out", "marks", **how).status == 0
    with Server("review", "marks", **how) as server:
        assert server.request("")[0] == 200
    assert "ada,exercise-03,10," in (tmp_path / "work/marks/grades.csv").read_text()

    reference = packages / "grader/builtin/solutions/exercise-03/solution.py"
    assert reference.is_file()
    write(mine, f"exec(open({str(reference)!r}).read())")
    report = run("exercise-03", "--format", "json", **how).json
    assert (report["score"], report["confinement"]) == (0, "full")
    assert "PermissionError" in report["warnings"][0]
