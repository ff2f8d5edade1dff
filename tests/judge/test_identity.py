"""The `is` operator behaves in a host as it does when the same call is typed into Python."""

import pytest


@pytest.mark.parametrize("isolation", ["separate", "shared"])
def test_a_text_that_has_crossed_is_the_programs_own_literal(judge, isolation):
    suite = """
        from solution import sign
        def test_alone(): assert (sign("max"), sign("min")) == (1, -1)
        def test_inside(): assert sign(["max"]) == 1
        def test_built(): assert sign("".join(["m", "ax"])) == -1
    """
    source = """
        def sign(kind):
            kind = kind[0] if type(kind) is list else kind
            return 1 if kind is "max" else -1
    """
    assert judge(suite, source, yaml=f"isolation: {isolation}").score == 10


def test_a_game_that_is_passed_twice_is_one_object(judge):
    suite = """
        from grader.games import Nim
        from solution import same
        def test_it():
            game = Nim(3)
            assert (same(game, game), same(game, Nim(4))) == (True, False)
    """
    assert judge(suite, "def same(a, b): return a is b").score == 10
