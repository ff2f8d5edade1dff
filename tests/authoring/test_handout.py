"""A handout holds nothing private, and students can still check their work in it."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from support import BEST_MOVE, ROOT, make_course, run, write

SUITE = """
    from solution import double
    def test_quince_hidden(): assert double(987654321) == 1975308642
"""
YAML = """
    examples: [{call: double(2), returns: 4, weight: 1}]
    files: [given.txt, hidden-data.txt]
    questions:
    - {id: open, kind: short, ask: Which?, practice: true}
    - {id: marked, kind: short, ask: And?, weight: 2}
"""
KEYS = "answers:\n- {id: open, accept: apple}\n- {id: marked, accept: quince-answer, why: quince}"
RIGHT = "def double(n):\n    return n + n\n"


@pytest.fixture(scope="module")
def builtin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout") / "out"
    assert run("handout", folder).status == 0
    return folder


@pytest.fixture
def course(tmp_path):
    course = make_course(
        tmp_path / "course", SUITE, "def double(n):\n    return 2 * n  # quince\n", YAML
    )
    write(course / "solutions/task/answers.yaml", KEYS)
    write(course / "solutions/task/hidden-data.txt", "quince")
    write(
        course / "solutions/task/wrong/adds-one.py",
        '"One too many."\ndef double(n): return n + 1  # quince',
    )
    write(course / "exercises/task/given.txt", "public")
    for stray in ("solution.py.bak", "notes/answers.txt", ".hidden", "my-answers.yaml"):
        write(course / "exercises/task" / stray, "quince")
    write(course / "marks/results.sqlite", "quince seed")
    return course


def everything(folder):
    """Return the text of each file under the folder, by its relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def test_no_private_word_or_file_is_handed_out(course, tmp_path):
    result = run("handout", tmp_path / "out", "--course", course)
    files = everything(tmp_path / "out")
    assert [Path(name).name for name in files] == [
        ".handout-files.json",
        "README.md",
        "exercise.yaml",
        "given.txt",
        "handout.json",
        "solution.py",
    ]
    for secret in ("quince", "987654321", "1975308642", "2 * n", "n + 1", "seed"):
        assert not any(secret in text for text in files.values()), secret
    assert "apple" in files["exercises/task/handout.json"]
    assert "Left out task/solution.py.bak" in result.words


def without_spaces(text):
    return "".join(text.split())


def test_the_built_in_handout_has_no_program_test_or_marked_answer(builtin):
    files = everything(builtin)
    for private in ROOT.glob("solutions/*"):
        handed_out = without_spaces("".join(files[name] for name in files if private.name in name))
        public_files = ROOT.glob(f"exercises/{private.name}/*.*")
        public = without_spaces("".join(path.read_text("utf-8") for path in public_files))
        for path in private.rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            assert without_spaces(text) not in handed_out
            if path.name == "practice.py":
                continue
            code = [line for line in text.splitlines() if line.startswith(("  ", "def "))]
            for line in map(without_spaces, code):
                if len(line) > 40 and "(" in line and line not in public:
                    assert line not in handed_out
        spec = yaml.safe_load(
            (builtin / "exercises" / private.name / "exercise.yaml").read_text("utf-8")
        )
        data = json.loads((builtin / "exercises" / private.name / "handout.json").read_text())
        assert [key["id"] for key in data["keys"]] == [
            q["id"] for q in spec["questions"] if q.get("practice")
        ]


def test_passing_is_not_shown_as_full_marks(builtin, tmp_path):
    file = write(tmp_path / "solution.py", BEST_MOVE)
    result = run(3, file, "--format", "json", cwd=builtin)
    assert (result.status, result.score) == (0, 1)
    assert (result.json["max_score"], result.json["pending"]) == (10, 9)
    assert list(result.outcomes.values()) == ["passed", "passed", "passed", "skipped"]
    for format in ("text", "html", "junit"):
        assert "wait for your teacher" in run(3, file, "--format", format, cwd=builtin).words


@pytest.mark.parametrize("mistake", ["01/wrong/turn-never-flips", "03/wrong/no-move-when-lost"])
def test_a_mistake_is_named_as_in_the_course(builtin, tmp_path, mistake):
    file = shutil.copy(ROOT / f"solutions/exercise-{mistake}.py", tmp_path)
    there, here = (run(mistake[:2], file, "--format", "json", cwd=cwd) for cwd in (builtin, ROOT))
    assert (there.status, there.json["diagnosis"]["mistake"]) == (1, Path(mistake).name)
    assert there.json["counterexample"] == here.json["counterexample"]


