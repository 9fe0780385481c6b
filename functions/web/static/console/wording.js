import { api } from "../lib/api.js";
import { desk } from "../lib/desk.js";
import { field, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { badge, chips, chosenOf, count, folded, heading, remember, searchBox, toast } from "./ui.js";

const KINDS = { all: "All", corrected: "Corrected", missing: "Not translated" };
const PLACES = {
  chat: "Replies",
  quota: "Daily limit",
  handover: "Talking to a person",
  letter: "Letters",
  errors: "Errors",
  app: "Chat page",
};

export default async function show({ element, query }) {
  const usual = Object.keys(desk.languages).find((code) => code !== "en") ?? "en";
  const [rows, note] = [h("ul.rows"), h("p.muted", { role: "status" })];
  let language = chosenOf(query, "language", desk.languages, usual);
  let kind = chosenOf(query, "kind", KINDS, "all");
  let words = query.get("q") ?? "";
  let list;

  async function load() {
    const asked = language;
    const reply = await api.get(`/admin/wording/${asked}`);
    if (asked !== language) return;
    list = { ...reply, language };
    draw();
  }

  function draw() {
    const shown = list.texts.filter(
      ({ text, original, english, translated }) =>
        ({ all: true, corrected: text !== original, missing: !translated })[kind] &&
        folded(`${text}\n${english}`).includes(folded(words)),
    );
    const origin = list.model_written ? " A model wrote the originals, so they may hold mistakes." : "";
    note.textContent = `${count(shown.length, "text")}.${origin}`;
    fill(rows, shown.map(row));
  }

  const own = () => ({ lang: list.language, dir: list.direction });

  const row = (entry) =>
    h(
      "li",
      button(
        ".row",
        [
          h("span.typed", entry.translated ? own() : {}, entry.text),
          entry.english !== entry.text && h("span.row-meta.typed", entry.english),
          h(
            "span.row-meta",
            PLACES[entry.key.split(/[._]/)[0]],
            " ",
            entry.text !== entry.original && badge("Corrected", "good"),
            !entry.translated && badge("Not translated", "warn"),
          ),
        ],
        () => edit(entry),
      ),
    );

  function edit(entry) {
    const address = `/admin/wording/${list.language}/${entry.key}`;
    const box = h("textarea", { name: "text", rows: 4, required: true, maxlength: 1000, value: entry.text, ...own() });
    async function submit({ text }) {
      try {
        Object.assign(entry, await api.put(address, { text, was: entry.text }));
      } catch (error) {
        // The message shows the other text, so saving again replaces it knowingly.
        if (error.status === 409) {
          await load();
          entry = list.texts.find(({ key }) => key === entry.key);
        }
        throw error;
      }
      draw();
      toast("Saved. Members see this from now on.");
    }
    openForm(
      "Correct this text",
      [
        list.language !== "en" && h("p.muted.typed", `In English: ${entry.english}`),
        field(desk.languages[list.language], box),
        entry.placeholders.length > 0 &&
          h("p.muted.small", `Keep ${entry.placeholders.join(" and ")} as written. The desk fills in the rest.`),
        entry.text !== entry.original && button(".quiet", "Put back the original", () => (box.value = entry.original)),
      ],
      { label: "Save", submit },
    );
  }

  await load();
  fill(
    element,
    heading("Wording", { note: "What the desk itself says to members. Choose a text to correct it." }),
    Object.keys(desk.languages).length > 1 &&
      chips("Language", desk.languages, language, (code) => {
        remember(query, "language", (language = code));
        load().catch((error) => toast(error.message, ".bad"));
      }),
    searchBox("Search the texts", words, (typed) => (remember(query, "q", (words = typed)), draw())),
    chips("Show", KINDS, kind, (chosen) => (remember(query, "kind", (kind = chosen)), draw())),
    note,
    rows,
  );
}
