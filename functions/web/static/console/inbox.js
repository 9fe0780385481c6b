import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { pagedList } from "./list.js";
import { PRIORITIES, conversationRow, nameOf, planOf, statusBadge } from "./people.js";
import { action, ago, badge, chips, chosenOf, every, heading, me, recount, remember, select, when } from "./ui.js";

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
  const urgentSection = h("section.stack", h("h2.problem", "Urgent, not dealt with"), urgent.element);
  const deleted = pagedList({
    path: "/admin/deleted-conversations",
    key: "conversations",
    row: (trace) => traceRow(trace, deleted.refresh),
    loaded: (page) => (deletedSection.hidden = !page.conversations.length),
  });
  const deletedSection = h("section.stack", h("h2", "Deleted while waiting for staff"), deleted.element);
  const handled = pagedList({
    path: "/admin/deleted-conversations",
    key: "conversations",
    filter: () => ({ handled: true }),
    row: (trace) => traceRow(trace),
    empty: "There are none from the last 90 days.",
  });
  const ontoggle = ({ target }) => target.open && handled.reload();
  const lists = [urgent, deleted, escalations];

  function narrow(name, value) {
    remember(query, name, value);
    escalations.reload();
  }
  const filter = (name, label, options) =>
    select({ "aria-label": label, value: query.get(name) ?? "", onchange: (e) => narrow(name, e.target.value) }, options);
  const priorities = Object.entries(PRIORITIES).map(([value, text]) => [value, `${text} priority`]);

  const [warning] = await Promise.all([silentAlerts(), ...lists.map((list) => list.reload())]);
  fill(
    element,
    heading("Inbox"),
    warning,
    urgentSection,
    deletedSection,
    h("h2", "Escalations"),
    chips("Status", STATUSES, status(), (value) => narrow("status", value === "open" ? "" : value)),
    h(
      ".toolbar",
      filter("priority", "Priority", [["", "Any priority"], ...priorities]),
      filter("assigned_to", "Assigned to", { "": "Anybody's", [me.id]: "Mine", nobody: "Unassigned" }),
    ),
    escalations.element,
    h("details.handled", { ontoggle }, h("summary", "Deleted conversations that were handled"), handled.element),
  );
  recount();
  every(REFRESH_EVERY, () => Promise.all(lists.map((list) => list.refresh())).then(recount), signal);
}

async function silentAlerts() {
  const { reachable_staff } = await api.get("/admin/alerts/channels");
  const link = h("a", { href: "#/status" }, "See why");
  return !reachable_staff && h(".callout", h("p", "Alerts reach nobody, so requests show only here. ", link));
}

function row(escalation) {
  const { member, status, priority, reason, preview, created_at, closed_at, waiting_since, urgent_at } = escalation;
  const wroteSince = new Date(escalation.preview_at) > new Date(created_at);
  return h(
    `a.row${priority === 1 && !closed_at ? ".alarming" : ""}`,
    { href: `#/conversations/${escalation.conversation_id}` },
    h(".row-top", h("strong", nameOf(member)), ago(closed_at ?? waiting_since ?? created_at)),
    h("p.row-text", (wroteSince ? preview : (reason ?? preview)) ?? "No reason given."),
    h(
      ".row-meta",
      urgent_at && badge("Urgent", "bad"),
      statusBadge(status),
      priority !== 2 && badge(`${PRIORITIES[priority]} priority`, priority === 1 ? "bad" : "plain"),
      status === "acknowledged" && waiting_since && badge(["Needs a reply since\u00a0", when(waiting_since)], "warn"),
      escalation.returned && badge("Its assignee left the staff", "warn"),
      escalation.assigned_to === me.id ? "You" : escalation.assignee,
    ),
  );
}

function traceRow({ id, member, urgent_at, escalated_at, deleted_at, handled_at, handled_by }, refresh) {
  const handle = () => api.post(`/admin/conversations/${id}/trace/handled`).then(refresh).then(recount);
  return h(
    `.row${urgent_at && !handled_at ? ".alarming" : ""}`,
    h(".row-top", h("strong", nameOf(member)), ago(deleted_at)),
    h(
      "p",
      urgent_at ? "Wrote something urgent (" : "Had an open escalation (",
      when(urgent_at ?? escalated_at),
      "), then deleted the conversation. Its words are gone.",
    ),
    h(".row-meta", urgent_at && badge("Urgent", "bad"), planOf(member), member.email && h("a", { href: `mailto:${encodeURIComponent(member.email).replace("%40", "@")}` }, member.email)),
    handled_at
      ? h("p.small", `${handled_by ?? "Somebody"} marked it as handled: `, when(handled_at))
      : h(".toolbar", action("", "Mark as handled", handle)),
  );
}
