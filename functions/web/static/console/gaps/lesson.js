// Answering a gap, or making an article of a staff reply.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field } from "../../lib/dialog.js";
import { button, fill, h } from "../../lib/dom.js";
import { keepDraft, recallDraft } from "../../lib/session.js";
import { card } from "../articles/common.js";
import { Draft } from "../articles/draft.js";
import { ABOUT_WORDINGS } from "../articles/wordings.js";
import { action, badge, check, count, heading, languageName, remember, toast } from "../ui.js";
import { articlePicker } from "./picker.js";

const HINTS = {
  staff: ["Staff replied", "good"],
  correction: ["A member’s correction", "warn"],
  disliked: ["Got a thumbs-down", "bad"],
};

export async function showLesson({ element, parts, query }) {
  const fromReply = parts[0] === "reply";
  const id = encodeURIComponent(parts.at(-1));
  const address = fromReply ? `reply/${id}` : id;
  const { asked, hints } = await api.get(fromReply ? `/admin/staff-replies/${id}` : `/admin/gaps/${id}`);
  const reply = hints.find((hint) => hint.kind === "staff");
  const back = fromReply ? `#/conversations/${reply.conversation_id}` : "#/gaps";

  // Only what the admin changed is kept, so members' words are not copied to this device.
  const name = `gap ${address}`;
  const draft = { article: null, ticked: {}, edited: {}, wordings: {}, ...recallDraft(name) };
  const problem = h("p.problem", { role: "alert" });
  function change(target, key, value) {
    target[key] = value;
    keepDraft(name, draft);
    problem.textContent = "";
  }
  if (query.has("article")) change(draft, "article", query.get("article"));
  remember(query, "article", null);

  const ticked = (one) => draft.ticked[one.id] ?? (!fromReply || one === asked[0]);
  // A follow-up means nothing on its own, so it is not linked until the admin has spelt it out.
  const phrasing = (one) => draft.edited[one.id] ?? (one.after ? "" : one.text);

  function question(one, place) {
    const text = h("textarea", {
      rows: 1,
      lang: one.language,
      maxlength: 2000,
      value: phrasing(one),
      placeholder: one.after ? "Write it as a whole question" : "Not linked",
      disabled: !ticked(one),
      "aria-label": `Phrasing ${place + 1}`,
      oninput: () => change(draft.edited, one.id, text.value),
    });
    function onchange({ target }) {
      change(draft.ticked, one.id, target.checked);
      text.disabled = !target.checked;
    }
    return h(
      ".asked",
      check(h("span.unseen", one.text), { checked: ticked(one), onchange }),
      text,
      h(
        "p.small",
        one.after && `Asked “${one.text}” after “${one.after}” · `,
        `${count(one.people, "person", "people")} · `,
        h("a", { href: `#/conversations/${one.conversation_id}` }, "conversation"),
      ),
    );
  }

  function write() {
    const article = new Draft(`new article for ${address}`);
    article.rebase([]);
    if (!article.unsaved.length) {
      const first = asked.find((one) => ticked(one) && phrasing(one).trim());
      const language = [reply?.language, first?.language, ...Object.keys(article.texts)].find(
        (code) => article.texts[code],
      );
      article.set(language, "title", first ? phrasing(first).trim().slice(0, 200) : "");
      article.set(language, "content", reply?.content ?? "");
    }
    location.hash = `#/articles/new?gap=${address}`;
  }

  const wording = (language) =>
    field(
      `${languageName(language)} wording`,
      h("textarea", {
        rows: 3,
        lang: language,
        maxlength: 4000,
        value: draft.wordings[language],
        oninput: ({ target }) => change(draft.wordings, language, target.value),
      }),
    );

  function leave(message) {
    keepDraft(name, null);
    keepDraft(`new article for ${address}`, null);
    toast(message);
    location.hash = back;
  }

  async function publish() {
    const chosen = asked.filter(ticked);
    try {
      if (!draft.article) throw new Error("Choose the article that answers it, or write one.");
      if (!chosen.length && asked.length) throw new Error("Tick at least one question.");
      const { people, left_out } = await api.post("/admin/lessons", {
        article_id: draft.article,
        questions: chosen.map((one) => one.id),
        phrasings: chosen.map(phrasing).filter((text) => text.trim()),
        wordings: Object.fromEntries(Object.entries(draft.wordings).filter(([, text]) => text.trim())),
      });
      const told = people > 0 && `${count(people, "person", "people")} will see that there is now an answer.`;
      const barred =
        left_out > 0 && `${count(left_out, "person", "people")} cannot read that article: check its settings.`;
      leave(["Done.", told, barred].filter(Boolean).join(" "));
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  async function ignore() {
    await api.post(`/admin/gaps/${id}/ignore`);
    leave("Moved to Ignored.");
  }

  const picker = articlePicker(asked[0]?.text, draft.article, address, (article) => change(draft, "article", article));
  fill(
    element,
    heading(fromReply ? "Learn from a reply" : "Answer a gap", {
      back,
      actions: !fromReply && action("", "Ignore", ignore),
    }),
    h(
      ".panes",
      h(
        ".stack.top",
        asked.length > 0 &&
          card(
            "1. What was asked",
            "Ticked questions will lead to the article. They are kept after the conversation is deleted, so take out names and anything personal. Empty a box to keep nothing of it.",
            asked.map(question),
          ),
        hints.length > 0 && card("What was said", null, hints.map(hint)),
      ),
      h(
        ".stack.top",
        card(
          "2. The article that answers it",
          null,
          picker.element,
          h(".toolbar", button("", "Write a new article", write)),
        ),
        card(
          "3. An approved wording, if you like",
          ABOUT_WORDINGS,
          h(
            "details",
            { open: Object.values(draft.wordings).some(Boolean) },
            h("summary", "Write a wording"),
            h(".stack", Object.keys(desk.languages).map(wording)),
          ),
        ),
      ),
    ),
    h(
      ".save-bar",
      problem,
      h("p.small", "Those who asked will see that there is now an answer."),
      action(".primary", "Publish", publish),
    ),
  );
  await picker.load("");
}

const hint = ({ kind, content, language }) =>
  h(".card-head", h("div", badge(...HINTS[kind])), h("p.typed.excerpt", { lang: language, tabindex: 0 }, content));
