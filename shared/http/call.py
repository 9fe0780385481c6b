"""One request, as a handler sees it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import Request

from shared.core.errors import Problem
from shared.http.routes import Route
from shared.members import auth
from shared.members.auth import Caller
from shared.members.members import Member
from shared.services import Services
from shared.text import wording


@dataclass
class Call:
    services: Services
    request: Request
    # Set according to the route's role.
    caller: Caller = field(init=False)
    member: Member = field(init=False)
    # The language that the request named, or that of the conversation it turned out to be about.
    chosen_language: str | None = None
    route: Route | None = None
    body: bytes = b""  # As sent, once it has been read as JSON.

    @property
    def language(self) -> str:
        offered = self.services.desk.languages
        accepted = self.request.headers.get("accept-language", "").lower().split(",")
        tags = [tag.split(";")[0].strip().split("-") for tag in accepted]
        # hi-Latn-IN asks for hi-Latn, or else for hi.
        codes = ("-".join([code, *map(str.title, rest[:more])]) for code, *rest in tags for more in (1, 0))
        wanted = [self.chosen_language, *codes]
        return next((language for language in wanted if language and language in offered), offered[0])

    @property
    def for_staff(self) -> bool:
        return self.route is not None and self.route.role in ("staff", "admin")

    @property
    def say(self) -> wording.Wording:
        return wording.of(self.services.desk, self.language)

    @property
    def token(self) -> str:
        scheme, _, token = self.request.headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    @property
    def address(self) -> str:
        return auth.address_hash(self.services, self.request.headers)

    @asynccontextmanager
    async def files(self) -> AsyncIterator[list[UploadFile]]:
        """The parts named `file` of a multipart body: at least one."""
        try:
            form = await self.request.form()
        except (MultiPartException, HTTPException, ValueError):
            raise Problem(400, "invalid_request", cause="The multipart form is malformed.") from None
        try:
            parts = form.getlist("file")
            files = [part for part in parts if isinstance(part, UploadFile)]
            if not files or len(files) < len(parts):
                cause = 'Send each file as a multipart part named "file", with its file name.'
                raise Problem(400, "invalid_request", cause=cause)
            yield files
        finally:
            await form.close()

    def choose_language(self, language: str | None) -> None:
        if language and language not in self.services.desk.languages:
            raise Problem(400, "unknown_language", languages=", ".join(self.services.desk.languages))
        self.chosen_language = language or self.chosen_language
