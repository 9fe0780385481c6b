"""A stand-in for OpenAI-compatible servers, with the ways in which they differ."""

import asyncio
import json
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from tests.stand_ins import gemini
from tests.stand_ins.gemini import Act

KEY, MODEL, EMBEDDER = "other-key", "other-chat", "other-embedder"
FINISHES = {"STOP": "stop", "MAX_TOKENS": "length", "SAFETY": "content_filter", "ERROR": "error"}


@dataclass
class OpenAIStandIn:
    url: str = ""
    script: list = field(default_factory=list)  # Acts for the next generations; then `usually` holds.
    usually: Act = field(default_factory=Act)
    refuses: object = lambda body: None  # Gives the message of a 400.
    wrapping: str = "%s"  # What a model that is not held to the schema writes around its JSON.
    counts: bool = True
    width: int = 1536
    generations: list = field(default_factory=list)

    @property
    def app(self):
        return Starlette(routes=[Route("/v1/{route:path}", self._call, methods=["POST"])])

    async def _call(self, request):
        body = await request.json()
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return error(401, "Incorrect API key provided.")
        if (request.path_params["route"], body["model"]) == ("embeddings", EMBEDDER):
            return self._embed(body)
        if (request.path_params["route"], body["model"]) != ("chat/completions", MODEL):
            return error(404, "The model does not exist.")
        self.generations.append(body)
        if refusal := self.refuses(body) or fault_in(body):
            return error(400, refusal)
        act = self.script.pop(0) if self.script else self.usually
        await asyncio.sleep(act.delay)
        if act.status != 200:
            return error(act.status, act.reply or "As scripted.", act.retry_delay)
        if act.garbage:
            return Response("data: <html>Bad gateway</html>\n\n", media_type="text/html")
        text = self.wrapping % reply_text(act, body)
        if not body["stream"]:
            choice = {"message": {"content": text}, "finish_reason": FINISHES[act.finish]}
            return JSONResponse(
                {"choices": [choice], "usage": {"prompt_tokens": 700, "completion_tokens": 50}}
            )
        return StreamingResponse(self._events(act, text, body), media_type="text/event-stream")

    def _embed(self, body):
        if "dimensions" in body or not all(body["input"]):
            return error(400, "This model does not support that.")
        asked = [
            {"content": {"parts": [{"text": t}]}, "outputDimensionality": self.width} for t in body["input"]
        ]
        rows = [{"index": n, "embedding": gemini.vector(one)} for n, one in enumerate(asked)]
        return JSONResponse({"data": rows[::-1]})

    async def _events(self, act, text, body):
        yield ": keep-alive\n\n"
        yield event({"role": "assistant", "content": None})
        for start in range(0, len(text), act.piece):
            yield event({"content": text[start : start + act.piece]})
            await asyncio.sleep(act.pause)
        if act.finish:
            yield event({}, FINISHES[act.finish])
            if self.counts and body.get("stream_options"):
                yield 'data: {"choices": [], "usage": {"prompt_tokens": 700, "completion_tokens": 50}}\n\n'
            yield "data: [DONE]\n\n"


def event(delta, finish=None):
    chunk = {"choices": [{"delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n"


def error(status, message, retry_after=None):
    headers = {"Retry-After": retry_after.removesuffix("s")} if retry_after else {}
    return JSONResponse({"error": {"message": message}}, status, headers)


def fault_in(body):
    roles = [message["role"] for message in body["messages"]]
    if roles != ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]:
        return "Conversation roles must alternate."
    schema = json.dumps(body.get("response_format", {}))
    if schema.count('"properties"') != schema.count('"additionalProperties": false'):
        return "Invalid schema: 'additionalProperties' is required to be false."
    return None


def reply_text(act, body):
    last = body["messages"][-1]["content"]
    contents = [{"parts": [{"text": last if isinstance(last, str) else last[0]["text"]}]}]
    schema = json.loads(body["messages"][0]["content"].rpartition("in this order: ")[2])
    config = {"responseJsonSchema": schema | {"propertyOrdering": []}}
    return gemini.reply_text(act, gemini.Received(MODEL, {"contents": contents, "generationConfig": config}))


def settings(url):
    return {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": MODEL}
