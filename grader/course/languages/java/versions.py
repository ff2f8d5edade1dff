"""Recognises a compile error in code that is right for a newer Java than the one grading it."""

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
"""Each is looked for in javac's message, when it cannot find a name."""
_IN_SYNTAX = (
    (21, r"\b(instanceof|case)\s+[A-Z][\w.]*(<[^()]*>)?\s*\(([^()]*\w\s+\w|\s*[A-Z]\w*\(|\s*\))"),
    (21, r"\bcase\s+(null\b|[A-Z][\w.<>\[\]]*\s+\w+\s*(->|:|when\b))"),
    (25, r"^\s*import\s+module\s"),
)
"""Each is looked for in the line of the error."""
_BY_CODE = (
    (21, r"preview\.feature\.disabled"),
    (22, r"underscore\.as\.identifier|use\.of\.underscore"),
    (25, r"call\.must\.be\.first\.stmt"),
)
"""Each is the start of javac's own code for the error."""


def needed(code: str, said: str, line: str, text: str) -> int:
    """The version that has what javac objects to, or 0. `text` is the whole file."""
    found = [version for version, pattern in _IN_SYNTAX if re.search(pattern, line[:500])]
    if code.startswith(("cant.resolve", "cant.apply")):
        found += (v for v, pattern in _IN_LIBRARY if re.search(pattern, said[:1000], re.DOTALL))
    found += (version for version, pattern in _BY_CODE if re.match(pattern, code))
    is_of_no_class = re.search(r"(?m)^(static +)?void main\(", text) and "class " not in text
    if is_of_no_class and code.startswith(("expected", "preview")):
        found.append(25)
    return max(found, default=0)
