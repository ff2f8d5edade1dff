"""The table of edits that replace one expression or one statement with another.

Each row has a form of code, the topic of the question that the student is then asked, and the texts
to try in its place, each with its cost. `patterns.py` explains how a row is read, `guards.py` has
the conditions, and `blanks.py` has the words in capitals.
"""

import ast

from grader.feedback.suspects.edits import guards as g
from grader.feedback.suspects.edits.guards import either, held, inside, is_a, unless
from grader.feedback.suspects.edits.patterns import EditRule, RuleTable

_NUMBER, _TRUTH, _SEQUENCE = ("number",), ("truth",), ("sequence", "text")

_is_variable = is_a(ast.Name, ast.Attribute, ast.Subscript)
_is_simple = is_a(ast.Name, ast.Attribute, ast.Subscript, ast.Call)
_is_stored = inside(ast.Assign, ast.Dict, ast.keyword)
_is_passed_on = either(inside(ast.Return), g.is_own_argument)
_is_operand = unless(g.is_number_literal, g.is_indexed, inside(ast.Attribute, ast.UnaryOp))
_is_index_or_bound = either(inside(ast.Subscript), g.is_bound)
_is_data = unless(is_a(ast.Compare, ast.BoolOp, ast.UnaryOp, ast.Lambda))
_is_whole_data = (_is_data, unless(inside(ast.Attribute)))
_is_result = inside(ast.Return, ast.Assign, ast.AugAssign, ast.GeneratorExp, ast.ListComp)
_is_whole_condition = (g.is_condition, unless(inside(ast.BoolOp)))
_is_vague_test = (g.is_condition, _is_simple, unless(g.is_only_true_or_false))
_may_run_again = (
    either(g.is_in_loop, is_a(ast.Attribute, ast.Subscript)),
    unless(is_a(ast.Tuple)),
)

# fmt: off
_CONDITIONS = [
    EditRule("A", "none", {"A is not None": 1.8}, _is_vague_test),
    EditRule("not A", "none", {"A is None": 1.8}, _is_vague_test),
    EditRule(("A", "not A"), "none", {"A == 1": 2.2, "A == -1": 2.2, "A > 0": 2.2},
             _is_vague_test, _NUMBER),
    EditRule("A", "condition", {"not A": 2.2},
             (g.is_condition, unless(is_a(ast.Compare, ast.UnaryOp)))),
    EditRule("not A", "condition", {"A": 1.6}),
    EditRule("A == B or C", "each-side", {"A in (B, C)": 1.2}),
    EditRule("A == B or C or D", "each-side", {"A in (B, C, D)": 1.2}),
    EditRule("A and B == C", "each-side", {"A == C and B == C": 1.5}, (_is_variable,)),
    EditRule("A and B and C == D", "each-side", {"A == D and B == D and C == D": 1.5},
             (_is_variable,)),
    EditRule("A", "condition", {"CASE or A": 0, "NOT_CASE and A": 0.3}, _is_whole_condition),
    EditRule("A", "empty-squares", {"NOT_EMPTY and A": 1.6}, _is_whole_condition),
    EditRule("A", "in-range", {"NOT_TOO_LARGE and A": 3.6}, _is_whole_condition),
    EditRule("A", "negative-index", {"NOT_NEGATIVE and A": 2.4}, _is_whole_condition),
    EditRule(("A == []", "A == ()", "A == ''", "A == None", "A is None", "A == False",
              "A is False"),
             "none", {"not A": 1.8}),
    EditRule(("A != []", "A != ()", "A != ''", "A != None", "A is not None", "A != False"),
             "none", {"A": 1.8}),
    EditRule(("type(A) == int", "type(A) is int", "type(A) == float", "isinstance(A, int)",
              "isinstance(A, float)"), "type-test", {"isinstance(A, (int, float))": 1.5}),
    EditRule(("type(A) == list", "type(A) is list", "type(A) == tuple", "isinstance(A, list)",
              "isinstance(A, tuple)"), "type-test", {"isinstance(A, (list, tuple))": 1.5}),
    EditRule(("isinstance(A, int)", "type(A) == int"), "type-test", {"isinstance(A, str)": 1.5}),
    EditRule(("type(A) != list", "type(A) is not list", "type(A) != tuple"),
             "type-test", {"not isinstance(A, (list, tuple))": 2.0}),
    EditRule(("type(A) != int", "type(A) is not int"),
             "type-test", {"not isinstance(A, (int, float))": 2.0}),
    EditRule(("A == int", "A is int", "type(A) == 'int'"), "type-test",
             {"isinstance(A, int)": 1.0}),
    EditRule(("A == list", "A is list", "type(A) == 'list'"), "type-test",
             {"isinstance(A, list)": 1.0}),
    # A negative index raises no error: Python counts it from the end.
    EditRule("A < B", "edge", {"0 <= A < B": 1.0}, (g.is_used_as_index,)),
    EditRule("A <= B", "edge", {"0 <= A <= B": 1.0}, (g.is_used_as_index,)),
    EditRule(("A > B", "A >= B"), "edge", {"A > B or A < 0": 1.0, "A >= B or A < 0": 1.0},
             (g.is_used_as_index,)),
    EditRule("A if B else C", "condition", {"C if B else A": 2.0}),
]

