"""When a visible example passes, and what the message says when it fails."""

import pytest

SUITE = "from solution import f\ndef test_it(): assert f('1') == 1\n"
REFERENCE = "def f(text, look=None): return 1\n"
EVALUATES = """\
from decimal import Decimal
from fractions import Fraction
def f(text, look=None):
    return eval(text)
"""
COUNTED = ", {1: 0, 2: 0}.get"
# What the program does, further arguments, the rest of the example, and what comes of it.
EXAMPLES = [
    ("0.1 + 0.2", "", "returns: 0.3", "passed"),
    ("Fraction(1, 3)", "", "returns: 0.333333333333", "passed"),
    ("1e-13", "", "returns: 0.0", "passed"),
    ("1e-11", "", "returns: 0.0", "expected 0.0, actual 1e-11"),
    ("1.00000001", "", "returns: 1.0", "expected 1.0, actual 1.00000001"),
    ("10**12 + 1", "", f"returns: {10**12}", f"actual {10**12 + 1}"),
    ("10**400", "", "returns: 1.0", "wrong answer"),
    ("[2.0]", "", "returns: 2.0", "wrong answer"),
    ("2", "", "any_of: [1, 2]", "passed"),
    ("3", "", "any_of: [1, 2]", "expected 1 or 2, actual 3"),
    ("None", "", "returns: null", "passed"),
    ("1 / 0", "", "returns: null", "raised ZeroDivisionError at line 4. expected None"),
    ("__import__(str(b'os', 'ascii'))._exit(0)", "", "returns: null", "actual no answer"),
    ("print(0) or print(-2.0)", "", "any_of: [5, -2]", "prints its answer"),
    ("print(2) or print(0)", "", "returns: 2", "returned None. Check"),
    ("print([1])", "", "returns: [1, 2]", "returned None. Check"),
    ("print(1) + 1", "", "returns: 2", "A call returned None: use `return`, not `print`."),
    ("None + 1", "", "returns: 2", "A call returned None. expected"),
    ("look(1)", COUNTED, "returns: 0, at_most: {leaves: 1}", "passed"),
    ("look(2) + 1", COUNTED, "returns: 0, at_most: {leaves: 1}", "expected 0, actual 1"),
    ("look(1) + look(2)", COUNTED, "returns: 0, at_most: {leaves: 1}", "actual 0 from 2 leaves"),
    ("look(1) + look(1)", COUNTED, "returns: 0, at_most: {calls: 1}", "actual 0 from 2 reads"),
    ("look(2) - look(2)", COUNTED, "returns: 0, at_most: {leaves: 1, calls: 1}", "from 2 reads"),
]


def describe(check):
    attempt = check.get("attempt")
    if not attempt:
        return check["outcome"]
    return f"{check['message']} expected {attempt['expected']}, actual {attempt['actual']}"


def test_calls(judge_as_author):
    lines = [f"- {{call: {f'f({does!r}{more})'!r}, {rest}}}" for does, more, rest, _ in EXAMPLES]
    yaml = "\n".join(["examples:", *lines]).replace("\\'", "''")
    checks = judge_as_author(SUITE, EVALUATES, yaml=yaml, reference=REFERENCE).json["checks"][:-1]
    pairs = zip(EXAMPLES, map(describe, checks), strict=True)
    assert [(example, said) for example, said in pairs if example[-1] not in said] == []


@pytest.mark.parametrize(
    ("script", "outcome", "words"),
    [
        ("print(' yes ')", "passed", "passed"),
        ("print('oh yes')", "failed", "must print a line that is just yes or ja. expected"),
        ("pass", "failed", "actual printed nothing"),
        ("1 / 0", "error", "line 4: skipped, because it raised ZeroDivisionError"),
        ("while True: pass", "timeout", "line 4: skipped, because it was still running"),
        ("print('x' * 200 + 'y')", "failed", f"actual printed '{'x' * 119}y'"),
    ],
)
def test_a_script(judge, script, outcome, words):
    source = f"{REFERENCE}input()\nif __name__ == '__main__':\n    {script}\n"
    yaml = "examples: {prints: ['yes', ja]}\nlimits: {cpu_seconds: 0.1}"
    check = judge(SUITE, source, yaml=yaml, reference=REFERENCE + "print('ja')").json["checks"][0]
    assert check["outcome"] == outcome
    assert words in describe(check)
