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


NO_COUNT = Rule(may_not_call=("count", "index", "max"))
TALLY = "from dataclasses import dataclass\n@dataclass\nclass T:\n count: int = 0\n"
PROPERTY = "class T:\n @property\n def count(s): return 1\n @count.setter\n def count(s, n): pass\n"
METHOD = "class T:\n def count(s, x=0): return 1\n"
FIELDS = [
    TALLY + "def f(xs):\n t = T()\n t.count += 1\n return t.count",
    TALLY + "def get(t): return t.count\ndef f(xs, g): return g(get(T()))",
    TALLY + "def f(xs): return sorted(map(T, xs), key=lambda t: t.count)[0].count",
    TALLY + "def f(xs):\n ts = {x: T() for x in xs}\n return [(x, ts[x].count) for x in ts]",
    TALLY + "def f(xs, ops):\n n = [T()][0].count\n return ops[0](n + 1)",
    TALLY + "def f(xs): return getattr(T(), 'count')",
    TALLY
    + "from operator import attrgetter\ndef f(xs): return min([T()], key=attrgetter('count'))",
    TALLY + "def f(xs):\n match T():\n  case T(count=count): return count",
    PROPERTY + "def f(xs): return [T()][0].count",
    "class T:\n def __init__(me): me.index = 0\n def at(me): return me.index\ndef f(x): T().at()",
    "class T:\n max = 3\n limit = max + 1\ndef f(xs): return T.limit, T.max",
    "from enum import Enum\nclass E(Enum):\n count = 1\ndef f(g): return g[0](E.count)",
    "import collections as c\nP = c.namedtuple('P', 'x, index')\ndef f(g): g[0](P(1, 2).index)",
    "from typing import NamedTuple\nclass P(NamedTuple):\n count: int\ndef f(x): return P(1).count",
    "from types import SimpleNamespace as S\ndef f(xs):\n s = S(count=0)\n return s.count",
    "import collections as c\nP = c.namedtuple('P', 'count')\n"
    "def f(xs): return P(0)._replace(count=len(xs)).count",
    "import sys\ndef f(xs): return sys.float_info.max",
    "def f(items): return sum(item.count for item in items), [item.index for item in items]",
    "def f(node): return node.count + 1 if node.index else 0",
]


@pytest.mark.parametrize("text", FIELDS)
def test_a_field_with_a_functions_name_is_no_call(text):
    assert breach(NO_COUNT, text) is None
    assert breach(Rule(may_not_call=("list.count", "list.index")), text) is None
    for name in NO_COUNT.may_not_call:
        assert breach(Rule(must_call=(name,)), text) == f"does not call {name}"


@pytest.mark.parametrize(
    "text",
    [
        METHOD + "def f(xs): return [T()][0].count(1)",
        METHOD + "def f(xs): return list(map(T().count, xs))",
        METHOD + "def f(xs): return getattr(T(), 'count')()",
        METHOD + "class U(T):\n def count(s): return super().count()\ndef f(x): return U().count()",
        "class f:\n def count(s): return 1\n def same(s, other): return other.count()",
        METHOD + "def f(t): return T() if t is None or t.count() else t",
        "class T(list):\n def count(s, x): return 1\ndef f(xs): return T(xs).count(1)",
    ],
)
def test_the_students_own_method_is_no_forbidden_call(text):
    assert breach(NO_COUNT, text) is None


def test_a_field_of_a_class_in_a_helper_module_is_no_call():
    text = "from mine import T\ndef f(xs): return T.count, T().count"
    assert breach(NO_COUNT, text, mine=TALLY) is None


@pytest.mark.parametrize("decoy", ["T = int\n", TALLY, PROPERTY])
@pytest.mark.parametrize(
    "cheat",
    [
        "return xs.count(x)",
        "c = xs.count; return c(x)",
        "return xs.count",
        "c = xs.count; return locals()['c'](x)",
        "from operator import call as len; return len(xs.count, x)",
        "run = map; return next(run([xs][0].count, [x]))",
        "return sorted(xs, key=xs.count)",
        "return next(map(xs.count, [x]))",
        "return getattr(xs, 'count')(x)",
        "return operator.methodcaller('count', x)(xs)",
        "return operator.attrgetter('count')(xs)(x)",
        "return functools.partial(xs.count, x)()",
        "return vars(list)['count'](xs, x)",
        "return xs.count.__call__(x)",
        "t.count = xs.count; return t.count(x)",
        "t = xs; return t.count(x)",
        "t = xs; c = t.count; return c(x)",
        "self = xs; return self.count(x)",
        "return [xs.count][0](x)",
        "return [ys.count for ys in [xs]][0](x)",
        "return next(map([xs][0].count, [x]))",
        "return (lambda ys: ys.count)(xs)(x)",
        "a = b = []; a.append([xs][0].count); return b[0](x)",
        "return sum(c(x) for c in (ys.count for ys in [xs]))",
    ],
)
def test_a_member_of_the_same_name_hides_no_call(decoy, cheat):
    text = f"import functools, operator\n{decoy}def f(xs, x):\n t = T()\n {cheat}"
    assert breach(NO_COUNT, text)


def test_an_own_method_of_the_same_name_hides_no_call_on_the_suites_data():
    for cheat in ("xs.count(x)", "map(xs.count, [x])", "list(xs).count(x)", "g(xs)"):
        text = f"{METHOD}def g(ys): return ys.count(1)\ndef f(xs, x):\n T()\n return {cheat}"
        assert breach(NO_COUNT, text)


@pytest.mark.parametrize(
    "text",
    [
        "class T(list):\n def reset(s): s.count = 0\ndef f(xs): return T(xs).count(1)",
        "class T(list):\n def n(self): return self.count(1)\ndef f(xs): return T(xs).n()",
        "class T(list):\n def count(s, x): return super().count(x)\ndef f(xs): T(xs).count(1)",
        "class f:\n def __init__(s, xs): s.count = xs.count",
        "class T:\n count = 0\n def get(s): return s.count\ndef f(xs): return T.get(xs)(1)",
        "class T:\n count = 0\n def __add__(s, g): return g(1)\ndef f(xs): return T() + xs.count",
        "class T:\n max = 0\n g = staticmethod(lambda xs: max(xs))\ndef f(xs): return T.g(xs)",
        "class T:\n max = 0\ndef f(xs):\n T()\n g = getattr(xs, 'max')\n return g()",
        "class T:\n max = max\ndef f(xs): return T.max(xs)",
        "class T:\n def __getattr__(s, n): return getattr([], n)\ndef f(xs): T().count(1)",
        "def f(xs):\n match xs:\n  case list(count=count): return count(1)",
    ],
)
def test_a_class_hides_no_call(text):
    assert breach(NO_COUNT, text)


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
