"""Small assignments for other grading tools. Each is a dict of a teacher's files."""

import json

COINS = """
    def change(cents):
        if cents < 0:
            raise ValueError
        return cents // 25
    if __name__ == "__main__":
        print("Quarters:", change(int(input("Cents: "))))
"""
CHECK50 = {
    "coins.py": COINS,
    "checks/.cs50.yml": 'check50:\n  files: &files\n    - !require "coins.py"\n',
    "checks/data/amount.txt": "80",
    "checks/notes.txt": "Nothing names this file.",
    "checks/__init__.py": '''
        import check50
        import check50.py

        @check50.check()
        def imports():
            """coins.py imports"""
            check50.py.import_("coins.py")
            return 3

        @check50.check(imports)
        def test_quarters(expected):
            """counts "quarters" only"""
            check50.include("data")
            actual = check50.py.import_("coins.py").change(int(open("data/amount.txt").read()))
            if actual != expected:
                raise check50.Mismatch(expected, actual)

        @check50.check(test_quarters, timeout=90)
        def test_script():
            check50.run("python3 coins.py").stdin("250").stdout(10).exit(0)

        @check50.check(imports)
        @check50.hidden("no")
        def test_negative():
            try:
                check50.py.import_("coins.py").change(-4321)
            except ValueError:
                return
            raise check50.Failure("no error")
    ''',
}


def question(points, *suites):
    """Return the text of an okpy test file, with each suite on a line of its own."""
    lines = "".join(f"  {suite!r},\n" for suite in suites)
    return f"test = {{'name': 'Halves', 'points': {points}, 'suites': [\n{lines}]}}\n"


def suite(*codes, **more):
    return {"type": "doctest", "cases": [{"code": code} for code in codes], **more}


LAB = '''
    from operator import neg
    def twice(n):
        """Double it.

        >>> twice(neg(2))
        -4
        """
        return 2 * n
    def half(n):
        return 1 / (2 / n)
    def style_check():
        """
        >>> twice.__code__.co_argcount
        1
        """
'''
SETUP = ">>> from lab01 import half\n>>> from tests.numbers import EIGHT"
OK_CONFIG = {
    "src": ["lab01.py"],
    "tests": {"lab*.py": "doctest", "tests/*.py": "ok_test"},
    "default_tests": ["twice", "style_check", "halves", "quiz"],
}
OKPY = {
    "lab01.py": LAB,
    "lab01.ok": json.dumps(OK_CONFIG, indent=1),
    "tests/__init__.py": "",
    "tests/numbers.py": "EIGHT = 8",
    "tests/halves.py": question(
        3,
        suite(">>> half(EIGHT)\n4.0", setup=SETUP),
        suite(">>> half(0)\nZeroDivisionError", setup=SETUP),
        suite(">>> 1\n2", scored=False),
    ),
    "tests/quiz.py": question(
        0, {"type": "wwpp", "cases": [{"code": ">>> 1\nab", "locked": True}]}
    ),
}
DATA8 = {
    "hw01.py": "seconds = 60 * 60\nminutes = 24 * 60",
    "tests/q1.py": question(2, suite(">>> seconds\n3600")),
    "tests/q2.py": question(0.5, suite(">>> minutes > 1000\nTrue")),
}

TMC = {
    "src/greeting.py": "def greet(name): print('Hi', name)\ndef size(name): return len(name)",
    "tmc/__init__.py": "def points(*names):\n    return lambda marked: marked",
    "tmc/utils.py": """
        import importlib, sys
        def load(module, name):
            return getattr(importlib.import_module(module), name)
        def get_stdout():
            return sys.stdout.getvalue().strip()
    """,
    "test/test_greeting.py": """
        import unittest
        from tmc import points
        from tmc.utils import get_stdout, load
        exercise = "src.greeting"

        @points("1.greet")
        class GreetTest(unittest.TestCase):
            def test_1_ann(self):
                load(exercise, "greet")("Ann")
                self.assertEqual(get_stdout(), "Hi Ann")
            def test_2_bo(self):
                load(exercise, "greet")("Bo")
                self.assertEqual(get_stdout(), "Hi Bo")

        class SizeTest(unittest.TestCase):
            @points("1.size")
            def test_size(self):
                self.assertEqual(load(exercise, "size")("Ann"), 3)
    """,
}

CS188 = {
    "search.py": "def first(items):\n    return items[0]\ndef last(items):\n    return items[-1]",
    "searchAgents.py": """
        import util
        class Greedy:
            def __call__(self, items):
                return max(items)
    """,
    "util.py": "import inspect\ndef caller():\n    return inspect.stack()[1]",
    "projectParams.py": """
        STUDENT_CODE_DEFAULT = "searchAgents.py,search.py"
        PROJECT_TEST_CLASSES = "cases.py"
    """,
    "cases.py": """
        import search, searchAgents
        def passes(line):
            name, answer = line.split()
            solver = getattr(search, name, None) or getattr(searchAgents, name)()
            try:
                return solver([1, 3, 2]) == int(answer)
            except NotImplementedError:
                return False
    """,
    "grading.py": """
        import cases
        class Grades:
            def __init__(self, questions):
                self.questions, self.points, self.maxes = questions, {}, {}
            def grade(self):
                for name in self.questions:
                    lines = open(f"test_cases/{name}/all.test").read().splitlines()
                    self.points[name] = 2 * sum(map(cases.passes, lines))
                    self.maxes[name] = 2 * len(lines)
    """,
    "autograder.py": """
        import sys, grading
        name = sys.argv[sys.argv.index("--question") + 1]
        grading.Grades(["q1", "q2"] if name == "q2" else [name]).grade()
    """,
    "test_cases/CONFIG": 'order: "q1 q2"',
    "test_cases/q1/CONFIG": 'max_points: "4"',
    "test_cases/q1/all.test": "first 1\nlast 2",
    "test_cases/q2/CONFIG": 'max_points: "2"\ndepends: "q1"',
    "test_cases/q2/all.test": "Greedy 3",
    "test_cases/extra/CONFIG": 'max_points: "9"',
}

MARKER = {
    "shapes.py": "def area(n):\n    return n * n\ndef perimeter(n):\n    return 4 * n",
    "starter/shapes.py": "def area(n):\n    pass\ndef perimeter(n):\n    pass",
    "marker.py": """
        import sys, shapes
        answers = {"area": {2: 4, 3: 9, 4: 16}, "perimeter": {2: 8}}[sys.argv[1]]
        right = sum(getattr(shapes, sys.argv[1])(n) == answers[n] for n in answers)
        print(f"Score: {right}/{len(answers)}")
    """,
}
