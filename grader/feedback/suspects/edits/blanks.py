"""The blanks, such as `NUMBER`, that the new texts in `table.py` may have.

Each blank has a function that is given the code that is being edited. It yields the texts that can
fill the blank there, each with a cost that is added to that of the edit.
"""

import ast
from collections.abc import Callable, Iterable, Iterator

from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.edits import clauses, turns
from grader.feedback.suspects.nodes import FunctionNode, names_in, nodes_in, parameters_of

Fillings = Iterable[tuple[str, float]]
Blank = Callable[[EditableFile, ast.AST], Fillings]


def return_values(code: EditableFile, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield expressions that the function around a node might return, each with a cost.

    A lower cost means a likelier fix. The lowest are for expressions that the function already
    returns somewhere else.
    """
    scope = code.function_of(node) or node
    returned = [
        each.value for each in nodes_in(scope) if isinstance(each, ast.Return) and each.value
    ]
    kinds = {kind for value in returned for kind in code.kinds_of(value)}
    costs = {code.text_of(value): 1.4 for value in returned}
    for text, kind in {"True": "truth", "False": "truth", "0": "number", "[]": "sequence"}.items():
        costs.setdefault(text, 1.4 if kind in kinds else 2.6)
    for text in ("1", "-1", "None"):
        costs.setdefault(text, 2.4)
    for name in code.variables_at(node):
        costs.setdefault(name, 1.6 if not kinds or code.may_be(name, *kinds) else 2.8)
        if "sequence" in code.kinds_of(name):
            costs.setdefault(f"len({name})", 1.8 if "number" in kinds else 3.4)
    inner = (name for name, each in code.functions.items() if code.function_of(each) is scope)
    costs |= dict.fromkeys(inner, 1.6)
    yield from ((text, cost) for text, cost in costs.items() if "\n" not in text)


def _variables(kind: str) -> Blank:
    """Return a blank for each variable in scope that held only this kind of value."""
    return lambda code, node: ((name, 0) for name in code.variables_holding_only(kind, node))


def _number_parameters(code: EditableFile, node: ast.AST) -> Fillings:
    function = code.function_of(node)
    names = parameters_of(function) if function else []
    return ((name, 0) for name in names if "number" in code.kinds_of(name))


def _targets(code: EditableFile, statement: ast.AST) -> Fillings:
    """Yield the variables to which a value that is now thrown away could be assigned."""
    used = names_in(statement)
    return ((name, 0 if name in used else 2) for name in code.variables_at(statement))


def _owner(code: EditableFile, statement: ast.AST) -> Fillings:
    """Yield `x` for the statement `return x.method(...)`."""
    match statement:
        case ast.Return(ast.Call(ast.Attribute(ast.Name(owner)))):
            yield owner, 0


def _helpers(code: EditableFile, node: ast.AST) -> Fillings:
    """Yield the student's functions that need one argument."""
    for name, function in code.functions.items():
        if len(function.args.args) - len(function.args.defaults) == 1:
            yield name, 0


def _calls_of(code: EditableFile, node: ast.AST) -> Fillings:
    """Yield calls of a function or method that is named, but not called."""
    text = code.text_of(node)
    name = text.rpartition(".")[2]
    if function := code.functions.get(name):
        own = [each for each in parameters_of(function) if each != "self"]
        yield f"{text}({', '.join(own)})", 0
        if (caller := code.function_of(node)) and len(parameters_of(caller)) == len(own):
            yield f"{text}({', '.join(parameters_of(caller))})", 0.5
    elif name in turns.GAME_METHODS:
        for _, state in turns.games_and_states(code, node):
            yield f"{text}({state})", 0
    elif isinstance(node, ast.Attribute) and name not in code.assigned_attributes:
        yield f"{text}()", 1.8


def _fields(code: EditableFile, node: ast.AST) -> Fillings:
    """Yield `leaf["pos"]` or `leaf.pos` for `state`, if the file stores `state` under that name."""
    name = code.text_of(node)
    fields: list[str] = []
    for each in code.parent:
        match each:
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                fields += (
                    f"[{code.text_of(k)}]" for k, v in pairs if k and code.text_of(v) == name
                )
            case ast.keyword(str(key), ast.Name(value)) if value == name:
                fields += (f"[{key!r}]", f".{key}")
            case ast.Assign([ast.Attribute(_, attribute)], ast.Name(value)) if value == name:
                fields.append(f".{attribute}")
    for field in dict.fromkeys(fields):
        for variable in code.variables_at(node):
            if code.kinds_of(variable) & {"table", "object"}:
                yield variable + field, 0
            elif "sequence" in code.kinds_of(variable):
                yield f"{variable}[-1]{field}", 0


def _wider_keys(code: EditableFile, node: ast.AST) -> Fillings:
    """Yield the key of a cache with one more parameter in it."""
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    key = [code.text_of(part) for part in parts]
    for function in code.ancestors(node):
        for name in parameters_of(function) if isinstance(function, FunctionNode) else ():
            if name not in key and not code.kinds_of(name) & {"table", "function"}:
                yield f"({', '.join(key)}, {name})", 0


BLANKS: dict[str, Blank] = {
    "NUMBER": _variables("number"),
    "SEQUENCE": _variables("sequence"),
    "CALLBACK": _variables("function"),
    "DEPTH": _number_parameters,
    "TARGET": _targets,
    "OWNER": _owner,
    "RESULT": return_values,
    "HELPER": _helpers,
    "CALL_OF_IT": _calls_of,
    "FIELD": _fields,
    "WIDER_KEY": _wider_keys,
    "CASE": clauses.forgotten_cases,
    "NOT_CASE": clauses.opposite_cases,
    "NOT_EMPTY": clauses.not_empty,
    "NOT_TOO_LARGE": clauses.not_too_large,
    "NOT_NEGATIVE": clauses.not_negative,
    "PLAYER_SIGN": turns.player_signs,
    "TO_MOVE": turns.players_to_move,
}
