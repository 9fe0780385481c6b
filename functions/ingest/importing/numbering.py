"""A list item's number, as its list writes it."""

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def written(number: int, kind: str) -> str:
    """`kind` is how the list writes its first number: 1, 01, a, A, i or I."""
    if kind.lower() not in ("a", "i") or not 0 < number < 4000:
        return str(number).zfill(2 if kind == "01" else 1)
    text = ""
    if kind.lower() == "a":
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if kind.isupper() else text
