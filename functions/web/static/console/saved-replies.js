import { api } from "../lib/api.js";
import { field, openDialog, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { confirmFirst, folded, searchBox } from "./ui.js";

const PATH = "/admin/saved-replies";

/** `typed` is what the reply box holds, and starts a new saved reply. */
export async function chooseSavedReply(typed, insert) {
  const list = h(".stack");
  let replies;
  let words = "";

  async function load() {
    ({ replies } = await api.get(PATH));
    draw();
  }

  function draw() {
    const holds = ({ title, content }) => folded(words).split(" ").every((word) => folded(`${title} ${content}`).includes(word));
    const shown = replies.filter(holds);
    const nothing = replies.length ? "No saved reply matches." : "There are none yet. All staff can use those that you save.";
    fill(list, shown.length ? h("ul.rows", shown.map(row)) : h("p.muted", nothing));
  }

  function row(reply) {
    const remove = () =>
      confirmFirst(`Delete “${reply.title}”?`, "It is deleted for all staff.", "Delete", () => api.delete(`${PATH}/${reply.id}`).then(load));
    const use = () => {
      dialog.close();
      insert(reply.content);
    };
    return h(
      "li.row",
      h(".row-top", h("strong", reply.title)),
      h("p.row-text", reply.content),
      h(".toolbar.row-actions", button(".quiet", "Insert", use), button(".quiet", "Edit", () => edit(reply)), button(".quiet.problem", "Delete", remove)),
    );
  }

  const edit = ({ id, version, title, content }) =>
    openForm(
      id ? "Edit saved reply" : "New saved reply",
      [
        field("Name", h("input", { name: "title", required: true, maxlength: 100, value: title })),
        field("Text", h("textarea", { name: "content", required: true, rows: 6, maxlength: 4000, value: content })),
        h("p.small", "Leave out anything about one member: erasing them does not change saved replies."),
      ],
      { label: "Save", submit: (fields) => (id ? api.put(`${PATH}/${id}`, { ...fields, version }) : api.post(PATH, fields)).finally(load) },
    );

  await load();
  const search = searchBox("Search saved replies", "", (typed) => {
    words = typed;
    draw();
  });
  const dialog = openDialog("Saved replies", h(".stack", search, list, button("", "New saved reply", () => edit({ content: typed }))));
}
