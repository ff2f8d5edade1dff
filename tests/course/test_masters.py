"""Reads master notebooks, makes starters from them, and refuses those that cannot be graded."""

import json
from fractions import Fraction

import pytest
from masters import NBGRADER, OTTER, SECRETS, answer, block, cell, dumps, graded, question
from support import run, write

from grader.course.notebooks.commands import as_python, without_otter
from grader.course.notebooks.master import read_master, self_contained, starter_of
from grader.errors import UsageError

SOLVED = cell("x = 1 # SOLUTION")
TRUE = cell("x == 1", shows="True")


def with_points(points):
    return cell(f'""" # BEGIN TEST CONFIG\npoints: {points}\n""" # END TEST CONFIG\nx', shows="1")


@pytest.mark.parametrize("cells", [NBGRADER, OTTER], ids=["nbgrader", "Otter"])
def test_a_starter_has_no_solution_hidden_test_or_output(tmp_path, cells):
    picture = {"attachments": {"a.png": {"image/png": "SOLVED"}}}
    more = [cell("Text", "markdown") | picture, cell("pass") | {"metadata": {"colab": "SOLVED"}}]
    path = write(tmp_path / "m.ipynb", dumps([*cells, *more], widgets={"state": "SOLVED"}))
    starter = starter_of(path).decode()
    assert [secret for secret in SECRETS if secret in starter] == []
    assert "def double(n):" in starter and "double(2)" in starter
    assert not any(each.get("outputs") for each in json.loads(starter)["cells"])


def test_what_is_marked_by_hand_is_apart_from_the_tests(tmp_path):
    masters = [read_master(write(tmp_path / "m.ipynb", dumps(each))) for each in (NBGRADER, OTTER)]
    assert [(each.total, each.by_hand) for each in masters] == [
        (4.5, {"why": 2, "drawing": 1}),
        (6, {"q4": 4}),
    ]


@pytest.mark.parametrize(
    ("setting", "tests", "points"),
    [
        ("", [TRUE] * 3, [Fraction(1, 3)] * 3),
        ("points: 4", [with_points(1), TRUE, TRUE], [1, 1.5, 1.5]),
        ("", [with_points(2), TRUE], [2, 0]),
        ("", [with_points(0), TRUE], [0, 1]),
        ("points: {each: 2}", [TRUE, TRUE], [2, 2]),
    ],
)
def test_otter_shares_a_questions_points_out(tmp_path, setting, tests, points):
    path = write(tmp_path / "m.ipynb", dumps(question(f"name: q\n{setting}", SOLVED, *tests)))
    assert [each.points for each in read_master(path).plan.tests] == points


