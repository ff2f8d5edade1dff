"""Finds the tests that a user means by a name, such as `test_wraps` or `ClockTest.test_wraps`."""

import re
from collections.abc import Iterator, Sequence

from grader.errors import UsageError, first_few, nearest
from grader.host.listed_test import ListedTest

_CASE = re.compile(r"(?s)(.+?)(?:\[(.*)\]| ?\(case (\d+)\))")


def find_tests(name: str, tests: Sequence[ListedTest]) -> list[ListedTest]:
    """Return the tests that a name stands for. Raise UsageError unless it has exactly one meaning.

    It may name a file, a class or a function, with the names around it joined by "::" or ".". It
    may also be a test's title. One case of a test is named as pytest does, as in `test_add[1-2]`,
    or as a report does, as in `test_add (case 2)`.
    """
    if not _meanings(name, tests) and (match := _CASE.fullmatch(name)):
        test_name, case_id, number = match.groups()
        cases = find_tests(test_name, tests)
        if number:
            found = [each for each in cases if each.case == int(number)]
        else:
            found = [each for each in cases if each.case_id == case_id]
        if len({each.test for each in cases}) > 1 or not cases[0].case_id:
            raise UsageError(f'"{test_name}" is not one parametrized test. Leave the case out.')
        if not found:
            ids = first_few([f"{test_name}[{each.case_id}]" for each in cases])
            raise UsageError(f'There is no case "{name}". Choose from: {ids}.')
        return found

    meanings = _meanings(name, tests)
    if len(meanings) > 1:
        raise UsageError(f'"{name}" has several meanings. Write one of: {first_few([*meanings])}.')
    if not meanings:
        names = list(dict.fromkeys(part for each in tests for part in each.test.split("::")[1:]))
        meant = nearest(_parts(name)[-1], names) or nearest(f"test_{_parts(name)[-1]}", names)
        choices = [short_name(each, tests) for each in tests if meant in each.test.split("::")[-1:]]
        if meant:
            advice = f'Did you mean "{choices[0] if choices else meant}"?'
        else:
            advice = f"Choose from: {first_few(names)}."
        raise UsageError(f'There is no test "{name}". {advice}')
    return next(iter(meanings.values()))


def short_name(test: ListedTest, tests: Sequence[ListedTest]) -> str:
    """Return the shortest name that `find_tests` takes for this test, with all its cases."""
    parts = test.test.split("::")
    for count in range(1, len(parts)):
        name = "::".join(parts[-count:])
        if len({each.test for each in tests if each.test.endswith(f"::{name}")}) == 1:
            return name
    return test.test


def _meanings(name: str, tests: Sequence[ListedTest]) -> dict[str, list[ListedTest]]:
    """Return the full id of each file, class or function that has this name, with its tests."""
    found: dict[str, list[ListedTest]] = {}
    for test in tests:
        for id in _ids_named(name, test):
            found.setdefault(id, []).append(test)
    if name in found:
        return {name: found[name]}
    if not found:
        for test in tests:
            if test.title == name:
                found.setdefault(test.test, []).append(test)
    return found


def _ids_named(name: str, test: ListedTest) -> Iterator[str]:
    """Yield the ids of those of a test's file, classes and function that have this name."""
    wanted = _parts(name)
    file, *inner = test.test.split("::")
    is_file = _subject(wanted[0]) == _subject(file)
    # Without a suffix, `test_clock` is a function, and never the whole of test_clock.py.
    if is_file and len(wanted) == 1 and "." in wanted[0]:
        yield file
    for end in range(1, len(inner) + 1):
        path = inner[:end]
        is_in_file = is_file and len(wanted) > 1 and path[1 - len(wanted) :] == wanted[1:]
        if is_in_file or path[-len(wanted) :] == wanted:
            yield "::".join([file, *path])


def _parts(name: str) -> list[str]:
    """Split a name at "::" and at dots, except those in the path of a file."""
    match = re.match(r"(.*?\.(?:py|txt|rst))(?:::?|$)", name)
    rest = name[match.end() :] if match else name
    parts = [part for part in re.split(r"::|\.", rest) if part]
    return [match[1], *parts] if match else parts or [name]


def _subject(file: str) -> str:
    """Return "clock" for test_clock.py and for tests/clock_test.py, which `grade new` renames."""
    stem = re.split(r"[/\\]", file)[-1].partition(".")[0]
    return re.sub(r"\W", "_", re.sub(r"(?i)^tests?[-_]?|[-_]?tests?$", "", stem)) or "suite"
