"""The code that runs in a host, the process that holds a student's program.

It loads the program and does what the judge asks. Start reading at `python.py`. `protocol/` has the
message format, `java/` the host for Java, and `pytest_support/` the host that also runs pytest.

Outside `pytest_support/`, only the standard library may be imported. Nothing that runs in a host is
trusted, because a submission can rewrite all of it.
"""
