"""Compares `Table` with Python's `csv` module on generated files."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.lms.tables import Table

CELLS = st.text('ab é",;\t\r\n', max_size=5)


@settings(derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS), max_size=4),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_it_agrees_with_the_csv_module(tmp_path_factory, rows, separator, encoding, quoting):
    def saved(mark):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, quoting=quoting)
        writer.writerows([("id", "a", "mark", "b"), *(("x", a, mark, b) for a, b in rows)])
        return text.getvalue().encode(encoding)

    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(saved(""))
    table = Table(path)
    assert [line.cells for line in table.lines] == [
        ["x", a.strip(), "", b.strip()] for a, b in rows
    ]
    assert table.with_changes({line: {2: "8,5"} for line in table.lines}) == saved("8,5")
