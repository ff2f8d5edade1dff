"""Which tests are checks, what each is called, and what it is worth."""

import pytest

DOUBLE = "def double(n):\n    return 2 * n\n"
HEAD = "import pytest, unittest\nfrom solution import double\n"


def marked(*marks):
    tests = [
        f"{mark and '@pytest.mark.' + mark}\ndef test_{n}(): assert double({n}) == {2 * n}\n"
        for n, mark in enumerate(marks)
    ]
    return HEAD + "".join(tests)


def weighted(*weights):
    return marked(*("" if weight is None else f"weight({weight})" for weight in weights))


def listed(result):
    return [(check["name"], check["max_score"]) for check in result.json["checks"]]


@pytest.mark.parametrize(
    ("weights", "yaml", "shares"),
    [
        ((None, None, None), "", [3.3333] * 3),
        ((4, None, None), "", [4, 3, 3]),
        ((1, 3, 0), "", [2.5, 7.5, 0]),
        ((0, None), "", [0, 10]),
        ((0.1, 0.2), "points: 0.3", [0.1, 0.2]),
        ((None,), "rules: [{may_not_use: loop}, {may_not_use: try, weight: 3}]", [0, 3, 7]),
    ],
)
def test_points_are_shared_exactly(judge, weights, yaml, shares):
    result = judge(weighted(*weights), DOUBLE, yaml=yaml)
    assert [check["score"] for check in result.json["checks"]] == shares
    assert (result.status, result.score) == (0, result.json["max_score"])


def test_cases_share_their_tests_weight_unless_they_have_their_own(judge):
    suite = """
        import pytest
        from solution import double
        own = pytest.param(3, marks=[pytest.mark.hint("Three."), pytest.mark.weight(points=1)])
        @pytest.mark.weight(6)
        @pytest.mark.hint("Any.")
        @pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.fresh_host), own])
        def test_cases(n): assert double(n) == 0
        def test_other(): assert double(0) == 0
    """
    result = judge(suite, DOUBLE, reference="def double(n): return 0\n")
    names = [f"cases (case {n})" for n in (1, 2, 3)]
    assert listed(result) == [*zip(names, [2, 2, 1], strict=True), ("other", 5)]
    assert [result.message(name).split()[-1] for name in names] == ["Any.", "Any.", "Three."]


def test_a_check_is_named_by_its_docstring_else_by_its_function(judge):
    suite = '''
        from solution import double
        def test_a():
            """Small numbers.

            More.
            """
        def test_b(): "Small numbers"
        def test_odd_numbers(): pass
        def test(): pass
    '''
    result = judge(
        suite,
        DOUBLE + "print(2)\n",
        yaml="rules: {may_not_use: try}\nexamples: [{call: double(1), returns: 2}, {prints: 2}]",
    )
    assert [(check["name"], check["hidden"]) for check in result.json["checks"]] == [
        ("rule: Your code may not use try", False),
        ("double(1)", False),
        ("run as a script", False),
        ("Small numbers", True),
        ("Small numbers #2", True),
        ("odd numbers", True),
        ("test", True),
    ]


def test_a_test_that_is_switched_off_has_no_points(judge):
    off = ["skip", "xfail", "skipif(False, True, reason='')", "xfail(condition=1, reason='')"]
    on = ["skipif(False, reason='')", "xfail(condition=0, reason='')", "skipif('False')", "slow"]
    cases = (
        "@unittest.skip('')\nclass TestOff(unittest.TestCase):\n    def test_a(self): pass\n"
        "class TestKnown(unittest.TestCase):\n"
        "    @unittest.expectedFailure\n    def test_b(self): assert False\n"
    )
    result = judge(marked(*off, *on) + cases, DOUBLE)
    assert (listed(result), result.score) == ([(str(n), 2.5) for n in range(4, 8)], 10)


def test_a_timeout_marker_is_the_cpu_limit_of_its_test(judge):
    source = "def double(n):\n    while True: pass\n"
    marks = "timeout(0.02)", "timeout(0)", "timeout(None)"
    result = judge(marked(*marks), source, yaml="limits: {cpu_seconds: 0.04}", reference=DOUBLE)
    limits = [result.message(name).split()[6] for name in "012"]
    assert limits == ["0.02", "0.04", "0.04"]


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ("x = 1\n", "no test to run"),
        (weighted(10, None), "weights add up to 10 of 10 points, which leaves nothing"),
        (weighted(0, 0), "nothing can be earned"),
        (weighted(-1), "test_task.py:3: a weight is a number"),
        (weighted("'2'"), "a weight is a number"),
        (weighted("1e999"), "a weight is a number"),
        (marked("weight"), "the marker weight needs a value"),
        (marked("hint(3)"), "a hint is text"),
        (marked("wieght(1)"), 'Did you mean "weight"'),
    ],
    ids=range(9),
)
def test_a_fault_in_the_markers_is_an_invalid_course(judge, suite, words):
    result = judge(suite, DOUBLE)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_nearly_full_marks_are_never_rounded_up(judge):
    source = "def double(n):\n    return 2 * n or None\n"
    assert judge(weighted(0.000001, None), source, reference=DOUBLE).score == 9.9999
    text = judge(weighted(0.000001, None), source, reference=DOUBLE, format="text").out
    assert "Score: 9.99 / 10" in text


def test_a_hidden_failure_leaves_visible_points_and_164_is_not_4(judge):
    yaml = "examples:\n- {call: double(1), returns: 2}\n- {call: double(2), returns: 4}\n"
    source = "def double(n):\n    return [9, 2, 164][n]\n"
    result = judge(weighted(None, None), source, yaml=yaml, reference=DOUBLE)
    assert [check["score"] for check in result.json["checks"]] == [2.5, 0, 0, 2.5]
    assert [check["hidden"] for check in result.json["checks"]] == [False, False, True, True]
