"""Where `grade new` puts a solution, and what it keeps in a starter. Nothing is graded here."""

import doctest
from types import ModuleType

import pytest
from support import write

from grader.authoring.creating.drafting import GivenPaths, make_draft

KIT = "import importlib\ndef fetch(name):\n    return importlib.import_module(name)"
SUCC = "def up(n):\n    return n + 1"


@pytest.fixture
def draft(tmp_path):
    def draft(files, solution, tests=()):
        for name, text in files.items():
            write(tmp_path / name, text)
        paths = [tmp_path / name for name in tests]
        return make_draft(GivenPaths([tmp_path / solution], paths, [], [], []))

    return draft


def fullest_starter(draft):
    (data,) = draft.starters[0].values()
    return data.decode()


@pytest.mark.parametrize(
    ("helper", "helper_text", "test"),
    [
        ("kit.py", KIT, "from kit import fetch\nNAME = 'src.succ'\ndef test_it(): fetch(NAME)"),
        ("kit/tools.py", KIT, "from kit.tools import fetch\ndef test_it(): fetch('src.succ')"),
        ("kit.py", "from src import succ", "import kit\ndef test_it(): kit.succ.up(1)"),
        ("kit.py", "import src.succ", "import runpy\ndef test_it(): runpy.run_path('kit.py')"),
    ],
)
def test_a_solution_that_a_helper_imports_keeps_its_path(draft, helper, helper_text, test):
    files = {"src/succ.py": SUCC, helper: helper_text, "test/test_it.py": test}
    made = draft(files, "src/succ.py", ["test"])
    assert list(made.reference) == ["src/succ.py"]
    assert made.suite[helper].decode().strip() == helper_text


def test_a_helper_is_kept_even_if_it_shares_a_name_with_the_solution(draft):
    files = {
        "succ.py": f"{SUCC}\ndef main(): pass",
        "kit.py": f"{KIT}\ndef main(): pass",
        "test_it.py": "from kit import fetch, main\ndef test_it(): fetch('succ').up(1)",
    }
    assert list(draft(files, "succ.py", ["test_it.py"]).reference) == ["succ.py"]


@pytest.mark.parametrize("stub", ["", "def up(n):\n    pass"])
def test_a_solution_still_takes_the_place_of_a_stub(draft, stub):
    test = "from succ import up\ndef test_it(): assert up(1) == 2"
    files = {"meta/example.py": SUCC, "succ.py": stub, "test_it.py": test}
    made = draft(files, "meta/example.py", ["test_it.py"])
    assert made.reference["succ.py"].decode().strip() == SUCC


AGENTS = """
    class Agent:
        def __init__(self, depth=2):
            self.depth = depth * 1000
    class Greedy(Agent):
        "Takes the best move."
        def choose(self, moves):
            return max(moves)
        def secret_step(self):
            return 1000
    def better_guess(state):
        return 1000
    better = better_guess
    def secret_helper():
        return 1000
"""
BY_DATA = """
    import json, agents
    def test_cases():
        for case in json.load(open("cases.json")):
            assert getattr(agents, case["name"])().choose([1, 2]) == 2
"""


def test_classes_that_only_a_data_file_names_are_in_the_starter(draft):
    cases = '[{"name": "Greedy", "guess": "better"}]'
    files = {"agents.py": AGENTS, "test_it.py": BY_DATA, "cases.json": cases}
    starter = fullest_starter(draft(files, "agents.py", ["test_it.py"]))
    for kept in ("class Agent:", "class Greedy(Agent):", "def choose(", "better = better_guess"):
        assert kept in starter
    assert not any(secret in starter for secret in ("1000", "max", "secret"))
    exec(starter, {})


def test_every_public_class_is_in_the_starter_if_nothing_shows_which_the_tests_want(draft):
    test = "import agents\ndef test_it(): getattr(agents, 'gREEDY'.swapcase())().choose([1])"
    starter = fullest_starter(draft({"agents.py": AGENTS, "t.py": test}, "agents.py", ["t.py"]))
    assert "class Greedy(Agent):" in starter and "def choose(" in starter
    assert "1000" not in starter


def test_a_right_answer_in_the_starter_passes_doctests_that_use_the_files_other_names(draft):
    solution = '''
        import os.path
        import secrets
        from operator import add, mul
        from string import *
        try:
            import json
        except ImportError:
            import pickle as json
        HERE = __file__
        folder = os.path.dirname(HERE)
        def twice(n):
            """
            >>> twice(add(1, 3)), HERE.endswith(".py"), folder, digits[1], json.dumps(1)
            (8, True, 'work', '1', '1')
            """
            return mul(n, 2)
        double = twice
        def check():
            """
            >>> double(1), check()
            (2, None)
            """
    '''
    starter = fullest_starter(draft({"twice.py": solution}, "twice.py"))
    assert "mul" not in starter and "secrets" not in starter
    module = ModuleType("twice")
    module.__file__ = "work/twice.py"
    exec(starter.replace("raise NotImplementedError", "return n + n"), vars(module))
    assert doctest.testmod(module) == (0, 2)


def test_the_starter_imports_what_a_test_patches_in_it(draft):
    test = """
        from unittest.mock import patch
        from dice import roll
        def test_roll():
            with patch("dice.randint", return_value=4):
                assert roll() == 4
    """
    dice = "from random import randint\ndef roll(): return randint(1, 6)"
    starter = fullest_starter(draft({"dice.py": dice, "t.py": test}, "dice.py", ["t.py"]))
    assert "from random import randint" in starter


def test_a_starter_has_a_whole_enum_and_no_variable_of_a_comprehension(draft):
    solution = """
        from enum import Enum
        class Light(Enum):
            RED = 1
            GREEN = 2
        def after(n):
            return Light.GREEN
        _TABLE = {n: after(n) for n in Light}
    """
    test = "from lights import *\ndef test_it(): assert [after(n) for n in [Light.RED]]"
    starter = fullest_starter(draft({"lights.py": solution, "t.py": test}, "lights.py", ["t.py"]))
    assert "GREEN = 2" in starter and "n = ..." not in starter
