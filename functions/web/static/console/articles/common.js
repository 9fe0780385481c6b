// What the screens about articles, gaps and figures have in common.
import { desk } from "../../lib/desk.js";
import { h } from "../../lib/dom.js";
import { owner } from "../../lib/session.js";
import { keep, recall } from "../../lib/stored.js";
import { badge } from "../ui.js";

export const articlePath = (id) => `/admin/articles/${encodeURIComponent(id)}`;
export const articleLink = (id) => `#/articles/edit/${encodeURIComponent(id)}`;

export const languageName = (code) => desk.languages[code] ?? code;

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/** The desk's date, as in 2027-01-31. */
export const today = () => new Date().toLocaleDateString("sv", { timeZone: desk.time_zone });

/** The text in the first of the desk's languages that the article has. */
export const mainText = (texts) =>
  Object.keys(desk.languages).flatMap((code) => texts.filter((text) => text.language === code))[0] ?? texts[0];

/** Says why members do not get an article, if they do not. */
export function unusedBadge(texts) {
  if (texts.every((text) => !text.active)) return badge("Switched off", "bad");
  if (texts.every((text) => text.valid_until && text.valid_until < today())) return badge("Expired", "bad");
  if (texts.every((text) => text.valid_from > today())) return badge(`From ${texts[0].valid_from}`);
  return desk.features.guests && texts.every((text) => !text.public) && badge("Hidden from guests");
}

// Kept with the chat's drafts, so that signing out clears them too.
const drafts = () => recall(`drafts.${owner()}`) ?? {};
export const recallDraft = (name) => drafts()[name];
export const keepDraft = (name, draft) => keep(`drafts.${owner()}`, { ...drafts(), [name]: draft || undefined });

/** A passage on one line, without the marks of its headings and emphasis. */
export const passage = (text, lang) =>
  h("span.passage", { lang }, text.replace(/^#+ (.*)/gm, "$1:").replaceAll("**", ""));

export const check = (label, properties) => h("label.check", h("input", { type: "checkbox", ...properties }), label);

export const card = (title, note, ...content) =>
  h("section.card", h(".card-head", h("h2", title), note && h("p.small", note)), content);

/** A text with the lines marked that another lacks. */
export function differences(text, other) {
  const known = new Set(other.split("\n"));
  const lines = text.split("\n").map((line) => [known.has(line) || !line.trim() ? line : h("mark", line), "\n"]);
  return h(".typed.excerpt", { tabindex: 0 }, lines);
}
