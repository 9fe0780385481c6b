from hypothesis import given, settings
from hypothesis import strategies as st

from shared.knowledge.splitter import PASSAGE_CHARACTERS, split

LINES = [
    "# Fees",
    "## Life",
    "",
    "Pay ₹500. " * 30,
    "| a | b |",
    "|---|---|",
    "| 1 | 2 |",
    "- item",
    "```",
    "---",
    "x" * 700,
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(LINES) | st.text(max_size=12), max_size=25))
def test_passages_hold_all_of_the_text_in_order(lines):
    content = "\n".join(lines)
    assert "".join(passage.text for passage in split(content)).split() == content.split()


def test_every_piece_of_a_table_has_whole_rows_its_columns_and_its_heading():
    rows = [f"| Hospital {n} | 080 555 01{n:02} | {'ward, ' * (150 if n == 7 else 3)} |" for n in range(60)]
    content = "# Health\n\n## Hospitals\n\n| Name | Phone | Notes |\n|---|---|---|\n" + "\n".join(rows)
    passages = split(content)
    assert len(passages) > 4
    for passage in passages:
        assert passage.heading == "Health › Hospitals"
        assert "| Name | Phone | Notes |\n|---|---|---|\n| Hospital" in passage.readable
    assert [line for one in passages for line in one.text.splitlines() if "| Hospital" in line] == rows


def test_prose_is_cut_between_sentences_and_never_across_a_heading():
    passages = split("## One\n\n" + "Members pay once a year. " * 60 + "\n\n## Two\n\nGuests do not.")
    assert all(passage.text.strip().endswith(".") for passage in passages)
    assert all(len(passage.text) < 1.3 * PASSAGE_CHARACTERS for passage in passages)
    assert (passages[-1].heading, passages[-1].readable) == ("Two", "## Two\n\nGuests do not.")


def test_a_comment_in_a_code_block_is_no_heading():
    assert [passage.heading for passage in split("```\n# not a heading\nls\n```\n\nText.")] == [""]
