"""Which output counts in a script or a doctest, and how a report shows several lines."""

import json

import pytest
from support import accept, grade_each, run, write

from grader import reports
from grader.course.exercise import Exercise
from grader.host.doctest_output import numpy_difference
from grader.sandbox.program.script_output import OutputSearch


def course_with(folder, yaml, reference):
    write(folder / "exercises/task/exercise.yaml", f"title: A task\n{yaml}")
    write(folder / "exercises/task/solution.py", "# Your code goes here.\n")
    write(folder / "solutions/task/solution.py", reference)
    accept(folder)
    return folder


def grade_all(course, programs):
    paths = {name: write(course.parent / name / "solution.py", programs[name]) for name in programs}
    return grade_each(Exercise.load(course, "task"), paths, stop_at_failure=False)


def passes(results):
    """For each program, a "+" or "-" for each check."""
    return {
        name: "".join("+" if each.outcome == "passed" else "-" for each in result.checks)
        for name, result in results.items()
    }


@pytest.mark.parametrize(
    ("block", "output", "is_found"),
    [
        ("1\n2\nDone", "1\n2\nDone", True),
        ("1\n2\nDone", "Hello\n1 \nn is 2\n2\r\nDone\nBye\n", True),
        ("1\n2\nDone", "2\n1\nDone\n", False),
        ("1\n2\nDone", "1 2 Done\n", False),
        ("1\n2\nDone", "1\n22\nDone\n", False),
        ("1\n2\nDone", "1\n2\n", False),
        ("ha\nha", "ha\n", False),
        ("ha\nha", "ha\nha\n", True),
        ("a\n\nb", "a\nb\n", False),
        ("a\n\nb", "  a\n\n  b\n", True),
        (" #\n##", "   #\n  ##\n", True),
        (" #\n##", "#\n##\n", False),
        ("#\n##", " #\n##\n", False),
    ],
)
def test_a_block_is_found_however_the_output_is_cut_up(block, output, is_found):
    for pieces in ([output], list(output)):
        search = OutputSearch([block], 100)
        for piece in pieces:
            search.feed(piece)
        assert search.finish() == is_found


STAIRS_YAML = """\
examples:
  - input: [3]
    prints: |2
        #
       ##
      ###
"""
STAIRS = "n = int(input('Height: '))\nfor i in range(1, n + 1):\n    print(('#' * i).rjust(n))\n"


def test_a_block_in_the_task_and_in_reports(tmp_path):
    course = course_with(tmp_path / "course", STAIRS_YAML, STAIRS)
    programs = {
        "right": STAIRS,
        "noisy": STAIRS + "    print('x' * 99_000)\n",
        "left": STAIRS.replace("rjust", "ljust"),
        "short": STAIRS.replace("n + 1", "n"),
    }
    results = grade_all(course, programs)
    assert passes(results) == {"right": "+", "noisy": "+", "left": "-", "short": "-"}
    text = reports.render(results["short"], "text")
    assert "  expected\n      #\n     ##\n    ###\n  actual\n      #\n     ##\n" in text
    assert "did not print line 3, '###', after ' ##'." in " ".join(text.split("\n  "))
    assert "<code>  #\n ##\n###</code></pre>" in reports.render(results["short"], "html")
    (check,) = json.loads(reports.render(results["short"], "json"))["checks"]
    assert check["attempt"]["expected"] == "  #\n ##\n###"

    run("handout", tmp_path / "out", "--course", course)
    assert "#     #\n" in run("learn", "task", cwd=tmp_path / "out").out
    write(tmp_path / "out/exercises/task/solution.py", STAIRS.replace("n + 1", "n"))
    assert run("task", "--format", "json", cwd=tmp_path / "out", lines=True).json["suspect"][
        "proven"
    ]


def test_a_printed_prompt_is_not_output(tmp_path):
    loop = "import sys\n{}\nfor _ in range(3):\n    {}\n"
    keep_even = "n = int(input()); n % 2 or print(n, end=' ')"
    collect = "{}\n    kept += [n] * (int(n) % 2 == 0)\nprint(*kept)"
    bodies = {
        "print": ("kept = []", collect.format("print('n: ', end=''); n = input()")),
        "write": ("kept = []", collect.format("sys.stdout.write('>'); n = next(sys.stdin)[0]")),
        "read": ("print('All: ', end='')\nprint(sys.stdin.read()[2:].replace('\\n', ' '))", "0"),
        "bit-by-bit": ("", keep_even),
        "asks-once": ("print('Numbers: ', end='')", keep_even),
        "keeps-all": ("", "print(input(), end=' ')"),
        "no-prompt": ("kept = []", collect.format("n = input(); print('Even: ', end='')")),
        "in-a-prompt": ("", "input('2 4\\n')"),
    }
    programs = {name: loop.format(*body) for name, body in bodies.items()}
    yaml = "examples: {input: [1, 2, 4], prints: 2 4}"
    results = grade_all(course_with(tmp_path / "course", yaml, programs["print"]), programs)
    losers = {name for name, result in results.items() if not result.full_marks}
    assert losers == {"keeps-all", "no-prompt", "in-a-prompt"}
    assert results["keeps-all"].checks[0].attempt.actual == "printed '1 2 4'"


