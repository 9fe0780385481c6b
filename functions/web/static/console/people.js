// How members and their escalations are shown, wherever they appear.
import { h } from "../lib/dom.js";
import { ago, badge } from "./ui.js";

export const PRIORITIES = { 1: "High", 2: "Medium", 3: "Low" };

const STATUSES = {
  pending: ["Waiting", "warn"],
  acknowledged: ["In progress", "good"],
  resolved: ["Resolved", "plain"],
  dismissed: ["Dismissed", "plain"],
};

export const nameOf = (person) => person.name || person.email || (person.guest ? "Guest" : "Member");

export const planOf = (member) => (member.guest ? "Guest" : member.paid ? "Paid member" : "Free member");

export const statusBadge = (status) => badge(...STATUSES[status]);

export const conversationRow = ({ id, member, title, preview, urgent_at, updated_at, status }) =>
  h(
    `a.row${urgent_at ? ".alarming" : ""}`,
    { href: `#/conversations/${id}` },
    h(".row-top", h("strong", nameOf(member)), ago(urgent_at ?? updated_at)),
    preview && h("p.row-text", preview),
    h(
      ".row-meta",
      urgent_at && badge("Urgent", "bad"),
      status && statusBadge(status),
      [planOf(member), !preview?.startsWith(title?.replace(/…$/, "")) && title].filter(Boolean).join(" · "),
    ),
  );
