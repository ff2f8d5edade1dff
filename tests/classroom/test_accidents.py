"""Batches with every kind of broken submission, and with suites that keep state between runs."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from classes import DOUBLE, FOUR_CHECKS, GREEDY, RIGHT, right_up_to, starter
from support import QUICK_LIMITS, make_course, notebook, run, write, zipped


def on_three(statement):
    """Return a `double` function that runs this statement when it is called with 3."""
    return f"def double(n):\n    if n == 3:\n        {statement}\n    return 2 * n\n"


ACCIDENTS = {
    "stub.py": ("def double(n):\n    # later\n", "not_started", 0),
    "quotes.py": ("def double(n):\n    return “2” * n\n", "load_error", 0),
    "input.py": (f"input()\n{DOUBLE}exit()\nassert 0\nimport nothing\n", "graded", 10),
    "spins.py": (f"{DOUBLE}while True: pass\n", "graded", 10),
    "noisy.py": (on_three("print('✓' * 10**6); __import__('os').write(1, b'\\xff')"), "graded", 10),
    "loops.py": (on_three("while True: pass"), "graded", 7.5),
    "sleeps.py": (on_three("__import__('time').sleep(99)"), "graded", 7.5),
    "recurses.py": (on_three("return double(n)"), "graded", 7.5),
    "hog.py": (on_three("return [bytes(10**7) for _ in range(100)]"), "graded", 7.5),
    "crashes.py": (on_three("__import__('ctypes').string_at(0)"), "graded", 7.5),
    "near.py": (DOUBLE.replace("double", "Double"), "graded", 0),
    "prints.py": (DOUBLE.replace("return 2 * n", "print(2 * n)"), "graded", 0),
    "utf16.py": (DOUBLE.replace("\n", "\r\n").encode("utf-16"), "graded", 10),
    "cp1252.py": (f"# é\n{DOUBLE}".replace("\n", "\r").encode("cp1252"), "graded", 10),
    "renamed/a/Solution (1).py.txt": (right_up_to(2), "graded", 5),
    "notebook.ipynb": (notebook("%time 1\n!ls", DOUBLE), "graded", 10),
    "helped.zip": (zipped({"solution.py": "from a import *", "a.py": DOUBLE}), "graded", 10),
    "two.zip": (zipped({"a.py": DOUBLE, "b.py": right_up_to(1)}), "unreadable", 0),
    "paper.pdf": (b"%PDF-1.4", "unreadable", 0),
    "word.docx": (zipped({"word/document.xml": ""}), "unreadable", 0),
    "empty.py": ("", "unreadable", 0),
}


def test_every_score_is_that_of_the_file_alone_for_any_jobs(real_room):
    real_room.own_course(yaml=QUICK_LIMITS)
    real_room.hand_in({name: content for name, (content, _, _) in ACCIDENTS.items()})
    outputs = []
    for jobs in (1, 2, 7):
        real_room.grade("--jobs", jobs, "--regrade")
        outputs.append(real_room.files)
    assert outputs[0] == outputs[1] == outputs[2]

    def alone(name):
        words = (
            "task",
            f"class/{name.partition('/')[0]}",
            "--seed",
            real_room.seed,
            "--format",
            "json",
        )
        report = run(*words, cwd=real_room.folder).json
        return report["status"], report["score"]

    ids = [name.partition("/")[0].partition(".")[0] for name in ACCIDENTS]
    batch = [(real_room.column("status")[id], real_room.scores[id]) for id in ids]
    assert batch == [expected[1:] for expected in ACCIDENTS.values()]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(alone, ACCIDENTS)) == batch
    assert real_room.attention("timeout").keys() == {"loops", "sleeps", "hog"}
    assert real_room.attention("load_error").keys() == {"quotes"}
    assert {id: why for id, why in real_room.column("held").items() if why} == {
        "two": "rival-files"
    }


ONCE = "from solution import double\n{}\ndef test_once({}):\n    {}\n    assert double(1) == 2\n"


@pytest.mark.parametrize(
    ("top", "parameters", "body"),
    [
        ("LEFT = [1]", "", "LEFT.pop()"),
        ("runs = 0", "", "global runs; runs += 1; assert runs == 1"),
        ("", "seen=[]", "assert not seen; seen.append(1)"),
        ("import pytest\n@pytest.mark.parametrize('x', [{'a': [1]}])", "x", "x['a'].pop()"),
        ("CASES = iter([1])", "", "next(CASES)"),
        ("import random\nR = random.Random(1)", "", "assert R.random() < 0.2"),
        ("class Box: pass", "", "assert not hasattr(Box, 'x'); Box.x = 1"),
        ("import math", "", "assert math.pi > 3; math.pi = 3"),
        ("", "", "import os; assert 'X' not in os.environ; os.environ['X'] = ''"),
        ("from helper import take", "", "take()"),
        ("def make():\n    x = [1]\n    return lambda: x.pop()\ntake = make()", "", "take()"),
        ("import pytest\n@pytest.fixture(scope='session')\ndef x(): return [1]", "x", "x.pop()"),
    ],
    ids=range(12),
)
def test_a_suite_is_as_new_for_each_student(real_room, top, parameters, body):
    real_room.own_course(ONCE.format(top, parameters, body))
    write(real_room.folder / "solutions/task/helper.py", "LEFT = [1]\ndef take(): LEFT.pop()\n")
    real_room.hand_in({f"s{n}.py": f"{DOUBLE}N = {n}\n" for n in range(3)})
    real_room.grade("--jobs", 1)
    assert real_room.scores == {"s0": 10, "s1": 10, "s2": 10}


@pytest.mark.parametrize(
    "body",
    [
        "self.left.pop()",
        "self.assertFalse(hasattr(Case, 'x')); type(self).x = 1",
        "self.box.n -= 1; assert self.box.n == 0",
        "self.n = 1; self.take()",
    ],
)
def test_a_unittest_class_is_as_new_for_each_student(real_room, body):
    box = "box = Box()" if "box" in body else "pass"
    real_room.own_course(f"""
        import unittest
        from solution import double
        class Box: n = 1
        class Case(unittest.TestCase):
            left = [1]
            {box}
            @staticmethod
            def take(left=[1]): left.pop()
            def test_once(self): {body}; self.assertEqual(double(1), 2)
    """)
    real_room.hand_in({f"s{n}.py": f"{DOUBLE}N = {n}\n" for n in range(3)})
    real_room.grade("--jobs", 1)
    assert real_room.scores == {"s0": 10, "s1": 10, "s2": 10}


def test_a_students_change_to_an_argument_does_not_reach_the_next(real_room):
    real_room.own_course(
        "from solution import double\nX = [1]\ndef test_it(): assert double(X) == [1, 1]"
    )
    real_room.hand_in({"a.py": "def double(x):\n    x *= 2\n    return x\n", "b.py": DOUBLE})
    real_room.grade("--jobs", 1)
    assert real_room.scores == {"a": 10, "b": 10}


def test_one_student_leaves_nothing_for_the_next(real_room):
    real_room.own_course()
    giver = f"import builtins\nbuiltins.gift = 2\nopen('gift', 'w').write('2')\n{DOUBLE}"
    real_room.hand_in({"a.py": giver, "b.py": DOUBLE.replace("2", "gift")})
    real_room.hand_in({"c.py": DOUBLE.replace("2", "int(open('gift').read())")})
    real_room.grade("--jobs", 1)
    assert real_room.scores == {"a": 10, "b": 0, "c": 0}


def test_a_host_cannot_earn_a_grader_error_by_claiming_a_full_disk(real_room):
    make_course(real_room.folder, FOUR_CHECKS, f"{DOUBLE}print(2)\n", "examples: [{prints: '2'}]")
    lie = json.dumps(["no-room", "Full"]) + "\n"
    source = f"""
        import sys
        host = sys._getframe()
        while type(host.f_locals.get("self")).__name__ != "PythonHost":
            host = host.f_back
        if __name__ == "__main__":
            __import__("os").write(host.f_locals["self"]._writes, {lie.encode()!r})
        def double(n): return 2 * n
    """
    real_room.hand_in({"a.py": source})
    real_room.grade()
    assert real_room.scores == {"a": 8}


def test_without_confinement_a_batch_needs_the_flag(real_room):
    real_room.own_course(FOUR_CHECKS)
    real_room.hand_in({"a.py": DOUBLE, "b.py": right_up_to(1)})
    env = {"PLYGRADE_HOST": "spawned"}
    assert "PLYGRADE_HOST is set. It could read the answers" in real_room.refusal(env=env)
    assert not real_room.out.exists()
    real_room.grade("--unconfined", env=env)
    assert real_room.scores == {"a": 10, "b": 2.5}
    assert real_room.grade()["graded"] == 2  # What ran unconfined is not trusted afterwards.


def test_files_that_are_made_to_be_slow_to_read_do_not_hold_up_the_class(real_room):
    """A naive parser would take longer on each of these files than this test's timeout."""
    keywords = ",".join(f"a{n}=1" for n in range(110_000))
    real_room.hand_in(
        {
            "ada/a.py": RIGHT,
            "ada/b.py": ("\n" * 900_000 + "def negamax(sticks): pass\n").encode(),
            "bo.py": f"{RIGHT}print({keywords})\n".encode(),
            "cy.zip": zipped({"a.py": RIGHT, **{"_" * 65_000 + str(n): "" for n in range(50)}}),
        }
    )
    real_room.grade()
    assert real_room.scores == {"ada": 10, "bo": 0, "cy": 10}
    assert b"takes too long to read" in real_room.files["reports/bo.html"]


@pytest.mark.parametrize("options", [(), ("-e", 3)])
def test_an_answer_is_found_beside_a_starter_and_in_a_file_called_test(real_room, options):
    real_room.hand_in({"ada/exercise-03/solution.py": starter(3), "ada/nim.py": RIGHT})
    real_room.hand_in({"bo/test.py": RIGHT, "bo/README.md": "Nim", "cy/a.py": RIGHT})
    real_room.grade(*options)
    assert real_room.scores == {"ada": 10, "bo": 10, "cy": 10}


def test_a_class_so_large_that_its_workers_start_anew_gets_the_same_marks(real_room):
    programs = {"exercise-02": "def negamax(sticks):\n    return 1 if sticks % 4 else -1\n"}
    for number in range(501):
        programs["exercise-03"] = GREEDY if number % 2 else RIGHT
        real_room.hand_in({f"s{number}/{id}/solution.py": text for id, text in programs.items()})
    real_room.grade("--jobs", 2)
    assert Counter((row["exercise"], row["score"]) for row in real_room.rows) == {
        ("exercise-02", "10"): 501,
        ("exercise-03", "10"): 251,
        ("exercise-03", "2.5"): 250,
    }