DOCTESTS = [
    ">>> count(0)\n",
    ">>> x = half(2)\n>>> for n in (2, 6):\n...     print(half(n))\n1.0\n3.0\n>>> half(6)\n3.0\n",
    ">>> count(2)\n1\n2\n",
    ">>> [half(1)]\n[0.5]\n",
]
RIGHT = """\
def half(n):
    return n / 2
def count(n):
    for i in range(n):
        print(i + 1)
"""
PROGRAMS = {
    "right": RIGHT,
    "debug": RIGHT.replace("return", "print('n is', n, end=''); return"),
    "pprint": RIGHT.replace("return", "__import__('pprint').pprint([n]); return"),
    "debug-and-wrong": RIGHT.replace("return n / 2", "print(n / 2); return n"),
    "prints-for-zero": RIGHT.replace("range(n)", "range(n or 1)"),
    "prints-more": RIGHT + "    print('Go')\n",
    "numpy": RIGHT.replace("n / 2", "__import__('numpy').float64(n / 2)"),
    "numpy-and-wrong": RIGHT.replace("n / 2", "__import__('numpy').float64(n)"),
}
ADVICE = "use float(), int() or bool()"


def test_doctest_examples(tmp_path):
    pytest.importorskip("numpy", "2")
    yaml = f"packages: numpy\nexamples: {json.dumps([{'doctest': each} for each in DOCTESTS])}"
    results = grade_all(course_with(tmp_path / "course", yaml, RIGHT), PROGRAMS)
    assert passes(results) == {
        "right": "++++",
        "debug": "++++",
        "pprint": "++++",
        "debug-and-wrong": "+-+-",
        "prints-for-zero": "-+++",
        "prints-more": "-+-+",
        "numpy": "+-+-",
        "numpy-and-wrong": "+-+-",
    }
    texts = {name: reports.render(result, "text") for name, result in results.items()}
    assert [name for name in texts if ADVICE in " ".join(texts[name].split())] == ["numpy"]
    assert ADVICE in results["numpy"].checks[3].message
    attempt = results["debug-and-wrong"].checks[3].attempt
    assert (attempt.actual, attempt.printed) == ("[1]", "0.5\n[1]\n")
    written = DOCTESTS[1].removesuffix("3.0\n")
    assert "".join(f"    {line}\n" for line in written.splitlines()) in texts["numpy"]
    assert written.replace(">", "&gt;").strip() in reports.render(results["numpy"], "html")


@pytest.mark.parametrize("is_visible", [True, False])
def test_a_text_file_of_doctests(tmp_path, is_visible):
    pytest.importorskip("numpy", "2")
    key = "visible_tests: test_it.txt" if is_visible else "isolation: shared"
    course = course_with(tmp_path / "course", f"packages: numpy\n{key}", RIGHT)
    folder = course / ("exercises" if is_visible else "solutions") / "task"
    write(folder / "test_it.txt", ">>> from solution import *\n" + "".join(DOCTESTS))
    names = ["debug", "debug-and-wrong", "prints-for-zero", "numpy"]
    results = grade_all(course, {name: PROGRAMS[name] for name in names})
    assert list(passes(results).items()) == list(zip(names, "+---", strict=True))
    assert ADVICE in " ".join(reports.render(results["numpy"].for_student(), "text").split())
    assertion = results["debug-and-wrong"].checks[0].assertion
    assert ">>> for n in (2, 6):\n" in assertion
    assert "...     print(half(n))\n" in assertion


@pytest.mark.parametrize(
    ("wanted", "got", "difference"),
    [
        ("(1, True, 'a)')", "(np.int64(1), np.True_, np.str_('a)'))", "is-numpy"),
        ("[1.0, 10.5]", "array([ 1. , 10.5])", "is-numpy"),
        ("np.float64(3.0)", "3.0", "is-plain"),
        ("3", "np.float64(3.0)", ""),
        ("3.0", "3.0", ""),
    ],
)
def test_numpy_advice_is_only_for_a_right_value(wanted, got, difference):
    assert numpy_difference(str.__eq__, wanted, got) == difference


def test_the_author_gets_the_advice_and_the_lines_too(tmp_path):
    pytest.importorskip("numpy", "2")
    yaml = f"packages: numpy\nexamples: {json.dumps({'doctest': DOCTESTS[1]})}"
    course = course_with(tmp_path / "course", yaml, PROGRAMS["numpy"])
    result = run("verify", "--seeds", 1, "--course", course)
    assert ADVICE in result.words
    assert "...     print(half(n))" in [line.strip() for line in result.out.splitlines()]
