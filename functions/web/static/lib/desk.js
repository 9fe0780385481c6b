export const API = "/functions/v1";

/** The reply of `GET /desk`, once `loadDesk` has run. */
export const desk = {};

/** A signal that ends a request, since one over a bad connection may otherwise never end. */
export function timeLimit(seconds = 20) {
  const limit = new AbortController();
  setTimeout(() => limit.abort(), seconds * 1000);
  return limit.signal;
}

/** `message` is fit to show. `status` is 0 when the desk could not be reached. */
export class ApiError extends Error {
  constructor(status, body) {
    super(body?.error?.message ?? say(status ? "failed" : "unreachable"));
    Object.assign(this, { status, code: body?.error?.code, body });
  }
}

export function unreachable() {
  throw new ApiError(0);
}

export async function loadDesk(language, brief = false) {
  const query = new URLSearchParams({ language: language ?? "", brief });
  const response = await fetch(`${API}/desk?${query}`, { signal: timeLimit() });
  if (!response.ok) throw new Error(response.statusText);
  Object.assign(desk, await response.json(), { brief });
  Object.assign(document.documentElement, { lang: desk.language, dir: desk.direction });
}

/** The widget starts with the table `app` alone. */
export const loadAllWording = () => desk.brief && loadDesk(desk.language);

/** `say("send")` reads the wording table `app`, and `say("photos.add")` the table `app_photos`. */
export function say(key, values = {}) {
  const [name, table] = key.split(".").reverse();
  const text = desk.wording[table ? `app_${table}` : "app"][name];
  return text.replace(/\{(\w+)\}/g, (_, field) => values[field]);
}

export function formatDate(moment, options = { dateStyle: "medium" }) {
  const regional = navigator.languages.filter((tag) => tag.startsWith(`${desk.language}-`));
  // Browsers know no Mizo dates.
  return new Date(moment).toLocaleString([...regional, desk.language, "en-IN"], options);
}

export const formatTime = (moment) => formatDate(moment, { timeStyle: "short" });
