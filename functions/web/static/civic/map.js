import { api } from "../lib/api.js";
import { desk, formatDate, loadDesk, say } from "../lib/desk.js";
import { button, fill, h } from "../lib/dom.js";
import { formatPosition, streetMap } from "./street-map.js";

const PAGE = 100;

await loadDesk(new URLSearchParams(location.search).get("language"));
document.title = `${say("map.title")} · ${desk.name}`;
const content = h("main.map-content");
const languages = Object.entries(desk.languages)
  .filter(([code]) => code !== desk.language)
  .map(([code, name]) => h("a.button.quiet", { href: `?language=${code}`, lang: code }, name));
document.body.append(
  h(
    ".map-page",
    h(
      "header.map-head",
      h("div", h("p.small", desk.name), h("h1", say("map.title"))),
      h("nav.actions", h("a.button", { href: "/" }, say("map.chat")), languages),
    ),
    content,
  ),
);
await load();

async function load() {
  try {
    show((await api.get("/map/reports")).features);
  } catch (error) {
    const problem = h("p.problem", { role: "alert" }, error.message);
    fill(content, h(".map-reports", problem, button("", say("try_again"), load)));
  }
}

function show(reports) {
  if (!reports.length) return fill(content, h(".map-reports", h("p", say("map.empty"))));
  const positions = reports.map((report) => report.geometry.coordinates);
  const map = streetMap(positions, (index) => pick(index, false).focus());
  const list = h("ol.reports");
  const more = button("", say("map.more"), () => pick(list.children.length, true).focus());

  function listUpTo(count) {
    for (let index = list.children.length; index < Math.min(count, reports.length); index++) {
      const { summary, date } = reports[index].properties;
      const details = `${formatDate(`${date}T12:00`)} · ${formatPosition(positions[index])}`;
      list.append(h("li", button(".report", [h("span", summary), h("span.small", details)], () => pick(index, true))));
    }
    more.hidden = list.children.length === reports.length;
  }

  function pick(index, approach) {
    if (index >= list.children.length) listUpTo(index + PAGE);
    const chosen = list.children[index].firstChild;
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    chosen.setAttribute("aria-current", true);
    map.pick(index, approach);
    return chosen;
  }

  listUpTo(PAGE);
  const heading = h("h2", say("map.reports", { count: reports.length }));
  fill(content, map.element, h(".map-reports", heading, h("p.small", say("map.explain")), list, more));
}
