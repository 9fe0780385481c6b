import { request } from "../lib/api.js";
import { ApiError, unreachable } from "../lib/desk.js";

const SILENCE = 45_000;

/** Send a message, give `show` the answer's HTML as it grows, and resolve to the final reply. */
export async function ask({ conversation, text, language, choice, key }, show) {
  const stalled = new AbortController();
  let timer;
  const wait = () => (clearTimeout(timer), (timer = setTimeout(() => stalled.abort(), SILENCE)));
  wait();
  const response = await request("POST", "/chat/message", {
    body: { conversation_id: conversation, message: text, language, choice },
    headers: { Accept: "text/event-stream", "Idempotency-Key": key },
    signal: stalled.signal,
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ;) {
    wait();
    const { value, done } = await reader.read().catch(unreachable);
    // Only `done` makes an answer whole.
    if (done) unreachable();
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const event of events) {
      const [, name, json] = event.match(/^event: (\w+)\ndata: (.*)/s) ?? [];
      const data = JSON.parse(json ?? null);
      if (name === "done") return data;
      if (name === "error") throw new ApiError(500, data);
      if (name) show(data?.html);
    }
  }
}
