"""Several files, visible tests, extras, doctests and scripts with input, in both isolations."""

import shutil

import pytest
from classes import Classroom
from support import make_course, run, write, zipped

from grader import reports
from grader.course.catalogue import Course

RULES = "LIMIT = 3\ndef moves(n):\n    return [m for m in range(1, LIMIT + 1) if m <= n]\n"
SEARCH = (
    "from rules import moves\ndef wins(n):\n    return any(not wins(n - m) for m in moves(n))\n"
)
STUBS = {"rules.py": "def moves(n):\n    ...\n", "search.py": "def wins(n):\n    ...\n"}
SUITE = """
    import rules
    from search import wins
    def test_moves(): assert (rules.moves(2), rules.LIMIT) == ([1, 2], 3)
    def test_wins(): assert [wins(n) for n in (3, 4)] == [True, False]
"""


@pytest.fixture(params=["separate", "shared"])
def two_file_course(request, tmp_path):
    yaml = f"file: [rules.py, search.py]\nisolation: {request.param}\n"
    yaml += "examples: [{call: wins(4), returns: false, weight: 0}]\n"
    make_course(tmp_path / "course", SUITE, RULES, yaml, STUBS["rules.py"], file="rules.py")
    write(tmp_path / "course/solutions/task/search.py", SEARCH)
    write(tmp_path / "course/exercises/task/search.py", STUBS["search.py"])
    return tmp_path / "course"


def test_each_of_several_files_is_the_students(two_file_course, tmp_path):
    room, always = Classroom(tmp_path), "def wins(n): return True"
    work = {
        "right": {"rules.py": RULES, "search.py": SEARCH, "test_mine.py": always, "a.txt": "x"},
        "renamed": {"src/Rules.py": RULES, "src/search (1).py": SEARCH},
        "wrong": {"rules.py": RULES, "search.py": always},
        "first": {"rules.py": RULES},
        "second": {"rules.py": STUBS["rules.py"], "search.py": SEARCH},
        "in-one": {"rules.py": RULES + SEARCH.partition("\n")[2], "search.py": "x = 1"},
        "untouched": STUBS,
    }
    room.hand_in({f"{id}.zip": zipped(files) for id, files in work.items()})
    room.grade("--course", two_file_course)
    scores = {"right": 10, "renamed": 10, "wrong": 5, "first": 5, "second": 0, "in-one": 5}
    assert room.scores == scores | {"untouched": 0}
    assert room.column("status")["untouched"] == "not_started"
    assert b"search.py is missing" in room.files["reports/first.html"]


def test_several_files_in_a_handout_and_for_the_author(two_file_course, tmp_path):
    write(
        two_file_course / "solutions/task/wrong/always.py",
        '"""Always."""\ndef wins(n): return True',
    )
    assert "wrong programs: 1" in run("verify", "--course", two_file_course, "--seeds", 1).out
    run("handout", out := tmp_path / "out", "--course", two_file_course)
    assert {name: (out / "exercises/task" / name).read_text() for name in STUBS} == STUBS
    assert run("task", "--format", "json", cwd=out).json["status"] == "not_started"
    write(out / "exercises/task/rules.py", RULES)
    mine = write(out / "exercises/task/search.py", SEARCH)
    assert run("task", cwd=out).status == run("task", mine, "--course", two_file_course).status == 0
    shutil.copy(two_file_course / "solutions/task/search.py", two_file_course / "exercises/task")
    assert (
        "search.py holds the answer"
        in run("handout", tmp_path / "new", "--course", two_file_course).err
    )


def test_a_rule_holds_in_every_file(two_file_course, tmp_path):
    with open(two_file_course / "exercises/task/exercise.yaml", "a") as file:
        file.write("rules: [may_not_use: while]\n")
    write(tmp_path / "w/rules.py", RULES)
    write(tmp_path / "w/search.py", SEARCH.replace("    return", "    while True: return"))
    assert (
        "at line 3 of search.py" in run("task", tmp_path / "w", "--course", two_file_course).words
    )


