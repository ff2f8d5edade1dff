"""`python -m grader`, the same as `grade`."""

import os
import sys

# `-m` puts the current folder first on the path. A student's `random.py` or `yaml.py`
# there would be imported into the process that holds the answers.
if sys.path and sys.path[0] in ("", os.getcwd()):
    del sys.path[0]

from grader.cli import run

if __name__ == "__main__":
    run()
