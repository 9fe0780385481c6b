"""Any server with OpenAI's chat and embedding routes. Its errors stop here, and callers set the deadlines.

https://platform.openai.com/docs/api-reference/chat and https://platform.openai.com/docs/api-reference/embeddings
"""

import base64
import json
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import httpx

from shared.ai.embedder import Embedding, fitted
from shared.ai.failures import REASONS, AIFailure, Outage, Overran, Rejected
from shared.ai.json_object import JsonObject
from shared.ai.prompt import Prompt, Tokens, estimated_tokens, reply_tokens
from shared.core import certificates
from shared.core.settings import Settings

_CONNECTIONS = httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=60)
# llama.cpp answers 500 to a text that its model cannot hold.
_TOO_LONG = re.compile(r"too large|context[ _](?:size|length)")


@dataclass(frozen=True)
class _Dialect:
    """What servers disagree on. One that refuses a parameter names it, so none of this needs a setting."""

    cap: str = "max_tokens"  # Ollama ignores the newer name without a word, so it cannot be the first choice.
    usage: bool = True
    stream: bool = True
    format: str | None = "json_schema"

    def after(self, refusal: str) -> "_Dialect":
        """What to try next, which is the same if the refusal was about something else."""
        if self.cap == "max_tokens" and "max_completion_tokens" in refusal:
            return replace(self, cap="max_completion_tokens")
        if self.usage and "stream_options" in refusal:
            return replace(self, usage=False)
        if self.stream and re.search(r"\bstream", refusal):
            return replace(self, stream=False)
        if self.format and re.search(r"response.format|json.schema|json.object", refusal):
            return replace(self, format="json_object" if self.format == "json_schema" else None)
        return self


