// Sending a message, and showing it until its reply has come.
import { newKey } from "../lib/api.js";
import { contactList } from "../lib/contacts.js";
import { say } from "../lib/desk.js";
import { button, fill, h, prose } from "../lib/dom.js";
import { editInComposer, upgradeLink } from "./composer.js";
import { ensureConversation, followLanguage, openConversation } from "./conversation.js";
import { openHelp } from "./header.js";
import { messageElement, typing } from "./message.js";
import * as outbox from "./outbox.js";
import { emit, on, state, update } from "./state.js";
import { ask } from "./stream.js";
import { addMessage, announce, drawChips, following, thread, unsent } from "./thread.js";

/** By key, how this page's last attempt stands: `{ sending, html, error }`. */
const attempts = {};

const here = () => outbox.of(state.conversation.id);
const timesSaid = (text) =>
  state.conversation.messages.filter((each) => each.role === "user" && each.content === text).length;
const isSaved = (entry) => timesSaid(entry.text) > entry.said;

export function send(text) {
  // Typing a failed message again is one more way to retry it.
  const earlier = here().find((entry) => entry.text === text);
  here()
    .filter((entry) => entry.editing)
    .forEach(outbox.drop);
  // How often the same words were said before tells, later, whether these were saved.
  const said = state.conversation.error ? Number.MAX_SAFE_INTEGER : timesSaid(text);
  const entry = {
    key: newKey(),
    text,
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
  if (entry.language === state.language) state.language = null;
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
  fill(
    unsent,
    !state.conversation.loading &&
      here()
        .filter((entry) => !entry.editing)
        .map(entryElement),
  );
  drawChips();
  return unsent.querySelector(".assistant:last-child");
}

function entryElement(entry) {
  const { sending, html, error, reply } = attempts[entry.key] ?? {};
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
        button("", say("edit"), edit),
        button("", say("try_again"), () => attempt(entry)),
      ),
    );
  return [!isSaved(entry) && messageElement({ role: "user", content: entry.text }), answer || null, failure];
}

on("asked", send);
on("unsent", () => {
  // The reply may have been saved although it never arrived.
  const answered = state.conversation.messages.at(-1)?.role !== "user" || state.conversation.with_staff;
  if (answered) here().filter(isSaved).forEach(outbox.drop);
  draw();
});
addEventListener("online", async () => {
  if (state.conversation.error) await openConversation(state.conversation.id);
  for (const entry of here())
    if (attempts[entry.key]?.error?.status === 0 && !entry.editing) await attempt(entry);
});
