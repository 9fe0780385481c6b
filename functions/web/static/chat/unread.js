// Tells the widget's launcher of a staff reply that came while the chat was closed.
import { api } from "../lib/api.js";
import { onHost, tellHost } from "../lib/host.js";
import { session } from "../lib/session.js";
import { openConversation } from "./conversation.js";
import { on, state } from "./state.js";
import { catchUp, isEscalated } from "./updates.js";

const TICK = 5000;
const DAY = 86_400_000;
const isClosed = () => !innerWidth || !document.documentElement.offsetWidth;
let lastActive = Date.now();
let lastChecked = 0;
let waiting = true;
let unread;

/** Listing conversations marks nothing as read. */
async function check() {
  lastChecked = Date.now();
  const { conversations } = session.token ? await api.get("/chat/conversations") : { conversations: [] };
  unread = conversations.find((each) => each.unread);
  // Staff may join a recent conversation unasked, as they do after an urgent message.
  const recent = ({ updated_at }) => Date.now() - new Date(updated_at) < DAY;
  waiting = conversations.some((each) => each.unread || isEscalated(each) || recent(each));
  tellHost("news", { unread: Boolean(unread), waiting });
}

async function keepChecking() {
  const wait = Math.min(waiting ? 120_000 : 600_000, (Date.now() - lastActive) / 10);
  if (isClosed() && !document.hidden && Date.now() - lastChecked >= wait) await check().catch(() => {});
  setTimeout(keepChecking, TICK);
}

/** The widget's next page then looks for a reply without being opened. */
export const expectReply = () => tellHost("news", { waiting: true });

/** Opening a conversation marks it as read, so a chat that was loaded closed goes no further until then. */
export async function untilOpened() {
  await new Promise((resolve) => {
    const observer = new ResizeObserver(() => isClosed() || resolve(observer.disconnect()));
    observer.observe(document.documentElement);
  });
}

onHost("shown", () => {
  const id = unread?.id;
  unread = null;
  if (id && id !== state.conversation.id) openConversation(id);
  else catchUp();
});
on("sent", () => (lastActive = Date.now()));
keepChecking();