DOUBLE = "def double(n): return 2 * n"
RIGHT_ONLY_FOR_TWO = "def double(n): return n + 2"
HIDDEN = "from solution import double\ndef test_two(): assert double(2) == 4"
VISIBLE = """
    import pathlib, pytest
    from solution import double
    def test_three(three):
        print("trying", three)
        assert [double(three)] == [6], "Three doubles to six"
    def test_nothing_private():
        assert not any(pathlib.Path().glob("*task*")) and not pathlib.Path("key.txt").exists()
"""


@pytest.fixture(scope="module", params=["separate", "shared"])
def visible(request, tmp_path_factory):
    """A course whose exercise has visible tests, an extra file and a private data file."""
    yaml = f"isolation: {request.param}\nvisible_tests: [test_public.py, conftest.py]\n"
    yaml += "extras: [play.py]\nfiles: key.txt"
    course = make_course(tmp_path_factory.mktemp("visible") / "course", HIDDEN, DOUBLE, yaml)
    write(course / "solutions/task/key.txt", "private")
    write(course / "exercises/task/test_public.py", VISIBLE)
    write(
        course / "exercises/task/conftest.py",
        "import pytest\n@pytest.fixture\ndef three(): return 3",
    )
    write(course / "exercises/task/play.py", "def double(n): return input()")
    return course


@pytest.fixture(scope="module")
def failed_visible_test(visible, result_for):
    return result_for(
        write(visible.parent / "work/a.py", RIGHT_ONLY_FOR_TWO), "task", Course(visible)
    )


@pytest.mark.parametrize("format", ["text", "html", "junit", "json"])
def test_a_visible_tests_failure_is_shown_in_full(failed_visible_test, format):
    report = reports.render(failed_visible_test, format)
    for words in ("Three doubles to six", "assert [5] == [6]", "trying 3", "test_public.py:6"):
        assert words in report
    assert "test_public.py trying" not in report


def test_visible_tests_are_handed_out_and_the_teachers_copy_counts(visible, grade_path, tmp_path):
    run("handout", out := tmp_path / "out", "--course", visible)
    folder = out / "exercises/task"
    assert {"test_public.py", "conftest.py", "play.py"} < {path.name for path in folder.iterdir()}
    write(folder / "solution.py", RIGHT_ONLY_FOR_TWO)
    result = run("task", "--format", "json", cwd=out)
    assert (result.outcomes["three"], round(result.json["pending"], 2)) == ("failed", 3.33)
    forged = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef test_three(): pass"
    write(folder / "test_public.py", forged)
    assert (run("task", cwd=out).status, (tmp_path / "ran").exists()) == (1, False)
    (folder / "solution.py").rename(folder / "mine.py")
    result = grade_path(folder, "task", Course(visible))
    assert list(result.outcomes.values()) == ["failed", "passed", "passed"]


DOCTESTS = """
    examples:
      - doctest: |
          >>> stack = Stack()
          >>> for n in (1, 2):
          ...     stack.push(n)
          >>> stack.pop(), print("done")
          done
          (2, None)
      - doctest: |
          >>> Stack().pop()
          Traceback (most recent call last):
            ...
          solution.Empty: nothing
      - doctest: ">>> Stack()  # doctest: +ELLIPSIS\\n<...Stack object at ...>"
"""
STACK = """
    class Empty(Exception): pass
    class Stack:
        def __init__(self): self.items = []
        def push(self, item): self.items.append(item)
        def pop(self):
            if not self.items: raise Empty("nothing")
            return self.items.pop()
"""


@pytest.mark.parametrize(
    ("change", "outcomes", "actual"),
    [
        (("", ""), ["passed"] * 3, None),
        (("items.pop()", "items.pop(0)"), ["failed", "passed", "passed"], "done\n(1, None)"),
        (('"nothing"', '"none"'), ["passed", "error", "passed"], "raised Empty: none"),
        (('raise Empty("nothing")', "return"), ["passed", "failed", "passed"], "no output"),
        (
            ("self.items.append(item)", "any(iter(int, 1))"),
            ["timeout", "passed", "passed"],
            "no answer",
        ),
    ],
)
def test_doctests_need_no_suite(tmp_path, change, outcomes, actual):
    course = make_course(
        tmp_path / "course", "", STACK, DOCTESTS + "    limits: {cpu_seconds: 0.3}"
    )
    (course / "solutions/task/test_task.py").unlink()
    file = write(tmp_path / "a.py", STACK.replace(*change))
    checks = run("task", file, "--course", course, "--format", "json").json["checks"]
    assert [check["outcome"] for check in checks] == outcomes
    assert next((each["attempt"]["actual"] for each in checks if "attempt" in each), None) == actual


