import { api } from "../lib/api.js";
import { desk, formatDate } from "../lib/desk.js";
import { field, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { pagedList } from "./list.js";
import { nameOf } from "./people.js";
import { badge, heading, remember, searchBox, select, toast, today } from "./ui.js";

export default async function show({ element, query }) {
  let readOnly = true;
  const list = pagedList({
    path: "/admin/members",
    key: "members",
    filter: () => ({ search: query.get("search") }),
    row: (member) => row(member, () => (readOnly ? view : edit)(member, list.refresh)),
    empty: () => (query.size ? "No member matches." : "There are no members yet."),
    loaded: (page) => (readOnly = page.read_only),
  });
  await list.reload();
  fill(
    element,
    heading("Members", {
      note: readOnly && "Plans and regions come from the host app, and are changed there.",
      actions: !readOnly && button(".primary", "Add member", () => edit({ plan: "paid" }, list.refresh)),
    }),
    searchBox("Search by name, e-mail or number", query.get("search"), (words) => {
      remember(query, "search", words);
      list.reload();
    }),
    list.element,
  );
}

function row(member, onclick) {
  return h(
    "button.row",
    { type: "button", onclick },
    h("span.row-top", h("strong", nameOf(member)), member.role && badge(member.role === "admin" ? "Admin" : "Volunteer")),
    h("span.row-meta", plan(member), member.email),
  );
}

function plan({ plan, paid_until }) {
  if (plan !== "paid") return badge("Free");
  if (!paid_until) return badge("Paid", "good");
  const day = formatDate(paid_until, { dateStyle: "medium", timeZone: "UTC" });
  return paid_until < today() ? badge(`Expired ${day}`, "warn") : badge(`Paid until ${day}`, "good");
}

function view(member, done) {
  const content = [h("p", plan(member), " ", member.email), numberField(member), more(member, done, () => dialog)];
  const dialog = openForm(nameOf(member), content, {
    label: "Save",
    async submit({ whatsapp }) {
      await api.post("/admin/members", { id: member.id, whatsapp: whatsapp.trim() || null });
      toast("Saved.");
      await done();
    },
  });
}

const numberField = ({ whatsapp }) =>
  field("WhatsApp, with the country code", h("input", { name: "whatsapp", type: "tel", value: whatsapp }));

function edit(member, done) {
  const regions = Object.entries(desk.regions);
  const until = field("Paid until (empty for no end)", h("input", { name: "paid_until", type: "date", value: member.paid_until }));
  const onchange = ({ target }) => (until.hidden = target.value !== "paid");
  until.hidden = member.plan !== "paid";
  const dialog = openForm(
    member.id ? nameOf(member) : "Add a member",
    [
      field("Name", h("input", { name: "name", maxlength: 200, value: member.name })),
      field("E-mail", h("input", { name: "email", type: "email", required: !member.id, value: member.email })),
      member.id && h("p.small", "The plan and any role go to whoever signs in with a new address."),
      numberField(member),
      field("Plan", select({ name: "plan", value: member.plan, onchange }, { free: "Free", paid: "Paid" })),
      until,
      regions.length > 0 && field("Region", select({ name: "region", value: member.region ?? "" }, [["", "None"], ...regions])),
      member.id && more(member, done, () => dialog),
    ],
    {
      label: "Save",
      async submit(fields) {
        // Only what was changed is sent, which leaves a colleague's changes to the other fields.
        const changed = Object.entries(fields)
          .map(([name, value]) => [name, value.trim() || null])
          .filter(([name, value]) => value !== (member[name] ?? null));
        const added = !member.id && { new: true, plan: fields.plan, paid_until: fields.paid_until || null };
        await api.post("/admin/members", { id: member.id, ...added, ...Object.fromEntries(changed) });
        toast("Saved.");
        await done();
      },
    },
  );
}

const more = (member, done, dialog) =>
  h(
    ".toolbar.row-actions",
    h("a.button.quiet", { href: `#/conversations?member=${member.id}` }, "Their conversations"),
    button(".quiet", "Sign out on all devices", () => {
      dialog().close();
      signOut(member);
    }),
    button(".quiet.problem", "Erase member", () => {
      dialog().close();
      erase(member, done);
    }),
  );

const signOut = (member) =>
  openForm(
    `Sign out ${nameOf(member)}?`,
    h("p", "This ends every sign-in made with one of the desk's own codes or links, as after a lost phone. They can sign in again."),
    {
      label: "Sign out",
      async submit() {
        await api.delete(`/admin/members/${member.id}/sessions`);
        toast("Signed out.");
      },
    },
  );

function erase(member, done) {
  const word = h("input", { required: true, pattern: "\\s*[Ee][Rr][Aa][Ss][Ee]\\s*", autocomplete: "off" });
  openForm(
    `Erase ${nameOf(member)}?`,
    [
      h("p", "Their conversations, photos, letters, feedback and plan are deleted for good. They can sign in again, as somebody new."),
      field("Type “erase” to confirm", word),
    ],
    {
      label: "Erase",
      kind: ".danger",
      async submit() {
        await api.delete(`/admin/members/${member.id}`);
        toast("Erased.");
        await done();
      },
    },
  );
}
