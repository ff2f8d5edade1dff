"""Work that is only begun, is partly broken, or is laid out as a package earns what it passes."""

import pytest
from support import make_course, run, write

HALF = "def half(n):\n    {}\n\nanswer = {}\n"
SUITE = """
    import solution
    def test_half(): assert solution.half(4) == 2
    def test_answer(): assert solution.answer == 55
"""


@pytest.mark.parametrize("isolation", ["separate", "shared"])
@pytest.mark.parametrize(("answer", "status", "score"), [(55, "graded", 5), (1, "not_started", 0)])
def test_work_is_not_started_only_if_no_check_passes(judge, isolation, answer, status, score):
    how = {"yaml": f"isolation: {isolation}", "reference": HALF.format("return n / 2", 55)}
    result = judge(SUITE, HALF.format("raise NotImplementedError", answer), **how)
    assert (result.json["status"], result.score) == (status, score)


@pytest.mark.parametrize(
    ("first", "second", "status", "score", "words"),
    [
        ("return 2 * n", "def half(n) return", "graded", 5, "b.py at line 1"),
        ("return 2 * n", "%PDF-1.4 ...", "graded", 5, "PDF"),
        ("pass", "def half(n) return", "load_error", 0, "b.py at line 1"),
    ],
)
def test_a_broken_file_costs_no_more_than_a_missing_one(
    tmp_path, first, second, status, score, words
):
    suite = (
        "import a, b\ndef test_a(): assert a.double(2) == 4\ndef test_b(): assert b.half(4) == 2"
    )
    reference = "def double(n): return 2 * n"
    course = make_course(tmp_path / "course", suite, reference, "file: [a.py, b.py]", file="a.py")
    write(course / "exercises/task/b.py", "# Here.")
    write(course / "solutions/task/b.py", "def half(n): return n // 2")
    write(tmp_path / "work/a.py", f"def double(n): {first}")
    write(tmp_path / "work/b.py", second)
    result = run("task", tmp_path / "work", "--course", course, "--format", "json")
    assert (result.json["status"], result.score) == (status, score)
    assert words in " ".join([result.json["message"], *result.json["warnings"]])


IMPORTS = [
    ("src/tools.py", "from src.tools import rest", "work"),
    ("src/tools.py", "from src.tools import rest", "work/src/solution.py"),
    ("src/tools.py", "from .tools import rest", "work"),
    ("lib/tools.py", "from lib.tools import rest", "work"),
    ("tools.py", "import tools\nrest = tools.rest", "work"),
    ("src/tools.py", "from . import tools\nrest = tools.rest", "work"),
]


@pytest.mark.parametrize(("helper", "statement", "named"), IMPORTS)
def test_a_file_in_a_folder_imports_as_it_can_from_the_top(tmp_path, helper, statement, named):
    """A rule follows each such import, too."""
    suite = "from solution import move\ndef test_it(): assert move(6) == 2"
    yaml = "rules: [{may_not_call: [divmod], weight: 2}]"
    course = make_course(tmp_path / "course", suite, "def move(n): return n % 4", yaml)
    write(tmp_path / "work" / helper, "def rest(n): return divmod(n, 4)[1]")
    write(tmp_path / "work/src/solution.py", f"{statement}\ndef move(n): return rest(n)")
    result = run("task", tmp_path / named, "--course", course, "--format", "json")
    assert list(result.outcomes.values()) == ["failed", "passed"]
    assert [name.rpartition("/")[2] for name in result.json["other_files"]] == ["tools.py"]
