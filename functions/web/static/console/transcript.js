import { button, fill, h, prose } from "../lib/dom.js";
import { translation } from "./translation.js";
import { articleLink, badge, me, when } from "./ui.js";
import { attachment, deliveryBadge, onWhatsApp } from "./whatsapp.js";

const SHOWN_AT_FIRST = 12;

/** A conversation's messages. `update` touches only those that have changed. */
export function transcript() {
  const log = h(".messages", { role: "log" });
  const earlier = h(".earlier");
  const drawn = new Map();
  let hidden, last;

  function update(conversation) {
    last = conversation;
    const { messages, read_through } = conversation;
    hidden ??= firstShown(conversation);
    const following = log.isConnected && inView(log.lastChild);
    const readCount = messages.findIndex(({ id }) => id === read_through) + 1;
    let before = null;
    let arrived = null;
    for (const [index, message] of messages.entries()) {
      if (index < hidden) continue;
      const whatsapp = onWhatsApp(conversation.whatsapp, message);
      const state = JSON.stringify([message, whatsapp, message.role === "staff" && index < readCount]);
      const old = drawn.get(message.id);
      if (old?.state !== state) {
        const element = bubble(message, index < readCount, messages, whatsapp);
        if (conversation.has_model && message.role === "user") element.append(translation(message) ?? "");
        if (old) old.element.replaceWith(element);
        else if (before) before.after(element);
        else log.prepend(element);
        if (!old && index === messages.length - 1) arrived = element;
        drawn.set(message.id, { state, element });
      }
      before = drawn.get(message.id).element;
    }
    if (earlier.childElementCount !== Number(hidden > 0)) {
      fill(earlier, hidden > 0 && button(".quiet", `Show ${hidden} earlier`, showEarlier));
    }
    if (following && arrived) showLatest();
  }

  function showEarlier() {
    hidden = 0;
    update(last);
  }

  const showLatest = () => log.lastChild?.scrollIntoView({ block: "nearest" });

  return { element: h(".transcript", { tabindex: 0 }, earlier, log), update, showLatest };
}

function inView(element) {
  const { top, bottom } = element?.getBoundingClientRect() ?? {};
  return top < innerHeight && bottom > 0;
}

/** An urgent message that is still waiting is never folded away. */
function firstShown(conversation) {
  const { messages } = conversation;
  const urgent = messages.indexOf(urgentMessage(conversation));
  return Math.max(0, Math.min(messages.length - SHOWN_AT_FIRST, urgent < 0 ? Infinity : urgent));
}

/** The urgent message that nobody has dealt with, if there is one. */
export const urgentMessage = ({ messages, urgent_at }) =>
  urgent_at && messages.findLast((each) => each.role === "user" && isUrgent(each));

/** Sent with each step that staff take, so that it clears nothing that came later. */
export const lastSeen = ({ messages }) => messages.at(-1)?.id;

const isUrgent = ({ classification }) => classification === "urgent";

function bubble(message, read, all, { delivery, media }) {
  const { role, content, html, language, feedback } = message;
  const time = when(message.created_at);
  if (role === "system") return h("p.notice", h("span", { lang: language }, content), time);
  const author = { user: "Member", assistant: "Assistant", staff: message.author ?? "Staff" }[role];
  return h(
    `article.message.${role}`,
    h(
      ".row-meta",
      h("strong", author),
      time,
      role === "user" && isUrgent(message) && badge("Urgent", "bad"),
      outcome(message, all),
      message.quoted && badge("Quoted"),
      role === "staff" && (read ? badge("Read", "good") : delivery ? deliveryBadge(delivery) : badge("Not read yet")),
    ),
    h(".said", { lang: language }, html == null ? h("p.typed", content) : prose(html), sourceList(message.sources)),
    media && attachment(message.id, media),
    !read && delivery?.detail && h("p.small", delivery.detail),
    feedback && h(".row-meta", verdict(feedback), feedback.correction && h("q.typed", feedback.correction)),
    role === "staff" &&
      me.role === "admin" &&
      h("a.small.reuse", { href: `#/gaps/reply/${message.id}` }, "Make an article from this"),
  );
}

function outcome({ answered, choices, choice }, all) {
  if (choices.length) return badge("Offered choices");
  if (choice === "none") return badge("None of the choices helped", "warn");
  if (choice && answered) {
    const places = all.map((each) => each.choices.findIndex(({ id }) => id === choice));
    return badge(`Member took choice ${Math.max(...places) + 1}`, "good");
  }
  return answered === false && badge("Not answered", "warn");
}

export const verdict = ({ helpful, correction }) => [
  helpful != null && badge(helpful ? "Helpful" : "Not helpful", helpful ? "good" : "bad"),
  correction && badge("Correction", "warn"),
];

const sourceList = (sources) =>
  sources.map(({ id, title, passage, language }) =>
    h(
      "details.source",
      h("summary", h("span", { lang: "en" }, "Source: "), title),
      h("p.typed", { lang: language }, passage),
      me.role === "admin" && h("a", { href: articleLink(id), lang: "en" }, "Edit article"),
    ),
  );
