"""What every function shares: routing, sign-in, parsing, errors, CORS and logs."""

from shared.http.call import Call
from shared.http.function import Function

__all__ = ["Call", "Function"]
