"""A small master notebook for nbgrader and one for Otter, with students' versions of each.

`benchmarks/notebooks.py` gives the same students to those tools, and compares the points.
"""

import json

SECRETS = ("SOLVED", "987654", "WORDS_OF_THE_TEACHER", "SCHEME")
"""These are only in solutions, hidden tests, their outputs and mark schemes."""


def cell(text, kind="code", shows=None, **nbgrader):
    data = {"cell_type": kind, "metadata": {}, "source": text}
    if nbgrader:
        marks = {"grade": False, "solution": False, "locked": False, "task": False}
        data["metadata"]["nbgrader"] = {**marks, "schema_version": 3, **nbgrader}
    if kind == "code":
        shown = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        outputs = [] if shows is None else [shown | {"data": {"text/plain": shows}}]
        data |= {"execution_count": None, "outputs": outputs}
    return data


def dumps(cells, **metadata):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, **metadata}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def answer(id, text, kind="code", **more):
    return cell(text, kind, grade_id=id, solution=True, **more)


def graded(id, points, text):
    return cell(text, grade_id=id, grade=True, locked=True, points=points)


def block(name, *cells, settings=""):
    return [
        cell(f"# BEGIN {name}\n{settings}".strip(), "raw"),
        *cells,
        cell(f"# END {name}", "raw"),
    ]


def question(settings, solution, *tests, prompt="Answer this."):
    inner = [cell(prompt, "markdown"), *block("SOLUTION", solution)]
    return block("QUESTION", *inner, *(block("TESTS", *tests) if tests else ()), settings=settings)


NBGRADER = [
    cell("LIMIT = 3", grade_id="limit", locked=True),
    cell("Write `double`.", "markdown"),
    answer(
        "double",
        "def double(n):\n    ### BEGIN SOLUTION\n    return 2 * n  # SOLVED\n    ### END SOLUTION",
    ),
    graded(
        "doubles",
        2,
        "from math import isclose\nassert double(2) == 4\n"
        "### BEGIN HIDDEN TESTS\nassert double(987654) == 1975308\n### END HIDDEN TESTS",
    ),
    cell("Set `x` to twice the limit.", "markdown"),
    answer("first", "x = double(LIMIT)  # SOLVED", shows="SOLVED"),
    graded("first_x", 1, "assert isclose(x, 6) and LIMIT == 3"),
    cell("Now set `x` to a list of three letters.", "markdown"),
    answer("second", "x = list('abc')  # SOLVED"),
    graded("second_x", 1.5, "assert isinstance(x, list)\n0.5 * sum(each in x for each in 'abc')"),
    answer("why", "WORDS_OF_THE_TEACHER", "markdown", grade=True, points=2),
    cell(
        "Draw it.\n=== BEGIN MARK SCHEME ===\nSCHEME\n=== END MARK SCHEME ===",
        "markdown",
        grade_id="drawing",
        task=True,
        locked=True,
        points=1,
    ),
]
DOUBLE = "def double(n):\n    return n + n"
_RIGHT = {"double": DOUBLE, "first": "x = 6", "second": "x = ['c', 'b', 'a']", "why": "Because."}
NBGRADER_STUDENTS = {
    "right": (_RIGHT, (2, 1, 1.5)),
    "untouched": ({}, (0, 0, 0)),
    "fits-the-visible-test": (_RIGHT | {"double": "def double(n):\n    return n * n"}, (0, 1, 1.5)),
    "partly-right": (_RIGHT | {"second": "x = ['a', 'b']"}, (2, 1, 1)),
    "edits-a-test": (_RIGHT | {"first": "x = 5", "first_x": "x = 6"}, (2, 0, 1.5)),
    "edits-a-locked-cell": (_RIGHT | {"limit": "LIMIT = 4", "first": "x = 2 * LIMIT"}, (2, 1, 1.5)),
    "raises-above-the-answer": (_RIGHT | {"first": "1 / 0\nx = 6"}, (2, 0, 1.5)),
    "raises-below-the-answer": (_RIGHT | {"first": "x = 6\nraise SystemExit"}, (2, 1, 1.5)),
    "syntax-error": (_RIGHT | {"double": "def double(n)\n    return 2 * n"}, (0, 1, 1.5)),
    "main-block": (_RIGHT | {"first": "if __name__ == '__main__':\n    x = 6"}, (2, 1, 1.5)),
    "magics": (_RIGHT | {"first": "  %time y = 3\n  !true\n  x = 2 * y"}, (2, 1, 1.5)),
    "uses-jupyter": (
        _RIGHT
        | {
            "double": f"{DOUBLE}\ndouble(3)",
            "first": "from IPython.display import HTML\n!echo \\\n  a\n"
            "HTML('')\nget_ipython()\nx = _",
        },
        (2, 1, 1.5),
    ),
    "writes-to-stderr": (
        _RIGHT
        | {"double": "import sys\ndef double(n):\n    print(n, file=sys.stderr)\n    return 2 * n"},
        (0, 1, 1.5),
    ),
}
"""Each student's cells by their ids, and their points for doubles, first_x and second_x."""

