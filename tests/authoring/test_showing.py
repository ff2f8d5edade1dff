"""`grade new --show` gives students some tests, and changes no score."""

import ast
import sys
from textwrap import dedent

import pexpect
import pytest
from support import COMMAND, environment, run, write

from grader.authoring.creating.showing import show_tests
from grader.authoring.creating.student_copies import make_copies
from grader.course.naming_tests import find_tests
from grader.errors import UsageError
from grader.host.listed_test import ListedTest

SOLUTION = """\
def tally(word):
    counts = dict()
    for letter in word:
        counts[letter] = len(word.split(letter)[1:])
    return counts


class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        print("pushing")
        self.items.append(item)

    def pop(self):
        return self.items.pop()
"""
TESTS = '''
    """SECRET: the last word has capitals."""
    import unittest, pytest
    from tally import Stack, tally
    @pytest.mark.weight(4)
    @pytest.mark.parametrize("word, size", [("SECRET", 5), ("ab", 2)])
    def test_size(word, size):
        assert len(tally(word)) == size
    class TallyTest(unittest.TestCase):
        def test_words(self):
            for word in ("a", "aa"):
                self.assertEqual(tally(word), {"a": len(word)})
        def test_other_letter(self):
            self.assertEqual(tally("SECRET"[0]), {"S": 1})
        def test_pop(self):
            stack = Stack()
            stack.push(1)
            stack.push(2)
            self.assertEqual(stack.pop(), 2)
'''
NEW = ("new", "tally", "--tests", "tally_test.py", "--solution", "tally.py", "--course", "../c")
REMEMBERS = SOLUTION.replace("(word):\n    counts = dict()", "(word, counts={}):")


def teachers_folder(top):
    write(top / "own/tally.py", SOLUTION)
    write(top / "own/tally_test.py", TESTS)
    return top / "own"


@pytest.fixture(scope="module", params=["separate", "shared"])
def top(request, tmp_path_factory):
    """Return a folder with a course `c` that shows three tests, and its handout `h`."""
    top = tmp_path_factory.mktemp("shown")
    names = ("test_size[ab-2]", "TallyTest.test_words", "tally_test.py::test_pop")
    options = [word for name in names for word in ("--show", name)]
    made = run(*NEW, *options, "--isolation", request.param, cwd=teachers_folder(top))
    assert "Students see 3 of 5 tests" in made.words
    assert run("handout", top / "h", "--course", top / "c").status == 0
    return top


def test_a_handout_has_nothing_of_the_hidden_tests(top):
    text = "".join(path.read_text() for path in (top / "h/exercises").rglob("*.*"))
    assert "def test_words" in text
    assert "SECRET" not in text and "other_letter" not in text and "other letter" not in text


def test_a_student_gets_the_failing_input_and_the_line(top):
    write(top / "h/exercises/tally/tally.py", SOLUTION.replace("[1:]", "[2:]"))
    report = run("tally", cwd=top / "h", lines=True)
    assert "Score so far: 4 / 10" in report.words
    assert "last call): tally('a') actual {'a': 0}" in report.words
    assert "Look at line 4" in report.words


def test_a_student_steps_through_a_failing_test_of_a_class(top):
    write(top / "h/exercises/tally/tally.py", SOLUTION.replace("items.pop()", "items.pop(0)"))
    traced = run("trace", "tally", "--no-lines", cwd=top / "h")
    assert "Tracing the test test_pop" in traced.out
    assert "push(2)\n│ printed: pushing" in traced.out and "pop() -> 1" in traced.out
    assert "1 != 2" in traced.out


