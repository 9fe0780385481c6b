// What members will be quoted for a phrasing, with ways to choose another passage or to add what is missing.
import { api } from "../../lib/api.js";
import { field, openDialog, openForm } from "../../lib/dialog.js";
import { button, fill, h, prose } from "../../lib/dom.js";
import { count, failure, languageName, searchBox } from "../ui.js";
import { articlePath } from "./common.js";

const TYPING_PAUSE = 400;
const either = new Intl.ListFormat("en", { type: "disjunction" });

/** Run `work` when the typing pauses. */
export function afterTyping(work) {
  let timer;
  return (event) => {
    clearTimeout(timer);
    timer = setTimeout(() => event.target.isConnected && work(event), TYPING_PAUSE);
  };
}

export const quoted = (html, lang) => h(".excerpt", { lang, tabindex: 0 }, prose(html));

/**
 * `chosen` holds the admin's own choices by language, and `onchange` hears of each new one. `onedit` hears that the
 * article has been added to. Call `load(article, question)` to show it, and `leadsTo()` for what is then on the screen.
 */
export function quotePicker(chosen, { onchange, onedit } = {}) {
  const element = h(".stack.quotes");
  let article, question, loading;

  const fetchTexts = async (words, leads_to) =>
    (await api.post(`${articlePath(article)}/passages`, { question: words.slice(0, 2000), leads_to })).texts;

  function load(id = article, asked = question) {
    if (article && id !== article) chosen = {};
    [article, question] = [id, asked];
    const mine = (loading = fetchTexts(question, chosen));
    return mine.then(
      (texts) => mine === loading && fill(element, texts.map(quote)),
      (error) =>
        mine === loading &&
        fill(
          element,
          failure(error, () => load()),
        ),
    );
  }

  async function choose(language, text) {
    chosen = { ...chosen, [language]: text };
    onchange?.(chosen);
    await load();
  }

  function quote({ language, passages: [first], total, unmentioned }, _, texts) {
    const words = either.format(unmentioned.slice(0, 4).map((word) => `“${word}”`));
    return h(
      "section.quote",
      { "aria-label": `Quote in ${languageName(language)}` },
      texts.length > 1 && h("p.small", `In ${languageName(language)}`),
      quoted(first.html, language),
      words && h("p.warning", `This does not mention ${words}. Does it answer the question?`),
      h(
        ".toolbar.row-actions",
        total > 1 && button(".quiet", "Choose another passage", () => chooseAnother(language, first)),
        button(".quiet", "Add a sentence", () => addSentence(language, first)),
      ),
    );
  }

  function chooseAnother(language, current) {
    const rows = h(".stack");
    let latest = 0;
    async function search(words) {
      const turn = ++latest;
      try {
        const texts = await fetchTexts(words || question, { [language]: current.text });
        const { passages, total } = texts.find((text) => text.language === language);
        if (turn !== latest) return;
        const note = `The nearest ${passages.length - 1} of ${count(total, "passage")}. Search for others.`;
        fill(rows, passages.slice(1).map(other), total > passages.length && h("p.small", note));
      } catch (error) {
        fill(
          rows,
          failure(error, () => search(words)),
        );
      }
    }
    const other = ({ text, html }) =>
      h(
        ".quote",
        quoted(html, language),
        h(
          ".actions",
          button("", "Quote this", () => (dialog.close(), choose(language, text))),
        ),
      );
    const dialog = openDialog("Choose a passage", h(".stack", searchBox("Search this article", "", search), rows));
    search("");
  }

  const addSentence = (language, after) =>
    openForm(
      "Add a sentence",
      [
        question && h("p.muted.typed", question),
        field(
          `The answer, in ${languageName(language)}`,
          h("textarea", { name: "text", lang: language, required: true, rows: 3, maxlength: 2000 }),
        ),
        h("p.small", "It goes into the article at once, after the passage that was shown."),
      ],
      {
        label: "Add to the article",
        async submit({ text }) {
          const passage = await api.post(`${articlePath(article)}/sentences`, { language, text, after: after.text });
          await choose(language, passage.text);
          onedit?.();
        },
      },
    );

  const leadsTo = async () =>
    Object.fromEntries((await loading).map(({ language, passages }) => [language, passages[0].text]));

  return { element, load, leadsTo };
}
