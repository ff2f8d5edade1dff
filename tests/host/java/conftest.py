import shutil

import pytest


@pytest.fixture(autouse=True)
def jdk():
    if not shutil.which("javac"):
        pytest.skip("there is no JDK")
