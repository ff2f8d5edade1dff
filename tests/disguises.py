"""Disguises a Python program as a copier might, by changing names, comments, layout and order."""

import ast
import random


def disguised(text, seed=0, kept=()):
    """Return a disguised copy of a program. The names in `kept` are not changed."""
    tree = ast.parse(text)
    chance = random.Random(seed)
    nodes = list(ast.walk(tree))
    functions = [each for each in nodes if isinstance(each, ast.FunctionDef)]
    chosen = {each.arg for each in nodes if isinstance(each, ast.arg)}
    chosen |= {e.id for e in nodes if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
    chosen |= {each.name for each in functions if each in tree.body}
    new_names = {name: f"v{chance.randrange(10**6)}" for name in sorted(chosen - {*kept, "self"})}
    for node in nodes:
        for field in ("id", "arg", "name"):
            if getattr(node, field, None) in new_names and not isinstance(node, ast.keyword):
                setattr(node, field, new_names[getattr(node, field)])
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            node.names = [new_names.get(name, name) for name in node.names]
        elif isinstance(node, ast.arg):
            node.annotation = None
    for each in (tree, *functions):
        each.returns = None
        body = each.body[1:] if ast.get_docstring(each) else each.body
        each.body = body or [ast.Pass()]
    # Reverse the order of the top-level functions.
    places = [n for n, each in enumerate(tree.body) if each in functions]
    for place, function in zip(places, [tree.body[n] for n in places[::-1]], strict=True):
        tree.body[place] = function
    return "# All my own work.\n" + ast.unparse(tree).replace("    ", "  ") + "\n"
