import pytest
from support import run


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Write the built-in course's pages once. Return a function from a page's name to its URL."""
    folder = tmp_path_factory.mktemp("site")
    assert run("site", folder).status == 0
    return lambda name: (folder / f"{name}.html").as_uri()
