import { desk, formatDate, say } from "../lib/desk.js";
import { NEW_TAB, button, fill, h } from "../lib/dom.js";
import { openConversation, switchLanguage } from "./conversation.js";
import { messageElement } from "./message.js";
import { emit, on, state, toast, typing } from "./state.js";

const intro = h(".intro");
export const news = h(".news");
const messages = h(".messages");
/** The element that shows each message. */
export const elements = new WeakMap();
const chips = h(".chips");
/** Messages on their way, which are not part of the conversation yet. */
export const unsent = h(".messages");
// A streamed answer would be read out again with every sentence, so only the whole one is announced.
const announcer = h(".unseen", { "aria-live": "polite" });
export const thread = h(
  ".thread",
  { tabindex: 0, role: "region" },
  intro,
  news,
  messages,
  unsent,
  chips,
  announcer,
);

export const announce = (text) => (announcer.textContent = text);
const isNew = () => !state.conversation.messages.length && !unsent.firstChild;

/** Make a change, and keep up with it unless the member has scrolled away. A long answer shows from its top. */
export function following(change, always) {
  const atEnd = thread.scrollHeight - thread.scrollTop - thread.clientHeight < 80;
  const element = change();
  const top = Math.min(thread.scrollHeight, (element?.offsetTop ?? Infinity) - 84);
  if (always || (atEnd && top > thread.scrollTop)) thread.scrollTop = top;
}

export function addMessage(message) {
  const all = state.conversation.messages;
  const element = drawMessage(message, all.at(-1));
  all.push(message);
  if (message.role !== "user") announce(element.querySelector(".prose").textContent);
  return element;
}

const dayOf = (moment) => new Date(moment).toDateString();

function drawMessage(message, previous) {
  const day = dayOf(message.created_at);
  if (day !== dayOf(previous?.created_at)) {
    messages.append(
      h("p.day.small", day === dayOf(Date.now()) ? say("today") : formatDate(message.created_at)),
    );
  }
  if (message.sources?.length)
    messages.querySelector(`[value="${message.choice}"]`)?.setAttribute("aria-current", true);
  elements.set(message, messageElement(message));
  return messages.appendChild(elements.get(message));
}

export function drawChips() {
  const { messages, loading, error, with_staff } = state.conversation;
  const texts = isNew() ? desk.starters : messages.at(-1)?.suggestions;
  const offered = !(loading || error || with_staff || unsent.firstChild);
  fill(chips, offered && texts?.map((text) => button("", text, () => emit("asked", text))));
  intro.classList.toggle("fresh", isNew() && offered);
}

export function languageSwitch() {
  const choices = Object.entries(desk.languages).map(([lang, name]) => {
    const onclick = () =>
      switchLanguage(lang).then(
        () => intro.querySelector(`[lang=${lang}]`)?.focus(),
        () => toast(say("unreachable")),
      );
    return h("button", { lang, onclick, "aria-pressed": lang === desk.language }, name);
  });
  return choices.length > 1 && h(".languages", { role: "group", "aria-label": say("language") }, choices);
}

function draw() {
  const { id, loading, error, deletes_at, messages: all } = state.conversation;
  const { privacy } = desk.links;
  thread.setAttribute("aria-label", say("messages"));
  fill(
    intro,
    h("img", { src: "/logo", alt: "", width: 48, height: 48 }),
    languageSwitch(),
    h("h2", say("headline")),
    h("p", desk.welcome),
    h(
      "p.small",
      `${say("disclaimer")} ${desk.notice} ${say("privacy", { months: desk.retention_months })} `,
      privacy && h("a", { href: privacy, ...NEW_TAB }, say("privacy_link")),
    ),
  );
  fill(messages, loading && typing("loading"));
  all.forEach((message, index) => drawMessage(message, all[index - 1]));
  if (error)
    messages.append(
      h(
        ".note",
        h("p", error.message),
        button("", say("try_again"), () => openConversation(id)),
      ),
    );
  if (deletes_at) messages.append(h("p.note.expiry", say("deletes_at", { date: formatDate(deletes_at) })));
  emit("unsent");
  drawChips();
  thread.scrollTop = isNew() ? 0 : thread.scrollHeight;
}

// When the keyboard or a longer draft takes room, the latest lines stay in view.
let height = 0;
new ResizeObserver(() => {
  if (!isNew()) thread.scrollTop += Math.max(0, height - thread.clientHeight);
  height = thread.clientHeight;
}).observe(thread);

on("drawn", draw);
on("language", draw);
