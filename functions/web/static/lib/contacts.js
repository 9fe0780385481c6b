import { desk } from "./desk.js";
import { NEW_TAB, h } from "./dom.js";

/** The same list that a reply carries in its text, from data. */
export function contactList(contacts = desk.contacts) {
  const link = (href, text) => text && [" ", h("a", { href, ...NEW_TAB }, text)];
  const items = contacts.map(({ label, phone, email, url }) =>
    h(
      "li",
      `${label}:`,
      link(`tel:${phone?.replace(/[^+\d]/g, "")}`, phone),
      link(`mailto:${email}`, email),
      !phone && !email && link(url, url),
    ),
  );
  return h("ul.contacts", items);
}