def test_a_student_can_work_in_it_and_the_teacher_marks_that(course, tmp_path):
    out = tmp_path / "class/ada"
    run("handout", out, "--course", course)
    assert run("task", "--format", "json", cwd=out).json["status"] == "not_started"
    write(out / "exercises/task/solution.py", RIGHT)
    assert "11 of 12 points wait" in run("task", cwd=out).words
    assert "passes here" in run("list", cwd=out).out
    assert run("site", tmp_path / "site", cwd=out).status == 0
    assert "quince" not in (tmp_path / "site/task.html").read_text(encoding="utf-8")
    for words in (
        ["verify"],
        ["batch", out.parent, "--out", tmp_path / "no"],
        ["handout", tmp_path / "again"],
    ):
        refused = run(*words, cwd=out)
        assert (refused.status, "is a handout" in refused.words) == (2, True)
    run("batch", out.parent, "--out", tmp_path / "marks", "--course", course, "--unconfined")
    assert ",task,10,12,graded" in (tmp_path / "marks/grades.csv").read_text(encoding="utf-8")


def test_a_handout_that_checks_nothing_shows_no_score(tmp_path):
    suite = "from solution import f\ndef test_it(): assert f() == 1"
    course = make_course(tmp_path / "course", suite, "def f(): return 1")
    assert run("handout", tmp_path / "given", cwd=course).status == 0
    write(tmp_path / "given/exercises/task/solution.py", "def f(): return 2")
    for format in ("text", "html"):
        report = run("task", "--format", format, cwd=tmp_path / "given")
        assert (report.status, "No score yet" in report.out) == (0, True)
        assert "0 / 10" not in report.out


def test_lessons_work_without_the_reference(builtin, tmp_path):
    assert run("learn", 3, cwd=builtin).status == 0
    assert run("init", tmp_path / "w", cwd=builtin).status == 0
    assert run(3, write(tmp_path / "s.py", BEST_MOVE), cwd=tmp_path / "w").status == 0


def test_a_second_run_replaces_only_its_own_files(course, tmp_path):
    out = tmp_path / "out"
    readme = write(out / "README.md", "The teacher's own")
    run("handout", out, "--course", course)
    write(course / "exercises/task/exercise.yaml", "title: New")
    (course / "solutions/task/answers.yaml").unlink()
    assert run("handout", out, "--course", course).status == 0
    assert not (out / "exercises/task/given.txt").exists()
    work = write(out / "exercises/task/solution.py", RIGHT)
    assert run("handout", out, "--course", course).status == 0
    assert (work.read_text(), readme.read_text()) == (RIGHT, "The teacher's own")
    shutil.copy(course / "solutions/task/solution.py", work)
    assert "holds the reference's code" in run("handout", out, "--course", course).err


@pytest.mark.parametrize("command", ["handout", "site"])
@pytest.mark.parametrize("name", ["solution.py", "test_task.py", "results.sqlite"])
def test_a_folder_with_answers_or_marks_in_it_is_refused(course, tmp_path, command, name):
    source = course / "solutions/task" / name
    write(tmp_path / "out/old" / name, source.read_bytes() if source.exists() else b"")
    assert f"{name} holds " in run(command, tmp_path / "out", "--course", course).err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["old"]


def test_other_files_in_the_folder_are_named(course, tmp_path):
    write(tmp_path / "out/ada/work.py", "x = 1")
    told = run("handout", tmp_path / "out", "--course", course).words
    assert "It also holds ada/work.py. Check" in told


