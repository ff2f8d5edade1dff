"""Windows CPython under Wine gives the same reports as Linux. `.ci/wine` runs this."""

import os
import shutil
import subprocess
import time

import masters
import psutil
import pytest
from classes import DOUBLE, FOUR_CHECKS, Classroom, right_up_to, table
from servers import Server
from support import BEST_MOVE, COMMAND, ROOT, environment, eventually, make_course, run, write

WINDOWS = os.environ.get("WINDOWS_PYTHON")
pytestmark = pytest.mark.skipif(not WINDOWS, reason="run .ci/wine")


WINE = ["wine", f"{WINDOWS}/python.exe", "-m", "grader"]
SETTINGS = {
    "WINEDEBUG": "-all",
    "WINEPATH": f"Z:{os.environ.get('WINDOWS_JDK')}/Library/lib/jvm/bin",
    "PYTHONPATH": f"Z:{ROOT}",
    "PYTHONIOENCODING": "",
}
JAVA = "class Main { static int bestMove(int sticks) { %s return Math.max(sticks %% 4, 1); } }"


def on_windows(*words, cwd):
    result = run(*words, command=WINE, env=SETTINGS, cwd=cwd, encoding="cp1252")
    assert eventually(lambda: not running())
    return result


def running():
    names = ("python.exe", "java.exe")
    return [
        each
        for each in psutil.process_iter(["name", "status"])
        if each.info["name"] in names and each.info["status"] != "zombie"
    ]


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
        JAVA % 'System.out.println("✓");',
        JAVA % "if (sticks == 5) return 3; if (sticks == 9) for (;;);",
        JAVA % "if (sticks == 9) System.exit(0); if (sticks == 18) return (new int[1 << 30])[0];",
    ],
    ids=["right", "accidents", "wrong", "loop", "hog", "exit", "java", "java-loop", "java-exit"],
)
def test_reports_are_the_same(tmp_path, source):
    folder = tmp_path / "José's work"
    file = write(folder / ("Main.java" if source.startswith("class") else "solution.py"), source)
    words = (3, file.name, "--format", "json")
    windows, linux = on_windows(*words, cwd=folder), run(*words, cwd=folder)
    if "for (;;)" in source:  # Wine tells only a first thread's CPU time, so this seems to sleep.
        for check in (*windows.json["checks"], *linux.json["checks"]):
            del check["message"]
    assert windows.json == {**linux.json, "confinement": "limits-only"}
    assert (windows.status, windows.err) == (linux.status, "")


def test_a_workspace_and_a_text_report(tmp_path):
    assert on_windows("init", "my work", cwd=tmp_path).status == 0
    source = "def best_move(sticks):\n    raise ValueError('✓ é')\n"
    write(tmp_path / "my work/exercises/exercise-03/solution.py", source)
    assert "ValueError: \\u2713 é" in on_windows(3, cwd=tmp_path / "my work").out


def test_a_quiz_gives_the_same_answers_and_marks(tmp_path):
    typed, reports = "2\né\n1\n", []
    for name, command, env in (("linux", COMMAND, {}), ("José's work", WINE, SETTINGS)):
        run("init", name, cwd=tmp_path)
        how = {"cwd": tmp_path / name, "env": environment(**env), "capture_output": True}
        encoding = "cp1252" if env else "utf-8"
        subprocess.run([*command, "quiz", "3"], input=typed.encode(encoding), check=True, **how)
        reports.append(run(3, "--format", "json", cwd=tmp_path / name).json["questions"])
    assert reports[0] == reports[1]
    assert [each["outcome"] for each in reports[1]] == ["right", "wrong", "right"]


def test_no_host_outlives_a_killed_command(tmp_path):
    write(tmp_path / "s.py", "import time\ndef best_move(sticks): time.sleep(60)\n")
    how = {"cwd": tmp_path, "env": environment(**SETTINGS), "stdout": subprocess.PIPE}
    how["stderr"] = subprocess.STDOUT  # Windows Python does not start on a file that pytest holds.
    with subprocess.Popen([*WINE, "3", "s.py"], stdin=subprocess.DEVNULL, **how) as process:
        assert eventually(lambda: len(running()) >= 2)
        time.sleep(2)
        process.kill()
    assert eventually(lambda: not running(), seconds=8)


