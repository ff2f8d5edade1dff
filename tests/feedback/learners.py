"""Reads the wrong programs in learners/, and checks the feedback that one of them gets.

They are model-written, after bugs that learners have posted in public, and model-labelled. Each
starts with `### EXERCISE | MISTAKES | its bug in words`, where MISTAKES may be `unlisted`. A line
that would be a fair suspect line ends in `# BUG`, which is removed before grading.
"""

import re
from pathlib import Path
from typing import NamedTuple

BUNDLES = sorted(Path(__file__).with_name("learners").glob("*.txt"))
_BUG_COMMENT = re.compile(r"\s*# BUG\s*$")


class Learner(NamedTuple):
    """One wrong program, with the names of its mistakes and the numbers of its buggy lines."""

    exercise: str
    mistakes: frozenset
    story: str
    source: str
    lines: frozenset


def read(bundle):
    """Yield each program in one of the files in learners/."""
    parts = re.split(r"(?m)^### (.*)\n", bundle.read_text(encoding="utf-8"))
    for header, text in zip(parts[1::2], parts[2::2], strict=True):
        exercise, mistakes, story = map(str.strip, header.split("|", 2))
        lines = text.split("\n")
        marked = frozenset(n for n, line in enumerate(lines, start=1) if _BUG_COMMENT.search(line))
        source = "\n".join(_BUG_COMMENT.sub("", line) for line in lines)
        yield Learner(exercise, frozenset(mistakes.split()) - {"unlisted"}, story, source, marked)


def verdicts(program, result):
    """Return the labels that apply to the feedback on a program, such as "right line"."""
    named = {each.mistake for each in result.diagnoses}
    suspect = result.suspect
    holds = {
        "right line": suspect and suspect.line in program.lines,
        "wrong line": suspect and suspect.line not in program.lines,
        "proven line": suspect and suspect.certainty == "proven",
        "right name": named & program.mistakes,
        "wrong name": named - program.mistakes,
        "failing input": result.counterexample,
    }
    holds["right line or name"] = holds["right line"] or holds["right name"]
    return {verdict for verdict, is_so in holds.items() if is_so}
