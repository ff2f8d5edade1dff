"""`grade new` turns the sample, or a teacher's own files, into an exercise that verifies."""

import json
import re

import jsonschema
import pytest
import yaml
from support import ROOT, run, write

from grader.course.schema import schema_text

SOLUTION = '''
    """The teacher's notes: 60 is the trick."""
    import functools
    from datetime import timedelta
    from units import HOUR
    DAY = 24 * HOUR
    class BadTime(ValueError):
        pass
    def _wrap(minutes):
        return minutes % DAY
    class Clock:
        """A time of day."""
        def __init__(self, minutes: int = 0):
            if minutes < 0:
                raise BadTime("negative")
            self.minutes = _wrap(minutes)
        def __eq__(self, other):
            return self.minutes == other.minutes
        def _secret(self):
            return 1
    @functools.cache
    def later(minutes: int) -> timedelta:
        return timedelta(minutes=minutes + 60)
'''
TESTS = """
    import json, unittest
    from cases import WRAPS
    from clock import DAY, BadTime, Clock, later
    class ClockTest(unittest.TestCase):
        def test_wraps(self):
            self.assertEqual(Clock(WRAPS), Clock(1))
        def test_day(self):
            self.assertEqual(DAY, json.load(open("day.json")))
        def test_negative(self):
            self.assertRaises(BadTime, Clock, -1)
        def test_later(self):
            self.assertEqual(later(0).seconds, 3600)
"""


@pytest.fixture
def own(tmp_path):
    files = {"example.py": SOLUTION, "clock_test.py": TESTS, "cases.py": "WRAPS = 1441"}
    files |= {"units.py": "HOUR = 60", "day.json": "1440", "clock.py": "", "grades.csv": "private"}
    for name, text in files.items():
        write(tmp_path / "own" / name, text)
    return tmp_path / "own"


def new(folder, tests="clock_test.py", solution="example.py", id="clock"):
    return run(
        "new", id, "--tests", tests, "--solution", solution, "--course", "../course", cwd=folder
    )


def test_the_sample_verifies_and_is_never_written_over(tmp_path):
    assert run("new", "vowels", cwd=tmp_path).status == 0
    verified = run("verify", cwd=tmp_path)
    assert (verified.status, "wrong programs: 1" in verified.out) == (0, True)
    assert run("vowels", "--format", "json", cwd=tmp_path).json["status"] == "not_started"
    mine = write(tmp_path / "solutions/vowels/solution.py", "mine")
    assert run("new", "Vowels", cwd=tmp_path / "solutions").status == 2
    assert mine.read_text() == "mine"
    assert (tmp_path / "exercise.schema.json").read_text() == schema_text()


def test_existing_files_become_an_exercise(own):
    made, course = new(own), own.parent / "course"
    assert "The solution passes 4 of 4 checks" in made.words
    assert "The time limit is 2 s of CPU for each check" in made.words
    assert made.err.startswith("Running the tests on the solution...\n")
    assert run("verify", "--seeds", 1, "--course", course).status == 0
    assert (course / "solutions/clock/test_clock.py").read_bytes() == (
        own / "clock_test.py"
    ).read_bytes()
    assert sorted(path.name for path in (course / "exercises/clock").iterdir()) == [
        *("clock.py", "exercise.yaml", "units.py")
    ]
    assert not list(course.rglob("grades.csv"))
    starter = (course / "exercises/clock/clock.py").read_text()
    for kept in (
        "class BadTime(ValueError)",
        "(self, minutes: int",
        "A time of day",
        "import timedelta",
        "DAY = ...",
    ):
        assert kept in starter
    assert not re.search("60|24|_wrap|_secret|cache|HOUR|negative", starter)


def test_a_starter_that_would_earn_points_keeps_less_of_the_solution(tmp_path):
    write(tmp_path / "own/t.py", "from kinds import Kind\ndef test_it(): assert Kind.A.value == 1")
    write(tmp_path / "own/s.py", "from enum import Enum\nclass Kind(Enum):\n    A = 1")
    assert new(tmp_path / "own", "t.py", "s.py").status == 0
    assert run("verify", "--seeds", 1, "--course", tmp_path / "course").status == 0


