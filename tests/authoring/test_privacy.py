"""A course's files are private until something shows that the student needs them."""

import zipfile

import pytest
from support import make_course, run, write

COUNT = """
    import os
    def count(word, book="words"):
        with open(os.path.join("data", book + ".txt")) as file:
            return file.read().split().count(word)
    def size(path):
        return len(open(path).read())
    if __name__ == "__main__":
        import notes
"""
TESTS = """
    import json
    from solution import count, size
    def test_all():
        for word, n in json.load(open("data/expected.json"))["quince"].items():
            assert count(word) == n
    def test_size():
        assert size("data/input.txt") == 6
"""
PEEK = """
    import os
    def count(word):
        assert not os.path.exists("data/expected.json")
        return open("data/words.txt").read().split().count(word)
    def size(path):
        return len(open(path).read())
"""


def text_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return "".join(f"{path.name}\n{path.read_bytes().decode('latin-1')}" for path in paths)


def test_new_makes_public_only_what_the_reference_really_opens(tmp_path):
    files = {"solution.py": COUNT, "test_it.py": TESTS, "notes.py": "quince = 1"}
    files |= {"data/words.txt": "a b a", "data/input.txt": "quince", "data/old.txt": "quince"}
    for name, text in (files | {"data/expected.json": '{"quince": {"a": 2}}'}).items():
        write(tmp_path / "own" / name, text)
    words = "new task --tests own/test_it.py --solution own/solution.py --course course"
    made = run(*words.split(), cwd=tmp_path)
    assert "passes 2 of 2" in made.words
    private = made.words.partition("never opened ")[2].partition(", so that")[0]
    assert set(private.split(", ")) == {"data/expected.json", "data/old.txt", "notes.py"}
    assert run("handout", "out", "--course", "course", cwd=tmp_path).status == 0
    assert (tmp_path / "out/exercises/task/data/words.txt").read_text() == "a b a"
    assert "quince" not in text_in(tmp_path / "out") + text_in(tmp_path / "course/exercises")
    assert run("task", write(tmp_path / "s.py", PEEK), "--course", tmp_path / "course").status == 0


@pytest.fixture
def course(tmp_path):
    suite = "from solution import size\ndef test_it(): assert size(open('secret.txt').name) == 6"
    yaml = """
        files: [secret.txt, given.txt]
        examples: [{call: size("given.txt"), returns: 2}, {prints: ["2"]}]
    """
    reference = "def size(path):\n    quince = open(path)\n    return len(quince.read())\nprint(2)"
    course = make_course(tmp_path / "course", suite, reference, yaml)
    write(course / "solutions/task/secret.txt", "QUINCE")
    write(course / "exercises/task/given.txt", "ab")
    return course


SECRET = "open('secret.txt').read()"


def test_no_report_repeats_a_private_file_that_a_host_could_read(course, tmp_path):
    programs = {
        "returns": f"def size(path): return {SECRET}",
        "prints": f"def size(path): print({SECRET})\nprint({SECRET})",
        "raises": f"def size(path): raise type({SECRET}, (Exception,), {{}})({SECRET})",
        "loading": f"def size(p): return len(open(p).read())\nprint(2)\nraise OSError({SECRET})",
        "honest": "def size(path): return 12345",
    }
    for name, text in programs.items():
        write(tmp_path / f"class/{name}.py", text)
    run("batch", "class", "--out", "marks", "--course", course, "--unconfined", cwd=tmp_path)
    assert "QUINCE" not in text_in(tmp_path / "marks/reports")
    assert "12345" in (tmp_path / "marks/reports/honest.html").read_text(encoding="utf-8")
    assert "\nloading,loading,task,10," in (tmp_path / "marks/grades.csv").read_text()
    alone = run("task", "class/returns.py", "--course", course, "--format", "json", cwd=tmp_path)
    assert ("QUINCE" in alone.out, "used a private file" in alone.out) == (False, True)


@pytest.mark.parametrize("options", [(), ("--with-solutions",)])
def test_pages_hold_the_reference_only_when_asked(course, tmp_path, options):
    code = "from solution import size\nprint(size('given.txt') * 1111)"
    lesson = f"```python steps\n{code}\n```\n\n```python run\n{code}\n```\n\n"
    lesson += "```python run\nimport os\nprint(sorted(os.listdir()))\n```"
    write(course / "exercises/task/lesson.md", lesson)
    assert run("site", tmp_path / "pages", "--course", course, *options).status == 0
    text = text_in(tmp_path / "pages")
    assert ("quince" in text, "2222" in text) == (bool(options), True)
    assert "example.py&#39;, &#39;given.txt&#39;]" in text


def test_an_autograder_holds_what_grading_needs(course, tmp_path):
    suite = course / "solutions/task/test_task.py"
    suite.write_text(f"import sys\nsys.path.append('..')\nimport common\n{suite.read_text()}")
    write(course / "solutions/common.py", "")
    assert run("export", "gradescope", "task", "--course", course, cwd=tmp_path).status == 0
    with zipfile.ZipFile(tmp_path / "task-gradescope.zip") as archive:
        assert {"course/solutions/common.py", "course/exercises/task/given.txt"} <= {
            *archive.namelist()
        }
