"""A stand-in for the part of Supabase Auth that signs people in by e-mail code."""

from dataclasses import dataclass, field
from uuid import NAMESPACE_URL, uuid4, uuid5

from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests import desk

ANON_KEY = "stand-in-anon-key"


@dataclass
class SupabaseStandIn:
    url: str = ""
    codes: dict = field(default_factory=dict)  # By address: what was e-mailed.
    sessions: dict = field(default_factory=dict)  # By refresh token, which works once.
    renewals: int = 0
    down: bool = False

    @property
    def app(self):
        routes = [Route("/auth/v1/{action}", self._call, methods=["POST"])]
        return CORSMiddleware(Starlette(routes=routes), ["*"], ["POST"], ["*"])

    async def _call(self, request):
        action = request.path_params["action"]
        if self.down:
            return refusal(503, "unavailable")
        if request.headers.get("apikey") != ANON_KEY:
            return refusal(401, "no_api_key")
        if action == "logout":
            self.sessions.clear()
            return Response(status_code=204)
        body = await request.json()
        if action == "otp":
            self.codes[body["email"]] = f"{uuid4().int % 10**6:06}"
            return JSONResponse({})
        if action == "verify":
            if body["type"] != "email" or self.codes.get(body["email"]) != body["token"]:
                return refusal(403, "otp_expired")
            del self.codes[body["email"]]
            return self._session(body["email"])
        if (
            request.query_params["grant_type"] != "refresh_token"
            or body["refresh_token"] not in self.sessions
        ):
            return refusal(400, "refresh_token_not_found")
        self.renewals += 1
        return self._session(self.sessions.pop(body["refresh_token"]))

    def _session(self, email):
        id, refresh_token = id_of(email), uuid4().hex
        self.sessions[refresh_token] = email
        token = desk.token(id, email=email, amr=[{"method": "otp"}])
        return JSONResponse(
            {
                "access_token": token,
                "token_type": "bearer",
                "expires_in": 3600,
                "refresh_token": refresh_token,
                "user": {"id": str(id), "email": email},
            }
        )


def id_of(email):
    return uuid5(NAMESPACE_URL, email)


def refusal(status, code):
    return JSONResponse({"code": status, "error_code": code, "msg": "Refused."}, status)
