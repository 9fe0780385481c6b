// Keeping the open conversation up to date. Staff can join any conversation unasked, on any plan.
import { api } from "../lib/api.js";
import { emit, on, state, update } from "./state.js";
import { addMessage, following, thread } from "./thread.js";

const TICK = 5000;
let lastActive = Date.now();
let lastPolled = 0;

export const isEscalated = ({ with_staff, escalation }) =>
  with_staff || ["pending", "acknowledged"].includes(escalation?.status);

export const expectsStaff = (conversation) =>
  isEscalated(conversation) || conversation.messages.some((each) => each.classification === "urgent");

/** Reading marks staff replies as read, which holds back the e-mail about them. So only when it is in view. */
export async function catchUp() {
  const { id, loading, sending, error } = state.conversation;
  if (!id || loading || sending || error || document.hidden || !thread.offsetParent) return;
  lastPolled = Date.now();
  await fetchNewer((after) => api.get(`/chat/conversations/${id}`, { after })).catch(() => {});
}

export async function fetchNewer(read) {
  const { conversation } = state;
  const { messages, with_staff, escalation, title } = await read(conversation.readUpTo);
  // A reply on its way would be shown twice, or out of order.
  if (conversation !== state.conversation || conversation.sending) return;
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

function isShown({ id, role, content, classification }) {
  // What the member sent from here was shown before its id was known.
  const shown = state.conversation.messages.find((each) =>
    each.id ? each.id === id : each.role === role && each.content === content,
  );
  return shown && Object.assign(shown, { id, classification });
}

/** The longer nothing happens, the less often it asks: a page may be left open all day. */
async function keepUp() {
  const idle = Date.now() - lastActive;
  const wait = expectsStaff(state.conversation) ? Math.min(60_000, idle / 20) : Math.min(600_000, idle / 3);
  if (Date.now() - lastPolled >= wait) await catchUp();
  if (!thread.offsetParent) emit("hidden");
  setTimeout(keepUp, TICK);
}

for (const activity of ["sent", "opened"]) on(activity, () => (lastActive = Date.now()));
document.addEventListener("visibilitychange", catchUp);
setTimeout(keepUp, TICK);
