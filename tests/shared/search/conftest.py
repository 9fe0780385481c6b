import pytest

from shared.knowledge import store
from shared.search import snapshot
from tests.knowledge import article
from tests.stand_ins.embedder import BagOfWords

DESK = [
    article("fees", "Membership costs ₹500 a year, or ₹5,000 for life.", "Membership fees"),
    article(
        "fees", "Membership man chu kum khatah ₹500 a ni. Dam chhûng atân ₹5,000.", "Membership man", "lus"
    ),
    article("hall", "The community hall seats 200. Hiring it costs ₹2,000 a day.", "Hiring the hall"),
    article("hall", "Hall hi mi 200 leng a ni. Ni khat hawh man chu ₹2,000 a ni.", "Hall hawh dân", "lus"),
    article("office", "The office is open on Saturdays from 10 am to 4 pm.", "Office hours"),
    article("doctors", "Sick members can see a doctor at the clinic, and get medicine at a discount."),
    article(
        "forms", "Send form MV-82 or 21-526EZ to Lal Rinpuia at desk.help@example.org, or call 080-5550 1234."
    ),
    article("others", "Form MV-44 goes to the secretary. Call 080-5550 9876 or write to mail@example.org."),
    article(
        "funeral",
        "Mitthi ruang chu thlawhnain Aizawl-ah kan thawn a, chhûngte kan ṭanpui.",
        "Mitthi ruang",
        "lus",
    ),
    article("choir", "Zaipâwl chu Pathianni apiangin biak inah hla an zir ṭhîn.", "Zaipâwl", "lus"),
    article("football", "Ṭhalai tân football inkhelh kum tin kan nei a, lawmman a awm.", "Inkhelh", "lus"),
]


@pytest.fixture(params=["kept", "sampled", "kept, vectors", "sampled, vectors"])
def every_way(request, services, monkeypatch):
    """As a small and as a large knowledge base is searched, without and with an embedder."""
    if "sampled" in request.param:
        monkeypatch.setattr(snapshot, "KEPT_PASSAGES", 4)
    if "vectors" in request.param:
        services.embedder = BagOfWords()


@pytest.fixture
async def desk(services):
    await store.save(services, DESK)
