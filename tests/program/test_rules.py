"""Rules are judged on the code that the task can reach, however it is spelled."""

from textwrap import dedent

import pytest
from support import make_course, run

from grader.course.rules import Rule
from grader.languages.source import Source
from grader.program.call_graph import Code
from grader.program.rules import breaches

NO_SORT = Rule(may_not_call=("sorted", "sort"))
RECURSE = Rule(must_use=("recursion",))
NO_MATH = Rule(may_not_import=("math",))


def breach(rule, text, **helpers):
    texts = {"solution": text, **helpers}
    code = Code(
        {f"{name}.py": Source(f"{name}.py", dedent(each)) for name, each in texts.items()},
        ["solution.py"],
        {},
    )
    return next(breaches(rule, code, code.reached(["f"])), None)


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (NO_SORT, "def f(x): return sorted(x)"),
        (NO_SORT, "def f(x): x.sort()"),
        (NO_SORT, "def f(x): list.sort(x)"),
        (NO_SORT, "def f(x): return next(map(sorted, [x]))"),
        (NO_SORT, "s = sorted\ndef f(x): return s(x)"),
        (NO_SORT, "f = sorted"),
        (NO_SORT, "def f(x, s=sorted): return s(x)"),
        (NO_SORT, "def f(x, sorted=sorted): return sorted(x)"),
        (NO_SORT, "sorted = sorted\ndef f(x): return sorted(x)"),
        (NO_SORT, "def g(x): return sorted(x)\ndef f(x): return g(x)"),
        (NO_SORT, "def f(x):\n def g(): return sorted(x)\n return g()"),
        (NO_SORT, "class A:\n def __init__(s, x): s.x = sorted(x)\ndef f(x): return A(x).x"),
        (NO_SORT, "class A:\n def sort(s): pass\ndef f(x): x.sort()"),
        (NO_SORT, "def sort(x): x.sort()\ndef f(x): sort(x)"),
        (NO_SORT, "from builtins import sorted as s\ndef f(x): return s(x)"),
        (NO_SORT, "import builtins\ndef f(x): return builtins.sorted(x)"),
        (NO_SORT, "def f(x): getattr(x, 'sort')()"),
        (NO_SORT, "def f(x): return eval('sor' + 'ted')(x)"),
        (NO_SORT, "def f(x): return __builtins__['sorted'](x)"),
        (NO_SORT, "import numpy as np\ndef f(x): return np.sort(x)"),
        (Rule(may_not_call=("math.sqrt",)), "from math import *\ndef f(x): return sqrt(x)"),
        (NO_MATH, "def f(x):\n import math as m\n return m.pi"),
        (NO_MATH, "from math import *\ndef f(x): return pi"),
        (RECURSE, "def f(n): return sum(range(n))"),
        (RECURSE, "def g(n): return g(n)\ndef f(n): return 1"),
        (RECURSE, "def f(n):\n 'f(n - 1)'\n return 1\nprint(f(1))"),
        (RECURSE, "def f(n):\n f = abs\n return f(n)"),
        (Rule(may_not_use=("recursion",)), "def f(n): return f(n - 1)"),
        (Rule(may_not_use=("loop",)), "def f(x): return [n for n in x]"),
        (Rule(may_not_use=("import",)), "import heapq\ndef f(x): heapq.heapify(x)"),
        (Rule(must_call=("g",)), "def g(): pass\ndef f(): return 1"),
    ],
)
def test_a_rule_is_broken(rule, text):
    assert breach(rule, text)


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (NO_SORT, "def f(x):\n sorted = []\n sorted.append(x)\n return sorted"),
        (NO_SORT, "def sort(x): return x\ndef f(x): return sort(x)  # not sorted(x)"),
        (NO_SORT, "def f(x): return 'sorted'\nassert f([]) == sorted([])"),
        (NO_SORT, "def f(x): return sorted(x)\ndef f(x): return x"),
        (NO_SORT, "def check(x): return sorted(x)\ndef f(x): return x"),
        (NO_SORT, "class f:\n def sort(self): pass\n def top(self): self.sort()"),
        (NO_SORT, "class A:\n def sort(s): pass\ndef f(x): A().sort()"),
        (Rule(may_not_call=("max",)), "class f:\n def top(self, o): return self.max + o.max"),
        (NO_MATH, "import math\ndef f(x): return x"),
        (RECURSE, "def f(n): return n and f(n - 1)"),
        (RECURSE, "def f(n):\n def go(k): return k and go(k - 1)\n return go(n)"),
        (RECURSE, "def g(n): return f(n)\ndef f(n): return n and g(n - 1)"),
        (RECURSE, "def f(n): return sum(map(f, n))"),
        (RECURSE, "f = lambda n: n and f(n - 1)"),
        (RECURSE, "def f(n):\n go = lambda k: k and go(k - 1)\n return go(n)"),
        (RECURSE, "class f:\n def size(s): return sum(c.size() for c in s.children)"),
        (Rule(may_not_use=("recursion",)), "class f:\n def pop(s): return s.items.pop()"),
        (Rule(may_not_use=("for",)), "def f(x): return [n for n in x]\nfor n in []: f(n)"),
        (Rule(must_call=("g",)), "def g(): pass\ndef f(): return g()"),
    ],
)
def test_a_rule_is_kept(rule, text):
    assert breach(rule, text) is None


@pytest.mark.parametrize(
    "use", ["from mine import g", "from mine import *", "import mine\ng = mine.g"]
)
def test_a_helper_module_is_no_way_round(use):
    said = breach(NO_SORT, f"{use}\ndef f(x): return g(x)", mine="\ndef g(x): return sorted(x)")
    assert said == "uses sorted at line 2 of mine.py"


SUITE = "from solution import least\ndef test_least(): assert least([2, 1]) == 1\n"
RIGHT = "def least(x):\n    return x[0] if len(x) == 1 else min(x[0], least(x[1:]))\n"
RULES = "rules:\n- may_not_call: sorted\n- {function: least, must_use: recursion, weight: 2}\n"


@pytest.mark.parametrize(
    ("source", "score", "words"),
    [
        (RIGHT, 10, "passed rule: Your code may not call sorted"),
        ("def least(x):\n    return min(x)\n", 8, "least does not use recursion"),
        ("def least(x):\n    return sorted(x)[0]\n", 0, "uses sorted at line 2 of solution.py"),
        ("def least(x):\n    return least(x)\n", 0, "once some check passes"),
    ],
)
def test_what_a_rule_costs(judge, source, score, words):
    report = judge(SUITE, source, yaml=RULES, reference=RIGHT, format="text").words
    assert f"Score: {score} / 10" in report
    assert words in report


@pytest.mark.slow
def test_rules_are_in_the_task_and_verify_checks_their_function(tmp_path):
    course = make_course(tmp_path, SUITE, RIGHT, RULES)
    assert "Rule: least must use recursion." in run("learn", "task", "--course", course).out
    make_course(course, SUITE, RIGHT, "rules: {function: lest, may_not_use: while}")
    assert 'Did you mean "least"?' in run("verify", "--course", course).words
