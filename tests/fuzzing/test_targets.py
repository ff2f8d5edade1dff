"""Valid inputs with a few seeded changes each. `fuzz.py` searches the same targets for longer."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from targets import SEEDS

ODD = [
    b"0",
    b"-1",
    b"9" * 30,
    b"1e999",
    b"null",
    b"[]",
    b"{}",
    b'"',
    b"\n",
    b"\0",
    b"\xff",
    b"/../",
]
changes = st.tuples(
    st.integers(0, 9999), st.integers(0, 8), st.sampled_from(ODD) | st.binary(max_size=3)
)


@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
@settings(
    derandomize=True,
    database=None,
    max_examples=200,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(number=st.integers(0, 99), changes=st.lists(changes, max_size=3))
def test_any_input_gives_a_result_or_a_clear_error(tmp_path, target, number, changes):
    data = SEEDS[target][number % len(SEEDS[target])]
    for place, length, new in changes:
        place %= len(data) + 1
        data = data[:place] + new + data[place + length :]
    target(data, tmp_path)
