"""Writes the students' copies of a suite's files, with only the shown tests and what those need."""

import ast
import copy
import io
import textwrap
import tokenize
from collections.abc import Iterator, Mapping, Sequence

from grader.authoring.creating.suite_pieces import FUNCTIONS, Piece, SuitePieces
from grader.course.languages.python.outline import last_name
from grader.course.languages.python.parsing import parse
from grader.errors import UsageError
from grader.host.listed_test import ListedTest

_SEQUENCES = (ast.List, ast.Tuple)
_IMPORTS = (ast.Import, ast.ImportFrom)


def make_copies(
    texts: Mapping[str, str], shown: Sequence[ListedTest], tests: Sequence[ListedTest]
) -> tuple[dict[str, str], list[str]]:
    """Return the students' copy of each file that the `shown` tests need, by the file's name.

    Also return the names of the helpers and data in them that a test which stays hidden uses too.
    `texts` has the suite's Python files, and `tests` are all its tests. Raise UsageError if a test
    cannot be shown without showing more.
    """
    pieces = SuitePieces.of({name: parse(text) for name, text in texts.items()})
    roots: list[Piece] = []
    for id in dict.fromkeys(test.test for test in shown):
        if not (path := pieces.find_test(id)):
            raise UsageError(
                f"{id} cannot be shown, because it is not a function with a `def` of its own. "
                "Choose another test, or put it into a file for --visible-tests."
            )
        numbers = [test.case for test in shown if test.test == id]
        if len(numbers) < (count := sum(test.test == id for test in tests)):
            _keep_cases(path[-1], numbers, count, pieces)
        roots += path
    kept = pieces.needed_by(roots)

    hidden_ids = {test.test for test in tests} - {test.test for test in shown}
    of_hidden = pieces.needed_by(piece for id in hidden_ids for piece in pieces.find_test(id))
    in_both = [
        piece
        for piece in pieces.all
        if piece in kept & of_hidden
        and piece.children is None
        and not (piece.is_test or isinstance(piece.node, _IMPORTS))
    ]
    for piece in in_both:
        _refuse_shared_table(piece, kept)
    copies = {
        file: _render(pieces.by_file[file], kept, texts[file].split("\n"), "")
        for file in sorted(pieces.files_of(kept))
    }
    return copies, sorted({name for piece in in_both for name in piece.defines})


def _keep_cases(test: Piece, numbers: Sequence[int], count: int, pieces: SuitePieces) -> None:
    """Change a parametrized test's code so that it has only some of its `count` cases."""
    assert isinstance(test.node, FUNCTIONS)

    def chosen(values: ast.expr) -> ast.expr:
        if isinstance(values, ast.Name):
            setters = [each.node for each in pieces.by_file[test.file] if values.id in each.defines]
            values = getattr(setters[0], "value", values) if len(setters) == 1 else values
        is_list = isinstance(values, _SEQUENCES) and len(values.elts) == count
        elements: list[ast.expr] = getattr(values, "elts", [])
        if not is_list or any(isinstance(each, ast.Starred) for each in elements):
            raise refusal
        return ast.List([elements[number - 1] for number in numbers], ast.Load())

    refusal = UsageError(
        f"A single case of {test.name} cannot be shown, because its cases are not written out in "
        "one list. Show the whole test, or make that case a test of its own."
    )
    test.node = copy.deepcopy(test.node)
    calls = [each for each in test.node.decorator_list if isinstance(each, ast.Call)]
    match [each for each in calls if last_name(each.func) == "parametrize"]:
        case [ast.Call(args=[_, _]) as call]:
            call.args[1] = chosen(call.args[1])
        case _:
            raise refusal
    for keyword in call.keywords:
        if keyword.arg == "ids":
            keyword.value = chosen(keyword.value)


def _refuse_shared_table(piece: Piece, kept: set[Piece]) -> None:
    """Raise UsageError if a piece is a table of which the `kept` code only picks some entries.

    The hidden tests use the piece too, so the other entries are likely to be theirs.
    """
    literals = (*_SEQUENCES, ast.Dict)
    if not any(isinstance(node, literals) for node in ast.walk(piece.node)):
        return
    for name in piece.defines:
        nodes = [node for each in kept - {piece} for code in each.code for node in ast.walk(code)]
        uses = [
            node
            for node in nodes
            if isinstance(node, (ast.Name, ast.Attribute)) and last_name(node) == name
        ]
        if uses and set(uses) <= set(_looked_up_in(nodes)):
            raise UsageError(
                f"{piece.file}:{piece.node.lineno}: a test to show takes some entries of `{name}`, "
                "and a hidden test uses it too. Students would get all its entries. Write that "
                "test's own values into the test, or choose another test."
            )


def _looked_up_in(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Yield each `x` that occurs as `x[...]`, `x.get` or `x()[...]`."""
    for node in nodes:
        match node:
            case (
                ast.Subscript(ast.Call(table, []))
                | ast.Subscript(table)
                | ast.Attribute(table, "get")
            ):
                yield table


def _render(pieces: Sequence[Piece], kept: set[Piece], lines: Sequence[str], indent: str) -> str:
    """Return the text of those `pieces` that are `kept`. `lines` are those of their file."""
    text = ""
    was_definition = False
    for piece in (each for each in pieces if each in kept):
        is_definition = bool(piece.name)
        if text and (is_definition or was_definition):
            text += "\n" if indent else "\n\n"
        was_definition = is_definition
        if piece.children is None:
            text += _source_of(piece, lines, indent)
            continue
        head = copy.copy(piece.node)
        vars(head)["body"] = [ast.Pass()]
        text += textwrap.indent(ast.unparse(head).strip().rpartition("\n")[0], indent) + "\n"
        inner = f"{indent}    "
        text += _render(piece.children, kept, lines, inner) or f"{inner}pass\n"
    return text


def _source_of(piece: Piece, lines: Sequence[str], indent: str) -> str:
    """Return a piece as its author laid it out, or reformatted if those lines hold other code.

    Only a test keeps its comments. Any other comment may be about a hidden test.
    """
    node = piece.node
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    text = "".join(f"{line.rstrip(chr(13))}\n" for line in lines[first - 1 : node.end_lineno])
    wrapper = "if True:\n" if indent else ""
    try:
        body = ast.parse(wrapper + text).body
        body = getattr(body[0], "body", []) if indent else body
        has_same_indent = text.removeprefix(indent) == text.lstrip()
        if has_same_indent and list(map(ast.dump, body)) == [ast.dump(node)]:
            return text if piece.is_test else _without_comments(text)
    except SyntaxError:
        pass
    return textwrap.indent(ast.unparse(node).strip(), indent) + "\n"


def _without_comments(text: str) -> str:
    lines: list[str | None] = [*text.split("\n")]
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = (lines[row - 1] or "")[:column].rstrip() or None
    return "\n".join(line for line in lines if line is not None)
