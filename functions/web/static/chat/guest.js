// What somebody did as a guest becomes theirs when they sign in.
import { api } from "../lib/api.js";
import { owner } from "../lib/session.js";
import { keep, recall } from "../lib/stored.js";

export async function bringAlong(guest_token) {
  try {
    await api.post("/chat/guest", { guest_token });
  } catch (error) {
    // The token is kept for the next visit, unless the desk no longer knows it.
    if (error.status !== 404) return;
  }
  const move = (name, join) => {
    const guests = recall(`${name}.guest`);
    if (guests) keep(`${name}.${owner()}`, join(recall(`${name}.${owner()}`), guests));
    keep(`${name}.guest`, null);
  };
  move("drafts", (own, guests) => ({ ...own, ...guests }));
  move("outbox", (own, guests) => [...(own ?? []), ...guests]);
  move("last", (_, guests) => guests);
  keep(`guest.${owner()}`, null);
}
