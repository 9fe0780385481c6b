// What an article has been taught: the questions that lead to it, and its approved wordings.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field, openForm } from "../../lib/dialog.js";
import { button, h } from "../../lib/dom.js";
import { keepDraft, recallDraft } from "../../lib/session.js";
import { ago, badge, confirmFirst, count, languageName, lines, select } from "../ui.js";
import { articlePath, card } from "./common.js";
import { phrasingsCard, questionsField } from "./phrasings.js";

export const ABOUT_WORDINGS =
  "Members get it word for word, with no AI, when they ask one of its questions. Editing the article suspends it.";

export function learned(article, changed) {
  const path = articlePath(article.id);

  function edit(old) {
    const name = `wording ${old?.id ?? article.id}`;
    const { language, content, questions } = recallDraft(name) ?? {
      ...old,
      questions: (old?.questions ?? article.phrasings).join("\n"),
    };
    const inputs = [
      h("p.small", ABOUT_WORDINGS),
      field("Language", select({ name: "language", value: language }, desk.languages)),
      field("Wording", h("textarea", { name: "content", required: true, rows: 5, maxlength: 4000, value: content })),
      questionsField({ value: questions }),
    ];
    const dialog = openForm(old ? "Review the wording" : "Approve a wording", inputs, {
      label: "Approve",
      async submit(fields) {
        const approval = {
          ...fields,
          questions: lines(fields.questions),
          replaces: old?.id,
          fingerprint: article.fingerprint,
        };
        changed(await api.post(`${path}/wordings`, approval));
        keepDraft(name, null);
      },
    });
    dialog.addEventListener("input", ({ target }) => keepDraft(name, Object.fromEntries(new FormData(target.form))));
  }

  const withdraw = ({ id }) =>
    confirmFirst(
      "Withdraw this wording?",
      "Its questions will be answered from the article in the usual way.",
      "Withdraw",
      async () => {
        await api.delete(`${path}/wordings/${id}`);
        changed(await api.get(path));
      },
    );

  const wording = (one) =>
    h(
      "li.row",
      h(
        ".row-top",
        h("strong", languageName(one.language)),
        one.suspended ? badge("Suspended", "warn") : badge("In use", "good"),
      ),
      h("p.typed", { lang: one.language }, one.content),
      h(
        "p.small",
        `For ${count(one.questions.length, "question")} · approved ${one.approver ? `by ${one.approver} ` : ""}`,
        ago(one.approved_at),
      ),
      h(
        ".actions",
        button(".quiet", "Withdraw", () => withdraw(one)),
        button("", one.suspended ? "Review" : "Edit", () => edit(one)),
      ),
    );

  return h(
    ".panes",
    phrasingsCard(article, changed),
    card(
      "Approved wordings",
      ABOUT_WORDINGS,
      article.wordings.length > 0 && h("ul.rows", article.wordings.map(wording)),
      h(
        ".toolbar",
        button("", "Approve a wording", () => edit()),
      ),
    ),
  );
}
