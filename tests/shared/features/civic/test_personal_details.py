import pytest

from shared.features.civic.personal_details import find

PERSONAL = """9876543210; 98765 43210; +91-98765-43210; (080) 2345 6789; 0812.3456.7890; 555-0100
987.654.3210; 9 8 7 6 5 4 3 2 1 0; 98765\u201343210
\u096f\u096e\u096d\u096c\u096b\u096a\u0969\u0968\u0967\u0966; 98765\u200c43210; 90000 00000
9000000000; 98450 10000; 06.12.34.56.78; 2019 2020 1234; 1234 5678 9012; 3171234567890001
123-45-6789; 09.254.294.3-407.000; ABCDE1234F; XYZ1234567; K1234567; KA 01 AB 1234
lal@example.org; lal @ example.org; lal(at)example.org; lal@okbank"""

HARMLESS = """12/03/2026; 2026-03-12; 3.1.27; 2019-2024; 10.30-11.30; ₹1,50,000; Rp 15.000.000; Rp 1.250.500
Rs 2500000; 5000-10000; 560001; Perda No. 12/2021; RT 05/RW 03; 5th Cross, 12th Main; NH44
3 lorries @ 5 pm; 12/03/2026 - 15/03/2026; 12/03/2026 10.30; COVID-19; 112
1, 2, 3, 4, 5, 6, 7 May"""


def each(examples):
    return examples.replace("\n", "; ").split("; ")


@pytest.mark.parametrize("text", each(PERSONAL))
def test_numbers_and_addresses_are_found_however_they_are_spaced(text):
    assert find(f"Ask at {text}, please.")


@pytest.mark.parametrize("text", each(HARMLESS))
def test_dates_times_amounts_and_places_are_not(text):
    assert find(f"Rubbish, {text}, every night.") is None
