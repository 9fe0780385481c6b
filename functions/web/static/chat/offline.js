// Keeps a copy of the page and of the desk's contacts, so that it opens with no connection.
// No conversation is ever copied.
import { API, desk } from "../lib/desk.js";
import "./article.js";
import "./feedback.js";
import "./help.js";
import "./menu.js";
import "./news.js";

// The folder of this file holds the version.
const folder = new URL("..", import.meta.url).href;

async function copy() {
  await navigator.serviceWorker.register("/offline.js");
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  // The language in use comes first: it is the one given when the address names no other.
  const languages = new Set([desk.language, ...Object.keys(desk.languages)]);
  const about = [...languages].map((language) => `${API}/desk?language=${language}&brief=false`);
  const cache = await caches.open(folder);
  const copied = (await cache.keys()).map(({ url }) => url);
  const files = new Set(loaded.filter((name) => name.startsWith(folder) && !copied.includes(name)));
  await cache.addAll(["/", "/logo", ...about, ...files]);
  for (const name of await caches.keys()) if (name !== folder) await caches.delete(name);
}

// It needs HTTPS and storage, and the chat needs neither.
copy().catch(() => {});
