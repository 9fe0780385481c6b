// Ticking articles in the list, and changing them all at once.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field, openForm } from "../../lib/dialog.js";
import { button, fill, h } from "../../lib/dom.js";
import { action, confirmFirst, count, select, toast } from "../ui.js";

export const changeArticles = (change) => api.post("/admin/articles", change);

/** `search()` gives the list's filter, and `changed()` shows the list anew. */
export function selection(search, changed) {
  const bar = h(".selection", { hidden: true, role: "group", "aria-label": "Selected articles" });
  const boxes = new Map();
  const ids = new Set();
  let total = 0;
  let everything = false;
  const howMany = () => count(everything ? total : ids.size, "article");

  function box(id, title) {
    const onchange = () => {
      everything = false;
      ids.clear();
      for (const [each, input] of boxes) if (input.isConnected && input.checked) ids.add(each);
      draw();
    };
    const input = h("input", { type: "checkbox", "aria-label": `Select ${title}`, onchange });
    input.checked = everything || ids.has(id);
    // A row that is drawn again but not shown must not take the place of the one on the screen.
    queueMicrotask(() => input.isConnected && boxes.set(id, input));
    return h("label.check", input);
  }

  function tick(all) {
    everything = all;
    ids.clear();
    for (const [id, input] of boxes) {
      if (input.isConnected) input.checked = all;
      else boxes.delete(id);
    }
    draw();
  }

  async function apply(change, done) {
    const chosen = everything ? { matching: { ...search(), total } } : { ids: [...ids] };
    const { changed: number, drafts } = await changeArticles({ ...chosen, ...change });
    const left = drafts ? ` ${count(drafts, "scan")} stayed off: open each, and check it against its picture.` : "";
    toast(`${count(number, "article")} ${done}.${left}`);
    tick(false);
    await changed();
  }

  const setting = (label, set, done) => action("", label, () => apply({ set }, done));

  const publish = () =>
    openForm(`Let guests read ${howMany()}?`, h("p", "Anybody on the internet can then get answers from them."), {
      label: "Show to guests",
      submit: () => apply({ set: { public: true } }, "shown to guests"),
    });

  const categorise = () =>
    openForm(
      `Category of ${howMany()}`,
      field("Category", select({ name: "category" }, [...Object.entries(desk.categories), ["", "None"]])),
      { label: "Save", submit: ({ category }) => apply({ set: { category: category || null } }, "changed") },
    );

  const remove = () =>
    confirmFirst(`Delete ${howMany()}?`, "The desk stops using them at once. You can restore them later.", "Delete", () =>
      apply({ delete: true }, "deleted"),
    );

  function draw() {
    bar.hidden = !everything && !ids.size;
    fill(
      bar,
      h(
        ".spread",
        h("strong", { role: "status" }, `${howMany()} selected`),
        button(".quiet", "Clear", () => tick(false)),
      ),
      h(
        ".toolbar",
        desk.features.guests && [
          button("", "Show to guests", publish),
          setting("Hide from guests", { public: false }, "hidden from guests"),
        ],
        setting("Switch on", { active: true }, "switched on"),
        setting("Switch off", { active: false }, "switched off"),
        button("", "Category", categorise),
        button(".danger", "Delete", remove),
      ),
    );
  }

  return {
    bar,
    box,
    selectAll: () => tick(true),
    clear: () => tick(false),
    listed(number) {
      if (everything && number !== total) tick(false);
      total = number;
    },
  };
}
