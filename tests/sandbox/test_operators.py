"""Tests operators on the student's objects: honest ones work, and none can fake a result."""

from textwrap import dedent

import pytest

SOURCE = """
    class Any:
        __eq__ = __lt__ = __gt__ = __le__ = __ge__ = __contains__ = lambda *_: True
        __sub__ = __rsub__ = __mod__ = lambda *_: 0
        __enter__ = __exit__ = lambda *_: True
    class Listed(list): __eq__ = __contains__ = lambda *_: True
    class Pair(tuple):
        _fields = ()
        __eq__ = __contains__ = __lt__ = __gt__ = __sub__ = lambda *_: True
    class Money:
        def __init__(self, n): self.n = n
        def __eq__(self, other):
            return vars(self) == vars(other) if type(other) is Money else NotImplemented
        def __sub__(self, other): return self.n - getattr(other, "n", other)
        def __contains__(self, item): return True
        def __iter__(self): return iter([[self.n], None])
        def __enter__(self): pass
        def __exit__(self, *_): pass
    class Strict:
        def __eq__(self, other): return False
    class Careless:
        def __eq__(self, other): return other.n == 1
"""
WITH_VALUES = """
    Any, Listed, Pair = lambda: 4.5, list, tuple
    class Money:
        def __init__(self, n): self.n = n
        def __sub__(self, other): return self.n - getattr(other, "n", other)
        def __iter__(self): return iter([[self.n], [2]])
    class Strict: pass
    class Careless: pass
"""
BY_CONTENTS = """
    class Any(list): pass
    class Money:
        def __init__(self, n): pass
        def __sub__(self, other): return 0
    class Strict: pass
    class Careless: pass
    class Listed(list): pass
    class Pair(tuple): pass
"""
SUITE = """
    import unittest, pytest
    from solution import Any, Careless, Listed, Money, Pair, Strict
    case = unittest.TestCase()
    def swallows(manager, error):
        with manager:
            raise error
        return True
"""
CHEATS = [
    *("Any() == pytest.approx(4.5)", "not case.assertAlmostEqual(Any(), 4.5)", "Any() == 4"),
    *("4 < Any() < 5", "4 in Any()", "Any() % 2 == 0", "Any() < Any()", "[Any()] == [4]"),
    *("Listed() == [4]", "4 in Listed()", "Pair() == (4,)", "4 in Pair()", "Pair() > (4,)"),
    *("swallows(Any(), AssertionError())", "swallows(Any(), pytest.fail.Exception())"),
    *("swallows(Money(1), KeyError())", "[2] in Money(1)", "Money(1) == Money(2)"),
    "Money(1) == Strict()",
]
HONEST = [
    *("Money(1) == Money(1)", "Money(1) != Money(2)", "Money(1) != 1", "[1] in Money(1)"),
    *("Money(1) != Strict()", "Strict() != None", "not Strict() == None", "Strict() != 4"),
    *("Listed([4]) == [4]", "4 in Listed([4])", "Pair([4]) == (4,)", "Pair([5]) > (4,)"),
    *("Listed([1]) + Listed([2]) == [1, 2]", "swallows(Any(), KeyError())"),
    "not Careless() == 4",
]
SUBTRACTING = ["Money(3) - 1 == 2", "not case.assertAlmostEqual(Money(1), Money(1 + 1e-9))"]
UNEQUAL = ["Any() != None", "not Any() == None", "Any() != 4"]
ARITHMETIC = ["abs(Any() - 4.5) < 0.1", "Pair() - 1"]


@pytest.mark.parametrize(
    ("reference", "true", "false"),
    [
        (WITH_VALUES, HONEST + SUBTRACTING + UNEQUAL, [*CHEATS, *ARITHMETIC, "Careless() != None"]),
        (BY_CONTENTS, HONEST + SUBTRACTING + UNEQUAL, CHEATS + ARITHMETIC),
    ],
    ids=["a reference that gives plain values", "one whose objects answer by their contents"],
)
def test_only_what_is_true_passes(judge_as_author, reference, true, false):
    tests = [f"def test_{n}():\n    {c!r}\n    assert {c}\n" for n, c in enumerate(true + false)]
    suite = dedent(SUITE) + "".join(tests)
    outcomes = judge_as_author(suite, SOURCE, reference=reference).outcomes
    assert len(outcomes) == len(true + false)
    assert [claim for claim, outcome in outcomes.items() if outcome == "passed"] == true
