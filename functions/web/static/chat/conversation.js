// Which conversation is open, and in which language.
import { api } from "../lib/api.js";
import { desk, loadDesk } from "../lib/desk.js";
import { framed } from "../lib/host.js";
import { owner, session, setSession } from "../lib/session.js";
import { keep, recall } from "../lib/stored.js";
import * as outbox from "./outbox.js";
import { emit, refreshMember, state, toast, update } from "./state.js";

const inAddress = () => new URLSearchParams(location.search).get("conversation");

export function begin() {
  if (recall("switch") === desk.language) state.language = desk.language;
  addEventListener("popstate", () => openConversation(inAddress()));
  // The widget carries on from page to page, and a message that did not go through is not left behind.
  const carriedOn = framed ? recall(`last.${owner()}`) : outbox.all().at(-1)?.conversation;
  return openConversation(inAddress() ?? carriedOn, "replaceState");
}

/** Open a conversation, or a new one for null. */
export async function openConversation(id = null, step = "pushState") {
  const conversation = { id, messages: [], loading: Boolean(id) };
  update({ conversation });
  remember(id, step);
  if (id) {
    emit("drawn");
    try {
      if (session.token)
        Object.assign(conversation, await api.get(`/chat/conversations/${encodeURIComponent(id)}`));
    } catch (error) {
      conversation.error = error;
    }
    conversation.loading = false;
    conversation.readUpTo = conversation.messages.at(-1)?.id;
    if (conversation !== state.conversation) return;
    if (!session.token || conversation.error?.status === 404) {
      if (conversation.error && !framed) toast(conversation.error.message);
      await emit("gone", id);
      return openConversation(null, "replaceState");
    }
    await followLanguage(conversation.language);
  }
  update();
  emit("drawn");
  emit("opened", id && conversation);
}

export function ensureConversation(conversation = state.conversation) {
  return (
    conversation.id ??
    (conversation.starting ??= start(conversation).finally(() => delete conversation.starting))
  );
}

async function start(conversation) {
  const started = await api.post("/chat/start", { language: desk.language });
  if (started.guest_token) {
    setSession({ kind: "guest", token: started.guest_token });
    refreshMember();
  }
  conversation.id = started.conversation_id;
  if (conversation === state.conversation) remember(conversation.id, "replaceState");
  emit("started", conversation);
  return conversation.id;
}

function remember(id, step) {
  if (framed) keep(`last.${owner()}`, id);
  else if (id !== inAddress()) history[step](null, "", id ? `?conversation=${id}` : "/");
}

export async function switchLanguage(language) {
  await loadDesk(language, desk.brief);
  keep("language", language);
  keep("switch", (state.language = language));
  emit("language");
}

/** Speak as the conversation does, unless the member has chosen another language. */
export async function followLanguage(language) {
  if ((recall("language") ?? language) !== language) return;
  if (language === desk.language || !desk.languages[language]) return;
  await loadDesk(language, desk.brief).then(
    () => emit("language"),
    () => {},
  );
}
