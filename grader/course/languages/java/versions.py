"""Recognises a compile error in code that would be valid in a newer version of Java."""

import re

_SEQUENCED = "getFirst|getLast|removeFirst|removeLast|addFirst|addLast|reversed|firstEntry"
_SEQUENCED += "|lastEntry|pollFirstEntry|pollLastEntry|putFirst|putLast|sequenced\\w+"
_IN_LIBRARY = (
    (18, r"method (ceilDiv|ceilMod|divideExact)\(.*java\.lang\.(Strict)?Math"),
    (19, r"method new(Linked)?Hash(Map|Set)\(.*java\.util\."),
    (21, rf"method ({_SEQUENCED})\(.*(of type|interface|class) java\.util\."),
    (21, r"class Sequenced(Collection|Set|Map)\b|method clamp\(.*java\.lang\.(Strict)?Math"),
    (21, r"method (repeat\(.*StringBu|splitWithDelimiters\(|indexOf\([\w.]+,int,int\))"),
    (24, r"method gather\(.*java\.util\.stream|(variable|class) Gatherers?\b"),
    (25, r"variable IO\b|method (powExact|unsignedPowExact)\(.*java\.lang\."),
)
"""Java versions, each with a pattern for javac's message about a name that it cannot find."""
_IN_SYNTAX = (
    (21, r"\b(instanceof|case)\s+[A-Z][\w.]*(<[^()]*>)?\s*\(([^()]*\w\s+\w|\s*[A-Z]\w*\(|\s*\))"),
    (21, r"\bcase\s+(null\b|[A-Z][\w.<>\[\]]*\s+\w+\s*(->|:|when\b))"),
    (25, r"^\s*import\s+module\s"),
)
"""Java versions, each with a pattern for the line of source code that has the error."""
_BY_CODE = (
    (21, r"preview\.feature\.disabled"),
    (22, r"underscore\.as\.identifier|use\.of\.underscore"),
    (25, r"call\.must\.be\.first\.stmt"),
)
"""Java versions, each with a pattern for the start of javac's error code."""


def needed(code: str, message: str, line: str, text: str) -> int:
    """Return the Java version that has the feature which javac rejected, or 0 if there is none.

    `code` and `message` are javac's error. `line` is the line with the error, and `text` is the
    whole file.
    """
    found = [version for version, pattern in _IN_SYNTAX if re.search(pattern, line[:500])]
    if code.startswith(("cant.resolve", "cant.apply")):
        for version, pattern in _IN_LIBRARY:
            if re.search(pattern, message[:1000], re.DOTALL):
                found.append(version)
    found += (version for version, pattern in _BY_CODE if re.match(pattern, code))
    has_main_without_class = (
        re.search(r"(?m)^(static +)?void main\(", text) and "class " not in text
    )
    if has_main_without_class and code.startswith(("expected", "preview")):
        found.append(25)
    return max(found, default=0)
