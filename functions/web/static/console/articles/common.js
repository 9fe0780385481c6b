// What the screens about articles, gaps and figures have in common.
import { desk } from "../../lib/desk.js";
import { h } from "../../lib/dom.js";
import { badge, count, languageName, today } from "../ui.js";

export const articlePath = (id) => `/admin/articles/${encodeURIComponent(id)}`;
/** The text in the first of the desk's languages that the article has. */
export const mainText = (texts) =>
  Object.keys(desk.languages).flatMap((code) => texts.filter((text) => text.language === code))[0] ?? texts[0];

/** Says why members do not get an article, if they do not. */
export function unusedBadge(texts) {
  if (texts.every((text) => !text.active)) return badge("Switched off", "bad");
  const off = texts.find((text) => !text.active);
  if (off) return badge(`${languageName(off.language)} switched off`, "bad");
  if (texts.every((text) => text.valid_until && text.valid_until < today())) return badge("Expired", "bad");
  if (texts.every((text) => text.valid_from > today())) return badge(`From ${texts[0].valid_from}`);
  return desk.features.guests && texts.every((text) => !text.public) && badge("Hidden from guests");
}

export const conflictsCallout = (number) =>
  number > 0 &&
  h(
    ".callout",
    h("p", `${count(number, "imported change")} would replace other work. Members see the desk’s text until you choose.`),
    h("a.button", { href: "#/articles/conflicts" }, "Compare and choose"),
  );

/** A passage on one line, without the marks of its headings and emphasis. */
export const passage = (text, lang) =>
  h("span.passage", { lang }, text.replace(/^#+ (.*)/gm, "$1:").replaceAll("**", ""));

export const card = (title, note, ...content) =>
  h("section.card", h(".card-head", h("h2", title), note && h("p.small", note)), content);

/** A text with the lines marked that another lacks. */
export function differences(text, other) {
  const known = new Set(other.split("\n"));
  const lines = text.split("\n").map((line) => [known.has(line) || !line.trim() ? line : h("mark", line), "\n"]);
  return h(".typed.excerpt", { tabindex: 0 }, lines);
}