OTTER = [
    cell("# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false", "raw"),
    cell("import math\nprint('SOLVED') # IGNORE"),
    *question(
        "name: q1\npoints: 3",
        cell("def double(n):  # q1\n    return 2 * n # SOLUTION SOLVED"),
        cell("double(2)", shows="4"),
        cell(
            '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n'
            '""" # END TEST CONFIG\ndouble(493827)',
            shows="987654",
        ),
        prompt="Write `double`.",
    ),
    *question(
        "name: q2",
        cell("# q2\n# BEGIN SOLUTION\nx = [1, 2]  # SOLVED\n# END SOLUTION"),
        cell("kept = 1\nassert len(x) == 2"),
        cell("# HIDDEN\n'kept' in globals(), sum(x)", shows="(False, 3)"),
        prompt="Set `x` to two numbers.",
    ),
    *question(
        "name: q3\npoints: 2\nall_or_nothing: true",
        cell("# q3\nx = 'SOLVED' # SOLUTION"),
        cell("type(x) is str", shows="True"),
        cell("# HIDDEN\nlen(x)", shows="6"),
        prompt="Now set `x` to six letters.",
    ),
    *question(
        "name: q4\nmanual: true\npoints: 4", cell("WORDS_OF_THE_TEACHER", "markdown"), prompt="Why?"
    ),
]
_SOLVED = {"# q1": DOUBLE, "# q2": "x = (0, 3)", "# q3": "x = 'abcdef'"}
OTTER_STUDENTS = {
    "right": (_SOLVED, (3, 1, 2)),
    "untouched": ({}, (0, 0, 0)),
    "fits-the-visible-tests": (
        {"# q1": "def double(n):\n    return n * n", "# q2": "x = 'ab'", "# q3": "x = ''"},
        (1, 0.5, 0),
    ),
    "prints": (_SOLVED | {"# q1": "def double(n):\n    print(n)\n    return 2 * n"}, (0, 1, 2)),
    "returns-a-float": (_SOLVED | {"# q1": "def double(n):\n    return 2.0 * n"}, (0, 1, 2)),
}
"""Each student's cells by a comment in the starter's, and their points for q1, q2 and q3."""


def filled_in(starter, texts):
    """Return a starter's cells, with new texts for those that have these ids or comments."""
    cells = json.loads(starter)["cells"]
    for each in cells:
        id, old = each["metadata"].get("nbgrader", {}).get("grade_id"), "".join(each["source"])
        keys = [key for key in texts if key == id or (key[0] == "#" and key in old)]
        each["source"] = texts[keys[0]] if keys else old
        each.pop("id", None)
    return cells


def points_by_question(checks):
    """Add up the scores of a JSON report's checks, by the first word of their names."""
    points = {}
    for check in checks:
        name = check["name"].split()[0]
        points[name] = points.get(name, 0) + check["score"]
    return points
