import { api } from "../lib/api.js";
import { field, openDialog, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { alertEntry } from "./alerts.js";
import { pagedList } from "./list.js";
import { nameOf } from "./people.js";
import { action, badge, check, confirmFirst, heading, me, select, toast } from "./ui.js";

const WEEKLY = "/admin/weekly-email";
const ROLES = { volunteer: "Volunteer: inbox and conversations", admin: "Admin: everything" };

export default async function show({ element }) {
  // Somebody who has changed their own role gets the console that goes with it.
  const done = (id) => (id === me.id ? location.reload() : list.refresh());
  const list = pagedList({ path: "/admin/staff", key: "staff", row: (person) => row(person, done) });
  const [weekly] = await Promise.all([api.get(WEEKLY), list.reload()]);
  fill(
    element,
    heading("Staff", { actions: button(".primary", "Add staff", () => edit({ role: "volunteer" }, done)) }),
    h("p.muted", "Everybody here is alerted when a member asks for a person or writes something urgent."),
    list.element,
    check("Send me a summary of the week each Monday", { checked: weekly.wanted, onchange: chooseWeekly }),
  );
}

async function chooseWeekly({ target }) {
  const wanted = target.checked;
  try {
    await api.put(WEEKLY, { wanted });
    toast("Saved.");
  } catch (error) {
    target.checked = !wanted;
    toast(error.message, ".bad");
  }
}

function row(person, done) {
  const { id, role, email, whatsapp, awaited } = person;
  const remove = () =>
    confirmFirst(
      `Remove ${nameOf(person)} from the staff?`,
      "They stay a member, and their escalations become unassigned.",
      "Remove",
      () => api.delete(`/admin/staff/${id}`).then(() => done(id)),
    );
  return h(
    ".row",
    h(".row-top", h("strong", nameOf(person)), role === "admin" ? badge("Admin", "good") : badge("Volunteer")),
    h(
      ".row-meta",
      [email, whatsapp ? `WhatsApp +${whatsapp}` : "No WhatsApp"].filter(Boolean).join(" · "),
      awaited && badge("Has not signed in with a code", "warn"),
    ),
    h(
      ".toolbar.row-actions",
      button(".quiet", "Edit", () => edit(person, done)),
      action(".quiet", "Test alert", () => testAlert(id)),
      button(".quiet.problem", "Remove", remove),
    ),
  );
}

export async function testAlert(staff_id) {
  const alert = await api.post("/admin/alerts/test", { staff_id });
  openDialog(
    "Test alert",
    alertEntry(alert),
    h("p.small", "“Accepted” means that the provider took it. Check that it arrives."),
  );
}

function edit(person, done) {
  const number = h("input", {
    name: "whatsapp",
    type: "tel",
    pattern: "\\+[1-9][0-9 \\(\\)\\-]{7,22}",
    title: "A plus sign, the country code, then the number",
    placeholder: "+91 98765 43210",
    value: person.whatsapp && `+${person.whatsapp}`,
  });
  openForm(
    person.id ? nameOf(person) : "Add staff",
    [
      field("Name, which members see", h("input", { name: "name", required: true, maxlength: 200, value: person.name })),
      field("E-mail", h("input", { name: "email", type: "email", required: true, value: person.email })),
      h(
        "p.small",
        "They use the role by signing in with a code sent to this address.",
        person.id && " A new address takes their role and plan with it, so add a successor as new staff.",
      ),
      field("WhatsApp, with country code (optional)", number),
      field("Role", select({ name: "role", value: person.role }, ROLES)),
    ],
    {
      label: "Save",
      async submit(fields) {
        const saved = await api.post("/admin/staff", { ...fields, id: person.id, whatsapp: fields.whatsapp || null });
        toast("Saved.");
        await done(saved.role === me.role && !saved.awaited ? null : saved.id);
      },
    },
  );
}
