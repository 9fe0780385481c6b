"""What vendors charge, for estimating the bill."""

from shared.core.settings import Settings

# US dollars for a million tokens in and out, at list price in January 2027.
PRICES = {
    "gemini-3.1-flash-lite": (0.25, 1.50),
    "gemini-3.5-flash-lite": (0.30, 2.50),
    "gemini-3.8-flash": (1.50, 7.50),
    "gemini-4-hydrogen": (1.50, 7.50),
    "gemini-helium": (1.50, 7.50),
    "gemini-embedding-001": (0.15, 0),
    "gemini-embedding-2": (0.20, 0),
}


def cost(settings: Settings, model: str, tokens_in: int, tokens_out: int) -> float | None:
    """None for a model with no price here or in the settings: a related one may cost five times as much."""
    given = {hosted.id: hosted.price for hosted in settings.hosted_models}
    price = given.get(model) or PRICES.get(model.removeprefix("models/"))
    return price and (tokens_in * price[0] + tokens_out * price[1]) / 1_000_000
