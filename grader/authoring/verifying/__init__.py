"""Checks that an exercise grades fairly, for `grade verify`.

Start reading at `verify.py`, which runs every check and collects a `Finding` for each problem.

- `suite_strength.py` looks for wrong programs that the suite accepts. It makes them with
  `mutants.py`, `unchecked_answers.py` and `fake_answers.py`.
- `isolations.py` checks that the suite gives the same verdicts as plain pytest.
- `filled_starter.py` checks that a right answer, written into the starter, gets full marks.
- `shown_tests.py`, `printed_lines.py`, `java.py`, `lessons.py`, `nim_rules.py` and `copies.py` each
  check one optional part of an exercise.
"""
