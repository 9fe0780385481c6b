"""Photos and letters for tests."""

from io import BytesIO

from PIL import Image

FIELDS = {
    "sender": "Lalṭanpuii Râlte\n12 Jalan Melati",
    "subject": "Rubbish in the river",
    "place": "Sungai Contoh",
    "facts": "A lorry dumps rubbish every night. Clearing it cost us ₹5,000.",
    "action": "Please stop it.",
}


def picture(kind="JPEG", size=(64, 48), colour="teal", mode="RGB", **options):
    output = BytesIO()
    Image.new(mode, size, colour).save(output, kind, **options)
    return output.getvalue()


def at(person, part):
    return f"/chat/conversations/{person.conversation}/{part}"


async def upload(person, data=None, name="photo.jpg"):
    person.conversation or await person.start()
    file = (name, picture() if data is None else data, "image/jpeg")
    return await person.request("POST", at(person, "photos"), files={"file": file})


async def attached(person):
    return (await person.get(at(person, "attachments"))).json()


async def edit(person, **fields):
    return await person.request("PATCH", at(person, "letter"), json=fields)


async def write(person, **fields):
    """Start a letter by the button, in English, and fill in these fields by hand."""
    person.conversation or await person.start("en")
    assert (await person.post(at(person, "letter"), {"agreed": True})).status_code == 200
    response = await edit(person, **fields)
    assert response.status_code == 200, response.text
    return response.json()


async def share(person, **fields):
    body = {
        "summary": "Rubbish in the river",
        "latitude": -6.2087634,
        "longitude": 106.845599,
        "consent": True,
    }
    return await person.request("PUT", at(person, "report"), json=body | fields)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]
