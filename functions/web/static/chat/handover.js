// While a person is asked for or has the conversation: its status, and the way back.
import { api } from "../lib/api.js";
import { loadAllWording, say } from "../lib/desk.js";
import { button, fill, h } from "../lib/dom.js";
import { framed } from "../lib/host.js";
import { handover } from "./composer.js";
import "./more.js";
import { on, state, toast } from "./state.js";
import { expectsStaff, fetchNewer, isEscalated } from "./updates.js";

/** Null when the conversation is the assistant's alone. */
export function statusText() {
  const { conversation } = state;
  return isEscalated(conversation) ? say(conversation.with_staff ? "person.with_staff" : "person.waiting") : null;
}

async function resume() {
  const path = `/chat/conversations/${state.conversation.id}/resume`;
  await fetchNewer((after) => api.post(after ? `${path}?after=${after}` : path)).catch((error) =>
    toast(error.message),
  );
}

function draw() {
  if (framed && expectsStaff(state.conversation)) import("./unread.js").then((unread) => unread.expectReply());
  const status = statusText();
  if (status === (handover.querySelector("p")?.textContent ?? null)) return;
  const way = say(state.conversation.with_staff ? "person.back_to_assistant" : "person.withdraw");
  fill(handover, status && [h("p", status), button(".quiet", way, resume)]);
}

await loadAllWording();
on("changed", draw);
on("language", draw);
draw();
