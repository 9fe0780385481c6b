"""The Gemini stand-in as a process of its own: `python -m tests.benchmarks.speed.model PORT`.

`PUT /acts` says how it behaves from now on, and `GET /calls` what it has been asked since the last look.
"""

import sys
import time
from collections import deque

import uvicorn
from starlette.responses import JSONResponse, Response

from infra.local.processes import LOOPBACK
from tests.stand_ins.gemini import MODELS, Act, GeminiStandIn


class Calls(deque):
    def append(self, received):
        super().append((time.monotonic(), received))


stand_in = GeminiStandIn(generations=Calls(maxlen=2000), embeddings=Calls(maxlen=2000))


async def set_acts(request):
    acts = await request.json()
    stand_in.usually = Act(**acts.get("generation", {}))
    stand_in.embedding_usually = Act(**acts.get("embedding", {}))
    stand_in.by_model = {model: Act(**act) for model, act in acts.get("by_model", {}).items()}
    stand_in.models = MODELS - set(acts.get("retired", ()))
    return Response()


async def take_calls(request):
    generations = [
        {"at": at, "model": call.model, "characters": len(call.instruction + call.text)}
        for at, call in stand_in.generations
    ]
    embeddings = [
        {"characters": sum(len(each["content"]["parts"][0]["text"]) for each in call.body["requests"])}
        for _, call in stand_in.embeddings
    ]
    stand_in.generations.clear()
    stand_in.embeddings.clear()
    return JSONResponse({"generations": generations, "embeddings": embeddings})


if __name__ == "__main__":
    app = stand_in.app
    app.add_route("/acts", set_acts, ["PUT"])
    app.add_route("/calls", take_calls)
    uvicorn.run(
        app,
        host=LOOPBACK,
        port=int(sys.argv[1]),
        log_level="critical",
        access_log=False,
        timeout_keep_alive=600,
        timeout_graceful_shutdown=0,
    )
