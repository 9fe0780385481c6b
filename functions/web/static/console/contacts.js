import { api } from "../lib/api.js";
import { desk } from "../lib/desk.js";
import { field, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { action, badge, check, confirmFirst, heading, toast } from "./ui.js";

export default async function show({ element }) {
  const rows = h("ul.rows");
  let contacts;

  function draw(reply) {
    ({ contacts } = reply);
    fill(rows, contacts.map(row));
  }

  async function save(changed) {
    draw(await api.put("/admin/contacts", { contacts: changed }));
    toast("Saved. Members see this from now on.");
  }

  function row(contact, index) {
    const name = contact.label.en ?? Object.values(contact.label)[0];
    const without = contacts.toSpliced(index, 1);
    const remove = () =>
      confirmFirst(`Remove “${name}”?`, "Members will no longer be given it.", "Remove", () => save(without));
    return h(
      "li",
      h(
        ".row",
        h(".row-top", h("strong", name), contact.emergency && badge("Emergency", "bad")),
        h(".row-meta", [contact.phone, contact.email, contact.url].filter(Boolean).join(" · ")),
        h(
          ".toolbar.row-actions",
          button(".quiet", "Edit", () => edit(contact, (edited) => save(contacts.with(index, edited)))),
          index > 0 && action(".quiet", "Move up", () => save(without.toSpliced(index - 1, 0, contact))),
          contacts.length > 1 && button(".quiet.problem", "Remove", remove),
        ),
      ),
    );
  }

  draw(await api.get("/admin/contacts"));
  const add = () => edit({ label: {} }, (added) => save([...contacts, added]));
  fill(
    element,
    heading("Contacts", { actions: button(".primary", "Add contact", add) }),
    h("p.muted", "Members get these with an urgent message, and whenever the desk cannot answer."),
    rows,
  );
}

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
