// All that the widget needs: the site's origin, guests, articles that guests may read, and the snippet.
import { api } from "../../lib/api.js";
import { field } from "../../lib/dialog.js";
import { h } from "../../lib/dom.js";
import { action, check, lines, toast } from "../ui.js";
import { saved, settingsForm } from "./saved.js";

export async function websitePart(step) {
  const [{ sources }, articles] = await Promise.all([api.get("/admin/sources"), api.get("/admin/articles")]);
  const websites = sources.filter(({ kind }) => kind === "website").map(({ url }) => new URL(url).origin);
  const suggested = saved.first_run && !saved.allowed_origins.length ? [...new Set(websites)] : saved.allowed_origins;
  const sites = h("textarea", { name: "sites", rows: 2, inputmode: "url", autocapitalize: "none", spellcheck: "false", placeholder: "www.example.org", value: suggested.join("\n") });

  const guests = check("Visitors may ask without signing in", { name: "guests", checked: saved.guests, onchange: drawReading });
  const growing = sources.some((source) => source.syncing);
  const everything = check(`They may read every article${growing ? "" : ` (${articles.total})`}`, {});
  const reading = h(
    "div",
    everything,
    h("p.small", "Visitors get answers only from articles that they may read. This opens them all, and what your sources add later, to anybody on the internet. Or ", h("a", { href: "#/articles" }, "choose which"), "."),
  );
  const listed = articles.articles.flatMap(({ texts }) => texts);
  let closed = articles.total > articles.articles.length || [...sources, ...listed].some((each) => !each.public);
  function drawReading() {
    reading.hidden = !(closed && guests.control.checked);
  }
  drawReading();

  async function done() {
    sites.value = saved.allowed_origins.join("\n");
    if (!reading.hidden && everything.control.checked) {
      for (const { id } of sources) await api.patch(`/admin/sources/${id}`, { public: true });
      const { total } = growing ? await api.get("/admin/articles", { limit: 1 }) : articles;
      if (total) await api.post("/admin/articles", { matching: { total }, set: { public: true } });
      closed = false;
      drawReading();
    }
    await step.done();
  }

  return settingsForm(
    [
      h(".card", field("Your website's address", sites), h("p.small", "The chat opens only on these sites. One on each line.")),
      h(".card", guests, reading),
      snippetCard(),
    ],
    { ...step, done },
    (fields) => ({ allowed_origins: lines(fields.sites).flatMap(withTwin), guests: "guests" in fields }),
  );
}

/** People name their site with or without "www.", whichever it is served as. A whole address is taken as it is. */
const withTwin = (site) => (/^[\w-]+(\.[a-z][\w-]*)+\/?$/i.test(site) ? [site, /^www\./i.test(site) ? site.slice(4) : `www.${site}`] : site);

export function snippetCard() {
  const snippet = h("code.snippet", `<script src="${location.origin}/widget.js" defer></script>`);
  async function copy() {
    getSelection().selectAllChildren(snippet);
    // The clipboard is missing from pages that are not served over HTTPS.
    await navigator.clipboard?.writeText(snippet.textContent);
    toast(navigator.clipboard ? "Copied." : "Selected. Now copy it.");
  }

  return h(
    ".card",
    h("h2", "Paste this into your site's pages"),
    snippet,
    action("", "Copy", copy),
    h("p.small", "No website? Share this link: ", h("a", { href: "/" }, location.origin)),
  );
}
