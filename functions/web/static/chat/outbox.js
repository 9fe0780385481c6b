// A message is stored here, with its idempotency key, from before it is sent until its reply has come.
import { newKey } from "../lib/api.js";
import { owner } from "../lib/session.js";
import { keep, recall } from "../lib/stored.js";
import { on } from "./state.js";

export const all = () => recall(`outbox.${owner()}`) ?? [];
const others = (entry) => all().filter(({ key }) => key !== entry.key);

export const of = (conversation) => all().filter((entry) => entry.conversation === conversation);
export const store = (entry) => keep(`outbox.${owner()}`, [...others(entry), entry]);
export const drop = (entry) => keep(`outbox.${owner()}`, others(entry));

on("started", ({ id }) => of(null).forEach((entry) => store({ ...entry, conversation: id })));

// What was waiting for a conversation that has been deleted moves to a new one, where its choices mean nothing.
on("gone", (id) => {
  for (const entry of of(id)) {
    drop(entry);
    if (!entry.choice) store({ ...entry, key: newKey(), conversation: null, said: 0 });
  }
});
