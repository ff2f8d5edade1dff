"""Whether a typed answer says what a key says. `typed_answers.js` does the same on the pages.

Both are read as tokens, so spacing counts only where it separates them, and `5.00` is `5`.
"""

import re
import unicodedata

_TOKEN = re.compile(r"\d+(?:\.\d+)?|\.\d+|[^\W\d]\w*|\*\*|//|[<>=!]=|\S")
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELT = {word: str(n) for n, word in enumerate(_NUMBER_WORDS.split())}
_SPELT |= {"minus": "-", "negative": "-", "plus": "+"}
_BETWEEN_ITEMS = {*",;'", "and", "the"}
_AROUND_A_NUMBER = {"i", "it", "is", "s", "answer", "would", "=", ":"}
_HEDGES = {"not", "no", "or", "than", "least", "most", "over", "under", "but", "except", "about"}


def folded(text: str) -> str:
    """A choice's text without case, spaces or a final full stop."""
    return "".join(_plain(text).lower().split()).removesuffix(".")


def says_the_same(kind: str, question: str, given: str, key: str) -> bool:
    if kind == "blank":
        return _code(given) == _code(key)
    if kind == "predict":
        return _output(given) == _output(key)
    wanted = _items(key)
    readings = [given, re.split(r"(?i)\b(?:because|since)\b", given)[0]]
    if not _is_number(wanted):
        return wanted in map(_items, readings)
    # Where one number is wanted, a comma inside one cannot be between two items.
    point = "" if re.search(r"[1-9]\d*,\d{3}\b", given) else "."
    readings = [re.sub(r"(?<=\d),(?=\d)", point, each) for each in readings]
    allowed = {e for e in _items(question) if e.isalpha()} - _HEDGES | _AROUND_A_NUMBER
    return any([e for e in _items(each) if e not in allowed] == wanted for each in readings)


def _plain(text: str) -> str:
    return re.sub('["‘’“”]', "'", unicodedata.normalize("NFKC", text).replace("−", "-"))


def _tokens(text: str) -> list[str]:
    found = _TOKEN.findall(_plain(text).strip().removesuffix(".") or text)
    return [_number(each) if _NUMBER.fullmatch(each) else each for each in found]


def _number(text: str) -> str:
    whole, _, part = text.partition(".")
    return f"{whole.lstrip('0') or 0}.{part}".rstrip("0").removesuffix(".")


def _code(text: str) -> list[str]:
    tokens = _tokens(text)
    if tokens[:1] + tokens[-1:] == ["(", ")"] and not {"(", ")", ","} & {*tokens[1:-1]}:
        tokens = tokens[1:-1]
    return tokens[tokens[:1] == ["+"] and len(tokens) > 1 :]


def _output(text: str) -> list[str]:
    return [each for each in _tokens(text.lower()) if each != ","]


def _items(text: str) -> list[str]:
    spelt = [_SPELT.get(each, each) for each in _tokens(text.lower())]
    items = [each for each in spelt if each not in _BETWEEN_ITEMS] or spelt
    if len(items) > 2 and items[0] + items[-1] in ("()", "[]"):
        items = items[1:-1]
    return items[items[:1] == ["+"] and len(items) > 1 :]


def _is_number(items: list[str]) -> bool:
    return bool(_NUMBER.fullmatch(" ".join(items).removeprefix("- ")))
