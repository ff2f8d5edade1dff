"""Tests that the right suspect line is found, who may see its edit, and that the search is safe."""

import json
import sys
from xml.etree import ElementTree

import pytest
from classes import Classroom
from support import (
    MINIMAX,
    PRINT_ROOT,
    ROOT,
    linux_only,
    make_course,
    notebook,
    run,
    write,
    zipped,
)

from grader.course.catalogue import Course, builtin
from grader.course.exercise import Exercise
from grader.course.submissions.intake import from_path
from grader.feedback.grading import Grade
from grader.judge.entry import Judge

LARGEST = """\
def largest(numbers):
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = number
    return best
"""
SUITE = """
    import pytest
    from solution import largest
    @pytest.mark.parametrize("numbers", [[1], [1, 7], [9, 2], [-73501, -73502], [3, 73503, 5]])
    def test_it(numbers):
        assert largest(list(numbers)) == max(numbers)
"""
FROM_ZERO = LARGEST.replace("numbers[0]", "0")
NEVER_FLIPS = MINIMAX.replace("not is_max", "is_max") + PRINT_ROOT
ISOLATIONS = ["separate", "shared"]


@pytest.fixture
def suspect(judge):
    """Return a function that grades a source on a new exercise, and returns its suspect line."""

    def suspect(source, suite=SUITE, reference=LARGEST, **how):
        found = judge(suite, source, "--teacher", reference=reference, lines=True, **how)
        return found.json["suspect"]

    return suspect


def test_a_missing_global_is_not_taken_for_a_missing_import(suspect):
    def message(name):
        right = f"{name} = 0\ndef count():\n    global {name}\n    {name} += 1\n    return {name}\n"
        suite = "from solution import count\ndef test_it(): assert count() + 1 == count()\n"
        return suspect(right.replace(f"    global {name}\n", ""), suite, right)["message"]

    assert message("important").replace("important", "total") == message("total")


@pytest.fixture(scope="module")
def result_of(tmp_path_factory):
    """Return a function that grades a source on the `largest` exercise, always in one `Judge`."""
    folder = tmp_path_factory.mktemp("largest")
    course = make_course(folder / "course", SUITE, LARGEST)
    exercise = Exercise.load(course, "task")
    with Judge(exercise) as judge:

        def result_of(source):
            submission = from_path(write(folder / "solution.py", source), exercise, Course(course))
            return judge.run(Grade(submission, with_lines=True))

        yield result_of


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("numbers[0]", "0", 2),
        ("number > best", "number < best", 4),
        ("best = number\n", "best == number\n", 5),
        ("best = number\n", "number = best\n", 5),
        ("in numbers", "in numbers[2:]", 3),
        ("    return best", "    best", 6),
        ("    return best", "        return best", 6),
        ("return best", "return number", 6),
        ("return best", "return bset", 6),
    ],
)
def test_each_kind_of_bug_is_found_and_proven(result_of, old, new, line):
    source = LARGEST.replace(old, new)
    found = result_of(source).suspect
    assert (found.line, found.certainty) == (line, "proven")
    assert result_of(found.fixed_source).score == 10
    kept = [each for n, each in enumerate(source.splitlines(), start=1) if n != line]
    assert [each for each in found.fixed_source.splitlines() if each in kept] == kept


def test_two_bugs_are_fixed_together(result_of):
    found = result_of(FROM_ZERO.replace("in numbers", "in numbers[:-1]")).suspect
    assert found.line in (2, 3)
    assert found.certainty == "proven"


def test_the_same_bug_for_both_players_is_fixed_in_one_step(grade):
    source = """
        def minimax(node, is_max):
            if isinstance(node, int):
                return node
            if is_max:
                return max(minimax(child, True) for child in node)
            return min(minimax(child, False) for child in node)
    """
    found = grade(1, source + " " * 4 + PRINT_ROOT, "--teacher", lines=True).json["suspect"]
    assert (found["line"] in (6, 7), found["proven"]) == (True, True)


def test_the_search_goes_on_after_an_edit_that_only_disables_a_cache(grade):
    source = (ROOT / "solutions/exercise-05/wrong/cache-ignores-takes.py").read_text()
    found = grade(5, source, "--teacher", lines=True).json["suspect"]
    assert "memo" in source.split("\n")[found["line"] - 1]
    assert "(sticks, takes)" in found["diff"]


