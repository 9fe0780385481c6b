// The questions that lead to an article, each with the passage that it gets.
import { api } from "../../lib/api.js";
import { field, openForm } from "../../lib/dialog.js";
import { CROSS, button, fill, h, icon } from "../../lib/dom.js";
import { action, failure, lines } from "../ui.js";
import { articlePath, card, mainText, passage } from "./common.js";
import { afterTyping, quotePicker } from "./quote.js";

export const questionsField = (properties) =>
  field("Questions, one on each line", h("textarea", { name: "questions", required: true, rows: 3, ...properties }));

export function phrasingsCard(article, changed) {
  const path = articlePath(article.id);
  const { language } = mainText(article.texts);
  const list = h("div", { hidden: !article.phrasings.length });
  const reopen = async () => changed(await api.get(path));

  async function load() {
    try {
      fill(list, h("ul.rows", (await api.get(`${path}/phrasings`)).phrasings.map(phrasing)));
    } catch (error) {
      fill(list, failure(error, load));
    }
  }

  function phrasing({ text, leads_to }) {
    const remove = action(".round", icon(CROSS), async () =>
      changed(await api.post(`${path}/unlink`, { phrasing: text })),
    );
    remove.ariaLabel = `Remove “${text}”`;
    const [lang, quote] = leads_to[language] ? [language, leads_to[language]] : (Object.entries(leads_to)[0] ?? []);
    return h(
      "li.phrasing",
      button(
        ".row",
        [h("span.typed", text), quote ? passage(quote, lang) : h("span.small", "No passage chosen: search picks one.")],
        () => change(text, leads_to),
      ),
      remove,
    );
  }

  function open(title, label, top, picker, questions) {
    return openForm(title, [top, picker.element], {
      label,
      async submit(fields) {
        const lesson = { article_id: article.id, phrasings: questions(fields), leads_to: await picker.leadsTo() };
        await api.post("/admin/lessons", lesson);
        await reopen();
      },
    });
  }

  function change(text, leads_to) {
    const picker = quotePicker(leads_to, { onedit: reopen });
    open("What it gets", "Save", h("p.typed", h("strong", text)), picker, () => [text]);
    picker.load(article.id, text);
  }

  function add() {
    const picker = quotePicker({}, { onedit: reopen });
    const oninput = afterTyping(({ target }) => picker.load(article.id, lines(target.value)[0] ?? ""));
    const top = [questionsField({ oninput }), h("strong", "Members who ask them get")];
    open("Add questions", "Add", top, picker, ({ questions }) => lines(questions));
    picker.load(article.id, "");
  }

  if (!list.hidden) load();
  return card(
    "Questions that lead here",
    "Ways of asking, each with the passage that is quoted for it. Members never see the questions.",
    list,
    h(".toolbar", button("", "Add questions", add)),
  );
}
