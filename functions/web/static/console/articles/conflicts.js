// Imports that wait because they would replace somebody's work.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { action, count, heading, languageName, toast } from "../ui.js";
import { card, differences } from "./common.js";
import { LABELS } from "./fields.js";

const SETTINGS = { ...LABELS, active: "Used in answers", public: "Guests may read it", sample: "Sample" };

// What happened, then the buttons for the desk's side and for the source's.
const REASONS = {
  edited: (from) => [`It was changed both here and in ${from}.`, "Keep the desk’s", "Use the imported one"],
  deleted: (from) => [`It was deleted here, but ${from} gives it.`, "Leave it deleted", "Bring it back"],
  gone: (from) => [`It was edited here, but is no longer in ${from}.`, "Keep it", "Delete it"],
  other_document: (from) => [
    `What came in as ${from} may be a different document. It does not take over this one’s settings.`,
    "Keep only this one",
    "Replace it with this",
  ],
};

export async function showConflicts({ element }) {
  await load();

  async function load() {
    const { total, conflicts } = await api.get("/admin/conflicts");
    fill(
      element,
      heading("Imports to check", {
        back: "#/articles",
        note: total > 0 && `${count(total, "change")} waiting. A text that you replace stays in the history.`,
      }),
      total ? conflicts.map(compare) : h("p.empty", "Nothing is waiting."),
    );
    // In a long text, the first difference may be pages down.
    for (const text of element.querySelectorAll(".excerpt"))
      text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - text.offsetTop - text.clientHeight / 3;
  }

  function compare({ conflict, language, origin, reason, desk, source, updated_at }) {
    const from = origin ? `“${origin.includes("://") ? origin : origin.split("/").at(-1)}”` : "what a program sent";
    const [what, keepLabel, takeLabel] = REASONS[reason](from);
    const choose = (keep, label) =>
      action("", label, async () => {
        try {
          await api.post(`/admin/conflicts/${conflict}`, { keep, updated_at });
          toast("Done.");
        } finally {
          await load();
        }
      });
    const section = card(
      `${(desk ?? source).title} (${languageName(language)})`,
      what,
      h(
        ".versions",
        side(updated_at ? "In the desk" : "Deleted", desk, source, choose("desk", keepLabel)),
        side("Imported", source, desk, choose("source", takeLabel)),
      ),
      reason === "other_document" && choose("both", "Keep both, as two articles"),
    );
    section.classList.add("conflict");
    return section;
  }
}

function side(name, text, other, choice) {
  const shown = text ? differences(written(text, other), written(other ?? text, text)) : h("p.muted", "No text.");
  return h(".stack", h("h3", name), shown, choice);
}

/** A text under those of its fields that the other has differently. */
function written(text, other) {
  const differs = (name) => other && name !== "content" && plain(text[name]) !== plain(other[name]);
  const lines = Object.keys(SETTINGS)
    .filter(differs)
    .map((name) => `${SETTINGS[name]}: ${plain(text[name])}`);
  return [lines.join("\n"), text.content].filter(Boolean).join("\n\n");
}

function plain(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join(", ") || "none";
  if (value && typeof value === "object") return plain(Object.entries(value).map((pair) => pair.join(" ")));
  return value ?? "none";
}
