// The steps that are made of other screens.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field, form } from "../../lib/dialog.js";
import { button, fill, h } from "../../lib/dom.js";
import { importer } from "../articles/import.js";
import { replyCard } from "../articles/trial.js";
import { contactEditor } from "../contacts.js";
import { action, count, every, lines } from "../ui.js";
import { saved, settingsForm } from "./saved.js";

const WATCH_EVERY = 1500;

const onward = ({ label, done }) => h(".actions", action(".primary", label, done));

export async function contactsPart(step) {
  const { rows, add } = await contactEditor();
  return [
    h("p", "Check that the emergency number is right where your members live, and add your own office."),
    rows,
    button("", "Add contact", add),
    onward(step),
  ];
}

export async function sourcePart(step) {
  const standing = h(".stack", { role: "status" });
  let sources, working, drawn;
  async function load() {
    let total;
    [{ sources }, { total }] = await Promise.all([api.get("/admin/sources"), api.get("/admin/articles", { limit: 1 })]);
    const reading = sources.find((source) => source.syncing && !(new Date(source.paused_until) > Date.now()));
    // The page moves the sync on while it is open. After that, the cron does.
    if (reading && !working) {
      working = api.post(`/admin/sources/${reading.id}/sync`, { start: false }).catch(() => {});
      working.then(() => (working = null));
    }
    if (drawn === (drawn = JSON.stringify([sources, total]))) return;
    fill(standing, sources.map(progress), total > 0 && h("p.callout.good", `The desk has ${count(total, "article")} to answer from.`));
  }
  const address = h("input", { name: "url", required: true, inputmode: "url", autocapitalize: "none", maxlength: 2000, placeholder: "www.example.org" });
  async function add() {
    await api.post("/admin/sources", { url: address.value });
    address.value = "";
    await load();
  }
  const adding = form(field("Your website, or a Google Doc or Sheet", address), h("button", "Read it"), add);
  async function done() {
    if (address.value.trim()) await add();
    await step.done();
  }
  await load();
  every(WATCH_EVERY, () => sources.some((source) => source.syncing) && load(), step.signal);
  return [h(".card", adding), importer(load, step.signal), standing, onward({ ...step, done })];
}

function progress({ id, url, syncing, result, articles }) {
  const name = h("a", { href: `#/sources/${id}` }, url.replace(/^https?:\/\/|\/$/g, ""));
  if (syncing) return h("p", "Reading ", name, "… You can go on meanwhile.");
  return result.error ? h("p.problem", name, `: ${result.error}`) : h("p", name, ` gave ${count(articles, "article")}.`);
}

export function questionPart(step) {
  const reply = h(".stack", { "aria-live": "polite" });
  const question = h("input", { name: "question", required: true, maxlength: 2000, autocomplete: "off" });
  const asking = form(field("A question that your documents answer", question), h("button", "Ask"), async (fields) => {
    const found = await api.post("/admin/search", { ...fields, reply: "written" });
    fill(
      reply,
      replyCard(found.reply, found.language),
      !found.results.length && h("p.callout", h("span", "The desk has nothing to answer from yet. ", h("a", { href: "#/settings/steps/source" }, "Add something"))),
    ).scrollIntoView({ block: "nearest" });
  });
  const languages = Object.entries(desk.languages);
  const shown = saved.starters;
  const boxes = languages.map(([code, language]) =>
    field(
      `Suggested questions${languages.length > 1 ? ` (${language})` : ""}`,
      h("textarea", { name: code, lang: code, rows: 3, value: (shown[code] ?? []).join("\n") }),
    ),
  );
  const suggesting = settingsForm(h(".card", boxes, h("p.small", "One on each line. An empty chat offers them.")), step, (fields) => {
    const written = Object.entries(fields).filter(([code, text]) => text.trim() || code in shown);
    return { starters: { ...shown, ...Object.fromEntries(written.map(([code, text]) => [code, lines(text)])) } };
  });
  return [h(".card", asking), reply, suggesting];
}
