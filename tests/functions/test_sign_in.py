import json
from uuid import uuid4

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.responses import JSONResponse

from functions.admin import directory
from shared.members import members
from tests import desk
from tests.stand_ins.server import serving


def bearer(client, token):
    return desk.Person(client, None, token)


async def me(client, id=None, **claims):
    return await bearer(client, desk.token(id or uuid4(), **claims)).get("/chat/me")


async def test_a_first_valid_token_makes_a_free_member_whatever_it_claims(client):
    claims = {"role": "admin", "plan": "paid", "name": "Somebody"}
    member = (await me(client, user_metadata=claims, app_metadata=claims)).json()
    assert (member["paid"], member["role"], member["name"]) == (False, None, None)


@pytest.mark.parametrize(
    "claims",
    [
        {"iss": "supabase", "sub": None, "aud": None, "role": "anon"},
        {"iss": "https://other.example.org/auth/v1"},
        {"aud": "other"},
        {"exp": None},
        {"exp": 1},
        {"sub": None},
        {"sub": "not-a-uuid"},
        {"is_anonymous": True},
        {"key": "another-secret-that-is-also-long-enough"},
        {"key": None, "algorithm": "none"},
        {"iss": "helpdesk-guests", "aud": "guest"},
    ],
    ids=str,
)
async def test_other_tokens_are_refused(client, claims):
    response = await me(client, **claims)
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer a.b.c", "Basic abc"])
async def test_a_missing_or_malformed_token_is_refused(client, header):
    assert (await client.post("/chat/start", headers={"Authorization": header})).status_code == 401


@pytest.mark.parametrize("unset", ["supabase_jwt_secret", "supabase_jwt_issuer"])
async def test_with_sign_in_half_set_up_nobody_gets_in(services, client, unset):
    services.settings = services.settings.model_copy(update={unset: ""})
    assert (await me(client)).status_code == 401


async def test_keys_from_the_jwks_work_beside_the_shared_secret(services, client):
    key = ec.generate_private_key(ec.SECP256R1())
    public = json.loads(jwt.algorithms.ECAlgorithm.to_jwk(key.public_key())) | {"kid": "one", "alg": "ES256"}
    with serving(JSONResponse({"keys": [public]})) as url:
        services.settings = services.settings.model_copy(update={"supabase_url": url})
        signed = {"algorithm": "ES256", "headers": {"kid": "one"}}
        assert (await me(client, key=key, **signed)).status_code == 200
        assert (await me(client)).status_code == 200
        assert (await me(client, key=ec.generate_private_key(ec.SECP256R1()), **signed)).status_code == 401
        assert (await me(client, key=key, algorithm="ES256", headers={"kid": "two"})).status_code == 401


async def test_a_membership_is_paid_through_its_last_day(services, person, clock):
    member = await person(plan="paid", paid_until=services.today)
    assert (await member.get("/chat/rate-limit")).json()["limit"] == 30
    clock.advance(days=1)
    assert (await member.get("/chat/rate-limit")).json()["limit"] == 5


async def test_a_member_listed_by_address_has_their_plan_on_first_sign_in(services, client):
    await members.save(services, members.MemberEntry(email="Listed@example.org", name="Listed", plan="paid"))
    id = uuid4()
    member = (await me(client, id, email="listed@example.org")).json()
    assert (member["id"], member["paid"], member["name"]) == (str(id), True, "Listed")
    assert [entry.id for entry in await directory.page(services)] == [id]


async def test_a_role_waits_for_a_sign_in_through_the_mailbox(services, client):
    await members.save(services, members.MemberEntry(email="chair@example.org", role="admin"))
    id = uuid4()
    by_password = await me(client, id, email="chair@example.org", amr=[{"method": "password"}])
    by_code = await me(client, id, email="chair@example.org", amr=[{"method": "otp"}])
    assert (by_password.json()["role"], by_code.json()["role"]) == (None, "admin")


async def test_only_the_desks_origins_may_call_from_a_browser(services, client):
    services.desk = services.desk.model_copy(update={"allowed_origins": ["https://app.example.org"]})
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "idempotency-key"}
    ours = await client.options("/chat/message", headers={"Origin": "https://app.example.org", **asking})
    theirs = await client.options("/chat/message", headers={"Origin": "https://other.example.org", **asking})
    refusal = await client.post("/chat/message", headers={"Origin": "https://app.example.org"})
    assert ours.headers["access-control-allow-headers"] == "idempotency-key"
    assert "access-control-allow-origin" not in theirs.headers
    for response in (ours, refusal):
        assert response.headers["access-control-allow-origin"] == "https://app.example.org"
