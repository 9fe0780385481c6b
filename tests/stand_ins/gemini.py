"""A stand-in that speaks Gemini's wire protocol to the real SDK, and keeps to the real service's limits."""

import asyncio
import json
import re
import zlib
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

KEY = "stand-in-key"
MODELS = {"gemini-3.5-flash-lite", "gemini-helium", "gemini-embedding-2", "gemini-embedding-001"}
STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


@dataclass
class Act:
    """How to meet one request. By default: answer with the first passage's opening line."""

    reply: dict | str | None = None  # Fields laid over the default answer, or the whole raw text.
    status: int = 200
    delay: float = 0
    pause: float = 0  # Between pieces.
    piece: int = 10_000  # Characters in each.
    finish: str | None = "STOP"  # None cuts the stream.
    blocked: bool = False
    garbage: bool = False
    retry_delay: str | None = None  # The RetryInfo of an error, such as "3s".
    hold: object = None  # A threading.Event that the last piece waits for.


HANG = Act(delay=600)


def says(response, sources=(1,), **fields):
    return Act({"response": response, "sources_used": list(sources), **fields})


@dataclass
class Received:
    model: str
    body: dict

    @property
    def instruction(self):
        return "".join(part["text"] for part in self.body.get("systemInstruction", {}).get("parts", []))

    @property
    def turns(self):
        return ["".join(part.get("text", "") for part in turn["parts"]) for turn in self.body["contents"]]

    @property
    def text(self):
        return "\n".join(self.turns)

    @property
    def images(self):
        return [part["inlineData"] for part in self.body["contents"][-1]["parts"] if "inlineData" in part]


@dataclass
class GeminiStandIn:
    url: str = ""
    script: list = field(default_factory=list)  # Acts for the next generations; then `usually` holds.
    usually: Act = field(default_factory=Act)
    by_model: dict = field(default_factory=dict)  # In place of `usually`, for some models.
    embedding_script: list = field(default_factory=list)
    embedding_usually: Act = field(default_factory=Act)
    models: set = field(default_factory=lambda: set(MODELS))
    generations: list = field(default_factory=list)
    embeddings: list = field(default_factory=list)

    def reset(self):
        vars(self).update(vars(GeminiStandIn(self.url)))

    @property
    def app(self):
        return Starlette(
            routes=[
                Route("/{version}/models/{model}:{method}", self._call, methods=["POST"]),
                Route("/{version}/models/{model}", self._describe),
            ]
        )

    async def _describe(self, request):
        return self._refusal(request) or JSONResponse({"name": f"models/{request.path_params['model']}"})

    def _refusal(self, request):
        if request.headers.get("x-goog-api-key") != KEY:
            return error(400, "API key not valid. Please pass a valid API key.")
        if float(request.headers.get("x-server-timeout", 10)) < 10:
            return error(400, "The deadline is too short.")
        return None if request.path_params["model"] in self.models else error(404, "No such model.")

    async def _call(self, request):
        method = request.path_params["method"]
        received = Received(request.path_params["model"], await request.json())
        embedding = method == "batchEmbedContents"
        (self.embeddings if embedding else self.generations).append(received)
        if refusal := self._refusal(request):
            return refusal
        script = self.embedding_script if embedding else self.script
        usually = self.embedding_usually if embedding else self.by_model.get(received.model, self.usually)
        act = script.pop(0) if script else usually
        await asyncio.sleep(act.delay)
        if act.status != 200:
            return error(act.status, "As scripted.", act.retry_delay)
        if act.garbage:
            return Response("data: <html>Bad gateway</html>\n\n", media_type="text/html")
        if embedding:
            return embed(received.body["requests"])
        if received.body["contents"][-1].get("role") == "model":
            return error(400, "The last turn must be the user's.")
        if method == "generateContent":
            return JSONResponse(chunk(reply_text(act, received), act.finish, received))
        return StreamingResponse(events(act, received), media_type="text/event-stream")


def error(code, message, retry_delay=None):
    hint = (
        [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": retry_delay}]
        if retry_delay
        else []
    )
    body = {"code": code, "status": STATUSES.get(code, "INTERNAL"), "message": message, "details": hint}
    return JSONResponse({"error": body}, code)


def embed(requests):
    if len(requests) > 100:
        return error(400, "At most 100 requests can be in one batch.")
    return JSONResponse({"embeddings": [{"values": vector(request)} for request in requests]})


def vector(request):
    """A bag of words, so that texts which share words are near one another."""
    values = [0.0] * request.get("outputDimensionality", 3072)
    text = " ".join(part["text"] for part in request["content"]["parts"])
    text = re.sub(r"^task: search result \| query: |^title: | \| text:", " ", text)
    for word in ["", *re.findall(r"\w{4,}", text.lower())]:
        values[zlib.crc32(word.encode()) % len(values)] += 1
    return values


def reply_text(act, received):
    if isinstance(act.reply, str):
        return act.reply
    fields = received.body.get("generationConfig", {}).get("responseJsonSchema", {}).get("properties", {})
    if "passages" in fields:
        return json.dumps({"passages": [], **(act.reply or {})})
    if "summary" in fields:
        return json.dumps({"summary": "The member asked about fees.", **(act.reply or {})})
    opening = re.search(r"^\[1\] .*\n+(?:#.*\n+)*(.+)", received.turns[-1], re.MULTILINE)
    answer = {
        "classification": "informational",
        "answered": bool(opening),
        "sources_used": [1] if opening else [],
        "response": opening[1] if opening else "",
    }
    answer |= act.reply or {}
    ordered = "propertyOrdering" in received.body.get("generationConfig", {}).get("responseJsonSchema", {})
    return json.dumps(answer, sort_keys=not ordered)


def chunk(text, finish, received):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}}
    usage = {"promptTokenCount": len(received.instruction + received.text) // 4, "candidatesTokenCount": 50}
    return {"candidates": [candidate | ({"finishReason": finish} if finish else {})], "usageMetadata": usage}


async def events(act, received):
    if act.blocked:
        yield f"data: {json.dumps({'promptFeedback': {'blockReason': 'PROHIBITED_CONTENT'}})}\n\n"
        return
    text = reply_text(act, received)
    pieces = [text[start : start + act.piece] for start in range(0, len(text), act.piece)] or [""]
    for piece in pieces[:-1]:
        yield f"data: {json.dumps(chunk(piece, None, received))}\n\n"
        await asyncio.sleep(act.pause)
    if act.hold:
        await asyncio.to_thread(act.hold.wait, 10)
    yield f"data: {json.dumps(chunk(pieces[-1], act.finish, received))}\n\n"
