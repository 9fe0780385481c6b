import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from functions.admin.dashboard_csv import cell


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text("=+-@＝;,\t\r\n\"' a1"), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_the_readers_separator(values, separator):
    file = io.StringIO(newline="")
    csv.writer(file).writerow(map(cell, values))
    for row in csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=separator):
        assert not any(text.lstrip().startswith(tuple("=+-@＝")) for text in row)


def test_plain_text_and_numbers_are_left_alone():
    assert [cell(value) for value in ("Fees - 2027, a+b", 12, 1e-5)] == ["Fees - 2027, a+b", 12, "0.000010"]