_NUMBERS_AND_SIGNS = [
    EditRule("A", "range", {"A + 1": 1.0, "A - 1": 1.0}, (_is_operand, g.is_bound), _NUMBER),
    EditRule("A", "count", {"A + 1": 2.2, "A - 1": 2.2},
             (_is_operand, either(inside(ast.Subscript), g.is_own_argument)), _NUMBER),
    EditRule("A", "count", {"A + 1": 3.0, "A - 1": 3.0}, (_is_operand, unless(inside(ast.BinOp))),
             _NUMBER),
    EditRule("A", "sign", {"-A": 1.5},
             (_is_operand, either(g.is_own_call, g.calls("to_move"))), _NUMBER),
    EditRule("A", "sign", {"-A": 2.0}, (_is_operand, _is_passed_on), _NUMBER),
    EditRule("A", "sign", {"-A": 3.1}, (_is_operand, unless(_is_index_or_bound, inside(ast.BinOp))),
             _NUMBER),
    EditRule("-A", "sign", {"A": 1.6}, (unless(g.is_number_literal),)),
    EditRule("A", "turn", {"not A": 1.5}, (_is_operand, _is_passed_on, held("truth"))),
    EditRule("A", "negation", {"not A": 1.5},
             (_is_operand, g.is_own_call, _is_result, held("truth"))),
    # The other player is `-player` or `not player`, and learners mix these up.
    EditRule(("-A", "~A"), "turn", {"not A": 1.0}, (held("truth"),)),
    EditRule("not A", "turn", {"-A": 1.0}, (held("number"), unless(g.is_condition))),
    EditRule("A * B", "sign", {"A": 1.0}, (inside(ast.Return), is_a(ast.Constant, ast.UnaryOp))),
    EditRule("A * B", "sign", {"B": 1.0},
             (inside(ast.Return), is_a(ast.Constant, ast.UnaryOp, part="B"))),
    EditRule("A * B", "sign", {"-A": 1.5, "-B": 1.5}, kinds=_NUMBER),
    EditRule("A / B", "arithmetic", {"A": 1.7}),
    EditRule("A(B / C)", "grouping", {"A(B) / C": 1.5}),
    EditRule("A(B) / C", "grouping", {"A(B / C)": 1.5}),
    EditRule("D * A(B) / C", "grouping", {"D * A(B / C)": 1.5}),
    EditRule("A", "arithmetic", {"NUMBER * A": 3.4}, (_is_operand, _is_result), _NUMBER),
]

