"""`grade verify` passes a sound exercise, and fails each kind of broken one."""

import ast

import pytest
from support import make_course, run, write

from grader.authoring.verifying.mutants import make_mutants

REFERENCE = "def clamp(n):\n    return max(n, 0)\n"
STARTER = "def clamp(n):\n    pass\n"
SUITE = """
    from solution import clamp
    def test_positive(): assert [clamp(1), clamp(5)] == [1, 5]
    def test_others(): assert [clamp(0), clamp(-1), clamp(-4)] == [0, 0, 0]
"""
WEAK = "from solution import clamp\ndef test_a(): assert [clamp(5), clamp(-9) < 2] == [5, True]\n"
PRIVATE, PUBLIC = "solutions/task/", "exercises/task/"


def make_sound_course(folder):
    yaml = "examples:\n- {call: clamp(2), returns: 2}\n"
    make_course(folder, SUITE, REFERENCE, yaml, STARTER)
    calls = "def calls():\n    return [f'clamp({n})' for n in (0, 1, -1, 2, -2)]\n"
    write(folder / PRIVATE / "practice.py", calls)
    write(folder / PRIVATE / "right/branch.py", "def clamp(n):\n    return n if n > 0 else 0\n")
    write(folder / PRIVATE / "wrong/mirrors.py", '"""It mirrors."""\nclamp = abs\n')
    return folder


@pytest.fixture
def course(tmp_path):
    return make_sound_course(tmp_path)


def faults_after_writing(files, course, *options):
    """Write the files into the course, check that it fails, and return the output without notes."""
    for name, content in files.items():
        write(course / name, content)
    result = run("verify", *options, cwd=course)
    assert (result.status, result.out.splitlines()[0]) == (1, "task: FAILED")
    return [line for line in result.out.splitlines() if not line.startswith("  note: ")]


def test_a_sound_exercise_passes_and_its_data_is_stored_once(course):
    write(course / PRIVATE / "right/._branch.py", b"\0\5\26\7")
    write(course / PRIVATE / "right/__init__.py", "")
    first = run("verify", "--seeds", 1, cwd=course)
    second = run("verify", "task", cwd=course)
    assert (first.status, "brought up to date" in first.out) == (0, True)
    assert second.out == "task: ok (right programs: 2, wrong programs: 1, seeds: 3, mutants: 3)\n"


SLOW = "import time\ndef clamp(n):\n    time.sleep(0.6 * (n == 5))\n    return max(n, 0)\n"
BY_SEED = """
    from solution import clamp
    from grader.judge.suite_api import setting
    def test_a(): assert clamp(-1) == (1 if setting.seed == 2 else 0)
"""
ASSERTS_NOTHING = "from solution import clamp\ndef test_a(): assert clamp(-1) != 1"
EQUALS_ANYTHING = "class N:\n    __eq__ = lambda *_: True\ndef clamp(n): return N()"

# Each of these files has a fault that does not stop the later checks, so one run finds them all.
FAULTY_FILES = {
    PUBLIC + "solution.py": ("def clamp(n): return n", "the starter gets 6.67"),
    PUBLIC + "exercise.yaml": (
        """
        title: T
        examples: {call: clamp(2), returns: 2}
        limits: {wait_seconds: 1}
        drawings: {function: clamps, kind: sticks}
        """,
        'Did you mean "clamp"',
    ),
    PRIVATE + "right/fails.py": ("def clamp(n): return n", "this right program gets"),
    PRIVATE + "right/slow.py": (SLOW, "of a time limit"),
    PRIVATE + "right/fails-practice.py": (
        "def clamp(n): return 9 if n == -2 else max(n, 0)",
        "answers clamp(-2) unlike the reference",
    ),
    PRIVATE + "right/needs-newer-python.py": (
        "def clamp(n): return max(n, 0)\nword = t'{clamp}'",
        "this program was not graded",
    ),
    PRIVATE + "wrong/passes.py": ('"""B."""\n' + REFERENCE, "wrong program gets 10 / 10"),
    PRIVATE + "wrong/no-hint.py": ("def clamp(n): return n", "there is no hint"),
    PRIVATE + "wrong/not-diagnosed.py": (
        '"""B."""\ndef clamp(n): return min(max(n, 0), 4)',
        "diagnosed as nothing",
    ),
    PRIVATE + "wrong/twin.py": (
        '"""B."""\ndef clamp(n): return max(n, -n)',
        "indistinguishable from mirrors.py",
    ),
}


@pytest.fixture(scope="module")
def faults_of_faulty_files(tmp_path_factory):
    course = make_sound_course(tmp_path_factory.mktemp("faulty"))
    files = {name: content for name, (content, _) in FAULTY_FILES.items()}
    return faults_after_writing(files, course, "--seeds", 1)


@pytest.mark.parametrize("name", FAULTY_FILES)
def test_each_faulty_file_is_named(faults_of_faulty_files, name):
    _, words = FAULTY_FILES[name]
    assert any(line.startswith(f"  {name}: ") and words in line for line in faults_of_faulty_files)


