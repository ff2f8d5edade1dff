"""Windows CPython under Wine gives the same reports as Linux. `.ci/wine` runs this."""

import os

import pytest
from support import BEST_MOVE, ROOT, run, write

WINDOWS = os.environ.get("WINDOWS_PYTHON")
pytestmark = pytest.mark.skipif(not WINDOWS, reason="run .ci/wine")


def on_windows(*words, cwd):
    env = {"WINEDEBUG": "-all", "PYTHONPATH": f"Z:{ROOT}", "PYTHONIOENCODING": ""}
    command = ["wine", f"{WINDOWS}/python.exe", "-m", "grader"]
    return run(*words, command=command, env=env, cwd=cwd, encoding="cp1252")


def faulty(statement):
    return BEST_MOVE.replace("    return", f"    if sticks == 9:\n        {statement}\n    return")


@pytest.mark.parametrize(
    "source",
    [
        BEST_MOVE,
        "input('✓')\nwhile True: pass\n" + BEST_MOVE,
        "def best_move(sticks):\n    print('✓')\n    return min(3, sticks)\n",
        faulty("while True: pass"),
        faulty("return [bytes(10**7) + b'x' for _ in range(100)]"),
        faulty("__import__('os')._exit(1)"),
    ],
    ids=["right", "accidents", "wrong", "loop", "hog", "exit"],
)
def test_reports_are_the_same(tmp_path, source):
    folder = tmp_path / "José's work"
    write(folder / "solution.py", source)
    words = (3, "solution.py", "--format", "json")
    windows, linux = on_windows(*words, cwd=folder), run(*words, cwd=folder)
    assert windows.json == {**linux.json, "confinement": "limits-only"}
    assert (windows.status, windows.err) == (linux.status, "")


def test_a_workspace_and_a_text_report(tmp_path):
    assert on_windows("init", "my work", cwd=tmp_path).status == 0
    source = "def best_move(sticks):\n    raise ValueError('✓ é')\n"
    write(tmp_path / "my work/exercises/exercise-03/solution.py", source)
    assert "ValueError: \\u2713 é" in on_windows(3, cwd=tmp_path / "my work").out


def test_a_batch_gives_the_same_marks(tmp_path):
    sample = ROOT / "docs/sample-class"
    words = ["batch", sample / "submissions", "--gradebook", sample / "gradebook.csv", "--seed", 1]
    for out in ("linux", "José's marks"):
        policy = "due: 2026-03-04\ntimezone: Europe/Berlin\npenalty_percent: 10\n"
        write(tmp_path / out / "policy.yaml", policy)
    run(*words, "--out", "linux", cwd=tmp_path)
    assert "--unconfined" in on_windows(*words, "--out", "José's marks", cwd=tmp_path).err
    assert on_windows(*words, "--out", "José's marks", "--unconfined", cwd=tmp_path).status == 0
    for name in ("grades.csv", "upload/gradebook.csv"):
        windows, linux = (tmp_path / out / name for out in ("José's marks", "linux"))
        assert windows.read_bytes() == linux.read_bytes()
