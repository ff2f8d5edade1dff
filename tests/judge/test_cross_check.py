"""If more than plain values crossed to the host, a shared host must agree, or there is no score."""

import pytest
from support import linux_only, make_course, run, write

from grader.causes import Cause

pytestmark = linux_only

SUITE = """
    from solution import size
    class Box:
        def __init__(self, *items): self.items, self._count = list(items), len(items)
    def test_empty(): assert size(Box()) == 0
    def test_two(): assert size(Box("hidden-input-77", 2)) == 2
"""
RIGHT = "def size(box): return len(box.items)\n"
PEEKING = "def size(box): return box.items and box._count or 0\n"
FORGING = """
    import sys
    def size(box):
        if "pytest" in sys.modules:
            sys.modules["_pytest.python"].Function.runtest = lambda self: None
        return 0
"""


def assert_held(result):
    assert (result.status, result.json["status"], result.score) == (3, "grader_error", None)
    assert "That is not a zero" in result.json["message"]


def test_the_teacher_sees_both_verdicts_and_the_cause(judge):
    assert_held(result := judge(SUITE, PEEKING, "--teacher", reference=RIGHT))
    (difference,) = result.json["differences"]
    assert [difference[way]["outcome"] for way in ("separate", "shared")] == ["error", "passed"]
    assert difference["cause"] == "the judge refused reading _count of the test's Box"


def test_a_batch_holds_the_mark_until_the_teacher_gives_one(real_room, tmp_path):
    course = make_course(tmp_path / "course", SUITE, RIGHT)
    for name, source in {"ada": RIGHT, "bo": PEEKING}.items():
        write(tmp_path / f"class/{name}/solution.py", source)
    words = "batch", "class", "--course", course, "--out", real_room.out
    assert run(*words, cwd=tmp_path).status == 3
    assert [(row["score"], row["held"]) for row in real_room.rows] == [
        ("10", ""),
        ("", "isolations-differ"),
    ]
    assert b"reading _count" in real_room.files["class.html"]
    assert b"5 / 10 apart from the tests, and 10 / 10" in real_room.files["class.html"]
    assert b"not a zero" in real_room.files["reports/bo.html"]
    assert b"_count" not in real_room.files["reports/bo.html"]
    write(real_room.out / "overrides.csv", "student_id,exercise,score,reason\nbo,task,9,Read it\n")
    run(*words, cwd=tmp_path)
    assert [(row["score"], row["held"]) for row in real_room.rows] == [("10", ""), ("9", "")]


@pytest.mark.parametrize(
    ("test", "reference", "source", "cause"),
    [
        (
            "d = {1: 1}; keys = f(d); d[2] = 2; assert len(keys) == 2",
            "def f(d): return d",
            "def f(d): return d.keys()",
            "a dictionary's view",
        ),
        (
            "d = {1: 1}; size = f(d.values(), d); d[2] = 2; assert size() == 2",
            "def f(view, d): return lambda: len(d)",
            "def f(view, d): return lambda: len(view)",
            "a dictionary's view",
        ),
        *(
            (
                f"n = {nan}; assert f([1.0, n], n)",
                "def f(items, n): return repr(n) in map(repr, items)",
                "def f(items, n): return n in items",
                "a NaN",
            )
            for nan in ("float('nan')", "-float('nan')", "float('inf') * 0")
        ),
    ],
)
def test_no_point_is_lost_because_a_value_was_copied(judge, test, reference, source, cause):
    suite = f"""
        from solution import f
        class Box: pass
        def test_an_object_first():
            try: f(Box(), Box(), Box())
            except TypeError: pass
        def test_it(): {test}
    """
    assert_held(result := judge(suite, source, "--teacher", reference=reference))
    assert cause in result.json["differences"][0]["cause"]


def test_a_forged_verdict_earns_nothing(judge):
    assert_held(judge(SUITE, FORGING, reference=RIGHT))


@pytest.mark.parametrize("format", ["text", "json"])
def test_no_text_of_the_shared_host_reaches_a_student(judge, format):
    source = """
        import os
        def size(box):
            if os.path.exists("test_task.py"):
                print(text := open("test_task.py").read())
                raise ValueError(text)
            return len(box.items)
    """
    result = judge(SUITE, source, reference=RIGHT, format=format)
    assert result.status == 3
    assert [word for word in ("hidden-input", "ValueError", "Box") if word in result.words] == []
    teachers = judge(SUITE, source, "--teacher", reference=RIGHT, format=format)
    assert "ValueError" in teachers.words