class OpenAICompatible:
    def __init__(self, settings: Settings) -> None:
        self.model = settings.openai_embedding_model
        self._settings = settings
        self._dialect = _Dialect()

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        """Made on first use, since a fallback is seldom called."""
        key = self._settings.openai_api_key
        return httpx.AsyncClient(
            base_url=self._settings.openai_base_url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            limits=_CONNECTIONS,
            verify=certificates.trusted(),
            timeout=None,
        )

    async def write(self, model: str, prompt: Prompt, tokens: Tokens) -> AsyncGenerator[str]:
        spent_in, spent_out = tokens.get(model, (0, 0))
        reply, written, finish = JsonObject(), "", None
        usage: dict[str, int] = {}
        with _our_failures():
            async with aclosing(await self._open(prompt)) as response, aclosing(_chunks(response)) as chunks:
                async for chunk in chunks:
                    if error := chunk.get("error"):
                        code = error.get("code") if isinstance(error, dict) else None
                        raise _failure(code if isinstance(code, int) else 500, json.dumps(error))
                    choice = (chunk.get("choices") or [{}])[0]
                    delta = choice.get("delta") or choice.get("message") or {}
                    text, finish = delta.get("content") or "", choice.get("finish_reason") or finish
                    written += text + (delta.get("reasoning_content") or delta.get("reasoning") or "")
                    # The count comes last or never, and a reply that is broken off is charged all the same.
                    usage = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage") or usage
                    tokens[model] = (
                        spent_in + int(usage.get("prompt_tokens") or estimated_tokens(prompt.characters)),
                        spent_out + int(usage.get("completion_tokens") or estimated_tokens(len(written))),
                    )
                    if delta.get("refusal") or finish == "content_filter":
                        raise Rejected("the reply was blocked")
                    yield reply.feed(text)
        if reply.closed:
            return
        if finish == "length":
            raise Overran("the reply was too long", "unusable")
        if finish in (None, "error"):
            raise Outage("the stream was cut")
        raise Rejected("the reply is not JSON", "unusable")

    async def embed_questions(self, texts: Sequence[str]) -> list[Embedding]:
        # An empty text is refused, and so is `dimensions` by most models.
        body = {"model": self.model, "input": [text or "?" for text in texts], "encoding_format": "float"}
        with _our_failures():
            response = await self._client.post("embeddings", json=body)
            if not response.is_success:
                raise _refusal(response)
            rows = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
            if len(rows) != len(texts):
                raise Outage(f"{len(rows)} vectors came for {len(texts)} texts")
            return [fitted(row["embedding"]) for row in rows]

    async def embed_passages(self, titles_and_texts: Sequence[tuple[str, str]]) -> list[Embedding]:
        return await self.embed_questions([f"{title}\n{text}".strip() for title, text in titles_and_texts])

    async def close(self) -> None:
        if client := vars(self).pop("_client", None):
            await client.aclose()

    async def _open(self, prompt: Prompt) -> httpx.Response:
        """The unread reply. The dialect that got it is kept for later calls."""
        dialect = self._dialect
        while True:
            request = self._client.build_request("POST", "chat/completions", json=self._body(prompt, dialect))
            try:
                response = await self._client.send(request, stream=True)
            except (httpx.RemoteProtocolError, httpx.ReadError):
                # A server may close a kept connection just as it is used again, which is no outage.
                response = await self._client.send(request, stream=True)
            if response.is_success:
                self._dialect = dialect
                return response
            async with aclosing(response):
                await response.aread()
            tried, dialect = dialect, dialect.after(response.text.lower())
            if response.status_code not in (400, 422) or dialect == tried:
                raise _refusal(response)

    def _body(self, prompt: Prompt, dialect: _Dialect) -> dict[str, Any]:
        body = {
            "model": self._settings.openai_model,
            "messages": _messages(prompt),
            "stream": dialect.stream,
            dialect.cap: reply_tokens(self._settings.openai_context_tokens),
        }
        if dialect.stream and dialect.usage:
            body["stream_options"] = {"include_usage": True}
        if dialect.format == "json_schema":
            strict = {"name": "reply", "strict": True, "schema": _closed(prompt.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif dialect.format:
            body["response_format"] = {"type": dialect.format}
        return body


def _messages(prompt: Prompt) -> list[dict[str, Any]]:
    # Some servers ignore the schema, and others enforce it without showing it to the model.
    schema = json.dumps(prompt.schema, separators=(",", ":"))
    instruction = f"{prompt.instruction}\n\nReply with one JSON object, its fields in this order: {schema}"
    # Many chat templates demand that the roles alternate, and that the user's comes first.
    turns = prompt.turns if prompt.turns[0][0] == "user" else [("user", "…"), *prompt.turns]
    messages: list[dict[str, Any]] = [{"role": "system", "content": instruction}]
    for role, run in groupby(turns, key=lambda turn: turn[0]):
        text = "\n\n".join(text for _, text in run)
        messages.append({"role": "user" if role == "user" else "assistant", "content": text})
    if prompt.audio:  # Without the recording, the model would make up what it says.
        raise Rejected("this API takes no voice note", "refused")
    if prompt.images:
        urls = (f"data:image/jpeg;base64,{base64.b64encode(image).decode()}" for image in prompt.images)
        pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        messages[-1]["content"] = [{"type": "text", "text": messages[-1]["content"]}, *pictures]
    return messages


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    """Strict mode wants every object to require all of its fields, and to allow no others."""
    if "items" in schema:
        return schema | {"items": _closed(schema["items"])}
    if "properties" not in schema:
        return schema
    fields = {name: _closed(field) for name, field in schema["properties"].items()}
    return schema | {"properties": fields, "required": list(fields), "additionalProperties": False}


async def _chunks(response: httpx.Response) -> AsyncGenerator[Any]:
    """Each event of a stream, or the one body of a reply that is not streamed."""
    if "json" in response.headers.get("content-type", ""):
        yield json.loads(await response.aread())
        return
    unfinished = b""
    async for received in response.aiter_bytes():  # `aiter_lines` would also break a text at U+2028.
        *lines, unfinished = (unfinished + received).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
                yield json.loads(data)


@contextmanager
def _our_failures() -> Iterator[None]:
    try:
        yield
    except httpx.HTTPError as error:
        raise Outage(type(error).__name__) from error
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
        raise Outage("the reply could not be read") from error


def _refusal(response: httpx.Response) -> AIFailure:
    wait = re.fullmatch(r"\d+(\.\d+)?", response.headers.get("retry-after", ""))
    return _failure(response.status_code, response.text, float(wait[0]) if wait else None)


def _failure(status: int, body: str, retry_after: float | None = None) -> AIFailure:
    """The body may quote a member, so none of it is kept."""
    cause = f"HTTP {status}"
    if "insufficient_quota" in body:
        return Outage(cause, "credit")
    if status in (400, 413, 500) and _TOO_LONG.search(body):
        return Rejected(f"{cause}: the text is too long for the model", "refused")
    if status in (400, 413, 422):
        return Rejected(cause, "refused")
    return Outage(cause, REASONS.get(status, "down"), retry_after=retry_after)
