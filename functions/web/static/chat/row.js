// One conversation, as the list and the first screen show it.
import { formatDate, formatTime, say } from "../lib/desk.js";
import { h } from "../lib/dom.js";
import { openConversation } from "./conversation.js";
import { state } from "./state.js";

const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
export const daysAgo = (moment) => Math.round((midnight(Date.now()) - midnight(moment)) / 86_400_000);

export const titleOf = (conversation) => conversation.title ?? say("list.untitled");

const withoutMarkdown = (text) => text.replace(/\]\([^)]*\)?|^\s*(?:[->#]+\s)+|[*`[|\\]|-{3,}/gm, "");

export function conversationRow(conversation, opened) {
  const { id, preview, updated_at, unread, with_staff, escalation, deletes_at } = conversation;
  const when =
    daysAgo(updated_at) > 0
      ? formatDate(updated_at, { day: "numeric", month: "short" })
      : formatTime(updated_at);
  const badges = [
    unread && say("list.unread"),
    with_staff ? say("with_staff") : escalation?.status === "pending" && say("list.waiting"),
    deletes_at && say("list.deletes_at", { date: formatDate(deletes_at) }),
  ];
  const onclick = () => {
    opened?.();
    openConversation(id);
  };
  return h(
    "button.row",
    { onclick, "aria-current": id === state.conversation.id },
    h("b", titleOf(conversation)),
    h("span.small", when),
    h("span.small.preview", withoutMarkdown(preview)),
    h(
      "span.badges",
      badges.filter(Boolean).map((text) => h("span.badge", text)),
    ),
  );
}