BROKEN = {
    "starter does not load": ({PUBLIC + "solution.py": "def clamp(n"}, "Python cannot read"),
    "reference fails": (
        {PRIVATE + "solution.py": "def clamp(n): return n"},
        "Last call: clamp(-4), result: -4",
    ),
    "right fails by seed": ({PRIVATE + "test_task.py": BY_SEED}, "with seed 2"),
    "wrong does not load": (
        {PRIVATE + "wrong/b.py": "def clamp(n"},
        "b.py: this program does not run",
    ),
    "false example": (
        {PUBLIC + "exercise.yaml": "title: T\nexamples: {call: clamp(2), returns: 3}"},
        "the example clamp(2) expects 3",
    ),
    "mutant survives": (
        {PRIVATE + "test_task.py": WEAK},
        "solution.py:2: the mutant with `1` for `0` keeps full marks, yet for clamp(0)",
    ),
    "asserts nothing": (
        {PRIVATE + "test_task.py": ASSERTS_NOTHING, PUBLIC + "exercise.yaml": "title: T"},
        "does nothing gets full marks",
    ),
    "object for a plain value": (
        {PRIVATE + "solution.py": EQUALS_ANYTHING},
        "An object never equals a plain value",
    ),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_exercise_fails(course, kind):
    files, words = BROKEN[kind]
    options = [] if "seed" in kind else ["--seeds", 1]
    assert words in "\n".join(faults_after_writing(files, course, *options))


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        (PUBLIC + "exercise.yaml", "titel: T", "exercise.yaml:1"),
        (PUBLIC + "solution.py", None, "the starter is missing"),
        (PRIVATE + "solution.py", None, "the reference is missing"),
        (PRIVATE + "test_task.py", "def (", "the suite does not load"),
        (PRIVATE + "practice.py", "def calls():\n    yield 'clamp(x)'", "not a call with plain"),
        (PRIVATE + "practice.json", '{"my": "data"}', "Rename yours"),
    ],
)
def test_an_invalid_exercise_exits_2(course, file, content, words):
    if content is None:
        (course / file).unlink()
    else:
        write(course / file, content)
    result = run("verify", "--format", "json", "--seeds", 1, cwd=course)
    (broken,) = result.json["exercises"]
    assert (result.status, broken["passed"]) == (2, False)
    assert words in broken["faults"][0]
    assert content is None or (course / file).read_text() == content


def test_the_exercises_after_an_invalid_one_are_still_verified(course):
    make_course(course, SUITE, REFERENCE, starter=STARTER, id="the-next")
    write(course / PRIVATE / "test_task.py", "def (")
    result = run("verify", "--format", "json", "--seeds", 1, cwd=course)
    broken, sound = result.json["exercises"]
    assert (result.status, broken["passed"], sound["passed"]) == (2, False, True)


def test_without_practice_inputs_a_surviving_mutant_is_a_note(course, way):
    (course / PRIVATE / "practice.py").unlink()
    (course / PRIVATE / "right/branch.py").unlink()
    write(course / PRIVATE / "test_task.py", WEAK)
    result = run("verify", "--seeds", 1, cwd=course)
    assert result.status == 0
    assert "note: solutions/task/solution.py:2: the mutant with `1` for `0`" in result.out


@pytest.mark.parametrize(
    ("starter", "is_sound"),
    [
        ("def clamp(n): pass", False),
        ("# Set LOW too.\ndef clamp(n): pass", True),
        ("import math", True),
    ],
)
def test_the_starter_must_have_or_ask_for_each_name_that_the_tests_use(tmp_path, starter, is_sound):
    reference = "import operator\nLOW = 0\ndef clamp(n): return n * operator.gt(n, 0)"
    suite = (
        "from solution import LOW, clamp\ndef test_a(): assert [clamp(-1), clamp(2)] == [LOW, 2]"
    )
    make_course(tmp_path, suite, reference, "", starter)
    result = run("verify", "--seeds", 1, cwd=tmp_path)
    assert (result.status == 0, "It lacks LOW," not in result.out) == (is_sound, is_sound)


def test_a_list_of_lines_that_are_all_printed_gets_a_note(tmp_path):
    examples = "examples:\n- {input: [3], prints: [3, three]}\n- {input: [3], prints: [3, Done]}"
    write(tmp_path / PUBLIC / "exercise.yaml", f"title: T\n{examples}")
    write(tmp_path / PUBLIC / "solution.py", "# Your code")
    write(tmp_path / PRIVATE / "solution.py", "print(input())\nprint('Done')")
    (verified,) = run("verify", "--format", "json", "--course", tmp_path).json["exercises"]
    (note,) = verified["notes"]
    assert verified["passed"]
    assert "in example 2, the reference prints several entries" in note


def test_mutants_change_operators_constants_and_extremes():
    made = make_mutants(ast.parse("x = max(-a + 2, b < c and not True)"))
    assert {mutant.source for mutant in made} >= {
        "x = min(-a + 2, b < c and (not True))",
        "x = max(a + 2, b < c and (not True))",
        "x = max(-a - 2, b < c and (not True))",
        "x = max(-a + 3, b < c and (not True))",
        "x = max(-a + 2, b <= c and (not True))",
        "x = max(-a + 2, b < c or not True)",
        "x = max(-a + 2, b < c and (not False))",
    }
