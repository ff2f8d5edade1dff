"""Tests that the limit on steps stops a program, wherever it is reached."""

import pytest

from grader.host.step_counting import OutOfSteps, StepCounter

CLOSES_GENERATORS = """
for _ in range(1000):
    any(number > 0 for number in range(5))
"""


@pytest.mark.parametrize("limit", range(20, 32))
def test_the_limit_holds_even_if_it_is_reached_as_a_generator_is_closed(limit):
    code = compile(CLOSES_GENERATORS, "student.py", "exec")
    counter = StepCounter({"student.py": "student.py"}, limit)
    with pytest.raises(OutOfSteps):
        counter.start()
        try:
            exec(code, {})
        finally:
            counter.stop()
