"""The order of the checks, and how rules and the starter affect a score."""

import pytest
from support import make_course, run, write

COUNT = "calls = []\ndef count():\n    calls.append(1)\n    return len(calls)\n"
SUITE = "from solution import count\ndef test_a(): assert count() == 2\n"
EXAMPLE = "examples: [{call: count(), returns: 1}]\n"


def test_examples_run_first_and_the_script_last_whatever_their_place_in_the_report(judge):
    yaml = "examples: [{prints: 0}, {call: count(), returns: 1}]"
    suite = SUITE + "def test_b(): assert count() == 3\n"
    result = judge(suite, COUNT + "print(len(calls))\n", yaml=yaml)
    assert list(result.outcomes) == ["run as a script", "count()", "a", "b"]
    assert result.score == 10


def test_a_lost_point_stops_nothing_in_a_handout_either(tmp_path):
    yaml = "examples: [{call: f(1), returns: 1}, {call: f(2), returns: 2}]"
    suite = "from solution import f\ndef test_it(): assert f(3) == 3\n"
    course = make_course(tmp_path / "course", suite, "def f(n): return n\n", yaml)
    assert run("handout", tmp_path / "out", cwd=course).status == 0
    file = write(tmp_path / "a.py", "def f(n): return 2\n")
    outcomes = run("task", file, "--format", "json", cwd=tmp_path / "out").outcomes
    assert (outcomes["f(1)"], outcomes["f(2)"]) == ("failed", "passed")


def test_a_fresh_host_remembers_nothing(judge):
    fresh = "import pytest\n@pytest.mark.fresh_host\ndef test_b(): assert count() == 1\n"
    assert judge(SUITE + fresh, COUNT, yaml=EXAMPLE).score == 10


def test_a_shared_fixture_lasts_across_plain_tests_and_is_torn_down(judge, tmp_path):
    suite = f"""
        import pytest
        from solution import count
        @pytest.fixture(scope="module")
        def first():
            yield count()
            open({str(tmp_path / "torn-down")!r}, "a").write("x")
        def test_a(first): assert first == 1
        def test_plain(): assert count() == 2
        def test_b(first): assert first == 1
    """
    assert judge(suite, COUNT).score == 10
    assert (tmp_path / "torn-down").read_text() == "x"


@pytest.mark.parametrize(
    ("rule", "source", "outcomes", "score"),
    [
        ("may_not_use: try", COUNT, "passed passed passed", 10),
        ("must_use: try", COUNT, "failed skipped skipped", 0),
        ("must_use: try, weight: 4", COUNT, "failed passed passed", 6),
        ("may_not_use: try, weight: 4", "def count(): return 1", "passed passed failed", 7),
        ("may_not_use: try, weight: 4", "def count(): return 0", "skipped failed failed", 0),
        ("must_use: try, weight: 4", "def count(): return 0", "failed failed failed", 0),
    ],
)
def test_a_rule_is_a_gate_or_earns_points_beside_a_pass(judge, rule, source, outcomes, score):
    trying = COUNT.replace("calls.append(1)", "try: calls.append(1)\n    finally: pass")
    reference = trying if "must" in rule else COUNT
    result = judge(SUITE, source, yaml=f"{EXAMPLE}rules: [{{{rule}}}]", reference=reference)
    assert (" ".join(result.outcomes.values()), result.score) == (outcomes, score)


def test_checks_after_the_total_time_are_not_run(judge):
    limits = "limits: {cpu_seconds: 0.1, total_seconds: 0.05}"
    source = "def count():\n    while True: pass\n"
    result = judge(SUITE, source, yaml=EXAMPLE + limits, reference=COUNT)
    assert result.outcomes == {"count()": "timeout", "a": "skipped"}
    assert "used up the 0.05 s" in result.message("a")


@pytest.mark.parametrize(("answer", "status"), [(2, "graded"), (0, "not_started")])
def test_a_copy_of_the_starter_counts_only_with_full_marks(tmp_path, answer, status):
    source = f"def count(): return {answer}\n"
    course = make_course(tmp_path / "course", SUITE, COUNT, starter=source)
    result = run("task", write(tmp_path / "a.py", source), "--course", course, "--format", "json")
    assert (result.json["status"], result.json["warnings"]) == (status, [])


def test_a_faulty_check_gives_no_score(judge):
    result = judge(SUITE + "def test_b(): 1 / 0\n", "def count(): return 2")
    assert (result.status, result.json["status"], result.score) == (3, "grader_error", None)


def test_a_wrong_program_of_the_author_is_run_up_to_its_first_loss(tmp_path):
    log = tmp_path / "log"
    suite = f"""
        import pytest
        from solution import f
        @pytest.mark.parametrize("n", [1, 2, 3])
        def test_it(n):
            answer = f(n)
            open({str(log)!r}, "a").write(f"{{answer}} ")
            assert answer == n
    """
    course = make_course(tmp_path / "course", suite, "def f(n): return n\n")
    write(course / "solutions/task/wrong/tens.py", "'Hint.'\ndef f(n): return n + 10 * (n > 1)\n")
    assert run("verify", "--seeds", 1, "--course", course).status == 0
    assert {"12", "13"} & {*log.read_text().split()} == {"12"}
