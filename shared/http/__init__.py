"""What every function shares: routing, sign-in, parsing, errors, CORS and logs."""

from shared.http.call import Call
from shared.http.function import Function
from shared.http.routes import Route

__all__ = ["Call", "Function", "Route"]
