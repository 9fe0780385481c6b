// Where a conversation stands, what staff can do about it, and what they have done.
import { api } from "../lib/api.js";
import { field, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { PRIORITIES, nameOf, statusBadge } from "./people.js";
import { lastSeen, urgentMessage } from "./transcript.js";
import { action, ago, badge, count, select, toast, when } from "./ui.js";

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
  asked_again: "asked again for a person",
  handled: "marked an urgent message as handled",
};

const title = (text, ...badges) => h(".row-meta", h("h2", { tabindex: -1 }, text), badges);

/** `current()` gives the conversation as it was last drawn. */
export function escalationCard(current, staff, change) {
  const [latest] = current().escalations;
  const step = (path, body) => () => change(() => api.post(path, { seen: lastSeen(current()), ...body }));
  const { id, urgent_at } = current();
  const handled = urgent_at && action("", "Mark as handled", step(`/admin/conversations/${id}/handled`, { urgent_at }));
  if (latest && !latest.closed_at) return openCard(current, staff, change, step, handled);
  return h(
    "section.card",
    title("With the assistant", latest && statusBadge(latest.status)),
    urgentWords(current()),
    latest?.resolution_notes && h("p.typed", h("strong", "Notes: "), latest.resolution_notes),
    h(".toolbar.even", action(urgent_at ? ".primary" : "", "Take over", step(`/admin/conversations/${id}/escalate`)), handled),
  );
}

/** What the card above the conversation holds that nobody should reply without knowing. */
export function gist(conversation) {
  const [latest] = conversation.escalations;
  const open = latest && !latest.closed_at;
  const urgent = urgentMessage(conversation);
  const { length } = conversation.notes;
  return [
    h(
      "span.row-meta",
      urgent && badge("Urgent", "bad"),
      open ? statusBadge(latest.status) : "With the assistant",
      length > 0 && badge(count(length, "private note"), "warn"),
      h("span.to-top", "Details ↑"),
    ),
    h("span.words", urgent ? urgent.content : open && latest.reason),
  ];
}

function urgentWords(conversation) {
  const message = urgentMessage(conversation);
  return message && quoted(message);
}

const quoted = ({ content, classification, created_at, language }) =>
  h(
    `.unanswered${classification === "urgent" ? ".urgent" : ""}`,
    h(".row-meta", classification === "urgent" && badge("Urgent", "bad"), ago(created_at)),
    h("p.typed", { lang: language }, content),
  );

/** What the member wrote that staff have not dealt with. */
function unanswered(conversation) {
  const { waiting_since } = conversation.escalations[0];
  const urgent = urgentMessage(conversation);
  const waits = ({ role, created_at }) => role === "user" && waiting_since && new Date(created_at) >= new Date(waiting_since);
  return conversation.messages.filter((each) => each === urgent || waits(each));
}

function openCard(current, staff, change, step, handled) {
  const [escalation] = current().escalations;
  const path = `/admin/escalations/${escalation.id}`;
  const { status, priority, with_staff, reason, waiting_since } = escalation;

  function setting(name, label, options, parse) {
    const save = (value) => change(() => api.patch(path, { [name]: parse(value) }));
    return field(label, savedSelect({ name, value: escalation[name] ?? "" }, options, save));
  }

  // The dialog covers the conversation, so it shows what closing would leave unanswered.
  const close = (verb, label, told) => () => {
    const words = h(".stack", { "aria-live": "polite" });
    let seen;
    function showWords() {
      const messages = unanswered(current());
      fill(words, messages.length > 0 && [h("strong", "Nobody has replied to this:"), messages.map(quoted)]);
      words.hidden = !messages.length;
      seen = lastSeen(current());
    }
    showWords();
    openForm(
      `${label} this escalation`,
      [
        words,
        h("p", `The member is told that their request is ${told}, and the assistant answers again.`),
        field("Notes, for staff only", h("textarea", { name: "notes", rows: 3, maxlength: 4000 })),
      ],
      { label, submit: (notes) => change(() => api.post(`${path}/${verb}`, { ...notes, seen })).finally(showWords) },
    );
  };

  return h(
    "section.card",
    title("Escalation", statusBadge(status), priority === 1 && badge("High priority", "bad"), ago(escalation.created_at)),
    urgentWords(current()),
    reason && h("blockquote.reason.typed", reason),
    escalation.returned && h("p.callout", "Whoever had this has left the staff. It needs somebody else."),
    h("p.small", waiting_since && ["Waiting for a reply since ", when(waiting_since), ". "], whoAnswers(escalation)),
    h(
      ".settings",
      setting("assigned_to", "Assigned to", [["", "Nobody"], ...staff.map((one) => [one.id, nameOf(one)])], (id) => id || null),
      setting("priority", "Priority", PRIORITIES, Number),
    ),
    h(
      ".toolbar.even",
      !with_staff && action(".primary.whole", status === "pending" ? "Acknowledge" : "Take over again", step(`${path}/acknowledge`)),
      button(with_staff ? ".primary" : "", "Resolve", close("resolve", "Resolve", "resolved")),
      button("", "Dismiss", close("dismiss", "Dismiss", "closed")),
      handled,
    ),
  );
}

/** A choice is saved when it is made. Keys change a closed list at every step, so theirs waits for Enter or Tab. */
function savedSelect(properties, options, save) {
  let saved = String(properties.value);
  let stepping = false;
  function commit() {
    if (element.value === saved) return;
    const before = saved;
    save((saved = element.value)).catch((error) => {
      element.value = saved = before;
      toast(error.message, ".bad");
    });
  }
  function onkeydown(event) {
    if (event.key === "Escape") element.value = saved;
    if (event.key === "Enter" && element.value !== saved) {
      event.preventDefault();
      commit();
    }
    stepping = true;
    setTimeout(() => (stepping = false));
  }
  // Neither a redraw nor a move to another window is a choice.
  const onblur = () => queueMicrotask(() => element.isConnected && document.activeElement !== element && commit());
  const element = select({ ...properties, onkeydown, onblur, onchange: () => stepping || commit() }, options);
  return element;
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
    const text = {
      lapsed: "The assistant resumed after a day",
      returned: `${assignee ?? "The assignee"} left the staff, so it went back to the queue`,
      assigned: `${who} ${did} ${assignee ?? "somebody"}`,
    }[action];
    return h(
      "li",
      h("p", text ?? `${who} ${did}`),
      words && h("q.typed.muted", words),
      h("span.small", when(created_at)),
    );
  }
  return events.length > 0 && h("section.card", h("h2", "History"), h("ol.history", events.map(entry)));
}
