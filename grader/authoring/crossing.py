"""When a right program fails a test, the likely reason is something that cannot cross."""

import re

from grader.judge.failures import NEVER_EQUAL, NO_OPERATOR
from grader.program.display import OBJECT

_ADVICE = {
    re.escape(NEVER_EQUAL) + "|" + re.escape(NO_OPERATOR): "",  # The assertion says it already.
    "getsource|getfile|__file__": (
        "The student's source cannot cross. To judge how code is written, use `rules`."
    ),
    "raised (FileNotFound|Permission)Error": (
        "A submission can open only the exercise's `files`, and those in `tmp_path`."
    ),
    "raised (ModuleNotFound|Import)Error|raised NameError": (
        "A submission can import only the standard library, `packages` and `files`."
    ),
    "the test's object|a test hands over": (
        "Only the public attributes of the suite's own classes cross, and none of a callback's."
    ),
    "'(DataFrame|Series)' object|<(DataFrame|Series)>": (
        "Of a package's objects only NumPy's arrays cross. Pass and compare plain data."
    ),
    "DID NOT WARN|caplog|assertLogs|assertWarns": "Warnings and log records cannot cross.",
    "raised EOFError": "To supply input, patch `sys.stdin` or `builtins.input` around the call.",
    "coroutine|asyncio": "A coroutine cannot cross. Test a function that runs it.",
    re.escape(OBJECT) + r"(?!.*instance)": f"{NEVER_EQUAL}: compare its attributes.",
}


def advice_on(failure: str) -> str:
    return next((said for clue, said in _ADVICE.items() if re.search(clue, failure)), "")