@pytest.mark.parametrize(
    "body",
    [
        "return any(can_win(sticks - t, takes) for t in takes if t <= sticks)",
        "return sum([can_win(sticks - t, takes) for t in takes if t <= sticks]) > 0",
    ],
)
def test_a_missing_not_before_a_recursive_call_is_found(grade, body):
    source = f"import functools\n@functools.cache\ndef can_win(sticks, takes):\n    {body}\n"
    found = grade(5, source, "--teacher", lines=True).json["suspect"]
    assert (found["line"], found["proven"], "not can_win" in found["diff"]) == (4, True, True)


def test_a_wrong_entry_in_a_table_is_found(grade):
    source = (ROOT / "solutions/exercise-07/solution.py").read_text()
    line = next(n for n, each in enumerate(source.split("\n"), start=1) if "(2, 4, 6)" in each)
    found = grade(7, source.replace("(2, 4, 6)", "(2, 4, 7)"), lines=True).json["suspect"]
    assert (found["line"], found["proven"]) == (line, True)


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_it_is_the_same_in_either_isolation_and_however_hosts_start(suspect, isolation, way):
    found = suspect(FROM_ZERO, yaml=f"isolation: {isolation}")
    assert (found["line"], found["proven"]) == (2, True)


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_a_method_of_a_class(suspect, isolation):
    right = """
        class Tally:
            def __init__(self):
                self.total = 0
            def add(self, n):
                self.total += n
    """
    suite = """
        from solution import Tally
        def test_it():
            tally = Tally()
            tally.add(2), tally.add(5)
            assert tally.total == 7
    """
    found = suspect(right.replace("+=", "="), suite, right, yaml=f"isolation: {isolation}")
    assert (found["line"], found["proven"]) == (6, True)


@pytest.mark.parametrize(
    "yaml",
    [
        "examples: [{call: 'largest([-2, -1])', returns: -1}]",
        'examples: [{doctest: ">>> largest([-2, -1])\\n-1"}]',
        "visible_tests: [test_shown.py]",
    ],
)
def test_a_handout_finds_it_from_what_it_can_check(tmp_path, yaml):
    course = make_course(tmp_path / "course", SUITE, LARGEST, yaml)
    if "visible" in yaml:
        write(course / "exercises/task/test_shown.py", SUITE.replace("735", "1"))
    run("handout", out := tmp_path / "out", "--course", course)
    write(out / "exercises/task/solution.py", FROM_ZERO)
    found = run("task", "--format", "json", cwd=out, lines=True).json["suspect"]
    assert (found["line"], found["proven"]) == (2, True)
    assert "passes all that is checked here" in found["message"]


def test_a_script_that_reads_input(suspect):
    right = "a = int(input())\nb = int(input())\nprint(a - b)\n"
    yaml = "examples: [{input: ['5', '3'], prints: '2'}, {input: ['1', '9'], prints: '-8'}]"
    found = suspect(right.replace("-", "+"), "def test_it(): pass", right, yaml=yaml)
    assert (found["line"], found["proven"]) == (3, True)


def test_the_line_may_be_in_a_helper_module(suspect):
    files = {"solution.py": "from tools import largest\n", "tools.py": FROM_ZERO}
    found = suspect(zipped(files), name="mine.zip")
    assert (found["file"].endswith("tools.py"), found["line"]) == (True, 2)


def test_a_line_in_a_notebook_is_numbered_within_its_cell(judge):
    source = notebook("import math\n", FROM_ZERO)
    report = judge(SUITE, source, reference=LARGEST, name="mine.ipynb", format="text", lines=True)
    assert ", line 2 of mine.ipynb: 1 def largest(numbers): > 2 best = 0" in report.words


@pytest.mark.parametrize(
    "source",
    [
        LARGEST,
        "def largest(numbers):\n    return sum(n * n for n in numbers) % 5\n",
        "def smallest(numbers):\n    return min(numbers)\n",
        "def largest(numbers:\n",
    ],
)
def test_there_is_none_for_a_right_program_or_without_evidence(suspect, source):
    assert suspect(source) is None


def test_an_author_can_turn_it_off(suspect):
    assert suspect(FROM_ZERO, yaml="suspect_lines: false") is None


