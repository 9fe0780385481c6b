// While a person is asked for or has the conversation: its status, their replies, and the way back.
import { api } from "../lib/api.js";
import { say } from "../lib/desk.js";
import { button, fill, h } from "../lib/dom.js";
import { handover } from "./composer.js";
import "./more.js";
import { emit, on, state, toast, update } from "./state.js";
import { addMessage, following } from "./thread.js";

const SHORTEST_WAIT = 5000;
const LONGEST_WAIT = 60_000;
let lastActive = Date.now();
let lastPolled = 0;

/** Null when the conversation is the assistant's alone. */
export function statusText() {
  const { with_staff, escalation } = state.conversation;
  if (with_staff) return say("person.with_staff");
  return ["pending", "acknowledged"].includes(escalation?.status) ? say("person.waiting") : null;
}

/** Reading marks staff replies as read, which holds back the e-mail about them. So only when it is in view. */
export async function catchUp() {
  const { id, loading, sending, error } = state.conversation;
  if (!id || loading || sending || error || document.hidden || !handover.offsetParent) return;
  await fetchNewer((after) => api.get(`/chat/conversations/${id}`, { after })).catch(() => {});
}

async function fetchNewer(read) {
  const { conversation } = state;
  const { messages, with_staff, escalation, title } = await read(conversation.readUpTo);
  if (conversation !== state.conversation) return;
  conversation.readUpTo = messages.at(-1)?.id ?? conversation.readUpTo;
  const changed =
    with_staff !== conversation.with_staff || escalation?.status !== conversation.escalation?.status;
  Object.assign(conversation, { with_staff, escalation, title });
  following(() => {
    const added = messages.filter((message) => !isShown(message)).map(addMessage);
    if (added.length) emit("unsent");
    if (added.length || changed) emit("sent");
    update();
    return added[0];
  });
}

function isShown({ id, role, content }) {
  // What the member sent from here was shown before its id was known.
  const shown = state.conversation.messages.find((each) =>
    each.id ? each.id === id : each.role === role && each.content === content,
  );
  if (shown) shown.id = id;
  return shown;
}

async function resume() {
  const path = `/chat/conversations/${state.conversation.id}/resume`;
  await fetchNewer((after) => api.post(after ? `${path}?after=${after}` : path)).catch((error) =>
    toast(error.message),
  );
}

function draw() {
  const status = statusText();
  if (status === (handover.querySelector("p")?.textContent ?? null)) return;
  const way = say(state.conversation.with_staff ? "person.back_to_assistant" : "person.withdraw");
  fill(handover, status && [h("p", status), button(".quiet", way, resume)]);
}

/** The longer nothing happens, the less often it asks: a page may be left open all day. */
async function keepUp() {
  const wait = Math.min(LONGEST_WAIT, (Date.now() - lastActive) / 20);
  if (statusText() && Date.now() - lastPolled >= wait) {
    lastPolled = Date.now();
    await catchUp();
  }
  setTimeout(keepUp, SHORTEST_WAIT);
}

on("changed", draw);
on("language", draw);
for (const activity of ["sent", "opened"]) on(activity, () => (lastActive = Date.now()));
// Staff can take over unasked.
document.addEventListener("visibilitychange", catchUp);
draw();
keepUp();
