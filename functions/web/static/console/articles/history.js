// Earlier versions, and deleted articles.
import { api } from "../../lib/api.js";
import { openDialog, openForm } from "../../lib/dialog.js";
import { fill, h } from "../../lib/dom.js";
import { action, articleLink, fullTime, heading, languageName, toast } from "../ui.js";
import { articlePath, differences } from "./common.js";

const restore = (id, version) => api.post(`${articlePath(id)}/versions/${version}/restore`);

export async function openHistory({ id, texts }, restored) {
  const { versions } = await api.get(`${articlePath(id)}/versions`);
  const rows = versions.map((one) =>
    h(
      "li",
      h(
        "button.row",
        { type: "button", onclick: () => look(one) },
        h(".row-top", h("strong", one.article.title), h("span.small", languageName(one.article.language))),
        h(".row-meta", [fullTime(one.updated_at), one.author_name].filter(Boolean).join(" · ")),
      ),
    ),
  );
  const dialog = openDialog(
    "History",
    rows.length ? h(".list", h("ul.rows", rows)) : h("p.empty", "It has not been changed yet."),
  );

  function look({ article, version, updated_at }) {
    const current = texts.find((text) => text.language === article.language);
    const note = "Lines that today’s text lacks are marked. The article keeps today’s settings.";
    openForm(
      `${languageName(article.language)}, ${fullTime(updated_at)}`,
      [h("h3", article.title), differences(article.content, current?.content ?? ""), h("p.small", note)],
      {
        label: "Restore",
        async submit() {
          restored(await restore(id, version));
          dialog.close();
          toast("Restored. The text it replaced is in the history.");
        },
      },
    );
  }
}

export async function showDeleted({ element }) {
  const { articles } = await api.get("/admin/deleted-articles");
  const rows = articles.map(({ id, title }) =>
    h(
      "li.line",
      h("strong", title),
      action("", "Restore", async () => {
        await api.post(`${articlePath(id)}/restore`);
        location.hash = articleLink(id);
      }),
    ),
  );
  fill(
    element,
    heading("Deleted articles", { back: "#/articles" }),
    rows.length ? h("ul.rows", rows) : h("p.empty", "No article has been deleted."),
  );
}
