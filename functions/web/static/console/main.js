import { api } from "../lib/api.js";
import { desk, loadDesk } from "../lib/desk.js";
import { button, fill, h } from "../lib/dom.js";
import { signIn, signOut } from "../lib/session.js";
import { allowed, markCurrent, navigation } from "./navigation.js";
import { SCREENS } from "./screens.js";
import { failure, me, previous, stale, toasts } from "./ui.js";

const main = h("main", { tabindex: -1 });
let leaving;

async function route() {
  const [path, search] = location.hash.replace(/^#\/?/, "").split("?");
  const [asked, ...parts] = path.split("/");
  const name = allowed().includes(asked) ? asked : "inbox";
  const first = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const element = h(".screen", { "aria-busy": "true" });
  for (const dialog of document.querySelectorAll("dialog.sheet")) dialog.close();
  markCurrent(name);
  fill(main, stale, element);
  scrollTo(0, 0);
  if (!first) main.focus({ preventScroll: true });
  try {
    const { default: show } = await SCREENS[name].load();
    if (signal.aborted) return;
    await show({ element, parts: parts.map(decodeURIComponent), query: new URLSearchParams(search), signal });
    if (previous.returning && !signal.aborted) scrollTo(0, previous.scroll);
  } catch (error) {
    // A browser remembers a module that failed to load, so only a new page can fetch it again.
    fill(element, h("h1", SCREENS[name].label), failure(error, error.status == null ? reload : route));
  }
  element.removeAttribute("aria-busy");
}

const reload = () => location.reload();

async function start() {
  await loadDesk("en");
  // Alerts link by the query, which survives mail programs and redirects where a fragment may not.
  const linked = new URLSearchParams(location.search).get("conversation");
  if (linked) history.replaceState(null, "", `${location.pathname}#/conversations/${encodeURIComponent(linked)}`);
  await signIn();
  Object.assign(me, await api.get("/chat/me"));
  if (!me.role) return fill(document.body, notStaff());
  if (desk.first_run && me.role === "admin" && !location.hash) history.replaceState(null, "", "#/settings/steps");
  fill(document.body, navigation(), main, toasts);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", ({ oldURL }) => {
    const { hash } = new URL(oldURL);
    const fromCase = hash.startsWith("#/conversations/");
    if (!fromCase) Object.assign(previous, { address: hash || "#/inbox", scroll: scrollY });
    previous.returning = fromCase && previous.address === (location.hash || "#/inbox");
    route();
  });
  await route();
}

const notStaff = () =>
  h(
    "main.alone.stack",
    h("h1", "This console is for staff"),
    h("p", `You are signed in as ${me.email ?? me.name ?? "a member"}. An admin can add you to the staff.`),
    h("p", "If you are on it already, sign out, then sign in with a code sent to your staff address."),
    h(".toolbar", h("a.button.primary", { href: "/" }, "Go to the chat"), button("", "Sign out", signOut)),
  );

start().catch((error) => fill(document.body, h("main.alone.stack", h("h1", "Staff console"), failure(error, reload))));