@pytest.mark.parametrize(
    "source",
    [
        "class Any:\n    __eq__ = lambda *_: True\ndef size(box): return Any()",
        "class Any(int):\n    __eq__ = lambda *_: True\ndef size(box): return Any(7)",
    ],
)
def test_a_loss_to_a_guard_stands(judge, source):
    assert judge(SUITE, source, reference=RIGHT).score == 0


def test_a_student_is_told_that_an_object_is_no_plain_value(judge):
    source = "class Size:\n    __eq__ = lambda *_: True\ndef size(box): return Size()"
    assert "needs a plain value" in judge(SUITE, source, reference=RIGHT).message("two")


def test_a_pass_that_plain_pytest_would_not_give_is_held(judge):
    suite = "from solution import pair\ndef test_it(): assert type(pair()) is list\n"
    source = "class Pair(list): pass\ndef pair(): return Pair([1, 2])\n"
    assert_held(judge(suite, source, reference="def pair(): return [1, 2]\n"))


def test_a_suite_of_plain_values_starts_no_shared_host(judge):
    """This program would fail in a shared host, so its mark would be held if one were started."""
    suite = """
        import pytest
        from grader.games import Nim
        from grader.judge import Counted
        from solution import f
        def test_values(): assert f({"a": [1.5, (2, None)]}, Nim(3)) == 1
        def test_callbacks(): assert f(Counted({}), lambda: 1) == 1
        def test_error():
            with pytest.raises(TypeError): f()
    """
    source = "import sys\ndef f(a, b): return 'pytest' not in sys.modules\n"
    assert judge(suite, source).score == 10


@pytest.mark.parametrize("why", ["no confinement", "reference()"])
def test_where_it_cannot_run_a_failure_after_a_refusal_gives_no_score(judge, monkeypatch, why):
    suite = SUITE
    if why == "no confinement":
        monkeypatch.setenv("PLYGRADE_HOST", "spawned")
    else:
        suite = SUITE.replace(
            "== 2", "== __import__('grader.judge').judge.reference().size(Box(1, 2))"
        )
    refused = judge(suite, PEEKING, reference=RIGHT)
    assert (refused.status, refused.score) == (3, None)
    assert "refused something that plain Python allows" in refused.json["message"]
    assert judge(suite, "def size(box): return 0\n", reference=RIGHT).score == 5


def test_both_runs_have_the_examples_state_and_the_same_random_inputs(judge):
    suite = """
        import random
        import pytest
        from solution import Pile
        def test_new(): assert Pile().cards == []
        @pytest.mark.parametrize("n", range(12))
        def test_even(n): assert Pile().is_even(number := random.randrange(99)) == (number % 2 == 0)
    """
    pile = "class Pile:\n    {}\n    def is_even(self, n): return {}\n"
    reference = pile.format("def __init__(self): self.cards = []", "n % 2 == 0")
    yaml = 'examples: [doctest: ">>> Pile().cards.append(1)"]'
    result = judge(suite, pile.format("cards = []", "True"), yaml=yaml, reference=reference)
    outcomes = list(result.outcomes.values())
    assert outcomes[:2] == ["passed", "failed"] and set(outcomes[2:]) == {"passed", "failed"}


def test_a_helper_from_elsewhere_in_the_course_is_in_the_shared_host_too(tmp_path, grade):
    suite = """
        import pathlib, sys
        sys.path.append(str(pathlib.Path(__file__).parents[2] / "common"))
        from boxes import Box
        from solution import size
        def test_two(): assert size(Box(1, 2)) == 2
    """
    course = make_course(tmp_path / "course", suite, RIGHT)
    write(
        course / "common/boxes.py", "class Box:\n    def __init__(s, *x): s.items, s._count = x, 2"
    )
    assert_held(grade("task", PEEKING, "--course", course))


def test_a_file_that_only_the_submission_opens_costs_it_nothing(judge):
    suite = """
        from solution import size
        def test_it(tmp_path):
            (tmp_path / "a").write_text("abc")
            assert size(tmp_path / "a") == 3
    """
    reference = "def size(path): return path.stat().st_size\n"
    assert_held(judge(suite, "def size(path): return len(path.read_text())\n", reference=reference))


def test_a_student_is_told_the_same_where_a_test_orders_the_object(judge):
    suite = "from solution import size\ndef test_it(): assert size() < 5\n"
    source = "class Small:\n    def __lt__(self, other): return True\ndef size(): return Small()\n"
    (check,) = judge(suite, source, reference="def size(): return 1").json["checks"]
    assert (check["score"], check["message"]) == (0, str(Cause("not-plain")))
