"""What a student, and the teacher, are told about each way of failing a hidden check."""

import pytest
from support import as_author, make_course, write

SUITE = """
    import pytest, solution
    from grader.judge import Counted
    from solution import Point, do, show
    def test_right(): assert do("one") == 1
    def test_wrong(): assert do("one") == 2, "Said."
    def test_none(): assert do("none") + 1
    def test_prints(): assert do("prints") == 1
    def test_no_value_is_due(): assert show() == 1
    def test_raises(): do("raises")
    def test_in_a_helper(): do("helper")
    def test_recursion(): do("recursion")
    def test_unusable(): do("one")[0]
    def test_exits(): do("exits")
    def test_swallowed():
        try: do("exits")
        except BaseException: pass
    def test_missing(): assert solution.LIMIT == 3
    def test_raises_first(): assert do("raises") == solution.LIMIT
    def test_not_imported(): assert do("one") == 2, "OTHER"
    def test_equal(): assert Point() == 1
    def test_ordered(): assert Point() < Point()
    def test_work():
        do("reads", counted := Counted({1: 1, 2: 2}))
        counted.at_most(leaves=1)
    def test_skips(): pytest.skip()
    def test_faulty(): 1 / 0
    def test_false(): assert False
    def test_ends_the_run(): pytest.exit("")
    @pytest.fixture
    def bad_start(): assert False, "secret"
    def test_setup(bad_start): pass
    @pytest.fixture
    def ending(request):
        yield
        raise request.param
    @pytest.mark.parametrize("ending", [OSError(), AssertionError()], indirect=True)
    def test_teardown(ending): assert do("one") == 1
"""
REFERENCE = "LIMIT = OTHER = 3\nclass Point: pass\ndef do(what): return 1\ndef show(): print(1)\n"
SOURCE = """\
import os, helper
class Point:
    def __lt__(self, other): return True
def show(): len("")
def do(what, counted=None):
    if what == "prints": print(1)
    if what == "raises": undefined
    if what == "helper": helper.fail()
    if what == "recursion":
        len(str([what]))
        do(what)
    if what == "exits": os._exit(0)
    if what == "reads": counted(1), counted(2)
    if what == "one": return 1
"""
WRONG, ENDED = "Your code gave a wrong answer.", "Your code ended the Python process"
VERDICTS = {
    "right": ("passed", ""),
    "wrong": ("failed", WRONG),
    "none": ("failed", "Your code returned None."),
    "prints": ("failed", "Your code prints its answer"),
    "no value is due": ("failed", WRONG),
    "raises": ("error", "Your code raised NameError at line 7. Check the spelling"),
    "in a helper": ("error", "Your code raised KeyError at line 1 of helper.py."),
    "recursion": ("error", "Your code raised RecursionError at line 11. The recursion never"),
    "unusable": ("failed", "Your code gave an answer that the check could not use (TypeError)."),
    "exits": ("error", ENDED),
    "swallowed": ("error", ENDED),
    "missing": ("error", "Your code does not define LIMIT."),
    "raises first": ("error", "Your code raised NameError"),
    "not imported": ("failed", WRONG),
    "equal": ("failed", WRONG),
    "ordered": ("passed", ""),
    "work": ("failed", "The answer is right, but you read 2 leaves"),
    "skips": ("skipped", "This check skipped itself"),
    "faulty": ("error", "This check itself failed (ZeroDivisionError)"),
    "false": ("failed", WRONG),
    "ends the run": ("error", "This check itself failed (Exit)"),
    "setup": ("error", "This check itself failed (AssertionError)"),
    "teardown (case 1)": ("passed", ""),
    "teardown (case 2)": ("failed", WRONG),
}


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    top = tmp_path_factory.mktemp("verdicts")
    course = make_course(top / "course", SUITE, REFERENCE)
    write(top / "helper.py", "def fail(): raise KeyError(5)\n")
    report = as_author(course, write(top / "a.py", SOURCE))
    return {check["name"]: check for check in report.json["checks"]}


def test_each_failure_has_its_outcome_and_cause(checks):
    found = {
        name: (check["outcome"], check["message"][: len(VERDICTS[name][1])])
        for name, check in checks.items()
    }
    assert found == VERDICTS
    assert "secret" not in checks["setup"]["message"]


def test_the_teacher_sees_the_assertion(checks):
    assert checks["wrong"]["assertion"] == (
        'test_task.py:6: def test_wrong(): assert do("one") == 2, "Said."\nAssertionError: Said.'
    )
    assert checks["exits"]["assertion"] == 'test_task.py:14: def test_exits(): do("exits")'
    assert checks["equal"]["assertion"].endswith("plain value here: compare its attributes.)")


def test_the_teacher_sees_the_last_call(checks):
    attempts = {name: check.get("attempt") or {} for name, check in checks.items()}
    told = [attempts[name].get("actual") for name in ("wrong", "in a helper", "exits", "false")]
    assert told == ["1", "raised KeyError: 5", "no answer", None]
    assert [step["place"] for step in attempts["in a helper"]["traceback"]] == ["line 8", "line 1"]
    assert (attempts["prints"]["call"], attempts["prints"]["printed"]) == ("do('prints')", "1\n")


def test_skipped_statements_are_listed_in_order_and_no_more_than_eight(judge):
    faults = "input()\nexit()\nraise ValueError('a.\\nb')\nwhile True: pass\n" + "1 / 0\n" * 4
    suite = "from solution import f\ndef test_it(): assert f()\n"
    right = "def f(): return 1\n"
    source, yaml = faults + right, "limits: {cpu_seconds: 0.1}"
    warnings = judge(suite, source, yaml=yaml, reference=right).json["warnings"]
    assert [each.partition("solution.py, ")[2] for each in warnings[:4]] == [
        "line 1: skipped, because it calls input(), and nobody types during grading.",
        "line 2: skipped, because it exits the program.",
        "line 3: skipped, because it raised ValueError: a.",
        "line 4: skipped, because it was still running after 0.1 s of CPU time.",
    ]
    assert "line 8:" in warnings[-1]
    more = judge(suite, source + "1 / 0\n", yaml=yaml, reference=right).json["warnings"]
    assert more == [*warnings, "More statements outside the functions were skipped."]
