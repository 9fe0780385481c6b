import { api } from "../../lib/api.js";
import { button, fill, h } from "../../lib/dom.js";
import { action, ago, articleLink, badge, chips, confirmFirst, folded, heading, languageName, toast } from "../ui.js";
import { articlePath, conflictsCallout, differences, mainText, unusedBadge } from "./common.js";
import { Draft } from "./draft.js";
import { LABELS, settings, textFields } from "./fields.js";
import { openHistory } from "./history.js";
import { scanPane } from "./scan.js";
import { learned } from "./wordings.js";

const NOTHING = { texts: [], outdated: [] };
const ATTEMPTS = 3;

async function fetchArticle(id) {
  try {
    return await api.get(articlePath(id));
  } catch (error) {
    if (error.status === 404) return NOTHING;
    throw error;
  }
}

/** `?gap=` names the gap's screen to go back to, with the article chosen. */
export async function showEditor({ element, parts: [, id], query, signal }) {
  const gap = query.get("gap");
  const draft = new Draft(id ? `article ${id}` : `new article${gap ? ` for ${gap}` : ""}`);
  const back = gap ? `#/gaps/${gap}` : "#/articles";
  const state = h("p.small", { role: "status" });
  const problem = h("p.problem", { role: "alert" });
  const discard = button(".quiet", "Discard", () =>
    confirmFirst("Discard your changes?", "What you typed since the last save will be lost.", "Discard", () => {
      draft.discard();
      show(article);
    }),
  );
  const bar = h(".save-bar", problem, state, discard, action(".primary", "Save", save));
  let article, visible, scan;

  element.addEventListener("input", showState);
  show(id ? await fetchArticle(id) : NOTHING);

  function show(stored) {
    draft.rebase((article = stored).texts);
    const exists = article.texts.length > 0;
    if (id && !exists && !draft.unsaved.length) {
      const restore = h("a", { href: "#/articles/deleted" }, "deleted articles");
      return fill(element, heading("No such article", { back }), h("p.empty", "It may be among the ", restore, "."));
    }
    const main = mainText(article.texts);
    visible ??= article.outdated[0] ?? (mainText(draft.written) ?? Object.values(draft.texts)[0]).language;
    const names = Object.keys(draft.texts).map((code) => [code, languageName(code)]);
    fill(
      element,
      heading(main?.title ?? (id ? "Deleted article" : "New article"), {
        back,
        note: main && [
          "Changed ",
          ago(
            article.texts
              .map((text) => text.updated_at)
              .sort()
              .at(-1),
          ),
          main.origin && ` · from ${main.origin.split("/").at(-1)}`,
          " ",
          unusedBadge(article.texts),
        ],
        actions: exists && [
          action("", "History", () => openHistory(article, show)),
          button(".danger", "Delete", () => remove()),
        ],
      }),
      id &&
        !exists &&
        h(
          ".callout",
          h("p", "Somebody deleted this article while you were editing. What you typed is kept."),
          action("", "Restore it", async () => show(await api.post(`${articlePath(id)}/restore`))),
        ),
      conflictsCallout(article.conflicts),
      draft.clashes.map(clash),
      article.wordings?.some((wording) => wording.suspended) &&
        h(
          ".callout",
          h("p", "An approved wording is suspended, because the text has changed."),
          button("", "Show it", () => element.lastChild.lastChild.scrollIntoView()),
        ),
      article.outdated.map(outdated),
      names.length > 1 && h(".narrow-only", chips("Language", Object.fromEntries(names), visible, reveal)),
      article.unconfirmed_pages > 0 &&
        h(
          ".callout",
          h("p", "A machine read this from the picture. Check every amount, date and phone number before members see it."),
          action("", "It matches: publish", () => {
            if (draft.written.some(({ title, content }) => (title + content).includes("[?]")))
              throw new Error("Correct each [?] first. It marks what could not be read.");
            draft.set(null, "active", true);
            return save();
          }),
        ),
      h(
        ".panes",
        article.unconfirmed_pages > 0 && (scan ??= scanPane(id, article.unconfirmed_pages, signal)),
        names.toSorted(([a], [b]) => (article.unconfirmed_pages ? (b === visible) - (a === visible) : 0)).map(pane),
      ),
      settings(draft),
      bar,
      exists && learned(article, show),
    );
    reveal(visible);
    showState();
  }

  function reveal(language) {
    visible = language;
    for (const each of element.querySelectorAll(".pane"))
      each.classList.toggle("away", each.dataset.language !== language);
  }

  function showState() {
    discard.hidden = !draft.unsaved.length;
    const text = discard.hidden ? (id ? "Saved" : "") : "Draft kept on this device";
    if (state.textContent !== text) state.textContent = text;
    problem.textContent = "";
  }

  function pane([language, name]) {
    const stored = draft.texts[language].updated_at;
    return h(
      "section.card.pane",
      { "data-language": language, "aria-label": name },
      h(
        ".spread",
        h("h2", name),
        id && !stored && badge("Not written yet"),
        stored && article.texts.length > 1 && button(".quiet", `Remove the ${name}`, () => remove(language)),
      ),
      textFields(draft, language),
    );
  }

  function outdated(language) {
    const name = languageName(language);
    const figures = article.texts.find((text) => text.language === language).stale_figures;
    return h(
      figures.length ? ".callout.bad" : ".callout",
      h(
        "p",
        figures.length
          ? `The ${name} text is not in use, because it still says ${figures.join(", ")} and a newer text does not. ` +
              "Members get the newer one until you correct it."
          : `The ${name} text was left as it was when another language changed. Does it still agree?`,
      ),
      action("", "It is still right", async () => {
        await api.delete(`${articlePath(id)}/outdated/${language}`);
        show(await fetchArticle(id));
      }),
    );
  }

  function clash(one) {
    const { language, field, theirs } = one;
    const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? "none"));
    const settle = (takeTheirs) => () => {
      draft.settle(one, takeTheirs);
      show(article);
    };
    return h(
      ".callout.clash",
      { role: "alert" },
      h(
        "p",
        h("strong", `Somebody else has changed “${LABELS[field] ?? field}” in ${languageName(language)}.`),
        " Theirs is here, with the differences marked. Copy what you need into yours; theirs stays in the history.",
      ),
      differences(plain(theirs), plain(draft.texts[language][field])),
      h(".toolbar", button("", "Keep mine", settle(false)), button("", "Drop mine and use theirs", settle(true))),
    );
  }

  function remove(language) {
    const what = language ? `the ${languageName(language)} text` : "this article";
    confirmFirst(
      `Delete ${what}?`,
      "The desk stops using it at once. You can restore it later.",
      "Delete",
      async () => {
        await api.delete(articlePath(id), { only: language });
        if (language) {
          delete draft.texts[language];
          return show(await fetchArticle(id));
        }
        draft.discard();
        toast("Article deleted.");
        location.hash = back;
      },
    );
  }

  function fault() {
    if (id && !article.texts.length) return "This article has been deleted. Restore it, above, to save your changes.";
    if (draft.clashes.length) return "Somebody else has changed this article. Choose what to keep, above.";
    if (!draft.written.length) return "Write a title and a text in at least one language.";
    for (const { language, title, content, url, valid_from, valid_until } of draft.unsaved) {
      const name = languageName(language);
      if (!title.trim() || !content.trim()) return `The ${name} needs both a title and a text.`;
      if (url && !/^https?:\/\/\S+$/.test(url))
        return `The link of the ${name} must begin with https:// and have no spaces.`;
      if (valid_until && valid_until < valid_from) return "“Holds until” is before “Holds from”.";
    }
  }

  async function save() {
    try {
      for (let attempt = 1; !fault() && draft.unsaved.length; attempt++) {
        // Remembered, so that a save whose reply is lost does not make a second article.
        const target = id ?? (draft.id ??= await freeId(mainText(draft.written).title));
        draft.keep();
        const sent = draft.unsaved.map((text) => ({ ...text, id: target }));
        try {
          const saved = await api.put(articlePath(target), { texts: sent });
          // Whatever was typed while it was on its way remains a draft.
          for (const text of sent) draft.base[text.language] = text;
          show(saved);
          break;
        } catch (error) {
          if (error.status !== 409 || attempt === ATTEMPTS) throw error;
          if (!id && error.code === "deleted") draft.id = null;
          show(await fetchArticle(target));
        }
      }
    } catch (error) {
      problem.textContent = error.message;
      return;
    }
    problem.textContent = fault() ?? "";
    element.querySelector(".clash")?.scrollIntoView();
    if (problem.textContent || signal.aborted) return;
    toast("Saved.");
    element.querySelector(".callout.bad")?.scrollIntoView({ block: "center" });
    if (id) return gap ? (location.hash = back) : bar.lastChild.focus({ preventScroll: true });
    const made = draft.id;
    draft.moveTo(`article ${made}`);
    location.replace(gap ? `${back}?article=${encodeURIComponent(made)}` : articleLink(made));
  }
}

async function freeId(title) {
  const words = folded(title).match(/[\p{L}\p{M}\p{N}]+/gu);
  const slug = [...(words?.slice(0, 8).join("-") ?? "article")].slice(0, 80).join("");
  for (let number = 1; ; number++) {
    const id = number > 1 ? `${slug}-${number}` : slug;
    // A deleted article keeps its id, so that it can be restored.
    const [live, { versions }] = await Promise.all([fetchArticle(id), api.get(`${articlePath(id)}/versions`)]);
    if (live === NOTHING && !versions.length) return id;
  }
}
