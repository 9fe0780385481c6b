// Answering a gap, or making an article of a staff reply.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field } from "../../lib/dialog.js";
import { button, fill, h } from "../../lib/dom.js";
import { keepDraft, recallDraft } from "../../lib/session.js";
import { articlePath, card } from "../articles/common.js";
import { Draft } from "../articles/draft.js";
import { afterTyping, quotePicker } from "../articles/quote.js";
import { ABOUT_WORDINGS } from "../articles/wordings.js";
import { action, articleLink, badge, check, count, heading, languageName, remember, toast, today } from "../ui.js";
import { askedNote, phrasingBox, startingPhrasing } from "./asked.js";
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
  const draft = { article: null, passages: {}, ticked: {}, edited: {}, wordings: {}, ...recallDraft(name) };
  const problem = h("p.problem", { role: "alert" });
  function change(target, key, value) {
    target[key] = value;
    keepDraft(name, draft);
    problem.textContent = "";
  }
  function chooseArticle(article) {
    draft.passages = {};
    change(draft, "article", article);
  }
  if (query.has("article")) chooseArticle(query.get("article"));
  remember(query, "article", null);

  const ticked = (one) => draft.ticked[one.id] ?? (!fromReply || one === asked[0]);
  const phrasing = (one) => draft.edited[one.id] ?? startingPhrasing(one);
  const firstLinked = () => asked.find((one) => ticked(one) && phrasing(one).trim());
  const guests = () => asked.filter(ticked).reduce((sum, one) => sum + one.guests, 0);

  const quote = quotePicker(draft.passages, { onchange: (passages) => change(draft, "passages", passages) });
  const hidden = h(".callout", { hidden: true });
  const nothingChosen = h("p.muted", "Choose an article to see this.");

  async function showQuote() {
    const { article } = draft;
    quote.element.hidden = !article;
    nothingChosen.hidden = Boolean(article);
    if (!article) return (hidden.hidden = true);
    const first = firstLinked();
    const [opened] = await Promise.all([
      api.get(articlePath(article)).catch(() => null),
      quote.load(article, first ? phrasing(first) : ""),
    ]);
    if (article !== draft.article) return;
    const why = opened && whyUnread(opened.texts, guests());
    const settings = h("a", { href: `${articleLink(article)}?gap=${address}` }, "Change its settings");
    fill(hidden, h("p", why, " ", settings)).hidden = !why;
  }

  function question(one, place) {
    const text = phrasingBox(one, {
      value: phrasing(one),
      disabled: !ticked(one),
      "aria-label": `Phrasing ${place + 1}`,
      oninput: () => change(draft.edited, one.id, text.value),
    });
    text.addEventListener("input", afterTyping(showQuote));
    function onchange({ target }) {
      change(draft.ticked, one.id, target.checked);
      text.disabled = !target.checked;
      showQuote();
    }
    const who = [count(one.people, "person", "people"), one.guests > 0 && ` (${count(one.guests, "guest")})`];
    return h(".asked", check(h("span.unseen", one.text), { checked: ticked(one), onchange }), text, askedNote(one, who));
  }

  function write() {
    const article = new Draft(`new article for ${address}`);
    article.rebase([]);
    if (!article.unsaved.length) {
      const first = firstLinked();
      const language = [reply?.language, first?.language, ...Object.keys(article.texts)].find(
        (code) => article.texts[code],
      );
      article.set(language, "title", first ? phrasing(first).trim().slice(0, 200) : "");
      article.set(language, "content", reply?.content ?? "");
      article.set(null, "public", guests() > 0);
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
        leads_to: await quote.leadsTo(),
        wordings: Object.fromEntries(Object.entries(draft.wordings).filter(([, text]) => text.trim())),
      });
      const told = people > 0 && `${count(people, "person", "people")} will see that there is now an answer.`;
      const barred =
        left_out > 0 && `${count(left_out, "person", "people")} cannot read that article, so the gap stays open for them.`;
      leave(["Done.", told, barred].filter(Boolean).join(" "));
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  async function ignore() {
    await api.post(`/admin/gaps/${id}/ignore`);
    leave("Moved to Ignored.");
  }

  const picker = articlePicker(asked[0]?.text, draft.article, address, async (article) => {
    chooseArticle(article);
    await showQuote();
    // On a phone the quote is below the fold, and Publish is not.
    if (article) quote.element.scrollIntoView({ block: "nearest" });
  });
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
          "3. What they will get",
          "Without the AI this is quoted as it stands. With it, the answer is written from this.",
          nothingChosen,
          hidden,
          quote.element,
        ),
        card(
          "4. An approved wording, if you like",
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
  await Promise.all([picker.load(""), showQuote()]);
  if (draft.article) quote.element.scrollIntoView({ block: "nearest" });
}

/** Why some of those who asked could not read the article, if so. */
function whyUnread(texts, guests) {
  const inUse = texts.filter((text) => text.active && !(text.valid_from > today() || text.valid_until < today()));
  if (!inUse.length) return "This article is switched off or outside its dates, so the gap will stay open.";
  if (guests && !inUse.some((text) => text.public))
    return `${count(guests, "guest")} asked, but this article is hidden from guests. The gap will stay open for them.`;
}

const hint = ({ kind, content, language }) =>
  h(".card-head", h("div", badge(...HINTS[kind])), h("p.typed.excerpt", { lang: language, tabindex: 0 }, content));