_GAMES = [
    EditRule("A", "sign", {"PLAYER_SIGN * A": 1.6}, (g.is_score,), _NUMBER),
    EditRule(("True", "False"), "side-order", {"PLAYER_SIGN > 0": 1.0, "PLAYER_SIGN < 0": 1.2},
             (g.is_sort_direction,)),
    EditRule("A", "sign", {"TO_MOVE * A": 1.2}, (is_a(ast.Name), inside(ast.Return)), _NUMBER),
    EditRule("A", "window", {"NUMBER": 1.6, "-NUMBER": 1.6}, (g.is_own_argument, g.is_infinite)),
    EditRule("A", "name", {"FIELD": 1.8}, (g.is_parameter, g.is_only_argument, g.is_in_loop)),
    EditRule("A", "result", {"A - DEPTH": 2.6, "A + DEPTH": 2.6}, (g.is_win_score,)),
    EditRule("A", "sign", {"TO_MOVE": 2.0}, (is_a(ast.Name, ast.Attribute), _is_stored), _NUMBER),
    EditRule("A", "key", {"WIDER_KEY": 1.4}, (_is_data, g.is_cache_key, inside(ast.Assign))),
    EditRule("A", "key", {"WIDER_KEY": 2.0}, (_is_data, g.is_cache_key)),
]

_COLLECTIONS = [
    EditRule("A", "shape", {"A[0]": 3.3, "A[1]": 3.3}, _is_whole_data, _SEQUENCE),
    EditRule("A", "range", {"A[:]": 2.2, "range(len(A))": 2.4, "A[::-1]": 3.2, "sorted(A)": 3.4},
             (g.is_looped_over,), _SEQUENCE),
    EditRule("A", "range", {"range(A)": 1.0}, (g.is_looped_over, held("number"))),
    EditRule("A", "range", {"A.values()": 1.5, "A.items()": 1.5},
             (g.is_looped_over, held("table"))),
    EditRule("range(A)", "range", {"range(len(A))": 0.8}, (held(*_SEQUENCE),)),
    EditRule("range(A)", "range", {"range(1, A)": 2.0, "range(1, A + 1)": 2.0}),
    EditRule("range(len(A))", "range", {"A": 2.6}),
    EditRule("A", "copy", {"list(A)": 3.2},
             (*_is_whole_data, inside(ast.Return, ast.Assign, ast.Call)), _SEQUENCE),
    EditRule(("A[:]", "A.copy()", "list(A)", "copy.copy(A)"), "copy",
             {"[row[:] for row in A]": 1.8}),
    EditRule("[A] * B", "count", {"[A] * (B + 1)": 1.2}, (unless(is_a(ast.Constant, part="B")),)),
    EditRule("[A] * B", "copy", {"[A for _ in range(B)]": 1.0}, (unless(is_a(ast.Constant)),)),
    EditRule("A", "shape", {"A[::-1]": 3.4},
             (*_is_whole_data, inside(ast.Return, ast.Assign, ast.Call)), _SEQUENCE),
    EditRule("A", "shape", {"[A]": 2.2, "(A,)": 2.6},
             (_is_data, either(g.is_added, inside(ast.Return)), g.is_added_to_a_collection)),
    EditRule(("[A]", "(A,)"), "shape", {"A": 3.0}),
    EditRule("A[B]", "shape", {"A": 2.8, "B": 2.8}, (g.is_used,)),
    EditRule("A[B][C]", "argument", {"A[C][B]": 3.0}),
    EditRule("A", "position", {"SEQUENCE.index(A)": 3.6, "SEQUENCE[A]": 3.6},
             (is_a(ast.Name, ast.Call), inside(ast.Return, ast.Call, ast.List), held("number"))),
    EditRule("A.index(B)", "position", {"SEQUENCE[A.index(B)]": 2.4, "A.index(B) + 1": 1.2}),
    EditRule(("A.pop(B)", "A.remove(B)"), "position", {"A.pop(A.index(B))": 2.0}),
    EditRule(("list(set(A))", "set(A)"), "set-order", {"list(dict.fromkeys(A))": 2.0}),
    EditRule("A", "shape", {"HELPER(A)": 2.6},
             (is_a(ast.Name, ast.Subscript), g.held_several_kinds)),
]

