"""The commands, as a student meets them."""

import shutil
import sys

import pytest
from support import BEST_MOVE, ROOT, make_course, run, write

from grader import __version__
from grader.cli.commands import COMMANDS


def test_a_student_starts_works_and_is_graded(tmp_path):
    assert "grade init" in run(cwd=tmp_path).out
    assert "grade init" in run(3, cwd=tmp_path).out
    assert run("init", "my work", cwd=tmp_path).status == 0
    work = tmp_path / "my work"
    assert "Not started" in run("exercise-03", cwd=work).out
    write(work / "exercises/exercise-03/solution.py", BEST_MOVE)
    for folder in (work, work / "exercises/exercise-01"):
        assert run("exercise-03", cwd=folder).status == 0
    listed = run("list", "--format", "json", cwd=work).json["exercises"]
    assert [entry["progress"] for entry in listed[:3]] == ["not_started", "not_started", "started"]
    assert "Read `grade learn exercise-01`" in run(cwd=work).out  # The first that is not done.
    assert not list(work.rglob("test_*"))


def test_init_completes_a_workspace_and_overwrites_nothing(tmp_path):
    run("init", tmp_path)
    mine = write(tmp_path / "exercises/exercise-03/solution.py", BEST_MOVE)
    shutil.rmtree(tmp_path / "exercises/exercise-01")
    assert "Wrote 1 file" in run("init", tmp_path).out
    assert mine.read_text() == BEST_MOVE
    assert (tmp_path / "exercises/exercise-01/solution.py").is_file()


def test_a_workspace_remembers_its_course(tmp_path):
    suite = "from solution import f\ndef test_f(): assert f() == 1\n"
    course = make_course(tmp_path / "cours é", suite, "def f(): return 1")
    work = tmp_path / "work"
    run("init", work, "--course", course)
    write(work / "exercises/task/solution.py", "def f(): return 1")
    assert run("task", cwd=work).status == 0
    assert "another course" in run("init", work).err
    course.rename(tmp_path / "moved")
    assert 'Correct the "course:" line' in run("task", cwd=work).err
    assert run("task", "--course", tmp_path / "moved", cwd=work).status == 0


def test_a_workspace_of_format_1_opens(tmp_path):
    write(tmp_path / "plygrade-workspace.yaml", 'format: 1\ncourse: "built-in"\n')
    write(tmp_path / "exercises/exercise-03/solution.py", BEST_MOVE)
    assert run(3, cwd=tmp_path).status == 0


def test_in_a_clone_the_starter_is_edited_in_place(tmp_path):
    for folder in ("exercises", "solutions"):
        shutil.copytree(ROOT / folder / "exercise-03", tmp_path / folder / "exercise-03")
    write(tmp_path / "exercises/exercise-03/solution.py", "def best_move(sticks):\n    return 2\n")
    assert run(3, "--format", "json", cwd=tmp_path).score == 2
    copy = write(tmp_path / "copy.py", BEST_MOVE)
    shutil.copy(copy, tmp_path / "exercises/exercise-03/solution.py")
    assert run(3, copy, cwd=tmp_path).status == 0


def test_help_and_version():
    assert run("--version").out == f"plygrade {__version__}\n"
    for words in (["--help"], ["help"], ["init", "--help"], ["list", "-h"]):
        result = run(*words)
        assert (result.status, "usage: grade" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["99"], 'no exercise "99"'),
        (["lsit"], 'Did you mean "list"'),
        (["README.md"], "Name the exercise first"),
        (["3", "absent.py"], "absent.py does not exist"),
        (["3", "--format", "pdf"], "invalid choice"),
        (["3", "--seed", "x"], "--seed"),
        (["3", "--course", "docs"], "is not a course"),
        (["init"], "DIR"),
        (["init", "README.md"], "Cannot write"),
        (["init", "."], "the course itself"),
    ],
)
def test_a_wrong_call_exits_2_and_says_why(words, said):
    result = run(*words)
    assert (result.status, result.out) == (2, "")
    assert said in result.err


def test_a_program_still_gets_a_report_for_a_file_that_is_not_there():
    result = run(3, "absent.py", "--format", "json")
    assert (result.status, result.json["status"]) == (2, "missing")


def test_every_command_has_help_that_needs_no_slow_import():
    code = """if True:
        import sys
        from grader.cli import dispatch
        from grader.cli.commands import COMMANDS
        for words in ([], *([name] for name in COMMANDS)):
            try:
                dispatch.main([*words, "--help"])
            except SystemExit:
                pass
        print(*sys.modules, file=sys.stderr)
    """
    result = run(command=[sys.executable, "-c", code])
    assert [name for name in COMMANDS if f"usage: grade {name} " not in result.out] == []
    packages = {name.split(".")[1] for name in result.err.split() if name.startswith("grader.")}
    assert packages <= {"cli", "causes", "errors", "reports", "restart"}


def test_a_handout_that_is_not_seen_at_the_start_still_has_the_hash_seed(tmp_path):
    words = "{'ash', 'elm', 'oak', 'yew', 'fir', 'box'}"
    source = "def f(words): return [*words] == [*set([*words])] and [*words][0]\n"
    suite = "from solution import f\ndef test_it(): assert f({'a'})\n"
    course = make_course(tmp_path / "course", suite, source)
    write(course / "solutions/task/practice.py", f"def calls(): yield {f'f({words})'!r}\n")
    run("handout", tmp_path / "out", "--course", course)
    (tmp_path / "out/.handout-files.json").unlink()
    write(tmp_path / "out/exercises/task/solution.py", source)
    for seed in "123":
        assert run("task", cwd=tmp_path / "out", env={"PYTHONHASHSEED": seed}).status == 0
