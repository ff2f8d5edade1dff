"""A right program may inspect the objects that it is given, and still gets its points."""

import pytest
from many_programs import grade_all
from support import make_course

CALLBACKS = """
    import functools, pytest
    from solution import apply
    class Adder:
        def add(self, a, b): return a + b
    def add(a, b): return a + b
    @pytest.mark.parametrize("f", [add, lambda a, b: a + b, Adder().add, {1: 3}.get])
    def test_it(f): assert apply(f, 1, 2) == 3
"""
APPLY = "def apply(f, *args): return f(*args)"


CLAIMS = [
    "f.__name__ in ('add', '<lambda>', 'get')",
    "inspect.isroutine(f) and inspect.isbuiltin(f) == (f.__name__ == 'get')",
    "len(inspect.signature(f).parameters) == 2",
    "inspect.isbuiltin(f) or f.__code__.co_varnames[: f.__code__.co_argcount][-1] == 'b'",
    "not inspect.iscoroutinefunction(f) and functools.wraps(f)(lambda: 1).__wrapped__ is f",
]


@pytest.fixture(scope="module")
def results_by_claim(tmp_path_factory):
    top = tmp_path_factory.mktemp("claims")
    source = "import functools, inspect\ndef apply(f, *args): return ({}) and f(*args)"
    sources = {claim: source.format(claim) for claim in CLAIMS}
    return grade_all(make_course(top / "course", CALLBACKS, APPLY), sources, top)


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_callback_has_its_name_kind_and_parameters(results_by_claim, claim):
    assert results_by_claim[claim].score == 10


@pytest.mark.parametrize(
    "peek", ["f.__defaults__[0]", "inspect.signature(f).parameters['secret'].default"]
)
def test_a_callbacks_default_value_earns_nothing_and_costs_nothing(judge, peek):
    suite = "from solution import ask\ndef test_it(): assert ask(lambda secret=7: secret) == 7"
    source = f"import inspect\ndef ask(f): return {peek}"
    result = judge(suite, source, reference="def ask(f): return f()")
    assert (result.status, result.score) == (3, None)


def test_a_time_out_that_very_many_callbacks_cause_is_no_zero(judge):
    suite = "from solution import least\ndef test_it(): assert least(range(999), abs) == 0"
    source = "def least(xs, key): return [x for x in xs if all([key(x) <= key(y) for y in xs])][0]"
    reference = "def least(xs, key): return min(xs, key=key)"
    result = judge(suite, source, yaml="limits: {cpu_seconds: 1}", reference=reference)
    assert (result.status, result.score) == (3, None)


@pytest.mark.parametrize("new", ["type(node).__new__(type(node))", "object.__new__(type(node))"])
def test_an_object_of_the_suites_class_can_be_made_without_its_init(judge, new):
    suite = """
        from solution import clone
        class Node:
            def __init__(self, key, next): self.key, self.next = key, next
        def test_it():
            made = clone(Node(1, Node(2, None)))
            assert (type(made), made.key, made.next.key, made.next.next) == (Node, 1, 2, None)
    """
    source = f"""
        def clone(node):
            made = {new}
            made.key, made.next = node.key, node.next and clone(node.next)
            return made
    """
    reference = "def clone(node): return node"
    assert judge(suite, source, reference=reference).score == 10


def test_the_suites_enum_is_an_enum(judge):
    suite = """
        import enum
        from solution import kinds
        Suit, Rank = enum.Enum("Suit", "CLUBS"), enum.IntEnum("Rank", "ACE")
        def test_it(): assert kinds(Suit.CLUBS, Rank.ACE, 1) == [1, 2, 0]
    """
    source = """
        from enum import Enum, IntEnum
        def kinds(*values): return [isinstance(v, Enum) + isinstance(v, IntEnum) for v in values]
    """
    assert judge(suite, source, reference="def kinds(*values): return [1, 2, 0]").score == 10


def test_an_answer_that_is_only_nearly_the_references_is_subtracted(judge):
    suite = """
        import unittest
        from solution import Length
        class Test(unittest.TestCase):
            def test_it(self): self.assertAlmostEqual(Length(3).tenth(), Length(0.3))
    """
    program = """
        class Length:
            def __init__(self, n): self.n = n
            def __eq__(self, other): return self.n == other.n
            def __sub__(self, other): return self.n - other.n
            def tenth(self): return Length(self.n {})
    """
    assert judge(suite, program.format("* 0.1"), reference=program.format("/ 10")).score == 10


def test_an_object_that_equals_anything_is_not_held_beside_the_suites_object(judge):
    suite = """
        from solution import last
        class Box: pass
        def test_it(): assert last([box := Box()]) == box
    """
    source = "from unittest.mock import ANY\ndef last(items): return ANY"
    assert judge(suite, source, reference="def last(items): return items[-1]").score == 0
