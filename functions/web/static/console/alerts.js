import { formatTime } from "../lib/desk.js";
import { h } from "../lib/dom.js";
import { badge, when } from "./ui.js";

const KINDS = {
  escalation: "Request for a person",
  reminder: "Reminder",
  urgent: "Urgent message",
  assigned: "Assigned",
  member_wrote: "The member wrote",
  unread_reply: "Unread reply",
  test: "Test",
  operator: "About the desk",
};

const STATUSES = {
  queued: ["Waiting", "warn"],
  accepted: ["Accepted", "good"],
  delivered: ["Delivered", "good"],
  failed: ["Failed", "bad"],
  not_set_up: ["Not sent", "warn"],
  cancelled: ["Not needed", "plain"],
};

/** An alert, and what became of it for each person. */
export function alertEntry({ kind, due_at, deliveries }) {
  const tried = deliveries.filter(({ status }) => status !== "standby");
  return h(
    ".alert",
    h(".row-top", h("strong", KINDS[kind]), when(due_at)),
    tried.length ? tried.map(delivery) : h("p.small", "Not sent: nobody on the staff has an address."),
  );
}

function delivery({ to, channel, status, detail, next_try_at }) {
  const way = channel === "email" ? "E-mail" : "WhatsApp";
  const why = status === "not_set_up" ? `${way} is not set up.` : detail;
  const notes = [why, status === "queued" && `Next try after ${formatTime(next_try_at)}.`].filter(Boolean);
  return h(
    ".delivery",
    h(".row-top", h("span", `${way} to ${to}`), badge(...STATUSES[status])),
    notes.length > 0 && h("p.small", notes.join(" ")),
  );
}
