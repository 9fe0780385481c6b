from base64 import urlsafe_b64decode

from google import genai
from pydantic.alias_generators import to_camel

from shared.ai.prompt import REPLY_TOKENS, Prompt

SCHEMA = {"type": "object", "properties": {"response": {"type": "string"}}}


def as_read(value, name=""):
    """The service takes either spelling of a field's name, and either alphabet of base64."""
    if isinstance(value, dict):
        return {to_camel(key): as_read(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [as_read(each) for each in value]
    return urlsafe_b64decode(value) if name == "data" else value


async def test_the_request_is_what_the_sdk_would_make_of_its_own_arguments(gemini, services):
    model, settings = next(iter(services.generators)), services.settings
    image, sound = bytes(range(256)), bytes(range(255, 0, -1))
    turns = [("user", "Hi"), ("model", "Hello"), ("user", "Fees?")]
    prompt = Prompt("Be brief.", turns, SCHEMA, [image], ("audio/ogg", sound))
    assert [piece async for piece in services.generators[model].write(model, prompt, {})]

    contents = [{"role": role, "parts": [{"text": text}]} for role, text in turns]
    contents[-1]["parts"] += [
        {"inline_data": {"data": image, "mime_type": "image/jpeg"}},
        {"inline_data": {"data": sound, "mime_type": "audio/ogg"}},
    ]
    config = {
        "system_instruction": "Be brief.",
        "response_mime_type": "application/json",
        "response_json_schema": SCHEMA | {"propertyOrdering": ["response"]},
        "max_output_tokens": REPLY_TOKENS,
        "thinking_config": {"thinking_level": settings.gemini_thinking_level},
    }
    options = {"base_url": settings.google_gemini_base_url, "api_version": "v1beta"}
    async with genai.Client(api_key=settings.gemini_api_key, http_options=options).aio as client:
        stream = await client.models.generate_content_stream(model=model, contents=contents, config=config)
        assert [chunk async for chunk in stream]
    ours, theirs = gemini.generations
    assert as_read(ours.body) == as_read(theirs.body)