def test_exercises_that_are_handed_out_one_at_a_time_add_up(course, tmp_path):
    make_course(course, SUITE, RIGHT, id="next")
    for id in ("task", "next"):
        assert run("handout", tmp_path / "out", "-e", id, "--course", course).status == 0
    assert run("list", cwd=tmp_path / "out").out.count("points") == 2
    shutil.rmtree(course / "exercises/next")
    run("handout", tmp_path / "out", "--course", course)
    assert not (tmp_path / "out/exercises/next").exists()


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("has_list", [True, False])
def test_a_newer_handout_comes_in_and_the_work_stays(course, tmp_path, as_zip, has_list):
    mine, newer = tmp_path / "mine", tmp_path / "download/week-2"
    run("handout", mine, "--course", course)
    assert "grade update NEW" in (mine / "README.md").read_text()
    if not has_list:  # Hidden files get lost on the way to students.
        (mine / ".handout-files.json").unlink()
    own = {"solution.py": RIGHT, "notes.txt": "Mine", "my-answers.yaml": "exercise: task"}
    for name, text in own.items():
        write(mine / "exercises/task" / name, text)
    write(mine / "exercises/task/given.txt", "Edited")
    assert (run("task", cwd=mine).status, "passes here" in run("list", cwd=mine).out) == (0, True)

    yaml = YAML + "    rules: [must_use: loop]"
    make_course(course, SUITE, "def double(n):\n    for _ in 'a': return 2 * n\n", yaml, "# New")
    make_course(course, SUITE, RIGHT, id="next")
    write(course / "exercises/task/given.txt", "Corrected")
    run("handout", newer, "--course", course)
    if as_zip:
        newer = shutil.make_archive(tmp_path / "week-2", "zip", newer.parent)
    result = run("update", newer, cwd=mine / "exercises")
    assert "Brought in next, task. Kept the work in exercises/task/solution.py." in result.words
    files = everything(mine)
    assert {name: files[f"exercises/task/{name}"] for name in own} == own
    assert (files["exercises/task/given.txt"], files["kept/given-1.txt"]) == ("Corrected", "Edited")
    assert files.get("exercises/task/solution.py.new") == ("# New" if has_list else None)
    assert "passes here" not in run("list", cwd=mine).out
    assert "Nothing in it is new" in run("update", newer, cwd=mine).out
    assert everything(mine) == files
    assert run("task", cwd=mine).status == 1


def test_an_update_takes_only_a_handout_into_a_handout(course, tmp_path):
    run("handout", mine := tmp_path / "mine", "--course", course)
    files = everything(mine)
    for newer, words in (course, "not a handout"), ("nothing", "not exist"), (".", "this handout"):
        assert words in run("update", newer, cwd=mine).err
    assert "This folder is not a handout" in run("update", mine, cwd=course).err
    assert everything(mine) == files


def test_a_score_is_dropped_when_the_exercise_changes_under_it(course, tmp_path):
    run("handout", mine := tmp_path / "mine", "--course", course)
    write(mine / "exercises/task/solution.py", RIGHT)
    run("task", cwd=mine)
    with open(mine / "exercises/task/exercise.yaml", "a") as file:
        file.write("hints: [New]\n")
    assert run("list", "--format", "json", cwd=mine).json["exercises"][0]["score"] is None


def test_a_marked_question_waits_for_the_teacher(course, tmp_path):
    run("handout", mine := tmp_path / "mine", "--course", course)
    write(mine / "exercises/task/solution.py", RIGHT)
    answers = "exercise: task\nanswers: [{id: marked, answer: quince-answer}]"
    write(mine / "exercises/task/my-answers.yaml", answers)
    for words in (["task"], ["task", "--format", "html"], ["quiz", "task"]):
        said = run(*words, cwd=mine).words
        assert "1 for your teacher to mark" in said
        assert ("0 of" in said, "0 / 2" in said) == (False, False)
    assert 'failures="0"' in run("task", "--format", "junit", cwd=mine).out


def test_it_refuses_a_filled_in_starter_and_the_courses_own_folder(course, tmp_path):
    for folder in (course, course / "exercises/x", tmp_path):
        assert run("handout", folder, "--course", course).status == 2
    write(course / "exercises/task/solution.py", RIGHT)
    assert "holds the answer" in run("handout", tmp_path / "out", "--course", course).err
    assert not (tmp_path / "out").exists()


def test_format_1_opens_and_a_damaged_or_newer_file_says_so(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("handout-1"), tmp_path / "old")
    file = write(tmp_path / "s.py", "def count_vowels(t): return sum(map(t.count, 'aeiou'))")
    assert (
        run("vowels", file, "--format", "json", cwd=folder).json["diagnosis"]["mistake"]
        == "misses-capitals"
    )
    path = folder / "exercises/vowels/handout.json"
    text = path.read_text()
    for changed, words in (
        (text[:-9], "Copy it again"),
        (text.replace(": 1,", ": 2,", 1), "Upgrade"),
    ):
        path.write_text(changed)
        assert words in run("vowels", file, cwd=folder).err


def test_an_update_keeps_a_java_workspace_in_java(tmp_path):
    run("handout", mine := tmp_path / "mine", "-e", 1)
    run("handout", newer := tmp_path / "newer", "-e", 1, "-e", 3)
    run("init", "work", "--language", "java", cwd=mine)
    assert run("update", newer, cwd=mine / "work").status == 0
    starters = [path for path in (mine / "work").rglob("*") if path.suffix in (".py", ".java")]
    assert [path.name for path in starters] == ["Main.java"] * 2
