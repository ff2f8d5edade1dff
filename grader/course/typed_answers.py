"""Compares an answer that a student has typed with the answer key.

Both are split into tokens, so spaces matter only where they separate tokens, and `5.00` equals `5`.
`typed_answers.js` does the same on the lesson pages, and the two must agree.
"""

import re
import unicodedata

_TOKEN = re.compile(r"\d+(?:\.\d+)?|\.\d+|[^\W\d]\w*|\*\*|//|[<>=!]=|\S")
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SYMBOL_FOR_WORD = {word: str(n) for n, word in enumerate(_NUMBER_WORDS.split())}
_SYMBOL_FOR_WORD |= {"minus": "-", "negative": "-", "plus": "+"}
_SEPARATORS = {*",;'", "and", "the"}
_FILLER_WORDS = {"i", "it", "is", "s", "answer", "would", "=", ":"}
_HEDGES = {"not", "no", "or", "than", "least", "most", "over", "under", "but", "except", "about"}
"""Words that change the meaning of a number, as in "at least 3". They are never ignored."""


def folded(text: str) -> str:
    """Return a multiple-choice option in lower case, without spaces or a final full stop.

    This is the form in which a typed answer is compared with the options.
    """
    return "".join(_normalise_characters(text).lower().split()).removesuffix(".")


def matches_key(kind: str, question: str, given: str, key: str) -> bool:
    """Return whether a student's typed answer, `given`, means the same as the right one, `key`.

    `kind` is "blank" (fill in code), "predict" (say what code prints) or "short" (a few words or a
    number). `question` is the text of the question. In a short answer, a reason that follows
    "because" or "since" is ignored.
    """
    if kind == "blank":
        return _code_tokens(given) == _code_tokens(key)
    if kind == "predict":
        return _output_tokens(given) == _output_tokens(key)
    wanted = _short_answer_items(key)
    readings = [given, re.split(r"(?i)\b(?:because|since)\b", given)[0]]
    if not _is_number(wanted):
        return wanted in map(_short_answer_items, readings)
    # Only one number is expected, so a comma between digits is not a separator of items. It is a
    # thousands separator, or else a decimal comma.
    point = "" if re.search(r"[1-9]\d*,\d{3}\b", given) else "."
    readings = [re.sub(r"(?<=\d),(?=\d)", point, each) for each in readings]
    # The number may be in a sentence that repeats words of the question, as in "3 moves".
    question_words = {item for item in _short_answer_items(question) if item.isalpha()}
    ignored = (question_words - _HEDGES) | _FILLER_WORDS
    for reading in readings:
        if [item for item in _short_answer_items(reading) if item not in ignored] == wanted:
            return True
    return False


def _normalise_characters(text: str) -> str:
    """Replace Unicode variants of characters, and every kind of quote, with one plain form."""
    return re.sub('["‘’“”]', "'", unicodedata.normalize("NFKC", text).replace("−", "-"))


def _tokens(text: str) -> list[str]:
    found = _TOKEN.findall(_normalise_characters(text).strip().removesuffix(".") or text)
    return [_normalise_number(each) if _NUMBER.fullmatch(each) else each for each in found]


def _normalise_number(text: str) -> str:
    """Remove a number's unnecessary zeros: "05.50" becomes "5.5"."""
    whole, _, part = text.partition(".")
    return f"{whole.lstrip('0') or 0}.{part}".rstrip("0").removesuffix(".")


def _code_tokens(text: str) -> list[str]:
    """Return the tokens of some code, without redundant outer parentheses or a leading "+"."""
    tokens = _tokens(text)
    if tokens[:1] + tokens[-1:] == ["(", ")"] and not {"(", ")", ","} & {*tokens[1:-1]}:
        tokens = tokens[1:-1]
    return _without_leading_plus(tokens)


def _output_tokens(text: str) -> list[str]:
    """Split an answer to "what does this print?" into lower-case tokens, without commas."""
    return [each for each in _tokens(text.lower()) if each != ","]


def _short_answer_items(text: str) -> list[str]:
    """Return the words and numbers of a short answer, without separators or outer brackets."""
    spelt = [_SYMBOL_FOR_WORD.get(each, each) for each in _tokens(text.lower())]
    items = [each for each in spelt if each not in _SEPARATORS] or spelt
    if len(items) > 2 and items[0] + items[-1] in ("()", "[]"):
        items = items[1:-1]
    return _without_leading_plus(items)


def _without_leading_plus(tokens: list[str]) -> list[str]:
    return tokens[1:] if len(tokens) > 1 and tokens[0] == "+" else tokens


def _is_number(items: list[str]) -> bool:
    return bool(_NUMBER.fullmatch(" ".join(items).removeprefix("- ")))
