"""Gemini, through google-genai. Its types and errors stop here, and callers set the deadlines."""

from base64 import b64encode
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from shared.ai.embedder import DIMENSIONS, Embedding, fitted
from shared.ai.failures import REASONS, AIFailure, Outage, Overran, Rejected
from shared.ai.prompt import REPLY_TOKENS, Prompt, Tokens
from shared.core import certificates
from shared.core.settings import Settings

# By default, 100 connections would queue conversations behind one another, and each would be closed
# after five idle seconds, which is sooner than a member can read an answer and ask again.
_CONNECTIONS = httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=60)


class Gemini:
    def __init__(self, settings: Settings) -> None:
        self.model = settings.gemini_embedding_model
        self._thinking_level = settings.gemini_thinking_level.upper()
        # Left alone, the SDK reads the trusted certificates once more for each kind of client that it has.
        trust = certificates.trusted()
        options = types.HttpOptions(
            base_url=settings.google_gemini_base_url or None,
            api_version="v1beta",  # It serves every model. A new one may reach the SDK's default, v1, later.
            client_args={"verify": trust},
            async_client_args={"verify": trust, "ssl": trust, "limits": _CONNECTIONS},
        )
        self._client = genai.Client(api_key=settings.gemini_api_key, vertexai=False, http_options=options).aio

    async def write(self, model: str, prompt: Prompt, tokens: Tokens) -> AsyncGenerator[str]:
        # The SDK takes longer to check and convert its own arguments than to send them. `extra_body` is
        # sent as it is, and replaces the empty `contents`.
        config: types.GenerateContentConfigDict = {
            "http_options": {"extra_body": self._request(prompt)},
            "automatic_function_calling": {"disable": True},
            "automatic_continuation": False,
        }
        spent_in, spent_out = tokens.get(model, (0, 0))
        finish = None
        with _our_failures():
            stream: Any = await self._client.models.generate_content_stream(
                model=model, contents={"parts": []}, config=config
            )
            async with aclosing(stream):
                async for chunk in stream:
                    if usage := chunk.usage_metadata:  # Running totals, not increments.
                        written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
                        tokens[model] = (spent_in + (usage.prompt_token_count or 0), spent_out + written)
                    if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
                        raise Rejected("the prompt was blocked")
                    for candidate in chunk.candidates or ():
                        finish = candidate.finish_reason or finish
                        if finish == types.FinishReason.MAX_TOKENS:  # Too much thinking cuts every reply.
                            raise Overran("the reply was too long", "unusable")
                        if finish not in (None, types.FinishReason.STOP):
                            raise Rejected(f"the reply ended with {finish.name}")
                        parts = (candidate.content and candidate.content.parts) or ()
                        yield "".join(part.text for part in parts if part.text and not part.thought)
        if finish is None:  # The SDK raises nothing when a stream closes early.
            raise Outage("the stream was cut")

    async def embed_questions(self, texts: Sequence[str]) -> list[Embedding]:
        prefixed = [f"task: search result | query: {text}" for text in texts]
        return await self._embed(texts if self._takes_task_type else prefixed, "RETRIEVAL_QUERY")

    async def embed_passages(self, titles_and_texts: Sequence[tuple[str, str]]) -> list[Embedding]:
        form = "{}\n{}" if self._takes_task_type else "title: {} | text: {}"
        texts = [form.format(title or "none", text) for title, text in titles_and_texts]
        return await self._embed(texts, "RETRIEVAL_DOCUMENT")

    async def close(self) -> None:
        await self._client.aclose()

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        contents: Any = [{"role": role, "parts": [{"text": text}]} for role, text in prompt.turns]
        files = [("image/jpeg", image) for image in prompt.images] + ([prompt.audio] if prompt.audio else [])
        contents[-1]["parts"] += [
            {"inlineData": {"mimeType": kind, "data": b64encode(data).decode()}} for kind, data in files
        ]
        return {
            "contents": contents,
            "systemInstruction": {"role": "user", "parts": [{"text": prompt.instruction}]},
            "generationConfig": {
                "responseMimeType": "application/json",
                # Without this, the fields may come in any order, and citations must come before the text.
                "responseJsonSchema": prompt.schema | {"propertyOrdering": list(prompt.schema["properties"])},
                "maxOutputTokens": REPLY_TOKENS,
                "thinkingConfig": {"thinkingLevel": self._thinking_level},
            },
        }

    @property
    def _takes_task_type(self) -> bool:
        """Later models ignore the task type, and read the task from a prefix instead."""
        return self.model.endswith("-001")

    async def _embed(self, texts: Sequence[str], task_type: str) -> list[Embedding]:
        # Given plain strings, the SDK would merge them into one input.
        contents: Any = [types.Content(parts=[types.Part(text=text)]) for text in texts]
        config = types.EmbedContentConfig(
            output_dimensionality=DIMENSIONS, task_type=task_type if self._takes_task_type else None
        )
        with _our_failures():
            reply = await self._client.models.embed_content(
                model=self.model, contents=contents, config=config
            )
        vectors = [embedding.values or [] for embedding in reply.embeddings or ()]
        if len(vectors) != len(texts):
            raise Outage(f"{len(vectors)} vectors came for {len(texts)} texts")
        if any(len(vector) != DIMENSIONS for vector in vectors):
            raise Outage("a vector of another width came")
        return [fitted(vector) for vector in vectors]


@contextmanager
def _our_failures() -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        raise _of_api_error(error) from error
    except httpx2.HTTPError as error:
        raise Outage(type(error).__name__) from error
    except (ValueError, TypeError, AttributeError, LookupError) as error:  # The SDK trusts the body's shape.
        raise Outage("the reply could not be read") from error


def _of_api_error(error: errors.APIError) -> AIFailure:
    cause = f"HTTP {error.code} {error.status or ''}".strip()
    if error.code not in (400, 413):
        return Outage(cause, REASONS.get(error.code, "down"), retry_after=_retry_delay(error))
    # A wrong key, and a country where billing is required, come as 400 too.
    if "API key" in str(error.message):
        return Outage(cause, "key")
    return Outage(cause, "credit") if error.status == "FAILED_PRECONDITION" else Rejected(cause, "refused")


def _retry_delay(error: errors.APIError) -> float | None:
    try:
        hints = [each for each in error.details["error"]["details"] if each["@type"].endswith(".RetryInfo")]
        return float(hints[0]["retryDelay"].removesuffix("s"))
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