SCRIPT = "import sys\na = int(input('12'))\nb = int(input())\nprint((a + b) * int(sys.argv[1]))\n"
SCRIPT_YAML = "examples: [{input: [1, 2], args: 4, prints: 12}]\nlimits: {cpu_seconds: 0.3}"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (SCRIPT, ""),
        ("import sys\nprint(sum(map(int, open(0))) * int(sys.argv[1]))\nexit()\n1 / 0", ""),
        ("input('12\\n')\nprint(0)", "must print a line that is just 12"),
        ("1 / 0\nprint(12)", "line 1: the script ends here, because it raised ZeroDivisionError"),
        ("[input() for _ in 'abc']\nprint(12)", "reads more lines than the example types"),
        ("input()\nprint(12)\nwhile True: pass", "still running"),
    ],
)
def test_a_script_gets_its_input_and_arguments(tmp_path, source, words):
    course = make_course(tmp_path / "course", "", SCRIPT, SCRIPT_YAML)
    (course / "solutions/task/test_task.py").unlink()
    result = run("task", write(tmp_path / "a.py", source), "--course", course, "--format", "json")
    (check,) = result.json["checks"]
    assert (check["outcome"] == "passed", words in check["message"]) == (not words, True)
    assert words or not result.json["warnings"]


@pytest.mark.parametrize(
    ("yaml", "words"),
    [
        ("isolation: share", 'Did you mean "shared"?'),
        ("file: [a.py, A.py]", "different names"),
        ("file: pkg/a.py", 'needs "isolation: shared"'),
        ("file: [solution.py, b.py]", "b.py: the starter is missing"),
        ("extras: [absent.txt]", '"extras", and missing'),
        ("visible_tests: [../x.py]", "inside the exercise's folder"),
        ("examples: [doctest: f(1)]", "start with >>>"),
        ("examples: [doctest: '>>> f(']", "cannot be read"),
        ("examples: [{call: f(1), returns: 1, input: a}]", "is for a script"),
        ("isolation: shared\njava: static int f()", "for Python only"),
    ],
)
def test_a_bad_key_is_explained(tmp_path, yaml, words):
    result = run("verify", "--course", make_course(tmp_path, HIDDEN, DOUBLE, yaml))
    assert (result.status, words in result.words) == (2, True)


@pytest.fixture
def imports_main(tmp_path):
    """A right solution that imports `__main__`, as does the helper module beside it."""
    write(tmp_path / "w/helper.py", "import __main__\nTWO = 2")
    source = "import __main__, helper\ndef double(n): return helper.TWO * n"
    return write(tmp_path / "w/a.py", source)


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_a_solution_and_its_helper_may_import_main(tmp_path, imports_main, isolation):
    course = make_course(tmp_path / "course", HIDDEN, DOUBLE, f"isolation: {isolation}")
    assert run("task", imports_main, "--course", course).status == 0


def test_a_new_exercises_reference_may_import_main(tmp_path, imports_main):
    course = make_course(tmp_path / "course", HIDDEN, DOUBLE)
    files = ("--solution", imports_main, "--tests", write(tmp_path / "w/test_a.py", HIDDEN))
    assert run("new", "other", *files, "--course", course).status == 0


def test_a_handout_with_nothing_to_check_says_so(tmp_path):
    run("handout", tmp_path / "out", "--course", make_course(tmp_path / "course", HIDDEN, DOUBLE))
    write(tmp_path / "out/exercises/task/solution.py", RIGHT_ONLY_FOR_TWO)
    run("task", cwd=tmp_path / "out")
    assert "nothing was checked" in run("list", cwd=tmp_path / "out").out
