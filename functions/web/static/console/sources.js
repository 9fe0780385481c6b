// Websites, shared documents and calendars that the desk reads by itself.
import { api } from "../lib/api.js";
import { desk } from "../lib/desk.js";
import { field, form, loadStyles, openForm } from "../lib/dialog.js";
import { NEW_TAB, button, fill, h } from "../lib/dom.js";
import { conflictsCallout } from "./articles/common.js";
import { action, ago, articleLink, badge, check, confirmFirst, count, every, heading, select, when } from "./ui.js";

await loadStyles(new URL("sources.css", import.meta.url));

const KINDS = { website: "Website", document: "Google Doc", sheet: "Google Sheet", calendar: "Calendar" };
const SCHEDULES = { hourly: "Every hour", daily: "Every day", weekly: "Every week", manual: "Only when I ask" };
const STATES = {
  waiting: ["Waiting"],
  read: ["Read", "good"],
  failed: ["Not read", "bad"],
  gone: ["Gone", "warn"],
  duplicate: ["Second address"],
  skipped: ["Left out"],
  excluded: ["Excluded"],
};
const WATCH_EVERY = 1500;
const LISTED_PAGES = 50;

export default (screen) => (screen.parts[0] ? showSource : showList)(screen);

const pathOf = (id) => `/admin/sources/${encodeURIComponent(id)}`;
const nameOf = ({ url, kind }) =>
  ["document", "sheet"].includes(kind) ? KINDS[kind] : url.replace(/^https?:\/\/|\/$/g, "");
const isPaused = (source) => new Date(source.paused_until) > Date.now();

async function showList({ element, signal }) {
  const list = h("ul.rows");
  let sources;
  async function load() {
    ({ sources } = await api.get("/admin/sources"));
    fill(list, sources.map(sourceRow)).hidden = !sources.length;
  }
  await load();
  const address = h("input", { name: "url", required: true, inputmode: "url", autocapitalize: "none", maxlength: 2000 });
  const adding = form(
    [
      field("Address of a website, a Google Doc or Sheet, or a calendar feed", address),
      audience(false),
      h("details", h("summary", "Schedule, and pages to leave out"), h(".stack", options({ schedule: "daily", exclude: [] }))),
    ],
    h("button.primary", "Add and read it"),
    async (fields) => {
      const { id } = await api.post("/admin/sources", { url: fields.url, ...settings(fields) });
      location.hash = `#/sources/${id}`;
    },
  );
  const note = "The desk reads these by itself. When one changes, so do the answers.";
  fill(element, h(".stack.source-screen", heading("Sources", { note }), list, h("section.card", adding)));
  every(WATCH_EVERY * 4, () => sources.some((source) => source.syncing) && load(), signal);
}

const sourceRow = (source) =>
  h(
    "li",
    h(
      "a.row",
      { href: `#/sources/${source.id}` },
      h(".row-top", h("strong", nameOf(source)), standing(source)),
      h(".row-meta", facts(source), source.result && h("span", "Checked ", ago(source.result.finished_at))),
      source.result?.error && h("p.problem", source.result.error),
    ),
  );

function standing(source) {
  const { syncing, result, failed } = source;
  if (syncing) return badge(isPaused(source) ? "Paused" : "Reading");
  if (result.error) return badge("Could not be read", "bad");
  if (result.missing) return badge("Needs a look", "warn");
  return failed ? badge(`${count(failed, "page")} not read`, "warn") : badge("Up to date", "good");
}

const facts = (source) =>
  [
    KINDS[source.kind],
    count(source.articles, "article"),
    SCHEDULES[source.schedule],
    desk.features.guests && (source.public ? "Guests may read it" : "Members only"),
  ]
    .filter(Boolean)
    .join(" · ");

const audience = (checked) =>
  h("div", { hidden: !desk.features.guests }, check("Guests may read it, without signing in", { name: "public", checked }));

const options = ({ schedule, exclude, kind = "website" }) => [
  field("Check for changes", select({ name: "schedule", value: schedule }, SCHEDULES)),
  kind === "website" &&
    field(
      "Leave out addresses that contain (one on each line)",
      h("textarea", { name: "exclude", rows: 3, placeholder: "/news/\n*.pdf", value: exclude.join("\n") }),
    ),
];

const settings = (fields) => ({
  public: "public" in fields,
  schedule: fields.schedule,
  exclude: (fields.exclude ?? "").split("\n").filter((line) => line.trim()),
});

