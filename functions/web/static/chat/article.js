// The article behind a source, opened at the passage that was cited.
import { api } from "../lib/api.js";
import { formatDate, say } from "../lib/desk.js";
import { NEW_TAB, button, fill, h, prose } from "../lib/dom.js";
import { openDialog } from "./more.js";
import { typing } from "./state.js";

const WORD = /[\p{L}\p{M}\p{N}]+/gu;

export function openArticle(source) {
  const place = h(".stack.article");
  const dialog = openDialog(source.title, place);
  // The text scrolls, so a keyboard must be able to reach it.
  place.parentElement.tabIndex = 0;

  async function read() {
    fill(place, typing("loading"));
    try {
      const path = `/chat/articles/${encodeURIComponent(source.id)}`;
      const article = await api.get(path, {
        ...(source.language && { language: source.language }),
        near: [...(source.passage ?? "")].slice(0, 500).join(""),
      });
      const text = Object.assign(prose(article.html), { lang: article.language });
      const updated =
        article.valid_until &&
        say("article.valid_until", { date: formatDate(`${article.valid_until}T12:00`) });
      dialog.querySelector("h2").textContent = article.title;
      fill(
        place,
        article.sample && h("p.note", say("article.sample")),
        article.partial && h("p.note", say("article.partial")),
        text,
        updated && h("p.small", updated),
        article.url && h("a.button", { href: article.url, ...NEW_TAB }, say("article.open_page")),
      );
      const marks = highlight(text, source.passage ?? "");
      if (marks[0]?.getBoundingClientRect().top > innerHeight * 0.6) marks[0].scrollIntoView();
    } catch (error) {
      const gone = error.status === 404;
      fill(
        place,
        h("p.note", { role: "alert" }, gone ? say("article.gone") : error.message),
        source.passage && h("p.typed", source.passage),
        !gone && button("", say("try_again"), read),
      );
    }
  }
  read();
}

/** Mark the stretch of text that is most like the passage, which is Markdown and may since have been edited. */
function highlight(element, passage) {
  const cited = passage.replace(/\]\([^)]*\)|^\s*\d+[.)] /gm, " ").match(WORD) ?? [];
  const pairs = new Set(cited.map((word, index) => `${word} ${cited[index + 1]}`));
  const words = wordsIn(element);
  let best = { score: 0 };
  let run = { score: 0, from: 0 };
  for (let to = 1; to < words.length; to++) {
    const score = run.score + (pairs.has(`${words[to - 1].text} ${words[to].text}`) ? 1 : -2);
    run = score > 0 ? { score, from: run.from, to } : { score: 0, from: to };
    if (run.score > best.score) best = run;
  }
  // A few words in common prove nothing, and marking everything shows nothing.
  if (best.score < cited.length / 3 || !best.score || best.to - best.from >= words.length - 1) return [];

  const ranges = new Map();
  for (const { node, start } of words.slice(best.from, best.to + 1)) {
    // Signs that touch a word, such as ₹ or a full stop, are marked with it.
    const before = node.data.slice(Math.max(0, start - 3), start).match(/\S*$/)[0];
    const whole = node.data.slice(start).match(/^\S*/)[0];
    if (!ranges.has(node))
      ranges
        .set(node, new Range())
        .get(node)
        .setStart(node, start - before.length);
    ranges.get(node).setEnd(node, start + whole.length);
  }
  return [...ranges.values()].map((range) => {
    const mark = h("mark");
    range.surroundContents(mark);
    return mark;
  });
}

function wordsIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const words = [];
  for (let node; (node = walker.nextNode());) {
    if (node.parentElement.closest("s")) continue; // A passage leaves out what is struck.
    for (const match of node.data.matchAll(WORD)) words.push({ node, start: match.index, text: match[0] });
  }
  return words;
}
