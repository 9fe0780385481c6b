import { api, newKey } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { keepDraft, recallDraft } from "../lib/session.js";
import { lastSeen } from "./transcript.js";

/** The reply box. Its draft outlives a reload, and is dropped on signing out. */
export function composer(conversationId, current, change, onsent) {
  const draft = `staff:${conversationId}`;
  // The same key until a reply is known to be saved, so that sending again is safe, even after a reload.
  const keyDraft = `${draft}:key`;

  const text = h("textarea", {
    "aria-label": "Reply",
    placeholder: "Write a reply",
    rows: 2,
    maxlength: 4000,
    value: recallDraft(draft) ?? "",
    oninput: saveDraft,
    onkeydown: (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) element.requestSubmit();
    },
  });
  const send = h("button.primary");
  const problem = h("p.problem", { role: "alert" });
  const element = h("form.composer", { onsubmit }, problem, text, send);
  const open = () => current().escalations.find(({ closed_at }) => !closed_at);

  function saveDraft() {
    keepDraft(draft, text.value);
  }

  async function onsubmit(event) {
    event.preventDefault();
    const message = text.value.trim();
    if (!message || text.readOnly) return text.focus();
    text.readOnly = send.ariaDisabled = true;
    problem.textContent = "";
    const key = recallDraft(keyDraft) ?? newKey();
    keepDraft(keyDraft, key);
    const seen = lastSeen(current());
    try {
      await change(async () => {
        const { id } = open() ?? (await api.post(`/admin/conversations/${conversationId}/escalate`, { seen }));
        await api.post(`/admin/escalations/${id}/reply`, { message, seen }, { "Idempotency-Key": key });
        keepDraft(keyDraft, "");
        text.value = "";
        saveDraft();
      });
      onsent();
    } catch (error) {
      problem.textContent = error.code === "already_escalated" ? "It was escalated just now. Send again." : error.message;
    }
    text.readOnly = send.ariaDisabled = null;
  }

  return { element, update: () => (send.textContent = open() ? "Send" : "Take over and send") };
}
