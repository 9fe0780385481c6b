// Files and folders, dropped anywhere on the screen or picked.
import { api } from "../../lib/api.js";
import { button, fill, h, icon } from "../../lib/dom.js";
import { shrink } from "../../lib/shrink.js";
import { articleLink, badge, count, languageName } from "../ui.js";

const ENDINGS = ".md,.markdown,.txt,.html,.htm,.pdf,.docx,.pptx,.xlsx,.xlsm,.xls,.csv,.tsv,.json,.jsonl,image/*";
const PICTURE = /\.(jpe?g|png|webp|gif|heic|avif|bmp)$/i;
const PAGE = /\.(md|markdown|mdx)$/i;
// They tell the desk which generator a folder is written for, so every request carries them.
const SITE_SETTINGS = /^(mkdocs\.|_config\.|book\.json|\.obsidian\/app\.json|(config\/_default\/)?(hugo|config)\.(toml|yaml))/;
const REQUEST_BYTES = 4_000_000; // What the strictest host accepts.
const REQUEST_FILES = 200;
const LISTED_ARTICLES = 5;

export function importer(imported, signal) {
  const picker = h("input", { type: "file", multiple: true, hidden: true, accept: ENDINGS, onchange: picked });
  const zone = h(
    ".drop-zone",
    icon("M12 16V4M7 9l5-5 5 5M4 16v4h16v-4"),
    h("p", h("strong.pointer-only", "Drop files or a folder here. "), "Word, PDF, Excel, PowerPoint, CSV, web pages, text, or photos of notices."),
    button("", "Import files", () => picker.click()),
    picker,
  );
  const summary = h("p", { role: "status" });
  const progress = h("progress", { "aria-label": "Import" });
  const rows = h("ul.rows");
  const close = button(".quiet", "Close", () => {
    report.hidden = true;
    fill(rows);
    results = [];
    passedOver = 0;
  });
  const report = h(".stack", { hidden: true }, h(".spread", summary, close), progress, rows);
  let results = [];
  let passedOver = 0;
  let queue = Promise.resolve();

  function picked() {
    add([...picker.files].map((file) => [file.name, file]));
    picker.value = "";
  }

  // One drop waits for another, since they share the report.
  function add(files) {
    queue = queue.then(async () => send(await files));
  }

  async function send(files) {
    report.hidden = progress.hidden = false;
    close.hidden = true;
    progress.removeAttribute("value");
    fill(summary, `Importing ${count(files.length, "file")}…`);
    let done = 0;
    const settings = files.filter(([name, file]) => file && SITE_SETTINGS.test(name));
    const isSite = settings.length > 0 || files.some(([name]) => PAGE.test(name) && name.includes("/"));
    const wanted = files.filter((pair) => !settings.includes(pair) && !(isSite && PICTURE.test(pair[0])));
    const passed = new Set(files.filter((pair) => !wanted.includes(pair)).map(([name]) => name));
    // Pages go together, so that their links to each other are found.
    for (const batch of batches(wanted.toSorted(([a], [b]) => PAGE.test(b) - PAGE.test(a)))) {
      const reply = await upload(batch, settings);
      results.push(...reply.files.filter(({ name }) => !passed.has(name)));
      for (const name of reply.passed_over ?? []) passed.add(name);
      progress.value = (done += batch.length) / wanted.length;
      fill(rows, results.toSorted((a, b) => attention(b) - attention(a)).map(row));
    }
    passedOver += passed.size;
    progress.hidden = true;
    close.hidden = false;
    rows.hidden = !results.length;
    const refused = results.filter((result) => result.error).length;
    const outcome = `${count(results.length - refused, "file")} imported${refused ? `, ${refused} refused` : ""}.`;
    const waiting = results.flatMap((result) => result.articles).filter(({ status }) => status === "conflict").length;
    fill(
      summary,
      h("strong", files.length ? outcome : "That folder holds no files."),
      waiting > 0 && ` ${count(waiting, "change")} not stored yet.`,
      passedOver > 0 && ` ${count(passedOver, "file")} passed over as pictures, code or no page of the site.`,
    );
    if (!signal.aborted) await imported();
  }

  function over(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    // The items can be read only during the event.
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    add(gather(items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile())));
  }
  for (const name of ["dragover", "dragleave", "drop"]) addEventListener(name, over, { signal });

  return h(".stack", zone, report);
}

/** `[name, file]` for every file among these and inside their folders. One that cannot be opened has no file. */
async function gather(entries) {
  const found = [];
  for (const entry of entries) {
    if (entry instanceof File) found.push([entry.name, entry]);
    else if (/^(\.(?!obsidian$)|~\$|node_modules$)/.test(entry.name)) continue;
    else if (entry.isFile) {
      // Named from inside the dropped folder, as `helpdesk ingest` names them.
      const name = entry.fullPath.replace(/^\/([^/]+\/)?/, "");
      found.push([name, await new Promise((resolve) => entry.file(resolve, () => resolve(null)))]);
    } else {
      const reader = entry.createReader();
      const next = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve(null)));
      let inside;
      while ((inside = await next())?.length) found.push(...(await gather(inside)));
      if (!inside) found.push([entry.name, null]);
    }
  }
  return found;
}

function* batches(files) {
  let batch = [];
  let size = 0;
  for (const pair of files) {
    // Reading a picture takes seconds, so each has a request of its own.
    const bytes = PICTURE.test(pair[0]) ? Infinity : (pair[1]?.size ?? Infinity);
    if (batch.length && (size + bytes > REQUEST_BYTES || batch.length === REQUEST_FILES)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(pair);
    size += bytes;
  }
  if (batch.length) yield batch;
}

async function upload(batch, settings) {
  const refuse = (error) => ({ files: batch.map(([name]) => ({ name, error, articles: [], warnings: [] })) });
  if (!batch[0][1]) return refuse("The browser could not open it.");
  const body = new FormData();
  for (const [name, file] of [...batch, ...settings]) {
    const tooLarge = PICTURE.test(name) && file.size > REQUEST_BYTES;
    body.append("file", (tooLarge && (await shrink(file).catch(() => null))) || file, name);
  }
  try {
    return await api.post("/ingest", body);
  } catch (error) {
    const tooLarge = "It is too large to upload. Split it, or import it with the command “helpdesk ingest”.";
    return error.body?.files ? error.body : refuse(error.status === 413 ? tooLarge : error.message);
  }
}

const attention = ({ error, warnings }) => (error ? 2 : Math.sign(warnings.length));

function row({ name, error, articles, warnings }) {
  const statuses = { created: "new", updated: "updated", unchanged: "unchanged", conflict: "waiting" };
  const tones = { unchanged: "plain", conflict: "warn" };
  const tally = Object.entries(statuses).map(([status, word]) => {
    const number = articles.filter((article) => article.status === status).length;
    return number > 0 && badge(`${number} ${word}`, tones[status] ?? "good");
  });
  const links = articles
    .slice(0, LISTED_ARTICLES)
    .map(({ id, title, language }) => h("a", { href: articleLink(id) }, `${title} (${languageName(language)})`));
  return h(
    "li.row",
    h(".row-top", h("strong", name), error ? badge("Refused", "bad") : h(".row-meta", tally)),
    error && h("p.problem", error),
    warnings.map((warning) => h("p.warning", warning)),
    !error && h(".row-meta", links, articles.length > links.length && `and ${articles.length - links.length} more`),
  );
}
