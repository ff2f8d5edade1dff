"""A submission is loaded as Python would load it, with all of the student's files beside it."""

import sys

import pytest
from support import BEST_MOVE, notebook, run, write, zipped

WRONG = "def best_move(sticks):\n    return 9\n"
CYRILLIC = "привет, это ответ"


@pytest.mark.parametrize(
    "cells",
    [
        ["def best_move(sticks):\n    display(sticks)\n    return sticks % 4 or 1"],
        ["import math", f"from __future__ import annotations\n{BEST_MOVE}"],
    ],
)
def test_a_notebook_works_as_it_does_in_jupyter(grade_source, cells):
    assert grade_source(notebook(*cells), name="work.ipynb").score == 10


@pytest.mark.parametrize("leave", ["exit()", "raise SystemExit", "__import__('os')._exit(0)"])
def test_a_draft_below_an_exit_only_adds_what_is_missing(grade_source, leave):
    source = f"def best_move(sticks):\n    return sticks % SIZE or 1\n{leave}\n{WRONG}SIZE = 4\n"
    assert grade_source(source).score == 10


def test_an_annotation_may_name_a_class_that_comes_later(grade_source):
    source = f"{BEST_MOVE.replace('(sticks)', '(sticks: Pile) -> Pile')}class Pile(int): pass\n"
    assert grade_source(source).score == 10


def test_a_table_that_takes_a_while_to_fill_is_waited_for(judge):
    source = """
        import time
        TABLE = {}
        while time.process_time() < 0.8:
            pass
        else:
            TABLE[1] = 2
        def double(n): return TABLE[n]
    """
    suite = "from solution import double\ndef test_it(): assert double(1) == 2\n"
    assert judge(suite, source, yaml="limits: {cpu_seconds: 0.3}").score == 10


@pytest.mark.parametrize(
    ("version", "line"),
    [
        ((3, 12), 'print(f"{ {"k": 1}["k"] }")'),
        ((3, 12), "def first[T](items: list[T]) -> T: return items[0]"),
        ((3, 14), "try: pass\nexcept KeyError, OSError: pass"),
    ],
)
def test_newer_syntax_is_not_the_students_fault(grade, version, line):
    result = grade(3, f"{BEST_MOVE}{line}\n")
    if sys.version_info >= version:
        assert result.score == 10
    else:
        assert (result.status, result.score) == (3, None)
        assert "needs Python {}.{} or later".format(*version) in result.json["message"]


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ("import math\n# coding: koi8-r\n", "é", "utf-8"),
        ("#!/usr/bin/env python\n# coding: koi8-r\n", CYRILLIC, "koi8-r"),
        ("", CYRILLIC, "cp1251"),
    ],
)
def test_a_coding_comment_counts_only_where_python_reads_it(judge, head, text, encoding):
    suite = f"from solution import say\ndef test_it(): assert say() == {text!r}\n"
    source = f"def say(): return {text!r}\n"
    assert judge(suite, (head + source).encode(encoding), reference=source).score == 10


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    ("size", "others"),
    [
        ("int(open(os.path.join('data', 'n' + '.txt')).read())", {"data/n.txt": "4"}),
        ("int(next(pathlib.Path(__file__).parent.glob('*/*.x')).read_text())", {"a/b.x": "4"}),
        ("sys.path.insert(0, 'lib') or __import__('sizes').N", {"lib/sizes.py": "N = 4"}),
        ("int(open('big.csv').read())", {"big.csv": "4" + " " * 1_200_000}),
    ],
    ids=["joined", "listed", "on the path", "large"],
)
def test_every_file_that_was_handed_in_is_there(grade_path, tmp_path, size, others, is_zipped):
    source = f"import os, pathlib, sys\nSIZE = {size}\n{BEST_MOVE.replace('4', 'SIZE')}"
    files = {"solution.py": source.encode(), **{n: text.encode() for n, text in others.items()}}
    for name, content in ({"work": zipped(files)} if is_zipped else files).items():
        write(tmp_path / ("" if is_zipped else "work") / name, content)
    assert grade_path(tmp_path / "work").score == 10


def test_a_file_past_the_limits_gives_no_score_only_to_code_that_needs_it(tmp_path):
    with open(write(tmp_path / "film.bin", b""), "wb") as file:
        file.truncate(40 * 2**20)
    write(tmp_path / "solution.py", BEST_MOVE)
    report = run(3, tmp_path, "--format", "json").json
    assert (report["score"], "Left out film.bin" in report["warnings"][0]) == (10, True)
    write(tmp_path / "solution.py", f"open('film.bin')\n{BEST_MOVE}")
    report = run(3, tmp_path, "--format", "json").json
    assert (report["score"], "past the limits" in report["message"]) == (None, True)


def test_a_variable_that_is_named_like_a_module_needs_no_newer_python(grade_source):
    source = "def best_move(sticks):\n    copy = sticks\n    return copy.replace(1, 2)\n"
    assert grade_source(source).score == 0
