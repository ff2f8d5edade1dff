"""Tests that values arrive exactly as sent, and that invalid data only raises WireError."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.host.protocol import wire
from grader.host.protocol.values import MAKERS

quick = settings(derandomize=True, database=None, max_examples=200, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.text() | st.floats() | st.binary()
keys = st.integers() | st.text() | st.tuples(st.integers()) | st.fractions()
values = st.recursive(
    scalars | st.sets(st.integers(0, 7)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=12,
)
TAGS = " ".join(["int float bytes dict box same x", *MAKERS])
junk = st.recursive(
    st.none()
    | st.integers(-2, 3)
    | st.floats()
    | st.sampled_from(["", "0x1", "nan", "1e99999999", "set", "deque", "record"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(TAGS.split()), inner, max_size=2)
    ),
    max_leaves=8,
)


def unpack(data):
    return wire.Unpacker(wire.ValueHandler()).unpack(wire.decode(wire.encode(["value", data]))[1])


def round_trip(value):
    return unpack(wire.Packer(wire.ValueHandler()).pack(value))


@quick
@given(values)
def test_a_value_arrives_as_it_left(value):
    assert repr(round_trip(value)) == repr(value)


@quick
@given(junk)
def test_junk_is_refused_or_is_a_value_that_can_be_sent_on(data):
    try:
        value = unpack(data)
    except wire.WireError:
        return
    assert type(round_trip(value)) is type(value)


def test_aliases_and_cycles_survive():
    row = [0]
    grid = [row, row]
    grid.append(grid)
    copy = round_trip(grid)
    assert copy[0] is copy[1]
    assert copy[2] is copy


def test_depth_is_capped_in_both_directions():
    deep = []
    for _ in range(wire.MAX_DEPTH + 5):
        deep = [deep]
    with pytest.raises(wire.TooDeep):
        round_trip(deep)
    with pytest.raises(wire.WireError):
        unpack(deep)


def test_a_short_message_cannot_describe_a_vast_value():
    value = [0]
    for _ in range(60):
        value = [value, value]
    with pytest.raises(wire.WireError, match="too large"):
        round_trip(value)


def test_keys_that_share_a_hash_are_refused():
    assert len(unpack({"frozenset": [{"int": hex(n * 2**61)} for n in range(5000)]})) == 5000
    with pytest.raises(wire.WireError):
        unpack({"frozenset": [{"int": hex(n * (2**61 - 1))} for n in range(5000)]})
