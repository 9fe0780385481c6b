// What staff write to each other about a conversation.
import { api, newKey } from "../lib/api.js";
import { form } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { keepDraft, recallDraft } from "../lib/session.js";
import { confirmFirst, me, when } from "./ui.js";

export function notesCard(conversationId, change) {
  const draft = `staff:${conversationId}:note`;
  const list = h("ol.history");
  const text = h("textarea", {
    "aria-label": "Private note",
    placeholder: "The member never sees these",
    required: true,
    rows: 2,
    maxlength: 4000,
    value: recallDraft(draft) ?? "",
    oninput: () => keepDraft(draft, text.value),
  });
  let key = newKey();
  let drawn;

  const add = () =>
    change(async () => {
      await api.post(`/admin/conversations/${conversationId}/notes`, { content: text.value }, { "Idempotency-Key": key });
      key = newKey();
      keepDraft(draft, (text.value = ""));
    });

  function entry({ id, author, author_id, content, created_at }) {
    const remove = () => confirmFirst("Delete this note?", content, "Delete", () => change(() => api.delete(`/admin/notes/${id}`)));
    return h(
      "li",
      h("p.typed", content),
      h(".row-meta", author ?? "Somebody", " · ", when(created_at), (author_id === me.id || me.role === "admin") && button(".quiet", "Delete", remove)),
    );
  }

  function update(notes) {
    if (drawn !== (drawn = JSON.stringify(notes))) fill(list, notes.map(entry)).hidden = !notes.length;
  }

  return { element: h("section.card.notes", h("h2", "Private notes"), list, form(text, h("button", "Add note"), add)), update };
}
