"""The failures that callers are told about."""


class Problem(Exception):
    """A refused request. `http` turns it into a response and the command line prints it.

    Members read `errors.<code>` from their language's wording, filled in from `values`.
    Staff and operators work in English, so their problems may carry a `message` instead.
    """

    def __init__(self, status: int, code: str, message: str | None = None, **values: object) -> None:
        super().__init__(message or code)
        self.status = status
        self.code = code
        self.wording = code  # Its name under `errors`, where one code has several texts.
        self.message = message
        self.values = values
        self.extra: dict[str, object] = {}  # Sent beside "error" in the body.
        self.headers: dict[str, str] = {}


class NotFound(Problem):
    """Also raised for somebody else's object, so that its existence is not given away."""

    def __init__(self, message: str | None = None) -> None:
        super().__init__(404, "not_found", message)


class Invalid(Problem):
    """Input from staff or an operator that cannot be used. The message says how to mend it."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(400, code, message)


class DatabaseDown(Problem):
    def __init__(self) -> None:
        super().__init__(503, "unavailable")


class RedisDown(Exception):
    """Never reaches a caller of the API: whatever uses Redis carries on without it."""
