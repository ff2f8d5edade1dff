"""Tests of the report formats: text, JSON, HTML, JUnit and Gradescope."""

import os
import subprocess
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from support import BEST_MOVE, COMMAND, ROOT, environment, linux_only, run, write

from grader.causes import Cause
from grader.reports import gradescope
from grader.reports.findings import findings_of
from grader.results import WAITING, Check, Result, Suspect

WRONG = ROOT / "solutions/exercise-01/wrong/turn-never-flips.py"
HOSTILE = """
    def best_move(sticks):
        print("\\x1b[2J<script>alert(1)</script>✓")
        raise ValueError("\\x1b]0;title\\x07<img src=x onerror=alert(1)>\\u202e\\x00\\udc80 ✓")
"""
CRASH = """
    import statistics
    def helper(sticks):
        return statistics.mean([])
    def best_move(sticks):
        return helper(sticks)
"""


@pytest.fixture(scope="module")
def json_run():
    return run(1, WRONG, "--format", "json")


@pytest.fixture(scope="module")
def junit_root():
    return ElementTree.fromstring(run(1, WRONG, "--format", "junit").out)


def test_json_holds_the_contract_and_nothing_else_is_printed(json_run):
    report = json_run.json
    assert (json_run.status, json_run.err) == (1, "")
    assert [report[key] for key in ("schema", "exercise", "status", "max_score", "warnings")] == [
        *(1, "exercise-01", "graded", 10, [])
    ]
    assert {"counterexample", "diagnosis", "confinement"} <= report.keys()
    for check in report["checks"]:
        assert {"name", "hidden", "outcome", "score", "max_score", "message"} <= check.keys()
    assert sum(check["score"] for check in report["checks"]) == report["score"] < 10


def test_text_shows_the_first_failing_example():
    words = run(1, WRONG).words
    assert "example: minimax([[3, 5], [2, 9]], True) expected 3, actual 9" in words
    assert "FAILED 0 / 1 Deep trees" in words


def test_a_traceback_holds_only_the_students_lines(grade):
    report = grade(3, CRASH, format="text").out
    assert "solution.py, line 6, in best_move" in report
    assert "solution.py, line 4, in helper\n      return statistics.mean([])" in report
    assert "statistics.py" not in report
    assert "grader" not in report


def test_a_report_fits_a_screen_however_much_goes_wrong(judge):
    suite = "from solution import f\n" + "".join(f"def test_{n}(): f({n})\n" for n in range(100))
    source = "def f(n):\n    print('x' * 500)\n    return g(n)\ndef g(n):\n    return f(n)\n"
    yaml = "examples:\n- {call: f(1), returns: 1}"
    reference = "def f(n):\n    return n\n"
    report = judge(suite, source, yaml=yaml, reference=reference, format="text", lines=True)
    lines = report.out.splitlines()
    assert len(lines) <= 45
    assert max(len(line) for line in lines[2:]) < 80


@pytest.mark.parametrize("format", ["text", "json", "html", "junit"])
def test_a_students_text_stays_text_on_a_cp1252_console(grade, format):
    env = {"PYTHONIOENCODING": "cp1252"}
    result = grade(3, HOSTILE, format=format, name="<b>✓\x1b.py", env=env, encoding="cp1252")
    assert (result.status, result.err) == (1, "")
    assert "ValueError" in result.out
    assert not set(result.out) & set("\x1b\x07\x00")
    if format in ("html", "junit"):
        assert not any(tag in result.out for tag in ("<script", "<img", "<b>"))
    if format == "junit":
        assert ElementTree.fromstring(result.out).get("errors") == "8"


def test_junit_counts_agree_with_json(json_run, junit_root):
    checks = json_run.json["checks"]
    suite = junit_root.find("testsuite")
    assert [case.get("name") for case in suite.iter("testcase")] == [
        each["name"] for each in checks
    ]
    assert int(suite.get("failures")) == sum(each["outcome"] == "failed" for each in checks) > 0


def test_junit_has_its_advice_inside_the_failing_cases(junit_root):
    assert all(each.get("message") in each.text for each in junit_root.iter("failure"))
    (feedback,) = (each.text for each in junit_root.findall(".//testcase/system-out"))
    assert "Smallest failing input" in feedback
    assert "turn-never-flips" in feedback


def test_junit_is_not_green_for_a_file_that_does_not_load(grade):
    assert ElementTree.fromstring(grade(3, "def (", format="junit").out).get("errors") == "1"


def test_html_needs_no_other_file(grade):
    page = grade(3, BEST_MOVE, format="html").out
    assert page.startswith("<!doctype html>")
    assert "10 / 10" in page
    assert not any(word in page for word in ("src=", "href=", "<script"))


@linux_only
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_in_a_terminal_respects_no_color(no_color, coloured):
    ours, theirs = os.openpty()
    env = environment(NO_COLOR=no_color, TERM="xterm")
    subprocess.run([*COMMAND, "1", WRONG], stdout=theirs, env=env, check=False)
    shown = os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)
    assert b"Score" in shown
    assert (b"\x1b[" in shown) == coloured


@pytest.mark.parametrize("format", ["text", "json", "html", "junit"])
def test_a_report_names_each_file_that_was_used(grade, tmp_path, format):
    write(tmp_path / "work/bob.py", BEST_MOVE)
    write(tmp_path / "work/cy.py", BEST_MOVE)
    result = grade(3, "from bob import best_move", name="ann.py", format=format)
    assert (result.status, "bob.py" in result.out, "cy.py" in result.out) == (0, True, False)


@pytest.mark.parametrize("count", [3, 7, 11, 301])
def test_gradescopes_checks_add_up_to_the_points(count):
    checks = [Check(str(n), "", True, Fraction(10, count), "passed") for n in range(count)]
    result = Result("a", "A", "graded", Fraction(10), (), checks=tuple(checks))
    tests = gradescope.to_data(result, "visible")["tests"]
    for key in ("score", "max_score"):
        assert sum(Fraction(str(test[key])) for test in tests) == 10
        assert all(abs(test[key] - 10 / count) < 0.0002 for test in tests)


def test_a_damaged_template_in_the_cache_is_compiled_again(grade, tmp_path):
    how = {"format": "html", "env": {"XDG_CACHE_HOME": str(tmp_path / "cache")}}
    first = grade(3, BEST_MOVE, **how)
    kept = list(tmp_path.glob("cache/plygrade/templates/*"))
    assert kept and "10 / 10" in first.out
    for path in kept:
        path.write_bytes(path.read_bytes()[:100])
    assert grade(3, BEST_MOVE, **how) == first


@pytest.mark.parametrize("cell_start", [5, None], ids=["new", "stored-by-an-earlier-release"])
def test_the_lines_around_a_suspect_are_numbered_within_its_cell(cell_start):
    context = (4, "x = 1"), (5, "def f():"), (6, "    return 0")
    suspect = Suspect("a.ipynb", 6, "cell 3, line 2", "proven", "", context, cell_start=cell_start)
    result = Result("a", "A", "graded", Fraction(10), (), suspect=suspect)
    assert findings_of(result).suspect.lines == [
        (False, "1", "def f():"),
        (True, "2", "    return 0"),
    ]


def test_a_check_waits_for_the_teacher_because_of_its_cause_and_not_its_name():
    check = Check(WAITING, WAITING, True, Fraction(10))
    result = Result("a", "A", "graded", Fraction(10), ())
    for kind, points in (("waits-for-teacher", "? / 10"), ("check-skipped", "0 / 10")):
        (row,) = findings_of(replace(result, checks=(check.lost(Cause(kind)),))).rows
        assert row.points == points
