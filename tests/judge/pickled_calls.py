"""A suite whose every test shows what one call did to plain arguments, and a program for it.

Each call is the first in its host, so its arguments are sent as a pickle. With `FIRST`, the judge
has by then gone over to JSON. The program must not use `is`, or it would never get a pickle.
"""

PROGRAM = """
kept = []

def read(value): return 1
def echo(value): return value
def copy_rows(rows): return [list(row) for row in rows]
def first(items): return items[0]
def wrap_first(items): return [items[0]]
def append_deep(rows): rows[1][0].append(9)
def swap(rows): rows[0], rows[1] = rows[1], rows[0]
def replace_by_equal(rows): rows[0] = list(rows[0])
def move_item(rows): rows[1].insert(0, rows[0].pop())
def to_true(items): items[0] = True
def rename(table): table["b"] = table.pop("a")
def reorder(table): table["a"] = table.pop("a")
def change_in_tuple(pair): pair[1]["k"].clear()
def change_one(one, other):
    one.append(1)
    return other
def keep(value): kept.append(value)
def keep_first(items): kept.append(items[0])
def change_kept():
    target = kept[-1]
    (target[0] if isinstance(target, tuple) else target).append("late")
def read_kept(): return repr(kept[-1])
def change_and_raise(items):
    items.append(1)
    raise ValueError("no")
def change_around_callback(items):
    items.append("before")
    kept[-1]()
    items.append(len(items))
def lazily(items):
    yield from items
def finds_nan(items):
    import math
    return math.nan in items
"""

_TESTS = {
    "read": "x = [1, [2], {'a': (3, [4])}]; assert read(x) == 1 and x == [1, [2], {'a': (3, [4])}]",
    "kinds": "x = [2**70, -0.0, 1e400, b'q', '\\ud800é', None, ()]; "
    "assert repr(echo(x)) == repr(x)",
    "echo": "x = [[1]]; assert echo(x) is x",
    "new": "x = [[1], [2]]; y = copy_rows(x); assert y == x and y[0] is not x[0]",
    "inner": "x = [[1], [2]]; assert first(x) is x[0]",
    "inner_tuple": "x = [(1, 2)]; assert first(x) is x[0]",
    "wrapped": "x = [([1],)]; assert wrap_first(x)[0][0] is x[0][0]",
    "deep": "x = [[0], [[1], [1]]]; append_deep(x); assert x == [[0], [[1, 9], [1]]]",
    "swap": "a, b = [], []; x = [a, b]; swap(x); assert x[0] is b and x[1] is a",
    "equal": "a = [1]; x = [a]; replace_by_equal(x); assert x == [[1]] and x[0] is not a",
    "moved": "x = [[1, 2], [3]]; move_item(x); assert x == [[1], [2, 3]]",
    "true": "x = [1]; to_true(x); assert x[0] is True",
    "key": "x = {'a': 1}; rename(x); assert x == {'b': 1}",
    "order": "x = {'a': 1, 'b': 1}; reorder(x); assert list(x) == ['b', 'a']",
    "in_tuple": "x = ([1], {'j': [2], 'k': [3]}); change_in_tuple(x); "
    "assert x == ([1], {'j': [2], 'k': []})",
    "alias": "x = []; assert change_one(x, x) is x and x == [1]",
    "keyword": "x, y = [], []; change_one(other=x, one=y); assert (x, y) == ([], [1])",
    "cycle": "x = []; x.append(x); change_one(x, 0); assert x[0] is x and x[1] == 1",
    "kept": "x = [1]; keep(x); change_kept(); assert x == [1, 'late']",
    "kept_inner": "x = [[1]]; keep_first(x); change_kept(); assert x == [[1, 'late']]",
    "kept_tuple": "x = [([1],)]; keep_first(x); change_kept(); assert x == [([1, 'late'],)]",
    "changed_here": "x = [1]; keep(x); x.append(2); assert read_kept() == '[1, 2]'",
    "raised": "x = []; pytest.raises(ValueError, change_and_raise, x); assert x == [1]",
    "callback": "x = []; keep(lambda: x.append(len(x))); change_around_callback(x); "
    "assert x == ['before', 1, 2]",
    "generator": "x = [1]; items = lazily(x); x.append(2); assert list(items) == [1, 2]",
    "nan": "assert finds_nan([math.nan]) and not finds_nan([float('nan')])",
    "set": "x = [{1}]; assert first(x) is x[0]",
}
FIRST = "change_one([], 0)"


def suite(first="pass"):
    lines = ["import math", "import pytest", "from solution import *"]
    for name, code in _TESTS.items():
        lines += ["@pytest.mark.fresh_host", f"def test_{name}():", f"    {first}; {code}"]
    return "\n".join(lines) + "\n"