def test_a_slow_solution_gets_longer_limits(tmp_path):
    write(tmp_path / "own/t.py", "import solution\ndef test_it(): assert solution.f() == 'done'")
    # Without operators and numbers it has no mutants, each of which would take half a second too.
    solution = """
        from operator import add, lt
        from time import process_time
        def f():
            end = add(process_time(), float("0.5"))
            while lt(process_time(), end):
                pass
            return "done"
    """
    write(tmp_path / "own/s.py", solution)
    new(tmp_path / "own", "t.py", "s.py")
    spec = yaml.safe_load((tmp_path / "course/exercises/clock/exercise.yaml").read_text())
    assert spec["limits"]["cpu_seconds"] >= 4


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tests": "example.py", "solution": "clock_test.py"}, "swapped"),
        ({"tests": "absent.py"}, "absent.py: cannot be read"),
        ({"solution": "broken.py"}, "broken.py:2: Python cannot read this"),
        ({"tests": "dotted.py"}, "as src/clock.py. Separate isolation works only for a plain"),
        ({"tests": "alone.py"}, "imports nothing"),
        ({"id": "../up"}, "cannot be an id"),
        ({"id": "list"}, "is a command"),
    ],
)
def test_a_wrong_call_writes_nothing(own, changes, words):
    write(own / "broken.py", "\ndef f(:")
    write(own / "dotted.py", "from src.clock import Clock\ndef test_it(): pass")
    write(own / "alone.py", "import math\ndef test_it(): pass")
    result = new(own, **changes)
    assert (result.status, (own.parent / "course").exists()) == (2, False)
    assert words in result.err


@pytest.mark.parametrize(
    ("solution", "test", "words"),
    [
        ("return 1", "def test_it(sample): assert f() == 1", "fixture 'sample' not found"),
        ("return 1", "def test_it(): assert f() == 2", "test_t.py:2: def test_it(): assert f()"),
        ("return len('a')", "def test_it(): assert f()", "wrong answers of the right type"),
        ("return 1", "def test_it(): assert f() == 1\ndef test_free(): pass", 'passes "free"'),
        (
            "return list(range(2_000_000))",
            "def test_it(): assert f()[-1] == 1_999_999",
            "run this again with --isolation shared",
        ),
    ],
    ids=["missing-fixture", "wrong-test", "weak-suite", "free-points", "huge-answer"],
)
def test_an_exercise_that_would_not_verify_is_refused_with_the_cause(
    tmp_path, solution, test, words
):
    write(tmp_path / "own/s.py", f"def f(): {solution}")
    write(tmp_path / "own/t.py", f"import s; f = lambda: s.f()\n{test}")
    result = new(tmp_path / "own", "t.py", "s.py")
    assert (result.status, (tmp_path / "course").exists()) == (2, False)
    assert words in result.words
    assert ("--isolation shared" in result.err) == ("--isolation shared" in words)
    assert "plygrade-" not in result.err and "gave an answer" not in result.err


def test_the_schema_takes_the_built_in_course_and_rejects_mistakes():
    schema = json.loads(run("export", "schema").out)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in ROOT.glob("exercises/*/exercise.yaml"):
        validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    assert validator.is_valid({"title": "T", "rules": {"may_not_call": "sorted"}, "hints": None})
    mistakes = [
        {"point": 1},
        {"points": "ten"},
        {"rules": [{"must_use": "magic"}]},
        {"limits": {"cpu": 1}},
    ]
    assert not any(validator.is_valid({"title": "T", **mistake}) for mistake in mistakes)
    assert not validator.is_valid({})


def test_every_key_is_in_the_reference():
    keys = set(re.findall(r'"(\w+)": \{\n\s+"description"', schema_text()))
    docs = "".join(
        (ROOT / "docs/reference" / name).read_text("utf-8")
        for name in ("exercises.md", "lessons.md")
    )
    assert len(keys) > 30
    assert {key for key in keys if f"`{key}`" not in docs} == set()
