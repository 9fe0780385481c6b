import { api, newKey } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { keepDraft, recallDraft } from "../lib/session.js";
import { choosePassage } from "./passages.js";
import { chooseSavedReply } from "./saved-replies.js";
import { lastSeen } from "./transcript.js";
import { action } from "./ui.js";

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
  const drafted = h("p.small.drafted", { role: "status" });
  const tools = h(
    ".tools",
    action(".quiet", "Saved replies", () => chooseSavedReply(text.value, insert)),
    action(".quiet", "Find article", () => choosePassage(conversationId, insert)),
    current().has_model && action(".quiet", "Draft", writeDraft),
  );
  const element = h("form.composer", { onsubmit }, tools, drafted, problem, text, send);
  const open = () => current().escalations.find(({ closed_at }) => !closed_at);

  function saveDraft() {
    keepDraft(draft, text.value);
  }

  /** It goes after what is there, so nothing that was typed is lost. */
  function insert(words) {
    text.value = [text.value.trimEnd(), words].filter(Boolean).join("\n\n");
    saveDraft();
    text.focus();
  }

  async function writeDraft() {
    drafted.textContent = "Drafting…";
    try {
      const { content, sources } = await api.post(`/admin/conversations/${conversationId}/draft`);
      insert(content);
      drafted.textContent = `Drafted from: ${sources.map(({ title }) => title).join("; ")}. Read it before you send it.`;
    } catch (error) {
      drafted.textContent = error.message;
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    const message = text.value.trim();
    if (!message || text.readOnly) return text.focus();
    if (message.length > text.maxLength) {
      problem.textContent = `This is ${message.length - text.maxLength} characters too long. Shorten it, or send it in two parts.`;
      return;
    }
    text.readOnly = send.ariaDisabled = tools.inert = true;
    problem.textContent = "";
    const key = recallDraft(keyDraft) ?? newKey();
    keepDraft(keyDraft, key);
    const seen = lastSeen(current());
    try {
      await change(async () => {
        const { id } = open() ?? (await api.post(`/admin/conversations/${conversationId}/escalate`, { seen }));
        await api.post(`/admin/escalations/${id}/reply`, { message, seen }, { "Idempotency-Key": key });
        keepDraft(keyDraft, "");
        text.value = drafted.textContent = "";
        saveDraft();
      });
      onsent();
    } catch (error) {
      problem.textContent = error.code === "already_escalated" ? "It was escalated just now. Send again." : error.message;
    }
    text.readOnly = send.ariaDisabled = tools.inert = null;
  }

  return { element, update: () => (send.textContent = open() ? "Send" : "Take over and send") };
}
