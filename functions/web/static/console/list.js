import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action, failure, previous } from "./ui.js";

const PAGE = 30;
const LONGEST_PAGE = 200;

/** How many rows each list last showed, so that Back can show them again. */
const lengths = new Map();

/**
 * A list that `GET path` fills a page at a time, from a reply of `{[key]: [...], next_offset}`.
 * `filter()` gives the query, `row(item)` an item's content, and `empty` (or `empty()`) what to show without any.
 * Call `reload()` to start it and when the filter changes, and `refresh()` to update what is shown.
 */
export function pagedList({ path, key, filter = () => ({}), row, empty, loaded }) {
  const rows = h("ul.rows");
  const foot = h(".list-foot");
  let items = [];
  let next = null;
  let latest = 0;

  const name = () => path + JSON.stringify(filter());

  async function read(offset, limit) {
    const page = await api.get(path, { ...filter(), limit: Math.min(limit, LONGEST_PAGE), offset });
    if (limit <= LONGEST_PAGE || page.next_offset == null) return page;
    const rest = await read(page.next_offset, limit - LONGEST_PAGE);
    return { ...rest, [key]: [...page[key], ...rest[key]] };
  }

  async function load(offset, limit) {
    const turn = ++latest;
    const page = await read(offset, limit);
    if (turn !== latest) return;
    loaded?.(page);
    // Rows move down as new ones arrive, so a page may repeat the end of the one before.
    const kept = offset ? items : [];
    const fresh = page[key].filter(({ id }) => id == null || !kept.some((item) => item.id === id));
    const drawn = fresh.map((item) => h("li", row(item)));
    const before = JSON.stringify(items) + rows.textContent;
    items = [...kept, ...fresh];
    lengths.set(name(), items.length);
    next = page.next_offset;
    if (offset) rows.append(...drawn);
    else if (JSON.stringify(items) + h("ul", drawn).textContent !== before) {
      const focused = [...rows.children].findIndex((each) => each.contains(document.activeElement));
      fill(rows, drawn);
      drawn[Math.min(focused, drawn.length - 1)]?.querySelector("a, button")?.focus({ preventScroll: true });
    }
    rows.hidden = !items.length;
    const nothing = typeof empty === "function" ? empty() : empty;
    if (next == null) fill(foot, !items.length && nothing && h("p.empty", nothing));
    else if (!foot.contains(more)) fill(foot, more);
    if (offset) drawn[0]?.querySelector("a, button")?.focus({ preventScroll: true });
  }

  const more = action("", "Show more", () => load(next, PAGE));

  async function reload() {
    try {
      await load(0, Math.max(PAGE, (previous.returning && !latest && lengths.get(name())) || 0));
    } catch (error) {
      items = [];
      fill(rows).hidden = true;
      fill(foot, failure(error, reload));
    }
  }

  const refresh = () => load(0, Math.max(items.length, PAGE));
  rows.hidden = true;
  return { element: h(".list", rows, foot), reload, refresh };
}
