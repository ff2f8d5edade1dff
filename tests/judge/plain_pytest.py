"""Runs a suite the ordinary way, with the program in the same process."""

import json
import subprocess
import sys

from support import environment, write

from grader import HASH_SEED

RECORDER = """
import json
verdicts = {}
def pytest_runtest_logreport(report):
    verdicts[report.nodeid] = verdicts.get(report.nodeid, True) and report.passed
def pytest_sessionfinish():
    open("verdicts.json", "w").write(json.dumps(list(verdicts.values())))
"""


def under_pytest(folder, suite, source, files):
    """Whether each test passes, and what pytest said."""
    for name, text in {"test_task.py": suite, "solution.py": source, **files}.items():
        write(folder / name, text.encode())
    write(folder / "recorder.py", RECORDER)
    command = [sys.executable, "-m", "pytest", "-q", "--tb=line", "-p", "recorder", "test_task.py"]
    env = environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTHONHASHSEED=HASH_SEED)
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    return json.loads((folder / "verdicts.json").read_text()), done.stdout
