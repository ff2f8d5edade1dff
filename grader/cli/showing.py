"""The part of `grade new` that asks which hidden tests students may see, and shows those."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence

from grader.authoring.creating import showing
from grader.authoring.creating.exercise_files import FileContents
from grader.authoring.creating.final_check import NOTHING_WRITTEN
from grader.cli import console
from grader.course.naming_tests import find_tests, short_name
from grader.errors import UsageError, count_with_noun
from grader.host.listed_test import ListedTest

_ALL_HIDDEN_NOTE = (
    "All its tests are hidden, so a handout checks nothing. To give students a failing input, a "
    "step-through and a suspect line, make the exercise with --show TEST, or add `examples` to "
    "exercise.yaml."
)
_OFFER = "All the tests are hidden, so a handout would check nothing. You can show some:"
_QUESTION = "Which may students see? Type numbers or names, as in 1 3-4, or Enter for none: "


def show_named(
    id: str, files: FileContents, names: Sequence[str], on_step: Callable[[str], None]
) -> tuple[FileContents, list[str]]:
    """Return an exercise's files with the tests shown that `--show` names, and notes to print."""
    on_step("Copying the tests to show")
    try:
        tests = showing.list_hidden_tests(id, files)
        chosen = [test for name in names for test in find_tests(name, tests)]
        return showing.show_tests(id, files, chosen, tests)
    except UsageError as error:
        raise UsageError(f"--show: {error}\n{NOTHING_WRITTEN}") from None


def offer_to_show(id: str, files: FileContents) -> tuple[FileContents, list[str]]:
    """Ask a user at a terminal which tests to show. Return the exercise's files, and notes."""
    if not console.is_interactive():
        return files, [_ALL_HIDDEN_NOTE]
    try:
        tests = showing.list_hidden_tests(id, files)
    except UsageError:  # They cannot run beside a student's code, so none could be shown.
        return files, []
    case_counts = Counter(test.test for test in tests)
    menu = [test for test in tests if test.case == 1]
    console.print_error(f"\n{_OFFER}")
    for number, test in enumerate(menu, start=1):
        count = case_counts[test.test]
        cases = f" ({count_with_noun(count, 'case')})" if count > 1 else ""
        console.print_error(f"{number:>4}  {short_name(test, tests)}{cases}")
    while True:
        try:
            chosen = _parse_choice(console.ask(_QUESTION, sys.stderr), menu, tests)
            if chosen:
                return showing.show_tests(id, files, chosen, tests)
        except UsageError as error:
            console.print_error(str(error))
            continue
        except EOFError:
            pass
        return files, [_ALL_HIDDEN_NOTE]


def _parse_choice(
    answer: str, menu: Sequence[ListedTest], tests: Sequence[ListedTest]
) -> list[ListedTest]:
    """Return the tests that an answer such as "1, 3-4 test_empty" chooses from the menu."""
    if answer.lower() in ("n", "no", "none"):
        return []
    chosen = []
    for word in answer.replace(",", " ").split():
        if match := re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", word):
            first, last = int(match[1]), int(match[2] or match[1])
            if not 1 <= first <= last <= len(menu):
                raise UsageError(f"There is no number {word}. Choose from 1 to {len(menu)}.")
            ids = {test.test for test in menu[first - 1 : last]}
            chosen += [test for test in tests if test.test in ids]
        else:
            chosen += find_tests(word, tests)
    return chosen
