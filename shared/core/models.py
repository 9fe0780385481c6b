"""Bases for the data that crosses the API, and the checks that all of it gets."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails, PydanticCustomError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def _storable(text: str) -> str:
    if _UNSTORABLE.search(text):
        raise PydanticCustomError("unstorable", "holds a NUL or half of a surrogate pair")
    return text


def _filled(text: str) -> str:
    if not text.strip():
        raise PydanticCustomError("blank", "must not be empty")
    return text


Text = Annotated[str, AfterValidator(_storable)]
"""Text that Postgres can store, exactly as it was typed."""

FilledText = Annotated[Text, AfterValidator(_filled)]

Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Z][a-z]{3})?$")]
"""An ISO 639 code, with the script if that is not the usual one: hi-Latn."""


class Model(BaseModel):
    # A function validates few of the models it imports, so building them late shortens its cold start.
    model_config = ConfigDict(defer_build=True)


def explain(error: ValidationError) -> str:
    """Name each bad field and its fault, without repeating the input."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {_fault(fault)}".removeprefix(": ")
        for fault in error.errors()[:5]
    )


def _fault(fault: ErrorDetails) -> str:
    if fault["type"] == "too_long" and isinstance(fault["input"], str):  # Pydantic would count its "items".
        return f"must have at most {fault['ctx']['max_length']} characters"
    return fault["msg"]


Classification = Literal["informational", "guidance", "urgent"]


Tier = Literal[1, 2, 3]
