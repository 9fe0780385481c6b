import { api, request } from "../lib/api.js";
import { field, loadStyles, openForm } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { panels } from "./dashboard/panels.js";
import { chips, chosenOf, failure, heading, remember, select, today } from "./ui.js";

await loadStyles(new URL("articles/articles.css", import.meta.url));
await loadStyles(new URL("dashboard/dashboard.css", import.meta.url));

const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "Year", dates: "Dates" };
const TABLES = {
  days: "Figures for each day",
  articles: "Cited articles",
  categories: "Categories",
  models: "Tokens and cost by model",
};
const DAY = 86_400_000;

const daysAgo = (days) => new Date(Date.parse(today()) - days * DAY).toISOString().slice(0, 10);

export default async function show({ element, query }) {
  const chosen = () => chosenOf(query, "period", PERIODS, "30");
  const dates = Object.entries({ first: ["From", daysAgo(29)], last: ["To", today()] }).map(([name, [label, usual]]) =>
    field(
      label,
      h("input", { type: "date", name, min: "2000-01-01", value: query.get(name) ?? usual, required: true }),
    ),
  );
  const range = h(
    "form.range",
    { onchange: ({ target }) => range.checkValidity() && choose(target.name, target.value) },
    dates,
  );
  const figures = h(".figures");
  const period = () =>
    chosen() === "dates" ? Object.fromEntries(new FormData(range)) : { first: daysAgo(chosen() - 1), last: today() };
  let latest = 0;

  function choose(name, value) {
    remember(query, name, value);
    load();
  }

  async function load() {
    const turn = ++latest;
    range.hidden = chosen() !== "dates";
    figures.ariaBusy = true;
    const content = await api.get("/admin/dashboard", period()).then(panels, (error) => failure(error, load));
    if (turn === latest) fill(figures, content).ariaBusy = null;
  }

  const exportTable = () =>
    openForm("Export as CSV", field("Table", select({ name: "table" }, TABLES)), {
      label: "Download",
      async submit({ table }) {
        const { first, last } = period();
        const response = await request("GET", "/admin/dashboard.csv", { query: { first, last, table } });
        download(`${table}-${first}-to-${last}.csv`, await response.blob());
      },
    });

  fill(
    element,
    heading("Dashboard", { actions: button("", "Export", exportTable) }),
    chips("Period", PERIODS, chosen(), (value) => choose("period", value)),
    range,
    figures,
  );
  await load();
}
