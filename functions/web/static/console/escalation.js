// Where a conversation stands, what staff can do about it, and what they have done.
import { api } from "../lib/api.js";
import { field, openForm } from "../lib/dialog.js";
import { button, h } from "../lib/dom.js";
import { PRIORITIES, nameOf, statusBadge } from "./people.js";
import { action, ago, badge, select, toast, when } from "./ui.js";

const EVENTS = {
  acknowledged: "took over",
  replied: "replied",
  assigned: "assigned it to",
  unassigned: "left it unassigned",
  raised: "raised the priority",
  lowered: "lowered the priority",
  resolved: "resolved it",
  dismissed: "dismissed it",
  left: "went back to the assistant",
};

const title = (text, ...badges) => h(".row-meta", h("h2", { tabindex: -1 }, text), badges);

export function escalationCard(conversation, staff, change) {
  const [latest] = conversation.escalations;
  return latest && !latest.closed_at ? openCard(latest, staff, change) : closedCard(conversation, change);
}

function closedCard({ id, urgent_at, escalations: [latest] }, change) {
  const post = (verb, body) => () => change(() => api.post(`/admin/conversations/${id}/${verb}`, body));
  return h(
    "section.card",
    title("With the assistant", urgent_at && badge("Urgent", "bad"), latest && statusBadge(latest.status)),
    urgent_at && h("p", "The member wrote something urgent ", ago(urgent_at), ", and nobody has taken over."),
    latest?.resolution_notes && h("p.typed", h("strong", "Notes: "), latest.resolution_notes),
    h(
      ".toolbar.even",
      action(urgent_at ? ".primary" : "", "Take over", post("escalate")),
      urgent_at && action("", "Mark as handled", post("handled", { urgent_at })),
    ),
  );
}

function openCard(escalation, staff, change) {
  const path = `/admin/escalations/${escalation.id}`;
  const { status, priority, with_staff, reason } = escalation;

  function setting(name, label, options, parse) {
    const value = escalation[name] ?? "";
    const onchange = ({ target }) =>
      change(() => api.patch(path, { [name]: parse(target.value) })).catch((error) => {
        target.value = value;
        toast(error.message, ".bad");
      });
    return field(label, select({ name, value, onchange }, options));
  }

  const close = (verb, label, told) => () =>
    openForm(
      `${label} this escalation`,
      [
        h("p", `The member is told that their request is ${told}, and the assistant answers again.`),
        field("Notes, for staff only", h("textarea", { name: "notes", rows: 3, maxlength: 4000 })),
      ],
      { label, submit: (notes) => change(() => api.post(`${path}/${verb}`, notes)) },
    );

  const acknowledge = () => change(() => api.post(`${path}/acknowledge`));
  return h(
    "section.card",
    title("Escalation", statusBadge(status), priority === 1 && badge("High priority", "bad"), ago(escalation.created_at)),
    reason && h("blockquote.reason.typed", reason),
    h("p.small", whoAnswers(escalation)),
    h(
      ".settings",
      setting("assigned_to", "Assigned to", [["", "Nobody"], ...staff.map((one) => [one.id, nameOf(one)])], (id) => id || null),
      setting("priority", "Priority", PRIORITIES, Number),
    ),
    h(
      ".toolbar.even",
      !with_staff && action(".primary.whole", status === "pending" ? "Acknowledge" : "Take over again", acknowledge),
      button(with_staff ? ".primary" : "", "Resolve", close("resolve", "Resolve", "resolved")),
      button("", "Dismiss", close("dismiss", "Dismiss", "closed")),
    ),
  );
}

function whoAnswers({ status, with_staff }) {
  if (with_staff) return "The assistant is silent until this is closed, or staff say nothing for a day.";
  if (status === "pending") return "The assistant answers until somebody acknowledges or replies.";
  return "Staff said nothing for a day, so the assistant is answering again.";
}

export function historyCard({ events, escalations, member }) {
  function entry({ action, actor, actor_id, assignee, escalation_id, created_at }) {
    const { by_staff, reason, resolution_notes } = escalations.find(({ id }) => id === escalation_id) ?? {};
    const who = actor_id === member.id ? nameOf(member) : (actor ?? "Somebody");
    const did = action === "opened" ? (by_staff ? "opened an escalation" : "asked for a person") : EVENTS[action];
    const words = { opened: reason, resolved: resolution_notes, dismissed: resolution_notes }[action];
    const text = action === "lapsed" ? "The assistant resumed after a day" : `${who} ${did}`;
    return h(
      "li",
      h("p", action === "assigned" ? `${text} ${assignee ?? "somebody"}` : text),
      words && h("q.typed.muted", words),
      h("span.small", when(created_at)),
    );
  }
  return events.length > 0 && h("section.card", h("h2", "History"), h("ol.history", events.map(entry)));
}