async function showSource({ element, parts, signal }) {
  const path = pathOf(parts[0]);
  const summary = h("section.card.source", { role: "status" });
  const pages = h(".stack");
  let source, drawn, working;
  let shown = LISTED_PAGES;

  async function load() {
    source = await api.get(path);
    // The page moves the sync on while it is open. After that, the cron does.
    if (source.syncing && !working && !isPaused(source) && !signal.aborted) {
      working = api.post(`${path}/sync`, { start: false }).catch(() => {});
      working.then(() => (working = null));
    }
    if (drawn !== (drawn = JSON.stringify(source))) draw();
  }

  function draw() {
    fill(summary, h(".row-top", h("span.muted", facts(source)), standing(source)), source.syncing ? progress(source) : outcome());
    const rest = source.pages.length - shown;
    const more = () => {
      shown += 4 * LISTED_PAGES;
      draw();
    };
    fill(
      pages,
      source.pages.length > 0 && h("ul.rows", { "aria-label": "Pages" }, source.pages.slice(0, shown).map(pageRow)),
      rest > 0 && button("", `Show more (${rest} left)`, more),
    );
  }

  async function sync(prune = false) {
    await api.post(`${path}/sync`, { seconds: 1, prune });
    await load();
  }

  function outcome() {
    const { result } = source;
    const words = { created: "new", updated: "changed", unchanged: "unchanged", retired: "retired" };
    const tally = Object.entries(words).flatMap(([name, word]) => (result[name] ? `${result[name]} ${word}` : []));
    const retire = () =>
      confirmFirst("Retire these articles?", "They can be restored from Deleted articles.", "Retire them", () => sync(true));
    return [
      result.error
        ? h("p.callout.bad", `${result.error}${source.articles ? " Its articles stay as they were." : ""}`)
        : h("p", h("strong", tally.length ? `Articles: ${tally.join(", ")}.` : "Nothing new.")),
      result.missing > 0 &&
        h(
          ".callout",
          h("p", `${count(result.missing, "page")} vanished at once. The site may be broken, so their articles are still in use.`),
          button("", "They are really gone", retire),
        ),
      conflictsCallout(result.conflict),
      result.warnings.map((warning) => h("p.small", warning)),
      h("p.small", "Checked ", ago(result.finished_at), ".", source.due_at && [" Next: ", when(source.due_at), "."]),
      h(
        ".toolbar",
        action(".primary", "Sync now", sync),
        source.articles > 0 && h("a.button", { href: "#/articles/try" }, "Try a question"),
        result.retired > 0 && h("a.button", { href: "#/articles/deleted" }, "See retired articles"),
      ),
    ];
  }

  const edit = () =>
    openForm("Settings", [audience(source.public), options(source)], {
      label: "Save",
      submit: (fields) => api.patch(path, settings(fields)).then(load),
    });

  const remove = () =>
    openForm(
      "Stop reading this source?",
      [
        h("p", "Its articles are retired, and can be restored from Deleted articles."),
        check("Keep its articles in use instead", { name: "keep" }),
      ],
      {
        label: "Remove",
        kind: ".danger",
        async submit(fields) {
          await api.delete(path, { keep_articles: "keep" in fields });
          location.hash = "#/sources";
        },
      },
    );

  await load();
  const actions = [button("", "Settings", edit), button(".quiet.problem", "Remove", remove)];
  fill(element, h(".stack.source-screen", heading(nameOf(source), { back: "#/sources", actions }), summary, pages));
  every(WATCH_EVERY, () => source.syncing && load(), signal);
}

function progress(source) {
  const { visited, found, paused_until } = source;
  if (isPaused(source)) return h("p", "The site asked for a pause. Reading goes on at ", when(paused_until), ".");
  const bar = h("progress", { "aria-label": "Pages read", max: found || 1 });
  const reading = visited < found;
  if (reading) bar.value = visited;
  return [
    h("p", h("strong", reading ? `Read ${visited} of ${count(found, "page")} found so far…` : "Working…")),
    bar,
    h("p.small", "You can leave this screen. It then goes on more slowly."),
  ];
}

function pageRow({ url, state, note, title, article }) {
  const name = article ? h("a", { href: articleLink(article) }, title ?? "Its article") : title;
  const address = h("a", { href: url, ...NEW_TAB }, url.replace(/^https?:\/\/[^/]+/, ""));
  return h(
    "li.row",
    h(".row-top", name ? h("strong", name) : address, badge(...STATES[state])),
    name && h(".row-meta", address),
    note && h(state === "failed" ? "p.problem" : "p.muted", note),
  );
}
