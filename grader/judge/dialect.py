"""A result in Java's words. The suite, the examples and the practice inputs are in Python's."""

import re
from dataclasses import replace

from grader.course.exercise import Exercise
from grader.results import Attempt, Result

_WORDS = {"True": "true", "False": "false", "None": "null", "inf": "Infinity", "nan": "NaN"}
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<!\w)\([-\d, ]*\)|\w+""")


def in_java(result: Result, exercise: Exercise) -> Result:
    """`exercise` is in its Java form."""
    names = {name: each.name for name, each in exercise.wanted.items()}

    def token(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "'" and '"' not in text:
            return f'"{text[1:-1]}"'
        if text[0] == "(":
            return f"new int[] {{{text[1:-1].rstrip(',')}}}"
        return names.get(text) or _WORDS.get(text, text)

    def code(text: str) -> str:
        return (
            text if text.startswith(("raised ", "printed ", "a line")) else _TOKEN.sub(token, text)
        )

    def attempt(made: Attempt) -> Attempt:
        call = "java Main.java" if made.call.startswith("python ") else code(made.call)
        return replace(made, call=call, expected=code(made.expected), actual=code(made.actual))

    def prose(text: str) -> str:
        return text.replace("returned None", "returned null").replace(
            "returns None", "returns null"
        )

    checks = tuple(
        replace(check, cause=prose(check.cause), attempt=check.attempt and attempt(check.attempt))
        for check in result.checks
    )
    if found := result.counterexample:
        before = tuple(map(code, found.before))
        found = replace(
            found, attempt=attempt(found.attempt), cause=prose(found.cause), before=before
        )
    return replace(result, checks=checks, counterexample=found)
