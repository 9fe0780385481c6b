import { api } from "../lib/api.js";
import { say } from "../lib/desk.js";
import { h } from "../lib/dom.js";
import { field, openForm } from "./more.js";
import { toast } from "./state.js";

/** A second press takes the thumb back. A thumb down counts at once, and then invites a correction. */
export async function rate(message, helpful, show) {
  const save = async (changes) => {
    message.feedback = await api.put(`/chat/messages/${message.id}/feedback`, changes);
    show();
  };
  const takenBack = message.feedback?.helpful === helpful;
  try {
    await save({ helpful: takenBack ? null : helpful });
  } catch (error) {
    return toast(error.message);
  }
  if (takenBack) return;
  if (helpful) return toast(say("feedback.thanks"));

  const value = message.feedback.correction;
  const input = h("textarea", { name: "correction", rows: 4, maxlength: 2000, value });
  openForm(say("feedback.title"), field(say("feedback.correction"), input), {
    label: say("send"),
    async submit({ correction }) {
      await save({ correction: correction.trim() || null });
      toast(say("feedback.thanks"));
    },
  });
}
