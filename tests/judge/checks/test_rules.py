"""Rules apply to all the code that the task's functions can reach, however it is written."""

import builtins
import sys
from textwrap import dedent
from types import ModuleType
from unittest import mock

import pytest
from support import make_course, run

from grader.course.languages.source import Source
from grader.course.rules import Rule, methods_named
from grader.host.methods import report_methods
from grader.host.statements import compile_statements
from grader.judge.checks.call_graph import CallGraph
from grader.judge.checks.rules import breaches

NO_SORT = Rule(may_not_call=("sorted", "sort"))
RECURSE = Rule(must_use=("recursion",))
NO_MATH = Rule(may_not_import=("math",))


def breach(rule, text, seen=None, **helpers):
    """Return the first way in which the function `f` breaks a rule, or None, without running it."""
    texts = {"solution": text, **helpers}
    code = CallGraph(
        {f"{name}.py": Source(f"{name}.py", dedent(each)) for name, each in texts.items()},
        ["solution.py"],
        {},
    )
    return next(breaches(rule, code, code.reachable_from(["f"]), seen), None)


def breach_when_run(rule, text):
    """Call `f([1, 2], 1)` with its attributes watched as in a host, and return the first breach."""
    module, reports = ModuleType("solution"), []
    module.__file__ = "/student/solution.py"
    with mock.patch.dict(vars(builtins)), mock.patch.dict(sys.modules, solution=module):
        report_methods({"solution.py": "solution.py"}, "/student", reports.append)
        for *_, code in compile_statements(text, "solution.py", methods_named([rule]))[1]:
            exec(code, vars(module))
        module.f([1, 2], 1)
    return breach(rule, text, {tuple(each[1:]) for each in reports})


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
    PROPERTY + "def f(xs, x): return [T()][0].count",
    TALLY + "def f(xs, x):\n t = T()\n t.count += 1\n return t.count",
    TALLY + "def get(t): return t.count\ndef f(xs, x): return [abs][0](get(T()))",
    TALLY + "def f(xs, x): return sorted(map(T, xs), key=lambda t: t.count)[0].count",
    TALLY + "def f(xs, x): return getattr(T(), 'count')",
    TALLY + "import operator\ndef f(xs, x): return min([T()], key=operator.attrgetter('count'))",
    TALLY + "def f(xs, x):\n match T():\n  case T(count=count): return count",
    "class f:\n def __init__(me, xs, x):\n  me.index = 0\n  me.next = me.index + 1",
    "class T:\n max = 3\n limit = max + 1\ndef f(xs, x): return T.limit, T.max",
    "import enum\nE = enum.Enum('E', 'count')\ndef f(xs, x):\n match x:\n  case E.count: pass",
    "import collections as c\nP = c.namedtuple('P', 'x, index')\ndef f(xs, x): P(1, 2).index",
    "from types import SimpleNamespace as S\ndef f(xs, x): return S(count=len).count",
    "import sys\ndef f(xs, x): return sys.float_info.max",
]


@pytest.mark.parametrize("text", FIELDS)
def test_a_field_with_a_functions_name_is_no_call(text):
    assert breach_when_run(NO_COUNT, text) is None
    assert breach_when_run(Rule(may_not_call=("list.count", "list.index")), text) is None
    for name in NO_COUNT.may_not_call:
        assert breach_when_run(Rule(must_call=(name,)), text) == f"does not call {name}"


@pytest.mark.parametrize(
    "text",
    [
        METHOD + "def f(xs, x): return [T()][0].count(1)",
        METHOD + "def f(xs, x): return list(map(T().count, xs))",
        METHOD + "class U(T):\n def count(s): return super().count()\ndef f(xs, x): U().count()",
        "class T(list):\n def count(s, x): return 1\ndef f(xs, x): return T(xs).count(1)",
    ],
)
def test_the_students_own_method_is_no_forbidden_call(text):
    assert breach_when_run(NO_COUNT, text) is None


def test_a_field_of_a_class_in_a_helper_module_is_no_call():
    text = "from mine import T\ndef f(xs): return T.count, T().count"
    assert breach(NO_COUNT, text, mine=TALLY) is None


@pytest.mark.parametrize("decoy", ["class T: pass\n", TALLY, METHOD])
@pytest.mark.parametrize(
    "cheat",
    [
        "return xs.count(x)",
        "c = xs.count; return c(x)",
        "return [xs][0].count",
        "return sorted(xs, key=xs.count)",
        "return getattr(xs, 'count')(x)",
        "c = getattr(xs, 'count'); return c(x)",
        "return operator.methodcaller('count', x)(xs)",
        "return functools.partial(type(xs).count, xs)(x)",
        "t.count = xs.count; return t.count(x)",
        "self = xs; return self.count(x)",
        "return [ys.count for ys in [xs]][0](x)",
        "c = collections.UserList(xs).count; return c(x)",
    ],
)
def test_a_member_of_the_same_name_hides_no_call(decoy, cheat):
    text = f"import collections, functools, operator\n{decoy}def f(xs, x):\n t = T()\n {cheat}"
    assert breach_when_run(NO_COUNT, text).startswith("uses count at line")


@pytest.mark.parametrize(
    "text",
    [
        "class T(list):\n def n(self): return self.count(1)\ndef f(xs, x): return T(xs).n()",
        "class T(list):\n def count(s, x): return super().count(x)\ndef f(xs, x): T(xs).count(1)",
        "class T:\n max = max\ndef f(xs, x): return T.max(xs)",
    ],
)
def test_a_class_hides_no_call(text):
    assert breach_when_run(NO_COUNT, text)


def test_a_method_that_must_be_called_may_be_called_through_an_alias():
    rule, text = Rule(must_call=("count",)), "def f(xs, x): return list(map(xs.count, xs))"
    assert (breach(rule, text), breach_when_run(rule, text)) == (None, None)


@pytest.mark.parametrize("isolation", ["separate", "shared"])
@pytest.mark.parametrize(
    ("body", "score"),
    [("bag.count + sum(each == 1 for each in bag.items)", 10), ("[bag.items.count][0](1) + 5", 0)],
)
def test_a_host_sees_what_an_attribute_is(judge, isolation, body, score):
    suite = """
        from solution import ones
        class Bag:
            def __init__(self): self.count, self.items = 5, [1, 2, 1]
        def test_it(): assert ones(Bag()) == 7
    """
    yaml = f"isolation: {isolation}\nrules: [{{may_not_call: count}}]"
    source = f"own_test = [].count\ndef ones(bag): return {body}"
    assert judge(suite, source, yaml=yaml, reference="def ones(bag): return 7").score == score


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


def test_rules_are_in_the_task_and_verify_checks_their_function(tmp_path):
    course = make_course(tmp_path, SUITE, RIGHT, RULES)
    assert "Rule: least must use recursion." in run("learn", "task", "--course", course).out
    make_course(course, SUITE, RIGHT, "rules: {function: lest, may_not_use: while}")
    assert 'Did you mean "least"?' in run("verify", "--course", course).words
