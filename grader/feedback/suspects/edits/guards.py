"""The conditions under which a rule in `table.py` applies. Each is given the code that matched."""

import ast

from grader.feedback.suspects.edits.patterns import Guard, PatternMatch
from grader.feedback.suspects.nodes import literal_number, parameters_of

_IN_PLACE_METHODS = {
    "append", "extend", "insert", "remove", "sort", "reverse", "add", "update", "clear",
}  # fmt: skip
_SCORING_FUNCTIONS = ("evaluate", "winner", "estimate")


def unless(*guards: Guard) -> Guard:
    """Return a guard that holds where none of these does."""
    return lambda match: not any(guard(match) for guard in guards)


def either(*guards: Guard) -> Guard:
    """Return a guard that holds where at least one of these does."""
    return lambda match: any(guard(match) for guard in guards)


def held(*kinds: str, part: str = "A") -> Guard:
    """Return a guard that holds if a part was seen to hold one of these kinds of value."""
    return lambda match: not match.code.kinds_of(match.parts[part]).isdisjoint(kinds)


def is_a(*node_types: type, part: str = "A") -> Guard:
    """Return a guard that holds if a part is one of these types of syntax tree node."""
    return lambda match: isinstance(match.parts[part], node_types)


def inside(*node_types: type) -> Guard:
    """Return a guard that holds if the code is directly inside one of these types of node."""
    return lambda match: isinstance(match.parent, node_types)


def calls(*names: str) -> Guard:
    """Return a guard that holds if `A` calls a function or a method that has one of these names."""
    return lambda match: _called_name(match.parts["A"]) in names


def _called_name(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""


# Where the code stands


def is_used(match: PatternMatch) -> bool:
    """Return whether the code's value is used, which it is not if the code is a whole statement."""
    return not isinstance(match.parent, ast.Expr)


def is_condition(match: PatternMatch) -> bool:
    return isinstance(match.node, ast.expr) and match.code.is_condition(match.node)


def is_looped_over(match: PatternMatch) -> bool:
    return getattr(match.parent, "iter", None) is match.node


def is_bound(match: PatternMatch) -> bool:
    """Return whether the code says where a range or a slice starts or ends."""
    return _called_name(match.parent) == "range" or isinstance(match.parent, ast.Slice)


def is_indexed(match: PatternMatch) -> bool:
    return isinstance(match.parent, ast.Subscript) and match.parent.value is match.node


def is_own_argument(match: PatternMatch) -> bool:
    """Return whether the code is an argument to one of the student's own functions."""
    return _called_name(match.parent) in match.code.functions


def is_only_argument(match: PatternMatch) -> bool:
    return getattr(match.parent, "args", None) == [match.node]


def is_sort_key(match: PatternMatch) -> bool:
    return isinstance(match.parent, ast.keyword) and match.parent.arg == "key"


def is_sort_direction(match: PatternMatch) -> bool:
    return isinstance(match.parent, ast.keyword) and match.parent.arg == "reverse"


def is_added(match: PatternMatch) -> bool:
    return isinstance(getattr(match.parent, "op", None), ast.Add)


def is_added_to_a_collection(match: PatternMatch) -> bool:
    """Return whether a value that is added or returned seems to be no part of plain arithmetic."""
    code, parent = match.code, match.parent
    if not isinstance(parent, ast.Return) and code.kinds_of(parent) - {"number"}:
        return True
    return not code.may_be(getattr(parent, "target", match.node), "number")


def is_cache_key(match: PatternMatch) -> bool:
    """Return whether a value is looked up in a dict or set, or assigned to a name like `key`."""
    code = match.code
    match match.parent:
        case ast.Subscript(table, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [table]):
            # A variable that is called `key` is edited where it is assigned.
            is_named_key = "key" in code.text_of(key)
            return key is match.node and "table" in code.kinds_of(table) and not is_named_key
        case ast.Assign([ast.Name(name)]):
            return "key" in name.lower() or name == "k"
        case ast.Return() as statement:
            return "key" in getattr(code.function_of(statement), "name", "").lower()
    return False


def is_in_function(match: PatternMatch) -> bool:
    return match.code.function_of(match.node) is not None


def is_in_loop(match: PatternMatch) -> bool:
    return match.code.is_in_loop(match.node)


# What the code is


def is_number_literal(match: PatternMatch) -> bool:
    return literal_number(match.node) is not None


def is_own_call(match: PatternMatch) -> bool:
    """Return whether `A` calls one of the student's own functions."""
    return _called_name(match.parts["A"]) in match.code.functions


def is_own_function(match: PatternMatch) -> bool:
    """Return whether `A` is the bare name of one of the student's own functions."""
    return getattr(match.parts["A"], "id", None) in match.code.functions


def is_score(match: PatternMatch) -> bool:
    """Return whether `A` is a call that may give the value of a game's position."""
    return is_own_call(match) or _called_name(match.parts["A"]) in _SCORING_FUNCTIONS


def is_parameter(match: PatternMatch) -> bool:
    function = match.code.function_of(match.node)
    return function is not None and getattr(match.parts["A"], "id", "") in parameters_of(function)


def is_infinite(match: PatternMatch) -> bool:
    return "inf" in match.code.text_of(match.parts["A"]).lower()


def is_exception(match: PatternMatch) -> bool:
    """Return whether `A` seems to be a class of exception, or to make an object of one."""
    name = _called_name(match.parts["A"]) or getattr(match.parts["A"], "id", "")
    classes = (each for each in match.code.statements if isinstance(each, ast.ClassDef))
    return name.endswith("Error") or any(each.name == name and each.bases for each in classes)


def is_used_as_index(match: PatternMatch) -> bool:
    """Return whether the function around the code has `A` in square brackets anywhere."""
    code = match.code
    return f"[{code.text_of(match.parts['A'])}]" in code.text_of(
        code.function_of(match.node) or match.node
    )


def is_win_score(match: PatternMatch) -> bool:
    return "WIN" in getattr(match.parts["A"], "id", "")


def is_only_true_or_false(match: PatternMatch) -> bool:
    return match.code.kinds_of(match.parts["A"]) == {"truth"}


def held_several_kinds(match: PatternMatch) -> bool:
    return len(match.code.kinds_of(match.parts["A"])) > 1


def changes_in_place(part: str) -> Guard:
    """Return a guard that holds if a part calls a method that changes a value and returns None."""
    return lambda match: is_in_place_call(match.parts[part])


def is_in_place_call(node: ast.AST) -> bool:
    """Return whether a node calls a method that changes its object and returns None."""
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _IN_PLACE_METHODS
