"""`grade verify` fails a suite that accepts fake answers, but not one with many right answers."""

import re

import pytest
from support import make_course, run

from grader.authoring.own_programs import ProgramGrader
from grader.authoring.verifying.suite_strength import check_suite_strength
from grader.course.exercise import Exercise
from grader.course.practice import Practice
from grader.sandbox.choice import open_sandbox

WEAK_REFERENCE = """
    def triple(n): return 3 * n
    def positive(n): return n * n + 1
    def words(text): return text.split()
    def is_even(n): return n % 2 == 0
    def half(n):
        if n < 0:
            raise ValueError(n)
        return n / 2
    def checked(n): return n + 1
    class Bag:
        def __init__(self): self.items = []
        def add(self, item): self.items.append(item)
        def first(self): return self.items[0]
        @property
        def label(self): return f"{len(self.items)} items"
"""
WEAK_SUITE = """
    import pytest
    from solution import Bag, checked, half, is_even, positive, triple, words
    def test_prints(): print("good" if abs(triple(2) - 6) < 0.1 else "bad")
    def test_sign(): assert positive(3) > 0
    def test_length(): assert len(words("a b")) == 2
    def test_swallows():
        try:
            assert is_even(2)
        except Exception:
            pass
    def test_forgets_assert():
        half(4) == 2
        with pytest.raises(ValueError):
            half(-1)
    def test_checked(): assert checked(1) == 2
    def test_bag():
        bag = Bag()
        bag.add(4)
        assert isinstance(bag.first(), int) and bag.label
"""
SOUND_REFERENCE = """
    import itertools, random
    ids = itertools.count()
    def above(numbers): return max(numbers) + 1
    def roll(): return random.randint(1, 6)
    def new_id(): return next(ids)
    def toss(): return random.random() < 0.5
    def greet(name):
        print("Hello", name)
        return len(name)
    def validate(n):
        if n < 0:
            raise ValueError(n)
        return True
    def adder(n): return lambda m: n + m
    class Account:
        def __init__(self): self.balance = 0
        def deposit(self, amount):
            self.balance += amount
            return self.balance
        def close(self): return True
"""
SOUND_SUITE = """
    import pytest
    from solution import Account, above, adder, greet, new_id, roll, toss, validate
    def test_above(): assert above([3, 9]) > 9
    def test_roll(): assert 1 <= roll() <= 6
    def test_ids(): assert new_id() != new_id()
    def test_toss(): assert {toss() for _ in range(40)} == {True, False}
    def test_greet(capsys):
        greet("Ada")
        assert capsys.readouterr().out == "Hello Ada\\n"
    def test_validate():
        validate(1)
        with pytest.raises(ValueError):
            validate(-1)
    def test_adder(): assert adder(1)(2) == 3
    def test_account():
        account = Account()
        account.deposit(5)
        assert account.balance == 5
        account.close()
"""


def faults(folder, suite, reference, yaml):
    """Return the faults that `check_suite_strength` finds. Without calls, it tries no mutants."""
    exercise = Exercise.load(make_course(folder, suite, reference, yaml), "task")
    with open_sandbox([], exercise.needs) as sandbox, ProgramGrader(exercise) as grader:
        _, findings = check_suite_strength(grader, Practice(()), [], sandbox)
    return " ".join(each.message for each in findings if each.is_fault)


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_each_function_whose_answer_is_not_checked_is_a_fault(tmp_path, isolation):
    # The rule must not be what fails the wrong programs.
    yaml = f"isolation: {isolation}\nrules: {{may_not_call: sorted}}"
    said = faults(tmp_path, WEAK_SUITE, WEAK_REFERENCE, yaml)
    named = re.findall(r"whose `(\S+)` returns wrong answers of the right type", said)
    assert named == ["triple", "positive", "words", "is_even", "half", "Bag.first", "Bag.label"]


def test_many_right_answers_and_unused_results_are_no_fault(tmp_path):
    assert faults(tmp_path, SOUND_SUITE, SOUND_REFERENCE, "") == ""


def test_a_class_that_does_nothing_must_lose_points(tmp_path):
    suite = "from solution import Lamp\ndef test_lamp(): Lamp().switch()\n"
    reference = "class Lamp:\n    def switch(self): self.is_on = True\n"
    course = make_course(tmp_path, suite, reference, "isolation: shared")
    result = run("verify", "--seeds", 1, cwd=course)
    assert (result.status, "does nothing gets full marks" in result.words) == (1, True)
