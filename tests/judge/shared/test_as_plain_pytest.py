"""A test behaves in a shared host just as it does under plain pytest."""

import pytest
from support import make_course, run, write

RIGHT = """
    import asyncio, logging, random, sys, threading, warnings
    LIMIT = 3
    class Shape:
        def twice(self): return 2 * self.area()
    def roll(): return random.randint(1, 6)
    def capped(n): return min(n, LIMIT)
    def old():
        warnings.warn("old", DeprecationWarning)
        logging.getLogger("game").error("lost")
    async def later(n):
        await asyncio.sleep(0)
        return n + 1
    def square(n): return n * n
    if __name__ == "__main__":
        print(int(input("n? ")) * int(sys.argv[1]))
"""
WRONG = """
    import sys
    LIMIT = 3
    class Shape:
        def twice(self): return 8
    def roll(): return 1
    def capped(n): return min(n, 3)
    def old(): return 0
    async def later(n): return n
    def square(n): return n
    if __name__ == "__main__":
        print(input("n? "))
"""
SUITE = """
    import asyncio, inspect, multiprocessing, os, subprocess, sys, pytest, solution
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
    from unittest.mock import patch
    def test_patched_library():
        with patch("random.randint", return_value=4):
            assert solution.roll() == 4
    def test_patched_global(monkeypatch):
        monkeypatch.setattr(solution, "LIMIT", 9)
        assert solution.capped(7) == 7
    def test_mocker(mocker):
        spy = mocker.patch("random.randint")
        solution.roll()
        spy.assert_called_once_with(1, 6)
    def test_subclass():
        class Unit(solution.Shape):
            def area(self): return 1
        assert Unit().twice() == 2
    def test_warning_and_log(caplog):
        with pytest.warns(DeprecationWarning):
            solution.old()
        assert "lost" in caplog.text
    @pytest.mark.asyncio
    async def test_awaited(): assert await solution.later(1) == 2
    def test_source(): assert "randint" in inspect.getsource(solution.roll)
    def test_threads():
        with ThreadPoolExecutor(40) as pool:
            assert sum(pool.map(solution.square, range(100))) == 328350
    def test_processes():
        with multiprocessing.Pool() as pool, ProcessPoolExecutor(2) as other:
            assert pool.map(solution.square, [2, 3]) == [4, 9]
            assert other.submit(solution.square, 3).result() == 9
        assert multiprocessing.Value("i", 3).value == 3
    def test_script(tmp_path):
        command = [sys.executable, solution.__file__, "3"]
        done = subprocess.run(command, input="4", text=True, capture_output=True, cwd=tmp_path)
        assert done.stdout == "n? 12\\n"
    def test_shell(capfd):
        assert os.system("echo 5 | python3 -m solution 2 | tail -c 3") == 0
        assert capfd.readouterr().out == "10\\n"
    def test_time_out_of_its_own():
        with pytest.raises(subprocess.TimeoutExpired):
            subprocess.run(["python", "-c", "import time; time.sleep(60)"], timeout=0.2)
        assert solution.square(3) == 9
"""
PLUGINS = "packages: [pytest_mock, pytest_asyncio]"


def test_patches_plugins_threads_and_processes(shared, way):
    assert set(shared(SUITE, RIGHT, yaml=PLUGINS).outcomes.values()) == {"passed"}
    result = shared(SUITE, WRONG, yaml=PLUGINS, reference=RIGHT)
    assert (result.score, len(result.outcomes), result.json["isolation"]) == (0, 12, "shared")


def test_frames_and_plots(shared):
    suite = """
        import pandas as pd, subprocess, sys
        from solution import doubled, drawn
        def test_frame():
            pd.testing.assert_frame_equal(doubled(pd.DataFrame([1])), pd.DataFrame([2]))
        def test_plot(tmp_path):
            axes = drawn(tmp_path / "a.png")
            assert (axes.get_title(), (tmp_path / "a.png").read_bytes()[1:4]) == ("T", b"PNG")
        def test_a_new_python_has_the_packages():
            subprocess.run([sys.executable, "-c", "import numpy"], check=True)
    """
    source = """
        import matplotlib.pyplot as plt
        def doubled(frame): return frame * 2
        def drawn(path):
            plt.title("T")
            plt.savefig(path)
            plt.show()
            return plt.gca()
    """
    assert shared(suite, source, yaml="packages: [matplotlib]").score == 10


