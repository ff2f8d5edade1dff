import pytest


@pytest.fixture
def shared(judge):
    """Grades source text on an exercise with shared isolation."""

    def shared(suite, source, *options, yaml="", **how):
        return judge(suite, source, *options, yaml=f"isolation: shared\n{yaml}", **how)

    return shared
