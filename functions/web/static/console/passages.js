import { api } from "../lib/api.js";
import { openDialog } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { badge, failure, searchBox } from "./ui.js";

/** It opens on the passages for what the member asked. */
export function choosePassage(conversationId, insert) {
  const list = h(".stack", h("p.muted", "Searching…"));
  let latest = 0;

  async function search(words) {
    const turn = ++latest;
    const shown = await api.post(`/admin/conversations/${conversationId}/passages`, { words }).then(
      ({ passages }) => (passages.length ? h("ul.rows", passages.map(row)) : h("p.muted", "Nothing that this member may read matches. Try other words.")),
      (error) => failure(error, () => search(words)),
    );
    if (turn === latest) fill(list, shown);
  }

  function row({ title, passage, url, language, sample, other_region }) {
    const use = () => {
      dialog.close();
      insert([`**${title.replace(/[\\`*_[\]<>]/g, "\\$&")}**`, passage.trim(), url && `<${url}>`].filter(Boolean).join("\n\n"));
    };
    return h(
      "li.row",
      h(".row-top", h("strong", { lang: language }, title), sample && badge("Sample", "warn"), other_region && badge("Another region", "warn")),
      h("p.typed.small", { lang: language }, passage),
      h(".toolbar.row-actions", button(".quiet", "Insert", use)),
    );
  }

  const dialog = openDialog("Find an article", h(".stack", searchBox("Search the articles", "", search), list));
  search("");
}
