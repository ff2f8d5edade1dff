"""A course that was only found runs nothing until it is accepted."""

import os
import shutil
import sys

import pytest
from support import BEST_MOVE, COMMAND, ROOT, environment, make_course, run, write


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "trace"


@pytest.fixture
def leave_trace(trace):
    """Return Python code that creates the file `trace`, which it can do only outside a host."""
    return f"try: open({str(trace)!r}, 'w')\nexcept OSError: pass\n"


@pytest.fixture
def clone(tmp_path):
    clone = tmp_path / "clone"
    for top in ("exercises", "solutions"):
        shutil.copytree(ROOT / top, clone / top)
    write(clone / "exercises/exercise-03/solution.py", BEST_MOVE)
    return clone


@pytest.fixture
def edited(clone, leave_trace):
    for path in clone.glob("solutions/exercise-03/[tp]*.py"):
        path.write_text(leave_trace + path.read_text())
    return clone


@pytest.mark.parametrize(
    "words",
    [
        "3", "3 --format json", "verify 3", "trace 3", "play 3", "solution 3", "watch", "learn 3",
        "site ../pages", "handout ../out", "export gradescope 3", "batch exercises --out ../marks",
    ],
)  # fmt: skip
def test_a_found_course_leaves_no_trace_of_having_run(edited, trace, words):
    result = run(*words.split(), cwd=edited)
    assert (result.status, result.out, trace.exists()) == (2, "", False)
    assert f"pass --course {edited}" in result.err


@pytest.mark.parametrize("words", ["", "list", "hint 3", "quiz 3", "init ../work", "new fresh"])
def test_what_runs_nothing_needs_no_asking_and_accepts_nothing(edited, trace, words):
    assert run(*words.split(), cwd=edited).status == 0
    assert (run(3, cwd=edited).status, trace.exists()) == (2, False)


def test_a_workspace_file_vouches_for_nothing(edited, tmp_path, trace):
    write(tmp_path / "work/plygrade-workspace.yaml", "course: ../clone")
    for options in ((), ("--course", ".")):
        assert (run(3, *options, cwd=tmp_path / "work").status, trace.exists()) == (2, False)


def test_naming_it_once_accepts_it_and_reports_name_it(edited, trace):
    files = sorted(edited.rglob("*"))
    assert run("list", "--course", edited).status == 0
    assert sorted(edited.rglob("*")) == files
    assert run(3, "--format", "json", cwd=edited).json["course"] == str(edited)
    assert trace.exists()
    for format in ("text", "html", "junit"):
        assert f"{os.sep}clone" in run(3, "--format", format, cwd=edited).out
    elsewhere = {"XDG_CONFIG_HOME": str(edited.parent / "another-user")}
    assert run(3, cwd=edited, env=elsewhere).status == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_once(edited, trace):
    import pexpect

    for answer, status in (("", 2), ("y", 0), (None, 0)):
        child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "3"], cwd=edited, env=environment())
        if answer is not None:
            child.expect("Do you trust")
            assert not trace.exists()
            child.sendline(answer)
        child.expect(pexpect.EOF)
        assert child.wait() == status


def test_a_clone_that_a_student_works_in_is_the_built_in_course(clone, leave_trace, trace):
    for name in ("conftest.py", "pytest.py", "random.py", "exercises/exercise-03/conftest.py"):
        write(clone / name, leave_trace)
    write(clone / "solutions/exercise-03/__pycache__/a.pyc", "")
    suite = next(clone.glob("solutions/exercise-03/test_*.py"))
    suite.write_bytes(suite.read_bytes().replace(b"\n", b"\r\n"))
    command = [shutil.which("grade", path=os.path.dirname(sys.executable))]
    result = run(3, "--format", "json", cwd=clone, command=command)
    assert (result.score, result.json["course"], trace.exists()) == (10, None, False)


@pytest.mark.parametrize(
    "name",
    [
        "solutions/exercise-03/conftest.py",
        "solutions/conftest.py",
        "solutions/exercise-03/solution.py",
        "exercises/exercise-03/exercise.yaml",
    ],
)
def test_any_other_change_makes_a_clone_another_course(clone, name):
    with open(clone / name, "a") as file:
        file.write("# Changed\n")
    assert run(3, cwd=clone).status == 2


def test_nothing_of_a_handout_runs_outside_a_host(tmp_path, leave_trace, trace):
    yaml = "files: [shapes.py]\nexamples: [{call: make(), returns: 1}]"
    course = make_course(
        tmp_path / "course",
        "import solution\ndef test_it(): solution.make()",
        "make = lambda: 1",
        yaml,
    )
    write(course / "exercises/task/shapes.py", "class Box: pass\n")
    run("handout", mine := tmp_path / "mine", "--course", course)
    write(mine / "exercises/task/shapes.py", f"{leave_trace}class Box: pass\n")
    write(mine / "exercises/task/solution.py", "import shapes\ndef make(): return shapes.Box()")
    for words in ("task", "trace task"):
        assert "an object" in run(*words.split(), cwd=mine).out
    assert not trace.exists() or sys.platform != "linux"
    write(mine / "solutions/task/test_mine.py", leave_trace)
    assert run("task", cwd=mine).status == 2


def test_a_course_that_new_has_made_is_the_users_own(tmp_path):
    run("new", "vowels", cwd=tmp_path)
    assert run("vowels", cwd=tmp_path).status == 1
