"""People who sign in by a given address and method."""

from uuid import uuid4

from tests import desk


def signed_in(client, email, method="otp", id=None, **claims):
    id = id or uuid4()
    return desk.Person(client, id, desk.token(id, email=email, amr=[{"method": method}], **claims))


async def standing(person):
    """Their role and whether they have paid, as the desk sees this sign-in."""
    me = (await person.get("/chat/me")).json()
    assert ((await person.get("/admin/inbox")).status_code == 200) == bool(me["role"])
    return me["role"], me["paid"]