def test_a_shown_test_still_runs_at_its_place_in_the_hidden_suite(top):
    """This program fails a test only after earlier ones, and remembers the hidden inputs."""
    file = write(top / "work/tally.py", REMEMBERS)
    report = run("tally", file, "--course", top / "c", "--format", "json")
    shown = {each["name"]: each["outcome"] for each in report.json["checks"] if not each["hidden"]}
    assert shown == {"size (case 2)": "failed", "words": "failed", "pop": "passed"}
    assert (report.score, report.json["max_score"]) == (4, 10)
    assert "'E'" not in report.out


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a terminal")
def test_a_terminal_offers_the_tests_and_an_outdated_copy_is_not_handed_out(tmp_path):
    words = [*COMMAND[1:], *NEW]
    terminal = pexpect.spawn(COMMAND[0], words, cwd=teachers_folder(tmp_path), env=environment())
    terminal.expect_exact("1  test_size (2 cases)")
    replies = {"9": "Choose from 1 to 4", "test_pip": '"test_pop"?', "3": "see 1 of 5"}
    for answer, reply in replies.items():
        terminal.expect_exact("Enter for none")
        terminal.sendline(answer)
        terminal.expect_exact(reply)
    terminal.read()
    assert terminal.wait() == 0
    copy = (tmp_path / "c/exercises/tally/test_tally.py").read_text()
    assert (copy.count("def test"), "def test_pop" in copy) == (1, True)

    suite = tmp_path / "c/solutions/tally/test_tally.py"
    write(suite, suite.read_text().replace("push(1)", "push(7)"))
    refused = run("handout", tmp_path / "h", "--course", tmp_path / "c")
    assert (refused.status, "test_pop differs from the hidden test" in refused.err) == (2, True)


def test_a_data_file_goes_with_its_test_unless_a_hidden_test_reads_it():
    suite = """
        from solution import tally
        def test_own(): assert tally(open("own.txt").read()) == {"a": 1}
        def test_first(): assert tally(open("both.txt").read()[0]) == {"b": 1}
        def test_second(): assert tally(open("both.txt").read()[1]) == {"c": 1}
    """
    texts = {"test_a.py": dedent(suite), "solution.py": SOLUTION, "own.txt": "a", "both.txt": "bc"}
    files = {f"solutions/{name}": text.encode() for name, text in texts.items()}
    files |= {"exercises/exercise.yaml": b"title: T", "exercises/solution.py": b""}
    tests = [ListedTest(f"test_a.py::test_{name}", 1, name) for name in ("own", "first", "second")]
    with pytest.raises(UsageError, match=r"both\.txt, which the hidden tests read too"):
        show_tests("task", files, tests[1:2], tests)
    shown, _ = show_tests("task", files, tests[:1], tests)
    assert shown.keys() - files.keys() == {"exercises/test_a.py", "exercises/own.txt"}


LISTED = [
    ListedTest("test_a.py::test_a", 1, "The first"),
    ListedTest("test_a.py::One::test_same", 1, "same"),
    ListedTest("test_a.py::One::test_own", 1, "own"),
    ListedTest("test_a.py::Two::test_same", 1, "same"),
    ListedTest("test_b.py::test_n", 1, "n", case_id="2"),
    ListedTest("test_b.py::test_n", 2, "n", case_id="1.5"),
]


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        *((name, [0]) for name in ("test_a", "test_a.test_a", "The first")),
        *((name, [1]) for name in ("One.test_same", "One::test_same", "test_a.py::One::test_same")),
        ("tests/a_test.py::test_own", [2]),
        ("One", [1, 2]),
        ("test_b.py", [4, 5]),
        ("test_n[2]", [4]),
        ("test_n[1.5]", [5]),
        ("test_n (case 2)", [5]),
    ],
)
def test_a_test_has_the_names_that_a_teacher_would_use(name, numbers):
    assert find_tests(name, LISTED) == [LISTED[number] for number in numbers]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("test_same", "test_a.py::One::test_same, test_a.py::Two::test_same"),
        ("test_onw", 'Did you mean "test_own"'),
        ("test_b.py::test_own", "There is no test"),
        ("test_n[1]", r"Choose from: test_n\[2\]"),
        ("One[1]", "not one parametrized test"),
        ("", "There is no test"),
    ],
)
def test_an_unclear_name_shows_nothing(name, words):
    with pytest.raises(UsageError, match=words):
        find_tests(name, LISTED)


