"""Compiles a Java submission, and explains a compile error in plain words."""

import re
from collections.abc import Mapping
from typing import Any

from grader.causes import Stopped
from grader.course.languages.base import Compile, Launch
from grader.course.languages.java import jdk, versions
from grader.course.languages.java import outline as java
from grader.course.languages.source import Rejected, Source
from grader.errors import GraderError
from grader.results import Frame

# Advice for the student, by how javac's error code starts.
_ADVICE = {
    "expected": "Something is missing at the caret, or at the end of the line before.",
    "premature.eof": "A closing brace is missing. Count the { and } of each method.",
    "cant.resolve": "Check the spelling, and that you declare or import this name.",
    "doesnt.exist": "Only the JDK's own packages can be imported. Remove this import.",
    "missing.ret.stmt": "Every path through this method must end in `return`.",
    "illegal.char": "This character cannot stand in Java code. Retype it.",
    "non-static.cant.be.ref": "A static method can use only what is static too. Add `static`.",
    "prob.found.req": "The value has another type than is needed here.",
    "var.might.not.have.been.initialized": "Give this variable a value where you declare it.",
    "unclosed": "This text or comment is never closed.",
}


def compile_java(
    sources: Mapping[str, Source], compiler: Launch, compile: Compile
) -> dict[str, Any]:
    """Compile the files, and return the compiled classes by name. Raise Rejected on an error.

    The first of `sources` is the main file. Its classes come first in the result.
    """
    main = next(iter(sources.values()))
    # The main file may have a public class of any name. Add "$" to the other files' names, so
    # that none of them can clash with it.
    sources = {
        (name if source is main else f"{name.removesuffix('.java')}$.java"): source
        for name, source in sources.items()
    }
    try:
        reply = compile(compiler, {name: source.text for name, source in sources.items()})
    except Stopped:
        message = f"{main.name} takes too much time or memory to compile. Simplify it."
        raise Rejected("past-limit-to-load", message, main.name, source=main) from None
    match reply:
        case ["compiled", dict(classes)]:
            own = java.types_defined(main.text)
            order = sorted(
                classes, key=lambda name: ("$" in name, name.rpartition(".")[2] not in own)
            )
            return {name: classes[name] for name in order}
        case ["error", str(name), int(offset), str(code), str(javac_message)] if name in sources:
            raise _compile_error(
                sources[name], offset, code.removeprefix("compiler.err."), javac_message
            )
    raise GraderError("The Java compiler gave an answer that cannot be read.")


def _compile_error(source: Source, offset: int, code: str, javac_message: str) -> Rejected:
    """Return the error to raise for a javac error at the character `offset` of a file."""
    before = source.text[:offset]
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2])
    needed = versions.needed(code, javac_message, source.lines[line - 1], source.text)
    if needed > (installed := jdk.version()):
        message = (
            f"{source.name} needs Java {needed} or later at {source.place(line)}, and the JDK here "
            f"is {installed}. Put the `javac` of a JDK {needed} or later on PATH, and grade it "
            "again."
        )
        return Rejected("newer-language", message, source.name, source=source)
    advice = next(
        (text for start, text in _ADVICE.items() if code.startswith(start)), "Look at the caret."
    )
    javac_message = re.sub(r"\s+", " ", "; ".join(javac_message.split("\n")[:2]))[:300]
    place = source.place(line)
    return Rejected(
        "syntax",
        f"Java cannot compile {source.name} at {place}. {advice} (javac: {javac_message})",
        source.name,
        Frame(source.name, place, source.lines[line - 1], column=column),
        source,
    )