def test_an_exercise_is_made_and_handed_out(tmp_path):
    assert on_windows("new", "vowels", "--course", "é course", cwd=tmp_path).status == 0
    assert on_windows("handout", "../out", cwd=tmp_path / "é course").status == 0
    reference = tmp_path / "é course/solutions/vowels/solution.py"
    assert run("vowels", reference, cwd=tmp_path / "out").status == 0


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


def test_a_shared_host_patches_starts_a_script_and_recovers(tmp_path):
    suite = """
        import subprocess, sys, solution
        def test_loop(): assert solution.f(9) == 9
        def test_patch(monkeypatch, tmp_path):
            monkeypatch.setattr(solution, "STEP", 2)
            assert solution.f(1) == 2
        def test_script(): assert subprocess.check_output([sys.executable, "solution.py"]).strip()
    """
    right = "STEP = 1\ndef f(n):\n    return n * STEP\nif __name__ == '__main__': print(f(1))\n"
    make_course(tmp_path, suite, right, "isolation: shared")
    write(tmp_path / "w/a.py", right.replace("    return", "    while n == 9: pass\n    return"))
    result = on_windows("task", "w/a.py", "--course", ".", "--format", "json", cwd=tmp_path)
    assert result.outcomes == {"loop": "timeout", "patch": "passed", "script": "passed"}


def test_a_notebook_exercise_gives_the_same_points(tmp_path):
    write(tmp_path / "lab.ipynb", masters.dumps(masters.NBGRADER))
    run("new", "lab", "--notebook", "lab.ipynb", "--isolation", "shared", cwd=tmp_path)
    texts, points = masters.NBGRADER_STUDENTS["partly-right"]
    cells = masters.filled_in((tmp_path / "exercises/lab/lab.ipynb").read_text(), texts)
    write(tmp_path / "mine.ipynb", masters.dumps(cells))
    words = "lab", "mine.ipynb", "--course", ".", "--format", "json"
    assert on_windows(*words, cwd=tmp_path).score == sum(points)


def test_a_marks_folder_is_marked_on_windows_without_its_course(tmp_path):
    room = Classroom(tmp_path)
    make_course(tmp_path / "course", FOUR_CHECKS, DOUBLE)
    room.hand_in({"ada_11_901_a.py": DOUBLE, "josé_12_902_a.py": right_up_to(2)})
    room.fill("Student,ID,Section,Task (1)\nAda,11,A,\nJosé,12,A,\n", "--course", "course")
    shutil.rmtree(tmp_path / "course")
    (tmp_path / "book.csv").unlink()
    uploads = {name: data for name, data in room.files.items() if name.startswith("upload")}
    said = on_windows("batch", "--out", "marks", "--format", "json", cwd=tmp_path).json
    assert (said["graded"], said["from_store"]) == (0, True)
    assert uploads.items() <= room.files.items()

    words = "split", "marks", "--markers", "zoë", "--out", "packs", "--anonymous"
    assert on_windows(*words, cwd=tmp_path).status == 0
    for folder in ("marks", "packs/zoë"):
        rows = table(tmp_path / folder / "grades.csv")
        (id,) = (row["student_id"] for row in rows if row["raw_score"] == "5")
        with Server("review", folder, cwd=tmp_path, command=WINE, env=SETTINGS) as server:
            item = server.ask(f"item?student={id}&exercise=task&files=1")
            assert "double" in str(item["files"])
            row = {"student_id": id, "points": "1", "comment": f"In {folder}", "line": "2"}
            server.ask("change", {"file": "adjustments.csv", "new": row})
            assert eventually(lambda server=server: server.ask("state")["isUpToDate"])
    assert on_windows("merge", "marks", "packs", cwd=tmp_path).status == 0
    assert (
        "12,José,7,7,10" in on_windows("total", "marks", cwd=tmp_path).out.encode("cp1252").decode()
    )
    on_wine = room.files
    room.command("batch", "--out", "marks")
    assert all(room.files[name] == on_wine[name] for name in uploads)
