import pytest


@pytest.fixture
def shared(judge):
    """Return a function that grades source text on an exercise with `isolation: shared`."""

    def shared(suite, source, *options, yaml="", **how):
        return judge(suite, source, *options, yaml=f"isolation: shared\n{yaml}", **how)

    return shared