def copies_of(files, shown, hidden):
    """Return the text of the students' copies. The tests are named without their file."""
    tests = [ListedTest(f"test_a.py::{name}", 1, name) for name in (shown, hidden)]
    texts = {name: dedent(text) for name, text in files.items()}
    copies, _ = make_copies(texts, tests[:1], tests)
    for text in copies.values():
        ast.parse(text)
    return "".join(copies.values())


def test_a_copy_has_only_its_own_half_of_an_assignment():
    text = """
        import unittest
        EASY, HARD = (2, 4), ("SECRET", 1)
        class Tests(unittest.TestCase):
            def setUp(self):
                self.a, self.b = list(EASY), ["SECRET"]
            def test_shown(self): assert self.a[0] == EASY[0]
            def test_hidden(self): assert self.b[0] == HARD[0]
    """
    copy = copies_of({"test_a.py": text}, "Tests::test_shown", "Tests::test_hidden")
    assert "self.a = list(EASY)" in copy and "SECRET" not in copy


def test_a_copy_has_the_helpers_and_fixtures_that_its_test_needs_and_no_others():
    files = {
        "conftest.py": """
            import pytest
            SIZE = "SECRET"
            def pytest_generate_tests(metafunc): metafunc.parametrize("case", ["SECRET"])
            @pytest.fixture(name="board")
            def make_board(): return "NEEDED-1"  # SECRET
            @pytest.fixture
            def text(): return "SECRET"
        """,
        "helpers.py": "SMALL = 'NEEDED-2'\nBIG = 'SECRET'\ndef small(): return SMALL",
        "hidden_cases.py": "LARGE = 'SECRET'",
        "test_a.py": """
            import sys, helpers
            from hidden_cases import LARGE
            from solution import f
            sys.path.append("NEEDED-3")
            SIZE = "NEEDED-4"; text = "SECRET"
            assert f("SECRET")
            print(f("SECRET"))
            def test_shown(board):
                text = helpers.small()
                assert f(text, board, [SIZE for LARGE in "ab" if LARGE])
            def test_hidden(text): assert f(text, LARGE, helpers.BIG)
        """,
    }
    text = copies_of(files, "test_shown", "test_hidden")
    assert ("SECRET" in text, text.count("NEEDED")) == (False, 4)


def test_a_copy_of_a_class_has_only_what_its_shown_method_needs():
    suite = """
        import unittest
        class Base:
          LIMIT, TABLE = "NEEDED", None
          WORDS = ["SECRET"]
          def setUp(self):
            self.small = ["NEEDED"]
            self.big = ["SECRET"]
            self.big.append("SECRET")
            self.small.append("NEEDED")
          @pytest.fixture(autouse=True)
          def prepare(self):
            self.large = "SECRET"
            yield
          def test_shown(self): assert self.small + [self.LIMIT]
          def test_hidden(self): assert self.big + self.WORDS + [self.large]
        class First(Base, unittest.TestCase):
          "SECRET"
        class Second(Base, unittest.TestCase):
          LIMIT = "SECRET"
    """
    text = copies_of({"test_a.py": suite}, "First::test_shown", "First::test_hidden")
    assert ("SECRET" in text, text.count("NEEDED")) == (False, 3)


def test_a_table_with_the_hidden_tests_answers_is_refused():
    suite = """
        ANSWERS = {"a": 1, "b": 2}
        def check(name): assert f(name) == ANSWERS[name]
        def test_shown(): check("a")
        def test_hidden(): check("b")
    """
    with pytest.raises(UsageError, match=r"test_a\.py:2: .* some entries of `ANSWERS`"):
        copies_of({"test_a.py": suite}, "test_shown", "test_hidden")