_CALLS = [
    EditRule("A[B]", "brackets", {"A(B)": 1.0}, (either(held("function"), g.is_own_function),)),
    EditRule("A[B]", "brackets", {"A(B)": 2.0}, (is_a(ast.Attribute),)),
    EditRule("A(B)", "brackets", {"A[B]": 1.0}, (held("sequence", "text", "table"),)),
    EditRule("A", "uncalled", {"CALL_OF_IT": 1.0},
             (is_a(ast.Name, ast.Attribute), unless(g.is_sort_key))),
    EditRule("A", "choice", {"CALLBACK": 2.0}, (is_a(ast.Attribute), g.is_sort_key)),
    EditRule("A.sort(B)", "argument", {"A.sort(key=B)": 1.0}),
    EditRule("sorted(A, B)", "argument", {"sorted(A, key=B)": 1.0}),
    EditRule("A.sort()", "in-place", {"sorted(A)": 1.0}, (g.is_used,)),
    EditRule(("A.reverse()", "list.reverse(A)"), "in-place", {"A[::-1]": 1.0}, (g.is_used,)),
    EditRule("A.append(B)", "in-place", {"A + [B]": 1.0}, (g.is_used,)),
    EditRule("A.has_key(B)", "choice", {"B in A": 0.5}),
    EditRule("A", "text-or-number", {"int(A)": 1.0, "float(A)": 1.5}, (g.calls("input"),)),
]

_STATEMENTS = [
    EditRule("A == B", "double-equals", {"A = B": 0.0}),
    EditRule("A", "unreturned", {"return A": 0.8},
             (g.is_in_function, unless(g.changes_in_place("A"), is_a(ast.Constant),
               g.calls("print")))),
    EditRule("A", "unused", {"print(A)": 2.0},
             (unless(g.is_in_function, is_a(ast.Constant), g.calls("print")),)),
    EditRule("A", "unused", {"TARGET = A": 1.0},
             (unless(g.changes_in_place("A"), is_a(ast.Constant), g.calls("print")),)),
    EditRule("A", "uncalled", {"A()": 0.0}, (either(is_a(ast.Attribute), g.is_own_function),)),
    EditRule(("print(A)", "print(B, A)"), "printed", {"return A": 1.5}, (g.is_in_function,)),
    EditRule("A = B", "direction", {"B = A": 1.5},
             (is_a(ast.Name, ast.Subscript, ast.Attribute, part="B"),)),
    EditRule(("A = B", "A += B"), "in-place", {"B": 0.5}, (g.changes_in_place("B"),)),
    EditRule("A = B", "update", {"A += B": 2.2}, _may_run_again),
    EditRule("A = B", "update", {"A = max(A, B)": 1.8, "A = min(A, B)": 1.8}, _may_run_again,
             _NUMBER),
    EditRule("A = B", "update", {"A = A or B": 2.2, "A = A and B": 2.2}, _may_run_again, _TRUTH),
    EditRule("A = B", "update", {"A = A or B": 3.0}, (held("truth"),)),
    EditRule("A = +B", "update", {"A += B": 0.3}),
    EditRule("A = -B", "update", {"A -= B": 1.5}),
    EditRule(("A += B", "A -= B", "A *= B"), "update", {"A = B": 2.2}),
    EditRule("A += B", "shape", {"A.append(B)": 2.0}, (held("sequence"),)),
    EditRule("A += B", "direction", {"B.append(A)": 3.0}, (held("sequence", part="B"),)),
    EditRule("A += A", "update", {"A += 1": 1.5}),
    EditRule("A += A + B", "update", {"A += B": 1.0, "A += [B]": 1.5}),
    EditRule("return", "result", {"return RESULT": 0.0}),
    EditRule("return A", "result", {"return RESULT": 1.6}),
    EditRule("return A", "raise", {"raise A": 0.5}, (g.is_exception,)),
    EditRule("A", "raise", {"raise A": 0.5}, (g.is_exception,)),
    EditRule("return True", "result", {"return NUMBER == 1": 3.0}),
    EditRule("return A", "in-place", {"A; return OWNER": 1.0}, (g.changes_in_place("A"),)),
    EditRule("break", "flow", {"continue": 1.8}),
    EditRule("continue", "flow", {"break": 1.8}),
]
# fmt: on

EXPRESSIONS = RuleTable([*_CONDITIONS, *_NUMBERS_AND_SIGNS, *_GAMES, *_COLLECTIONS, *_CALLS])
STATEMENTS = RuleTable(_STATEMENTS, for_statements=True)
