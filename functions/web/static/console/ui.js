// What every screen of the console is made of.
import { desk, formatDate } from "../lib/desk.js";
import { openForm } from "../lib/dialog.js";
import { button, fill, h, icon } from "../lib/dom.js";

const TOAST_LIFE = 5000;
const TYPING_PAUSE = 250;

/** The reply of `GET /chat/me`. */
export const me = {};

/** The list that was open last, with its filters, and how far down it was, for a Back button to return to. */
export const previous = { address: "#/inbox", scroll: 0, returning: false };

export const toasts = h(".toasts", { role: "status" });

export function toast(text, kind = "") {
  const note = h(`p.toast${kind}`, text);
  fill(toasts, note);
  setTimeout(() => note.remove(), TOAST_LIFE);
}

/** A button whose work runs once at a time. A failure is shown in a toast. */
export function action(kind, label, work) {
  const element = button(kind, label, async () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = true;
    try {
      await work();
    } catch (error) {
      toast(error.message, ".bad");
    }
    element.ariaDisabled = null;
  });
  return element;
}

/** Ask before something that cannot be undone. */
export const confirmFirst = (title, text, label, submit) =>
  openForm(title, h("p", text), { label, kind: ".danger", submit });

/** A screen's title. `back` is an address, and `actions` are buttons. */
export const heading = (title, { back, note, actions } = {}) =>
  h(
    "header.heading",
    back && h("a.button.round", { href: back, "aria-label": "Back" }, icon("M15 5l-7 7 7 7")),
    h(".heading-text", h("h1", title), note && h("p.muted", note)),
    actions && h(".toolbar", actions),
  );

export const failure = (error, retry) =>
  h(
    ".callout.bad",
    { role: "alert" },
    h("p", error.status == null ? "This could not be loaded. Check your connection." : error.message),
    error.status !== 404 && button("", "Try again", retry),
  );

/** `tone` is "good", "bad", "warn" or "plain". */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** One choice of a few, from `{value: label}`. */
export function chips(label, options, chosen, onchange) {
  const buttons = Object.entries(options).map(([value, text]) => {
    const chip = button(".chip", text, () => {
      for (const each of buttons) each.ariaPressed = each === chip;
      onchange(value);
    });
    chip.ariaPressed = value === chosen;
    return chip;
  });
  return h(".chips", { role: "group", "aria-label": label }, buttons);
}

export const check = (label, properties) => h("label.check", h("input", { type: "checkbox", ...properties }), label);

/** A `<select>` of `{value: label}`, or of `[value, label]` pairs. */
export const select = (properties, options) =>
  h(
    "select",
    properties,
    (Array.isArray(options) ? options : Object.entries(options)).map(([value, text]) => h("option", { value }, text)),
  );

export function searchBox(label, value, onsearch) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && onsearch(target.value.trim()), TYPING_PAUSE);
  };
  return h("input.search", { type: "search", "aria-label": label, placeholder: label, maxlength: 200, value, oninput });
}

/** Keep a filter in the address, so that Back and a reload return to it. */
export function remember(query, name, value) {
  if (value) query.set(name, value);
  else query.delete(name);
  history.replaceState(null, "", location.hash.split("?")[0] + (query.size ? `?${query}` : "") || location.pathname);
}

/** A filter's value in the address, or `usual` when that is none of the options. */
export const chosenOf = (query, name, options, usual) =>
  Object.hasOwn(options, query.get(name)) ? query.get(name) : usual;

export const articleLink = (id) => `#/articles/edit/${encodeURIComponent(id)}`;

export const languageName = (code) => desk.languages[code] ?? code;

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/** The lines of a text box that are not empty. */
export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** Without capitals or diacritics, so that "thian" finds "ṭhian". */
export const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** The desk's date, as in 2027-01-31. */
export const today = () => new Date().toLocaleDateString("sv", { timeZone: desk.time_zone });

export const fullTime = (moment) => formatDate(moment, { dateStyle: "medium", timeStyle: "short" });

/** The time alone for today, and with the date for any other day. */
export function when(moment) {
  const today = new Date(moment).toDateString() === new Date().toDateString();
  const text = today ? formatDate(moment, { timeStyle: "short" }) : fullTime(moment);
  return h("time", { datetime: moment, title: fullTime(moment) }, text);
}

export function ago(moment) {
  const minutes = Math.floor((Date.now() - new Date(moment)) / 60_000);
  let text = formatDate(moment);
  if (minutes < 1) text = "just now";
  else if (minutes < 60) text = `${minutes} min ago`;
  else if (minutes < 2 * 24 * 60) text = `${Math.floor(minutes / 60)} h ago`;
  else if (minutes < 14 * 24 * 60) text = `${Math.floor(minutes / 24 / 60)} days ago`;
  return h("time", { datetime: moment, title: fullTime(moment) }, text);
}

/** Says when what is on the screen is no longer being kept up to date. */
export const stale = h(".stale", { role: "alert" });
/** For each piece of repeated work that is failing, when it last succeeded. */
const failing = new Map();

function drawStale() {
  const since = Math.min(...failing.values());
  const text = failing.size
    ? `Cannot refresh. What you see is from ${formatDate(since, { timeStyle: "short" })}, and newer messages may be missing. Trying again.`
    : "";
  if (text !== stale.textContent) fill(stale, text && h("p.callout.bad", text));
}

/** Take everything off the screen, and start again with what this user may still see. */
export function startAgain() {
  fill(document.body);
  location.reload();
}

/** Repeat some work while the page is in view, and when it comes back into view or online. */
export function every(milliseconds, work, signal, { whileHidden = false } = {}) {
  if (signal?.aborted) return;
  let busy = false;
  let succeeded = Date.now();
  async function run() {
    if (busy || (document.hidden && !whileHidden)) return;
    busy = true;
    try {
      await work();
      succeeded = Date.now();
      failing.delete(run);
    } catch (error) {
      if (error.status === 403) startAgain();
      else if (!signal?.aborted) failing.set(run, succeeded);
    }
    drawStale();
    busy = false;
  }
  const timer = setInterval(run, milliseconds);
  document.addEventListener("visibilitychange", run, { signal });
  addEventListener("online", run, { signal });
  signal?.addEventListener("abort", () => {
    clearInterval(timer);
    failing.delete(run);
    drawStale();
  });
}

/** Bring the numbers in the navigation up to date. */
export const recount = () => dispatchEvent(new Event("helpdesk:recount"));
