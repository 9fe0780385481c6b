// "Talk to a person": the contacts for everybody, and a request to staff for those whom the desk allows.
import { api } from "../lib/api.js";
import { contactList } from "../lib/contacts.js";
import { say } from "../lib/desk.js";
import { form } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { upgradeLink } from "./composer.js";
import { ensureConversation } from "./conversation.js";
import { statusText } from "./handover.js";
import { field, openDialog } from "./more.js";
import { emit, refreshMember, state, typing, update } from "./state.js";
import { catchUp } from "./updates.js";

export async function openHelp() {
  const offer = h(".stack", typing("loading"));
  // The contacts do not wait for the network.
  const dialog = openDialog(say("talk_to_person"), offer, h("h3", say("need_help_now")), contactList());
  try {
    fill(offer, offerOn(await api.get("/chat/escalate"), () => dialog.close()));
  } catch (error) {
    fill(offer, h("p.note", error.message));
  }
}

function offerOn({ plans, emails_guests, away }, close) {
  const status = statusText();
  const guest = session.kind === "guest";
  const allowed = plans.includes(guest ? "guest" : state.limit?.is_paid_member === false ? "free" : "paid");
  const hours = away && h("p.note", away);
  const request = (explanation) => requestForm([h("p", say(explanation)), hours], guest && emails_guests, close);
  if (allowed && state.conversation.escalation?.stalled) return request("person.stalled");
  if (status) return [h("p.note", status), hours];
  if (allowed) return request("person.explanation");
  if (guest) return h("p", say("person.guests"));
  return [h("p", say("person.paid_only")), upgradeLink(state.limit, ".button.primary")];
}

function requestForm(explanation, asksAddress, close) {
  const address = h("input", { name: "email", type: "email", autocomplete: "email", maxlength: 254 });
  const content = [
    ...explanation,
    field(say("person.reason"), h("textarea", { name: "reason", rows: 3, maxlength: 1000 })),
    asksAddress && field(say("person.email"), address),
  ];
  const actions = [button("", say("cancel"), close), h("button.primary", say("person.send"))];
  return form(content, actions, async ({ reason, email }) => {
    const conversation_id = await ensureConversation();
    const body = { conversation_id, reason: reason.trim() || null, email: email || null };
    const result = await api.post("/chat/escalate", body).catch((error) => {
      if (error.code === "paid_only") refreshMember();
      // An earlier attempt got through after all.
      if (error.code !== "already_escalated") throw error;
      return { ...error.body, message: error.message };
    });
    state.conversation.escalation = { id: result.escalation_id, status: result.status ?? "pending" };
    update();
    close();
    if (result.contacts.length)
      openDialog(say("talk_to_person"), h("p", result.message), contactList(result.contacts));
    await catchUp();
    emit("sent");
  });
}