def test_otters_blocks_may_be_fenced_in_markdown(tmp_path):
    def fenced(each):
        is_raw = each["cell_type"] == "raw"
        return cell(f"```otter\n{each['source']}\n```", "markdown") if is_raw else each

    plain, other = (write(tmp_path / "a.ipynb", dumps(OTTER)), tmp_path / "b.ipynb")
    write(other, dumps(list(map(fenced, OTTER))))
    assert read_master(other).plan == read_master(plain).plan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not a notebook, or is damaged"),
        ('{"cells": [3]}', "is not a notebook, or is damaged"),
        (dumps([cell("x = 1")]), "no cell that nbgrader grades"),
        (dumps(NBGRADER, kernelspec={"language": "R"}), "its language is R"),
        (
            dumps([cell("Text", "markdown"), graded("t", 1, "### AUTOTEST f(1)")]),
            "cell 2: AUTOTEST",
        ),
        (dumps([graded("t", 1, "%%bash\nfalse")]), "cell 1: `%%bash` is not supported"),
        (dumps([graded("t", 1, "out = !ls\nassert out")]), "cell 1: `out = !ls` is not supported"),
        (dumps([graded("t", "many", "pass")]), "cell 1: the points must be a number"),
        (dumps([graded("t", 1, "pass")] * 2), 'cell 2: an earlier cell also has the id "t"'),
        (dumps([graded("t", 1, "assert (")]), "cell 1: this test is not valid Python"),
        (dumps([graded("t", 0, "pass")]), "nothing in it has any points"),
        (
            dumps([answer("a", "### BEGIN SOLUTION"), *NBGRADER]),
            "cell 1: BEGIN SOLUTION has no END",
        ),
        (dumps([cell("### BEGIN HIDDEN TESTS"), *NBGRADER]), "cell 1: it has hidden tests, but no"),
        (
            dumps([cell("```\nBEGIN QUESTION\n```", "markdown")]),
            "cell 1: Otter's format from before",
        ),
        (
            dumps([cell("# ASSIGNMENT CONFIG\nplugins: [a]", "raw"), *OTTER[1:]]),
            "cell 1: `plugins`",
        ),
        (dumps([graded("t", 1, "### Begin Hidden Tests")]), "cell 1: `### Begin Hidden Tests` is"),
        (dumps(question("name: q", SOLVED, cell("x\n# HIDDEN"))), "students would get this test"),
        (dumps(OTTER[:-1]), "has no cell `# END QUESTION`"),
        (dumps(block("QUESTION", SOLVED)), "cell 1: this question has no name"),
        (dumps(question("name: [", SOLVED, TRUE)), "cell 1: its settings are not valid YAML"),
        (dumps(question("name: q\npoints: 1", SOLVED, with_points(2))), "more points than it has"),
    ],
    ids=lambda value: value[:30] if value[0] != "{" else "",
)
def test_a_bad_master_is_refused_with_its_cell(tmp_path, text, message):
    with pytest.raises(UsageError) as raised:
        read_master(write(tmp_path / "m.ipynb", text))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (NBGRADER, (), "run this again with --isolation shared"),
        (
            [answer("a", "x = 1"), graded("t", 1, "assert x == 2")],
            ("--isolation", "shared"),
            "x == 2",
        ),
    ],
)
def test_grade_new_writes_nothing_for_a_master_that_would_not_work(
    tmp_path, cells, options, message
):
    write(tmp_path / "m.ipynb", dumps(cells))
    done = run("new", "lab", "--notebook", "m.ipynb", *options, cwd=tmp_path)
    assert (done.status, message in done.words) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["m.ipynb"]


@pytest.mark.parametrize(
    ("code", "python"),
    [
        ("  if x:\n      y = 1", "if x:\n    y = 1"),
        ("  # A note\nif x:\n  y = 1", "  # A note\nif x:\n  y = 1"),
        (">>> if x:\n...     y = 1", "if x:\n    y = 1"),
        ("y = %time f(1)\nz = (7\n% 4)\n!ls", "y = f(1)\nz = (7\n% 4)\n"),
        (
            "try:\n    import otter\nexcept: pass\ngrader.check('é'); y = 1",
            "try:\n    pass\nexcept: pass\npass; y = 1",
        ),
    ],
)
def test_a_cell_becomes_the_python_that_ipython_runs(code, python):
    assert without_otter(as_python(code), {"grader"}) == python


def test_nothing_of_a_long_solution_or_a_hidden_tests_message_is_for_students(tmp_path):
    config = '""" # BEGIN TEST CONFIG\nhidden: true\nfailure_message: SOLVED\n""" # END TEST CONFIG'
    cells = question("name: q", cell("x = (\n    'SOLVED'\n) # SOLUTION"), cell(f"{config}\nx"))
    path = write(tmp_path / "m.ipynb", dumps(cells))
    assert "x = ..." in starter_of(path).decode()
    assert "SOLVED" not in f"{starter_of(path)}{read_master(path).plan}"


def test_otters_config_file_is_put_into_the_master(tmp_path):
    write(tmp_path / "all.yml", "files: [a.csv]\ngenerate: {seed: 1, points_possible: 9}")
    config = cell("# ASSIGNMENT CONFIG\nconfig_file: ../all.yml\ngenerate: {seed: 2}", "raw")
    path = write(tmp_path / "lab/m.ipynb", dumps([config, *OTTER[1:]]))
    master = read_master(path, self_contained(path))
    assert (master.public_files, master.total, master.plan.seed.value) == (["a.csv"], 9, 2)
