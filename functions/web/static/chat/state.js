import { api } from "../lib/api.js";
import { loadAllWording, say } from "../lib/desk.js";
import { button, h } from "../lib/dom.js";
import { session } from "../lib/session.js";

/** A new conversation has no id until its first message. `language` is a switch yet to be sent. */
export const state = { conversation: { id: null, messages: [] }, me: null, limit: null, language: null };

const listeners = {};
export const on = (name, listener) => (listeners[name] ??= []).push(listener);
export const emit = (name, ...values) => Promise.all((listeners[name] ?? []).map((each) => each(...values)));

export const openHelp = () => emit("help");

/** What the optional features add to the menu. */
export const menuItems = [];

export function update(changes) {
  Object.assign(state, changes);
  emit("changed");
}

export function refreshMember() {
  if (!session.token) return;
  // The chat works without either.
  api.get("/chat/me").then(
    (me) => update({ me }),
    () => {},
  );
  api.get("/chat/rate-limit").then(
    (limit) => update({ limit }),
    () => {},
  );
}

export const typing = (key = "typing") =>
  h(".bubble.dots", { role: "img", "aria-label": say(key) }, h("i"), h("i"), h("i"));

export const toasts = h(".toasts", { role: "status" });

export function toast(...content) {
  const element = toasts.appendChild(h("p", ...content));
  setTimeout(() => element.remove(), 6000);
}

/** Bring in a module that is loaded on demand. If that fails the member is told, and nothing follows. */
export async function load(importing) {
  try {
    return (await Promise.all([importing(), loadAllWording()]))[0];
  } catch {
    // Browsers remember a failed import for as long as the page is open.
    toast(
      say("unreachable"),
      button(".quiet", say("try_again"), () => location.reload()),
    );
    return new Promise(() => {});
  }
}
