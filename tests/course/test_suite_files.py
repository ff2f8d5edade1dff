"""An export and a digest hold a suite's own folder, what it opens, and what the YAML lists."""

import zipfile

from support import make_course, run, write

RIGHT = "def double(n): return 2 * n\n"
HEAD = "import sys\nfrom pathlib import Path\nfrom solution import double\n"
HEAD += "TOP = Path(__file__).parents[2]\n"
OPENING = f"""{HEAD}sys.path.append(str(TOP))
from numbers_for_all import ONE
def test_it():
    for path in (TOP / "common").glob("*.txt"):
        assert double(int(path.read_text())) == 4 * ONE
"""


def course_with(tmp_path, suite, yaml=""):
    """Make a course with this suite, a second exercise, and some files outside both."""
    course = make_course(tmp_path / "course", suite, RIGHT, yaml)
    make_course(course, "def test_secret(): pass", "x = 1", id="exam")
    files = {"common/two.txt": "2", "common/notes.md": "", "last-term.csv": "ann,5"}
    for name, text in (files | {"numbers_for_all.py": "ONE = 1"}).items():
        write(course / name, text)
    return course


def exported(course):
    """Export the exercise. Return the files from outside its folders, or else the error message."""
    result = run(
        "export", "gradescope", "task", "--course", course, "--out", "a.zip", cwd=course.parent
    )
    if result.status:
        return result.words
    names = zipfile.ZipFile(course.parent / "a.zip").namelist()
    return {n[7:] for n in names if n.startswith("course/") and "/task/" not in n}


def test_an_export_holds_what_the_suite_opens_and_imports(tmp_path):
    assert exported(course_with(tmp_path, OPENING)) == {"common/two.txt", "numbers_for_all.py"}


def test_a_word_that_only_looks_like_a_path_brings_nothing(tmp_path):
    words = "node.parent, '..', Path(__file__).parent.parent"
    suite = f"{HEAD}def unused(node): return {words}\ndef test_it(): assert double(1) == 2\n"
    assert exported(course_with(tmp_path, suite)) == set()


def test_a_file_that_is_used_unseen_must_be_listed(tmp_path):
    suite = f"{HEAD}def test_it(): assert double((TOP / 'common/two.txt').stat().st_size) == 2\n"
    assert 'under "suite_files"' in exported(course_with(tmp_path, suite))
    listed = course_with(tmp_path, suite, "suite_files: [common/two.txt]")
    assert exported(listed) == {"common/two.txt"}


def regraded(course, change):
    """Change some files of the course, and return how many submissions a batch grades again."""
    words = "batch", "class", "--course", course, "-e", "task", "--out", "marks", "--format", "json"
    write(course.parent / "class/ada/solution.py", RIGHT)
    if not (course.parent / "marks").exists():
        run(*words, cwd=course.parent)
    for name, text in change.items():
        write(course / name, text)
    return run(*words, cwd=course.parent).json["graded"]


def test_only_a_file_that_the_suite_opens_causes_regrading(tmp_path):
    course = course_with(tmp_path, OPENING)
    unrelated = {"last-term.csv": "", "solutions/exam/test_task.py": "def test_other(): pass"}
    assert regraded(course, unrelated) == 0
    assert regraded(course, {"common/two.txt": "02"}) == 1


def test_a_weight_or_hint_in_a_subfolder_causes_no_regrading(tmp_path):
    suite = "import pytest\nfrom solution import double\n@pytest.mark.weight({0})\n"
    suite += (
        "@pytest.mark.hint('{0}')\ndef test_a(): assert double(1) == 2\ndef test_b(): double(1)\n"
    )
    course = course_with(tmp_path, "")
    (course / "solutions/task/test_task.py").unlink()
    write(course / (name := "solutions/task/tests/test_it.py"), suite.format(2))
    assert regraded(course, {name: suite.format(3)}) == 0
