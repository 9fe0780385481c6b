from hashlib import blake2b

from shared.text.tokeniser import question_key


def of(text: str) -> str:
    """Equal for repeats of a message, and fit to keep where the text itself is not."""
    return blake2b(question_key(text).encode(), digest_size=16).hexdigest()
