import { api } from "../lib/api.js";
import { loadStyles } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { showLesson } from "./gaps/lesson.js";
import { proposalList } from "./gaps/proposals.js";
import { pagedList } from "./list.js";
import { action, ago, articleLink, badge, chips, chosenOf, count, heading, remember } from "./ui.js";

await loadStyles(new URL("articles/articles.css", import.meta.url));

const STATES = { open: "Open", proposed: "Proposed", answered: "Answered", ignored: "Ignored" };
const EMPTY = {
  open: "No gaps. Questions that the desk cannot answer, or that get a thumbs-down, will appear here.",
  answered: "No gap has been answered yet.",
  ignored: "No gap has been ignored.",
};

export default async function show(screen) {
  const { element, parts, query } = screen;
  if (parts[0]) return showLesson(screen);

  const state = () => chosenOf(query, "state", STATES, "open");
  const waiting = h("p.muted", { hidden: true });
  const list = pagedList({
    path: "/admin/gaps",
    key: "gaps",
    filter: () => ({ state: state() }),
    row,
    empty: () => EMPTY[state()],
    loaded(page) {
      fill(waiting, `Still being grouped: ${count(page.waiting, "question")}.`).hidden = !page.waiting;
    },
  });

  const gaps = h(".stack", waiting, list.element);
  const proposals = proposalList(showCount);
  const tabs = chips("State", STATES, state(), (chosen) => {
    remember(query, "state", chosen);
    reload();
  });

  function showCount(total) {
    fill(tabs.children[1], STATES.proposed, total > 0 && h("span.count", total.toLocaleString("en")));
  }

  function reload() {
    const proposed = state() === "proposed";
    [proposals.element.hidden, gaps.hidden] = [!proposed, proposed];
    return Promise.all([proposals.reload(), proposed || list.reload()]);
  }

  function row(gap) {
    if (state() === "open") return h("a.row.gap", { href: `#/gaps/${gap.id}` }, summary(gap, gap.article_id));
    const reopen = action("", "Reopen", async () => {
      await api.post(`/admin/gaps/${gap.id}/reopen`, { state: state() });
      await list.refresh();
    });
    const article = gap.article_id && h("a.button.quiet", { href: articleLink(gap.article_id) }, "Article");
    return h(".row.gap", summary(gap), h(".actions", article, reopen));
  }

  fill(
    element,
    heading("Gaps", { note: "What the desk could not answer, or was unsure of, with the most asked first." }),
    tabs,
    gaps,
    proposals.element,
  );
  await reload();
}

const summary = ({ questions: [first, ...others], people, times, thumbs_down, last_asked_at }, hidden) => [
  h(".people", h("strong", people.toLocaleString("en", { notation: "compact" })), people === 1 ? " person" : " people"),
  h(
    ".stack",
    h("strong.row-text", { lang: first.language }, first.text),
    others.length > 0 && h("p.row-text.muted", others.map((other) => other.text).join(" · ")),
    h(
      ".row-meta",
      h("span", times > 1 ? `Asked ${count(times, "time")}, last ` : "Asked ", ago(last_asked_at)),
      thumbs_down > 0 && badge(`${thumbs_down} thumbs-down`, "bad"),
      hidden && badge("They cannot read the answer", "warn"),
    ),
  ),
];
