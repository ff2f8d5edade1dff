"""The package grades when installed away from the checkout, and hides its solutions there."""

import shutil
import subprocess
import sys
import venv

import pytest
from servers import Server
from support import BEST_MOVE, ROOT, linux_only, run, write

pytestmark = linux_only


def call(*words, **how):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **how)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_elsewhere(tmp_path, route):
    clone = tmp_path / "clone"
    for name in ("grader", "exercises", "solutions"):
        shutil.copytree(ROOT / name, clone / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    pip = (sys.executable, "-m", "pip")
    if route == "wheel":
        call(*pip, "wheel", "--no-deps", "-w", tmp_path, clone)
        (target,) = tmp_path.glob("*.whl")
    else:
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        for words in (("init",), ("add", "."), (*who, "commit", "-m", "All")):
            call("git", *words, cwd=clone)
        target = f"git+{clone.as_uri()}"
    venv.create(tmp_path / "env", symlinks=True)
    call(*pip, "--python", tmp_path / "env/bin/python", "install", "--no-compile", target)
    shutil.rmtree(clone)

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
