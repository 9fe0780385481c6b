import { api } from "../lib/api.js";
import { desk } from "../lib/desk.js";
import { field, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { action, badge, check, confirmFirst, heading, toast } from "./ui.js";

export default async function show({ element }) {
  const { rows, add } = await contactEditor();
  fill(
    element,
    heading("Contacts", { actions: button(".primary", "Add contact", add) }),
    h("p.muted", "Members get these with an urgent message, and whenever the desk cannot answer."),
    rows,
  );
}

export async function contactEditor() {
  const rows = h("ul.rows");
  let contacts, version;

  function draw(reply) {
    ({ contacts, version } = reply);
    fill(rows, contacts.map(row));
  }

  async function save(changed) {
    try {
      draw(await api.put("/admin/contacts", { contacts: changed, version }));
    } catch (error) {
      if (error.status === 409) draw(await api.get("/admin/contacts"));
      throw error;
    }
    toast("Saved. Members see this from now on.");
  }

  /** A form can stay open while the list is read again, so it finds its contact anew each time. */
  function placeOf(contact) {
    const same = (other) => written(other) === written(contact);
    if (contacts.includes(contact)) return contacts.indexOf(contact);
    if (contacts.some(same)) return contacts.findIndex(same);
    throw new Error("This contact was changed or removed elsewhere. Close this form to see how it stands.");
  }

  function row(contact, index) {
    const name = contact.label.en ?? Object.values(contact.label)[0];
    const without = () => contacts.toSpliced(placeOf(contact), 1);
    const remove = () =>
      confirmFirst(`Remove “${name}”?`, "Members will no longer be given it.", "Remove", () => save(without()));
    const needed = contacts.length === 1 || (contact.emergency && !without().some((other) => other.emergency));
    return h(
      "li",
      h(
        ".row",
        h(".row-top", h("strong", name), contact.emergency && badge("Emergency", "bad")),
        h(".row-meta", [contact.phone, contact.email, contact.url].filter(Boolean).join(" · ")),
        h(
          ".toolbar.row-actions",
          button(".quiet", "Edit", () => edit(contact, (edited) => save(contacts.with(placeOf(contact), edited)))),
          index > 0 && action(".quiet", "Move up", () => save(without().toSpliced(index - 1, 0, contact))),
          !needed && button(".quiet.problem", "Remove", remove),
        ),
      ),
    );
  }

  draw(await api.get("/admin/contacts"));
  const add = () => edit({ label: {} }, (added) => save([...contacts, added]));
  return { rows, add };
}

const written = ({ label, ...ways }) => JSON.stringify([Object.entries(label).sort(), ways]);

function edit(contact, save) {
  const languages = Object.entries(desk.languages);
  const input = (name, properties) => h("input", { name, value: contact[name], ...properties });
  openForm(
    Object.keys(contact.label).length ? "Edit contact" : "Add a contact",
    [
      languages.map(([code, language], index) =>
        field(`Name (${language})`, input(code, { value: contact.label[code], lang: code, maxlength: 100, required: !index })),
      ),
      field("Phone", input("phone", { type: "tel", pattern: "\\+?[0-9][0-9 \\(\\)\\-]{1,24}", title: "One number" })),
      field("E-mail", input("email", { type: "email" })),
      field("Link", input("link", { type: "url", placeholder: "https://", value: contact.url })),
      check("For emergencies", { name: "emergency", checked: !!contact.emergency }),
    ],
    {
      label: "Save",
      submit: (fields) =>
        save({
          label: Object.fromEntries(languages.map(([code]) => [code, fields[code].trim()]).filter(([, name]) => name)),
          phone: fields.phone || null,
          email: fields.email || null,
          url: fields.link || null,
          emergency: "emergency" in fields,
        }),
    },
  );
}
