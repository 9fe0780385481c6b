import { desk, formatDate, formatTime, say } from "../lib/desk.js";
import { NEW_TAB, button, h, icon, iconButton, prose } from "../lib/dom.js";
import { tellHost } from "../lib/host.js";
import { emit, load, openHelp } from "./state.js";

const PAGE = "M14 3H6v18h12V7zM14 3v4h4M9 12h6M9 16h6";
const OUT = "M14 5h5v5M19 5l-8 8M17 14v5H5V7h5";
const NEXT = "M9 6l6 6-6 6";
const THUMB = "M7 11v9H4v-9zM7 11l4-7c2 0 3 1.5 2 5h5.5c1 0 1.7 1 1.5 2l-1.5 7.5c-.2 1-1 1.5-2 1.5H7";

export function messageElement(message) {
  const { role, html, content, sources, choices, classification, created_at } = message;
  const body = html ? prose(html) : h("p.typed", { dir: "auto" }, content);
  if (html) body.lang = message.language;
  // A list of labels with numbers or addresses is how a reply gives the contacts.
  for (const list of body.querySelectorAll("ul")) {
    const linked = [...list.children].every((item) => item.lastChild?.href);
    if (linked && list.querySelector("[href^='tel:'], [href^='mailto:']")) list.className = "contacts";
  }
  if (choices?.length) {
    // The text lists them for clients without buttons, and then says how to pick one.
    const list = body.querySelector("ol");
    list.nextElementSibling.remove();
    list.replaceWith(choiceList(choices));
  }
  const { help } = desk.links;
  const notes = [
    role === "staff" && (message.author ?? say("staff")),
    created_at && formatTime(created_at),
    message.points > 0 && say("points_earned", message),
  ];
  return h(
    `.message.${role}`,
    { "data-classification": classification, "data-choice": message.choice },
    h("span.unseen", role !== "system" && `${say(role)}: `),
    h(
      ".bubble",
      body,
      sources?.length > 0 && sourceList(sources, message.quoted),
      role === "assistant" &&
        classification === "guidance" &&
        help &&
        !choices?.length &&
        h("a.button.quiet", { href: help, ...NEW_TAB }, say("more_help"), icon(OUT)),
      (message.can_escalate || namesNobody(message)) && button(".primary", say("talk_to_person"), openHelp),
    ),
    h(
      ".meta",
      h("p.small", notes.filter(Boolean).join(" · ")),
      message.id &&
        (sources?.length > 0 || (message.answered === false && !choices.length && !message.choice)) &&
        thumbs(message),
    ),
  );
}

/** "A person may be able to help" must lead somewhere on a desk whose only contacts are for emergencies. */
const namesNobody = ({ answered, choices, contacts }) =>
  answered === false && !choices?.length && contacts?.every((contact) => contact.emergency);

let lastPicked = 0;

function pick(label, id) {
  // The list moves up at the first tap, so the second of a double tap would land on another choice.
  if (Date.now() - lastPicked < 600) return;
  lastPicked = Date.now();
  emit("asked", label, id);
}

function choiceList(choices) {
  const rows = choices.map(({ id, label, preview }) => {
    const [title, heading] = label.split(/ › (.*)/);
    // The spaces keep the parts from running together when the reply is read aloud.
    const text = h("span", h("b", title), " ", heading && h("span.small", heading), " ", h("span", preview), " ");
    const row = button("", [text, icon(NEXT)], () => pick(label, id));
    row.value = id;
    return row;
  });
  const none = button(".quiet", say("none_of_these"), () => {
    none.blur();
    pick(say("none_of_these"), "none");
  });
  return h(".choices", { role: "group" }, rows, none);
}

function thumbs(message) {
  const both = ["up", "down"].map((thumb) => {
    const element = iconButton(THUMB, say(`thumb_${thumb}`), async () => {
      await (await load(() => import("./feedback.js"))).rate(message, thumb === "up", show);
    });
    element.value = thumb;
    return element;
  });
  const show = () =>
    both.forEach((each, down) => each.setAttribute("aria-pressed", message.feedback?.helpful === !down));
  show();
  return both;
}

const cited = ({ id, title, category, url, details }) =>
  tellHost("source", { id, title, category, url, details });

export async function openArticle(source) {
  cited(source);
  (await load(() => import("./article.js"))).openArticle(source);
}

export function sourceList(sources, quoted) {
  const rows = sources.map((source) => {
    const { title, details, valid_from, url } = source;
    const facts = [
      [details?.kind, details?.number].join(" ").trim() ||
        (desk.categories[source.category] ?? source.category),
      valid_from && say("valid_from", { date: formatDate(`${valid_from}T12:00`) }),
    ];
    const label = h(
      "span",
      h("b", { lang: source.language }, title),
      h("span.small", facts.filter(Boolean).join(" · ")),
      source.other_region &&
        h("span.badge", say("other_region", { region: desk.regions[source.region] ?? source.region })),
      source.sample && h("span.badge", say("sample")),
    );
    const link = {
      href: url,
      ...NEW_TAB,
      "aria-label": say("open_page", source),
      onclick: () => cited(source),
    };
    return h(
      "li",
      button("", [icon(PAGE), label], () => openArticle(source)),
      url && h("a.button.round", link, icon(OUT)),
    );
  });
  return h(".sources", h("p.small", say(quoted ? "quoted" : "sources")), h("ul", rows));
}
