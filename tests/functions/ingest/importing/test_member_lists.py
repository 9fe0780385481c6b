from datetime import date

import pytest

from functions.ingest.importing import members
from shared.core import desk as desks
from shared.core.errors import Invalid
from tests.documents import excel

DESK = desks.load("bma").model_copy(update={"regions": {"ka": desks.Region(name="Karnataka")}})
CLEAN = (
    "email,name,plan,paid_until,region\nmawii@example.org,Mawii,paid,2027-03-31,ka\nzova@example.org,,,,\n"
)
ROWS = [
    ["Members, 2027"],
    [],
    ["E-mail Address", "Full Name", "PLAN", "Expiry date", "Region"],
    [" Mawii@Example.org ", "Mawii", "Annual", "31/03/2027", "Karnataka"],
    [],
    ["Zova <zova@example.org>", "", "-"],
    ["zova@example.org"],
]


def read(data, name="members.csv"):
    found = members.read(DESK, name, data)
    return [entry.model_dump(exclude_unset=True) for entry in found.entries]


def test_an_empty_cell_changes_nothing():
    mawii, zova = read(CLEAN.encode())
    assert (mawii["plan"], mawii["paid_until"], mawii["region"]) == ("paid", date(2027, 3, 31), "ka")
    assert zova == {"email": "zova@example.org"}


def test_a_list_as_people_save_it_gives_the_same_members():
    semicolons = "\r\n".join(";".join(row) for row in ROWS).encode("utf-16")
    assert read(semicolons) == read(excel(ROWS), "members.xlsx") == read(CLEAN.encode())


def test_columns_that_are_not_used_are_named():
    assert (
        '"Paid till when"'
        in members.read(DESK, "a.csv", b"email,Paid till when\na@example.org,x").warnings[0]
    )


def test_every_faulty_row_is_named_at_once():
    rows = [
        "email,plan,expires,whatsapp,region",
        "a@example.org,gold,,,",
        "b@example,,,,",
        "c@example.org,,01/02/2027,,",
        "d@example.org,,,9.19877E+11,",
        "e@example.org,,,,Goa",
        ",paid,,,",
        "f@example.org,paid,,,",
        "F@example.org,free,,,",
    ]
    with pytest.raises(Invalid) as refusal:
        read("\n".join(rows).encode())
    causes = [
        '"gold" is not a plan',
        "not an e-mail",
        "day or the month",
        "shortened",
        "regions",
        "no e-mail",
        "row 8",
    ]
    for line, cause in zip(str(refusal.value).splitlines()[1:], causes, strict=True):
        assert cause in line


def test_a_list_with_no_header_is_told_what_it_needs():
    with pytest.raises(Invalid, match='"email" column'):
        read(b"mawii@example.org,Mawii\n")