@pytest.mark.parametrize("format", ["text", "json", "html", "junit"])
def test_only_the_teacher_sees_the_edit_and_nobody_else_a_hidden_input(judge, format):
    source = LARGEST.replace("number > best:", "number < best:  # <b>\x1b[2J")
    student, teacher = (
        judge(SUITE, source, *options, reference=LARGEST, format=format, lines=True).out
        for options in ([], ["--teacher"])
    )
    edits = ("number > best", "number &gt; best", "number >= best", "number &gt;= best")
    assert any(each in teacher for each in edits)
    assert not any(each in student for each in (*edits, "7350", "\x1b"))
    assert "line 4" in student
    assert "an equal and a larger" in " ".join(student.split())
    if format == "junit":
        assert "> 4 " in ElementTree.fromstring(student).find(".//system-out").text
    if format == "html":
        assert "<b>" not in student


def test_it_changes_nothing_else_in_the_report(grade):
    reports = [grade(1, NEVER_FLIPS, lines=lines).json for lines in (True, True, False)]
    assert reports[0] == reports[1]
    assert reports[0]["suspect"].keys() == {"file", "line", "place", "proven", "message"}
    assert reports[0] | {"suspect": None} == reports[2]


def test_the_score_is_reported_before_the_search_starts(tmp_path):
    exercise, reported = Exercise.load(ROOT, "exercise-01"), []
    submission = from_path(write(tmp_path / "a.py", NEVER_FLIPS), exercise, builtin())
    with Judge(exercise) as judge:
        result = judge.run(Grade(submission, with_lines=True), on_progress=reported.append)
    assert [(each.score, each.suspect) for each in reported] == [(result.score, None)]
    assert result.suspect.line == 4


@linux_only
@pytest.mark.parametrize("fault", ["1 / 0", "os._exit(1)"])
def test_the_score_stands_if_the_search_itself_fails(grade, fault):
    start = f"""if True:
        import os
        from grader import cli
        from grader.feedback.suspects.search import PatchSearch
        PatchSearch.run = lambda *_: {fault}
        cli.run()
    """
    how = {"command": [sys.executable, "-c", start], "env": {"PYTHONHASHSEED": "0"}}
    searched, plain = grade(1, NEVER_FLIPS, lines=True, **how).json, grade(1, NEVER_FLIPS).json
    assert "given up" in searched["warnings"][0]
    assert searched | {"warnings": []} == plain


@linux_only
@pytest.mark.parametrize("isolation", ISOLATIONS)
@pytest.mark.parametrize(
    "harm",
    [
        "while True: pass",
        "sum(range(10**12))",
        "bytearray(2**33)",
        "__import__('os')._exit(1)",
        "open(OUTSIDE, 'w')",
    ],
)
def test_an_edit_that_loops_crashes_or_takes_memory_harms_nothing(judge, tmp_path, harm, isolation):
    outside = tmp_path / "outside"
    guard = f"    if len(numbers) < 1:\n        {harm.replace('OUTSIDE', repr(str(outside)))}\n"
    source = FROM_ZERO.replace("    best = 0\n", guard + "    best = 0\n")
    source = source.replace("in numbers", "in numbers[:-1]")
    how = {"reference": LARGEST, "yaml": f"isolation: {isolation}\nlimits: {{cpu_seconds: 0.3}}"}
    report = judge(SUITE, source, lines=True, **how)
    assert (report.score, report.err, outside.exists()) == (4, "", False)
    assert report.json["suspect"]["line"] in (4, 5)


def test_a_program_that_itself_loops_gets_its_line(suspect):
    source = """
        def largest(numbers):
            best, n = numbers[0], 0
            while n < len(numbers):
                if numbers[n] > best:
                    best = numbers[n]
                    n += 1
            return best
    """
    found = suspect(source, yaml="limits: {cpu_seconds: 0.2}")
    assert (found["line"], found["proven"]) == (7, True)


def test_a_batch_has_the_line_unless_it_is_told_not_to_search(tmp_path):
    room = Classroom(tmp_path)
    room.hand_in({"ada.py": MINIMAX + PRINT_ROOT, "bob.py": NEVER_FLIPS})
    room.grade("-e", 1)
    scores = room.scores
    assert room.column("suspect_line") == {"ada": "", "bob": ""}
    room.wants_lines = True
    room.grade()
    assert (room.column("suspect_line"), room.scores) == ({"ada": "", "bob": "4"}, scores)
    report, page = (room.files[name].decode() for name in ("reports/bob.html", "class.html"))
    assert ("Look at line 4" in report, "not is_max" in report) == (True, False)
    assert "not is_max" in page.partition("Look at line 4")[2][:1000]
    assert "not is_max" not in json.dumps(room.summary)
