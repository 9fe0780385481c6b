import { desk } from "../../lib/desk.js";
import { button, fill, h } from "../../lib/dom.js";
import { recallDraft } from "../../lib/session.js";
import { pagedList } from "../list.js";
import { ago, articleLink, badge, count, heading, languageName, remember, searchBox, select } from "../ui.js";
import { conflictsCallout, mainText, unusedBadge } from "./common.js";
import { importer } from "./import.js";
import { selection } from "./selection.js";

export async function showList({ element, query, signal }) {
  const total = h("p.muted", { role: "status" });
  const conflicts = h("div", { hidden: true });
  const guests = h(
    ".callout",
    { hidden: true },
    h("p", "Guests are allowed, but can read no article. Select those that anybody may read, and show them to guests."),
  );
  const chosen = selection(
    () => Object.fromEntries(query),
    () => list.refresh(),
  );
  const selectAll = Object.assign(button(".quiet", "Select all", chosen.selectAll), { hidden: true });
  const list = pagedList({
    path: "/admin/articles",
    key: "articles",
    filter: () => Object.fromEntries(query),
    row: (article) => h(".selectable", chosen.box(article.id, mainText(article.texts).title), row(article)),
    empty: () => (query.size ? "No article matches." : "There are no articles yet. Write one, or import your files."),
    loaded(page) {
      fill(total, count(page.total, "article"));
      fill(conflicts, conflictsCallout(page.conflicts)).hidden = !page.conflicts;
      guests.hidden = !page.guests_read_nothing;
      selectAll.hidden = !page.total;
      chosen.listed(page.total);
    },
  });
  function narrow(name, value) {
    remember(query, name, value);
    chosen.clear();
    list.reload();
  }
  const categories = select(
    {
      "aria-label": "Category",
      value: query.get("category") ?? "",
      onchange: ({ target }) => narrow("category", target.value),
    },
    [["", "All categories"], ...Object.entries(desk.categories)],
  );
  fill(
    element,
    heading("Articles", {
      actions: [
        h("a.button", { href: "#/articles/try" }, "Try a question"),
        h(
          "a.button.primary",
          { href: "#/articles/new" },
          recallDraft("new article") ? "Continue draft" : "New article",
        ),
      ],
    }),
    conflicts,
    guests,
    importer(list.reload, signal),
    h(
      ".toolbar",
      searchBox("Search articles", query.get("words"), (words) => narrow("words", words)),
      categories,
    ),
    h(
      ".spread",
      h("a.button.quiet.first", { href: "#/articles/disagreements" }, "Disagreements"),
      h("a.button.quiet", { href: "#/articles/deleted" }, "Deleted articles"),
    ),
    h(".spread", total, selectAll),
    list.element,
    chosen.bar,
  );
  await list.reload();
}

function row({ id, texts, updated_at, outdated, suspended_wordings, unconfirmed_pages }) {
  const { title, category, sample } = mainText(texts);
  const facts = [desk.categories[category] ?? category, texts.map((text) => languageName(text.language)).join(", ")];
  return h(
    "a.row",
    { href: articleLink(id) },
    h(".row-top", h("strong", title), ago(updated_at)),
    h(
      ".row-meta",
      facts.filter(Boolean).join(" · "),
      unconfirmed_pages ? badge("Draft: check the scan", "warn") : unusedBadge(texts),
      outdated.map((code) =>
        texts.some((text) => text.language === code && text.stale_figures.length)
          ? badge(`${languageName(code)} not in use: old figures`, "bad")
          : badge(`Check the ${languageName(code)}`, "warn"),
      ),
      suspended_wordings > 0 && badge("Wording suspended", "warn"),
      recallDraft(`article ${id}`) && badge("Unsaved draft", "good"),
      sample && badge("Sample"),
    ),
  );
}
