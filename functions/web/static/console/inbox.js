import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { pagedList } from "./list.js";
import { PRIORITIES, conversationRow, nameOf, statusBadge } from "./people.js";
import { ago, badge, chips, chosenOf, every, heading, me, recount, remember, select } from "./ui.js";

const REFRESH_EVERY = 20_000;
const STATUSES = {
  open: "Open",
  pending: "Waiting",
  acknowledged: "In progress",
  resolved: "Resolved",
  dismissed: "Dismissed",
};

export default async function show({ element, query, signal }) {
  const status = () => chosenOf(query, "status", STATUSES, "open");
  const escalations = pagedList({
    path: "/admin/escalations",
    key: "escalations",
    filter: () => ({ ...Object.fromEntries(query), status: status() }),
    row,
    empty: () => (query.size ? "No escalation matches." : "Nobody is waiting for a person."),
  });
  const urgent = pagedList({
    path: "/admin/conversations",
    key: "conversations",
    filter: () => ({ urgent: true }),
    row: conversationRow,
    loaded: (page) => (urgentSection.hidden = !page.conversations.length),
  });
  const urgentSection = h("section.stack", h("h2.problem", "Urgent, not taken over"), urgent.element);

  function narrow(name, value) {
    remember(query, name, value);
    escalations.reload();
  }
  const filter = (name, label, options) =>
    select({ "aria-label": label, value: query.get(name) ?? "", onchange: (e) => narrow(name, e.target.value) }, options);
  const priorities = Object.entries(PRIORITIES).map(([value, text]) => [value, `${text} priority`]);

  const [warning] = await Promise.all([silentAlerts(), urgent.reload(), escalations.reload()]);
  fill(
    element,
    heading("Inbox"),
    warning,
    urgentSection,
    h("h2", "Escalations"),
    chips("Status", STATUSES, status(), (value) => narrow("status", value === "open" ? "" : value)),
    h(
      ".toolbar",
      filter("priority", "Priority", [["", "Any priority"], ...priorities]),
      filter("assigned_to", "Assigned to", { "": "Anybody's", [me.id]: "Mine", nobody: "Unassigned" }),
    ),
    escalations.element,
  );
  recount();
  every(REFRESH_EVERY, () => Promise.all([urgent.refresh(), escalations.refresh()]), signal);
}

async function silentAlerts() {
  const { reachable_staff } = await api.get("/admin/alerts/channels");
  const link = h("a", { href: "#/status" }, "See why");
  return !reachable_staff && h(".callout", h("p", "Alerts reach nobody, so requests show only here. ", link));
}

function row(escalation) {
  const { member, status, priority, closed_at, needs_reply, assignee } = escalation;
  const answering = status === "acknowledged";
  const words = answering ? (escalation.preview ?? escalation.reason) : (escalation.reason ?? escalation.preview);
  return h(
    `a.row${priority === 1 && !closed_at ? ".alarming" : ""}`,
    { href: `#/conversations/${escalation.conversation_id}` },
    h(".row-top", h("strong", nameOf(member)), ago(closed_at ?? escalation.created_at)),
    h("p.row-text", words ?? "No reason given."),
    h(
      ".row-meta",
      statusBadge(status),
      priority !== 2 && badge(`${PRIORITIES[priority]} priority`, priority === 1 ? "bad" : "plain"),
      answering && needs_reply && badge("Needs a reply", "warn"),
      escalation.assigned_to === me.id ? "You" : assignee,
    ),
  );
}