def test_weights_hints_seeds_and_counts(shared):
    suite = """
        import pytest
        from grader.games import Nim
        from grader.judge import Counted, seeded
        from solution import best
        @pytest.mark.weight(6)
        @pytest.mark.parametrize("n", seeded("n").sample(range(10, 99), 3))
        def test_cases(n): assert best(Nim(n), {1: 5}.get) == 5
        @pytest.mark.hint("Read less.")
        def test_work():
            read = Counted({1: 5, 2: 6})
            assert best(Nim(3), read) == 5
            read.at_most(leaves=1)
        @pytest.mark.skip
        def test_off(): assert False
    """
    right, wrong = "def best(g, f): return f(1)", "def best(g, f): return min(f(1), f(2) or 9)"
    result = shared(suite, wrong, reference=right)
    assert (result.score, next(iter(result.outcomes))) == (6, "cases (case 1)")
    assert result.message("work").endswith("you read 2 leaves; 1 is enough. Read less.")


TWO = """
    import pytest
    from solution import a, b
    def test_a(): assert a() == 1
    def test_b():
        with pytest.raises(Exception):
            b()
"""
BOTH = "def a(): return 1\ndef b(): raise ValueError\n"


@pytest.mark.parametrize("stray", ["name = input()", "exit()", "1 / 0", "while True: pass"])
def test_a_stray_statement_costs_nothing(shared, stray):
    result = shared(TWO, f"{stray}\n{BOTH}", reference=BOTH, yaml="limits: {cpu_seconds: 0.3}")
    assert (result.score, "line 1: skipped" in result.json["warnings"][0]) == (10, True)


def test_a_missing_function_costs_only_its_own_checks(shared):
    result = shared(TWO, "def a(): return 1", reference=BOTH)
    assert (result.score, result.message("b")) == (5, "Your code does not define b. Add b().")


def test_a_script_that_is_imported_ends_as_python_has_it(shared):
    suite = """
        import importlib, pytest, sys
        def run(monkeypatch, text):
            monkeypatch.setattr("builtins.input", lambda *_: text)
            sys.modules.pop("solution", None)
            importlib.import_module("solution")
        def test_number(monkeypatch, capsys):
            run(monkeypatch, "4")
            assert capsys.readouterr().out == "8\\n"
        def test_word(monkeypatch):
            with pytest.raises(ValueError):
                run(monkeypatch, "four")
    """
    result = shared(suite, "n = int(input())\nprint(2 * n)\n")
    assert (result.score, result.json["warnings"]) == (10, [])


def test_the_students_own_tests_and_settings_change_nothing(tmp_path):
    course = make_course(tmp_path / "course", TWO, BOTH, "isolation: shared")
    hook = "def pytest_runtest_call(item):\n    item.runtest = lambda: None\n"
    files = {"mine.py": "def a(): return 2\ndef b(): return 2", "conftest.py": hook}
    files |= {
        "pytest.ini": "[pytest]\naddopts = -k none",
        "__init__.py": "",
        "notes.txt": "def a(): 1",
    }
    files |= {"test_task.py": "def test_a(): pass", "test_mine.py": "def a(): pass\ndef b(): pass"}
    for name, text in files.items():
        write(tmp_path / "work" / name, text)
    result = run("task", tmp_path / "work", "--course", course, "--format", "json")
    assert (result.json["file"], result.outcomes) == ("mine.py", {"a": "failed", "b": "failed"})


def test_the_teachers_settings_hold(shared, tmp_path):
    settings = (
        "[pytest]\naddopts = --cov -x\nasyncio_mode = auto\nfilterwarnings = error::RuntimeWarning"
    )
    write(tmp_path / "course/solutions/task/pytest.ini", settings)
    suite = "from solution import f\nasync def test_f(): assert f()"
    wrong = "import warnings\ndef f(): return warnings.warn('x', RuntimeWarning) or 1"
    result = shared(suite, wrong, yaml=PLUGINS, reference="def f(): return 1")
    assert result.message("f") == "Your code raised RuntimeWarning at line 2."


@pytest.mark.parametrize(
    ("suite", "yaml", "status", "words"),
    [
        ("import no_such_thing", "", 2, "install it with"),
        ("", "packages: [no_such_thing]", 2, "pip install no_such_thing"),
        ("", "visible_tests: [test_absent.py]", 2, "and missing"),
        ("def test_b(mocker): pass", "", 3, "lacks a package"),
        ("import grader.judge as j\ndef test_b(): j.reference()", "", 3, "calls reference()"),
        ("import grader.judge as j\nj.reference()", "", 2, "reference() cannot be used"),
        (BOTH, "", 2, "holds the reference's code"),
    ],
)
def test_a_fault_of_the_course_is_never_a_zero(shared, suite, yaml, status, words):
    result = shared(f"def test_a(): pass\n{suite}", BOTH, yaml=yaml)
    assert (result.status, words in result.words) == (status, True)
