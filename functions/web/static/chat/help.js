// "Talk to a person": the contacts for everybody, and a request to staff for paid members.
import { api } from "../lib/api.js";
import { contactList } from "../lib/contacts.js";
import { say } from "../lib/desk.js";
import { form } from "../lib/dialog.js";
import { button, h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { upgradeLink } from "./composer.js";
import { ensureConversation } from "./conversation.js";
import { statusText } from "./handover.js";
import { field, openDialog } from "./more.js";
import { emit, refreshMember, state } from "./state.js";
import { catchUp } from "./updates.js";

export function openHelp() {
  const status = statusText();
  const free = state.limit?.is_paid_member === false;
  let offer;
  if (state.conversation.escalation?.stalled && state.limit?.is_paid_member)
    offer = requestForm("person.stalled", () => dialog.close());
  else if (status) offer = h("p.note", status);
  else if (session.kind === "guest") offer = h("p", say("person.guests"));
  else if (free) offer = [h("p", say("person.paid_only")), upgradeLink(state.limit, ".button.primary")];
  else offer = requestForm("person.explanation", () => dialog.close());
  const dialog = openDialog(say("talk_to_person"), offer, h("h3", say("need_help_now")), contactList());
}

function requestForm(explanation, close) {
  const content = [
    h("p", say(explanation)),
    field(say("person.reason"), h("textarea", { name: "reason", rows: 3, maxlength: 1000 })),
  ];
  const actions = [button("", say("cancel"), close), h("button.primary", say("person.send"))];
  return form(content, actions, async ({ reason }) => {
    const body = { conversation_id: await ensureConversation(), reason: reason.trim() || null };
    const result = await api.post("/chat/escalate", body).catch((error) => {
      if (error.code === "paid_only") refreshMember();
      // An earlier attempt got through after all.
      if (error.code !== "already_escalated") throw error;
      return { ...error.body, message: error.message };
    });
    state.conversation.escalation = { id: result.escalation_id, status: result.status ?? "pending" };
    close();
    if (result.contacts.length)
      openDialog(say("talk_to_person"), h("p", result.message), contactList(result.contacts));
    await catchUp();
    emit("sent");
  });
}
