import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { articlePath, mainText, passage, unusedBadge } from "../articles/common.js";
import { articleLink, check, failure, searchBox } from "../ui.js";

const SUGGESTED = 3;
const LISTED = 6;

const summary = ({ id, texts }) => ({ id, title: mainText(texts).title, unused: unusedBadge(texts) });

/** Offers the articles nearest to a question, or those that hold the words typed. The chosen one stays listed. */
export function articlePicker(question, chosen, gap, onchange) {
  const rows = h("div");
  let latest = 0;

  async function find(words) {
    if (words || !question) return (await api.get("/admin/articles", { words, limit: LISTED })).articles.map(summary);
    return (await api.post("/admin/search", { question })).results.slice(0, SUGGESTED);
  }

  async function current() {
    try {
      return chosen ? [summary(await api.get(articlePath(chosen)))] : [];
    } catch (error) {
      if (error.status !== 404) throw error;
      onchange((chosen = null));
      return [];
    }
  }

  async function load(words) {
    const turn = ++latest;
    try {
      const [kept, found] = await Promise.all([current(), find(words)]);
      if (turn !== latest) return;
      const all = [...kept, ...found.filter(({ id }) => id !== kept[0]?.id)];
      fill(rows, all.length ? h("ul.rows", all.map(choice)) : h("p.muted", "No article matches."));
    } catch (error) {
      fill(
        rows,
        failure(error, () => load(words)),
      );
    }
  }

  const choice = ({ id, title, text, language, unused }) =>
    h(
      "li.choice",
      check(h("span", h("strong", title), " ", unused, text && passage(text, language)), {
        type: "radio",
        name: "article",
        checked: id === chosen,
        onchange: () => onchange((chosen = id)),
      }),
      h("a.button.quiet", { href: `${articleLink(id)}?gap=${gap}`, "aria-label": `Edit ${title}` }, "Edit"),
    );

  return { element: h(".stack", searchBox("Search articles", "", load), rows), load };
}
