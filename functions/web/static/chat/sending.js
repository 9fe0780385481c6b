// Sending a message, and showing it until its reply has come.
import { newKey } from "../lib/api.js";
import { contactList } from "../lib/contacts.js";
import { say } from "../lib/desk.js";
import { button, fill, h, prose } from "../lib/dom.js";
import { keep } from "../lib/stored.js";
import { editInComposer, upgradeLink } from "./composer.js";
import { ensureConversation, followLanguage, openConversation } from "./conversation.js";
import { messageElement } from "./message.js";
import * as outbox from "./outbox.js";
import { emit, on, openHelp, state, typing, update } from "./state.js";
import { ask } from "./stream.js";
import { addMessage, announce, drawChips, elements, following, thread, unsent } from "./thread.js";

/** By key, how this page's last attempt stands: `{ sending, html, error }`. */
const attempts = {};
/** What is shown of failed messages that stand among later ones. */
let placed = [];

const here = () => outbox.of(state.conversation.id);
const sameWords = (text) =>
  state.conversation.messages.filter((each) => each.role === "user" && each.content === text);
const isSaved = (entry) => sameWords(entry.text).length > entry.said;

export function send(text, choice) {
  // Typing a failed message again is one more way to retry it.
  const earlier = here().find((entry) => entry.text === text && entry.choice === choice);
  here()
    .filter((entry) => entry.editing)
    .forEach(outbox.drop);
  // How often the same words were said before tells, later, whether these were saved.
  const said = state.conversation.error ? Number.MAX_SAFE_INTEGER : sameWords(text).length;
  const entry = {
    key: newKey(),
    text,
    choice,
    conversation: state.conversation.id,
    language: state.language,
    said,
  };
  return attempt({ ...(earlier ?? entry), editing: false });
}

async function attempt(entry) {
  if (attempts[entry.key]?.sending) return;
  const { conversation } = state;
  const progress = (attempts[entry.key] = { sending: true });
  delete entry.failure;
  outbox.store(entry);
  conversation.sending = (conversation.sending ?? 0) + 1;
  update();
  following(draw, true);
  announce(say("typing"));
  // The button that was pressed is gone.
  if (document.activeElement === document.body) thread.focus({ preventScroll: true });
  try {
    entry.conversation = await ensureConversation(conversation);
    outbox.store(entry);
    await emit("sending", entry.text);
    const reply = await ask(entry, (html) => {
      progress.html = html;
      following(draw);
    });
    if (reply.saved) await receive(entry, reply);
    else Object.assign(progress, { html: reply.html, error: { message: say("not_sent") }, reply });
  } catch (error) {
    progress.error = error;
    // Kept with the message, so that a reload changes neither its reason nor its place.
    const { message, status, code, body } = error;
    const after = conversation.messages.findLast(({ id }) => id)?.id;
    outbox.store({ ...entry, failure: { message, status, code, body, after, at: Date.now() } });
    state.limit = error.body?.rate_limit ?? state.limit;
    if (error.status === 404 && conversation === state.conversation) openConversation(conversation.id);
  }
  progress.sending = false;
  conversation.sending--;
  update();
  if (!progress.error) return;
  following(draw);
  announce(progress.error.message);
}

async function receive(entry, reply) {
  const { conversation, me } = state;
  const { message_id: id, with_staff, created_at } = reply;
  outbox.drop(entry);
  state.limit = reply.rate_limit;
  if (me) me.points += reply.points;
  if (entry.language === state.language) keep("switch", (state.language = null));
  if (reply.language_asked_for) keep("language", reply.language);
  emit("sent");
  if (conversation.id !== entry.conversation) return;
  if (conversation.loading || conversation.error) return openConversation(conversation.id);

  Object.assign(conversation, { title: reply.title ?? conversation.title, with_staff, deletes_at: null });
  document.querySelector(".expiry")?.remove();
  await followLanguage(reply.language);
  if (conversation !== state.conversation) return;
  following(() => {
    if (!isSaved(entry)) addMessage({ role: "user", content: entry.text, created_at });
    // A receipt is worth showing only when it carries the contacts.
    const wanted = with_staff ? reply.contacts.length : !conversation.messages.some((each) => each.id === id);
    const element = wanted ? addMessage({ ...reply, id: with_staff ? null : id, role: "assistant" }) : null;
    draw();
    if (element) emit("reply", reply, element);
    return element;
  });
}

function draw() {
  const shown = state.conversation.loading ? [] : here().filter((entry) => !entry.editing);
  for (const element of placed) element.remove();
  placed = [];
  fill(unsent);
  for (const entry of shown) {
    const parts = entryElement(entry).filter(Boolean);
    const next = entry.failure && elements.get(messageAfter(entry));
    if (next) {
      next.before(...parts);
      placed.push(...parts);
    } else unsent.append(...parts);
  }
  drawChips();
  return unsent.querySelector(".assistant:last-child");
}

function messageAfter(entry) {
  const { messages } = state.conversation;
  // An urgent message is saved for staff even when it is refused.
  const last = sameWords(entry.text)[entry.said] ?? messages.find(({ id }) => id && id === entry.failure.after);
  return messages[messages.indexOf(last) + 1];
}

function entryElement(entry) {
  const { sending, html, error = entry.failure, reply } = attempts[entry.key] ?? {};
  const dismiss = () => {
    outbox.drop(entry);
    draw();
    thread.focus({ preventScroll: true });
  };
  const edit = () => {
    outbox.store({ ...entry, editing: true });
    editInComposer(entry.text);
    draw();
  };
  const answer = reply
    ? messageElement({ ...reply, role: "assistant" })
    : (html || (sending && !state.conversation.with_staff)) &&
      h(".message.assistant", html ? h(".bubble", prose(html)) : typing());
  const failure =
    !sending &&
    h(
      ".note.failure",
      h("p", html && !reply ? say("incomplete") : (error?.message ?? say("not_sent"))),
      !reply && navigator.onLine && [h("b.small", say("need_help_now")), contactList(error?.body?.contacts)],
      error?.body?.can_escalate && button(".primary", say("talk_to_person"), openHelp),
      h(
        ".actions",
        upgradeLink(error?.code === "rate_limit_exceeded" && state.limit, ".button.primary"),
        button("", say("dismiss"), dismiss),
        button("", say("edit"), edit),
        button("", say("try_again"), () => attempt(entry)),
      ),
    );
  const said = { role: "user", content: entry.text, created_at: entry.failure?.at };
  return [!isSaved(entry) && messageElement(said), answer, failure];
}

on("asked", send);
on("unsent", () => {
  // The reply may have been saved although it never arrived.
  const answered = state.conversation.messages.at(-1)?.role !== "user" || state.conversation.with_staff;
  if (answered)
    here()
      .filter((entry) => isSaved(entry) && entry.failure?.status !== 429)
      .forEach(outbox.drop);
  draw();
});
addEventListener("online", async () => {
  if (state.conversation.error) await openConversation(state.conversation.id);
  for (const entry of here())
    if (attempts[entry.key]?.error?.status === 0 && !entry.editing) await attempt(entry);
});
