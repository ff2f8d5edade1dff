"""A file that loops gets a second, patient try unless its functions reach no state."""

import pytest

from grader.languages.python.state import is_stateless

LOOP = "def f(tree):\n    while tree: pass\n"


@pytest.mark.parametrize(
    "text",
    [
        LOOP + "print(f([1]))",
        LOOP + "tree = [[1], 2]\nfor each in tree:\n    value = f(each)\n    print(value)",
        LOOP + "tree = [1]\nprint([f(tree) for _ in range(3)])",
        "import math\nBIG = float('inf')\ndef f(n, a=-math.inf): return BIG + math.e",
        "from math import inf\nLOW = (1, -2)\ndef f(n, *, a, b=None): return g(inf, LOW)\n"
        "def g(*n): return [f(each) for each in n]",
        "from typing import Any\nfrom grader.games import MAX, Game\n"
        "def f(game: Game, state: Any): return game.moves(state)[MAX]",
    ],
)
def test_a_file_without_state(text):
    assert is_stateless(text, {"f"})


@pytest.mark.parametrize(
    "text",
    [
        "memo = {}\ndef f(n): return memo[n]",
        "memo = {}\ndef g(n): return [memo[e] for e in n]\ndef f(n): return g(n)",
        "memo = {}\ndef f(n):\n    def g(): return memo\n    return g()",
        "memo = {}\ng = lambda: memo\ndef f(n): return g()",
        "def f(n, memo={}): pass",
        "def f(n, *, memo=[]): pass",
        "def g(n, memo={}): pass\ndef f(n): return g(n)",
        "from functools import cache\n@cache\ndef f(n): pass",
        "def keep(g): return g\n@keep\ndef f(n): pass",
        "def f(n): return f.memo\nf.memo = {}",
        "def f(n): return f.memo\nsetattr(f, 'memo', {})",
        "def f(n): return f.memo\nf.__dict__.update(memo={})",
        "def f(n): return ready\nglobals().update(ready=1)",
        "ready = 0\ndef f(n): return ready\ndef g():\n    global ready\n    ready = 1",
        "ready = 0\ndef f(n): return ready\nready = f(0)",
        "ready = 0\ndef f(n): return ready\nfor ready in f(0): pass",
        "def f(n): return ready\n[ready := f(n) for n in (1, 2)]",
        "def f(n): return len(n)\nlen = f(0)",
        "def f(n): return open('table').read()",
        "import random\ndef f(n): return random.random()",
        "import math, sys\ndef f(n): pass",
        "memo = (0, {})\ndef f(n): return memo",
        "from os import environ\ndef f(n): pass",
        "from math import *\ndef f(n): pass",
        "from grader.games import GAMES\ndef f(n): return GAMES",
        "import typing\ndef f(n): return typing",
        "class Table:\n    memo = {}\ndef f(n): return Table.memo",
        "def f(n): pass\nif f(0):\n    def f(n): return 1",
        "def g(n): pass\nf = g(0)",
    ],
)
def test_a_file_whose_top_level_could_matter(text):
    assert not is_stateless(text, {"f"})
