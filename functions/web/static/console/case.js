// One conversation: what was said, a box to reply in, and what has been done about it.
import { api } from "../lib/api.js";
import { desk } from "../lib/desk.js";
import { loadStyles } from "../lib/dialog.js";
import { button, fill, h } from "../lib/dom.js";
import { alertEntry } from "./alerts.js";
import { composer } from "./composer.js";
import { escalationCard, gist, historyCard } from "./escalation.js";
import { notesCard } from "./notes.js";
import { nameOf, planOf } from "./people.js";
import { transcript } from "./transcript.js";
import { count, every, heading, previous, recount } from "./ui.js";
import { whereFrom } from "./whatsapp.js";

const REFRESH_EVERY = 5000;

await loadStyles(new URL("case.css", import.meta.url));

export default async function show({ element, parts: [id], signal }) {
  const path = `/admin/conversations/${encodeURIComponent(id)}`;
  const read = () =>
    api.get(path).catch((error) => {
      if (error.status !== 404) throw error;
    });
  let [current, { staff }] = await Promise.all([read(), api.get("/admin/staff")]);
  if (!current) return showGone(element);
  let latest = 0;
  let attached;

  async function refresh() {
    const turn = ++latest;
    const fresh = await read();
    if (turn !== latest || signal.aborted) return;
    if (!fresh) return showGone(element);
    current = fresh;
    draw();
    await refreshEvidence();
  }

  async function refreshEvidence() {
    if (!desk.features.evidence && !desk.features.letters) return;
    const listed = JSON.stringify(await api.get(`${path}/attachments`));
    if (listed === attached) return;
    await (await import("./reports.js")).showEvidence(evidence, id);
    attached = listed;
  }

  /** Whether or not a change goes through, a colleague may have made another. */
  async function change(work) {
    try {
      await work();
    } finally {
      await refresh().catch(() => {});
      recount();
    }
  }

  const thread = transcript();
  const reply = composer(id, () => current, change, thread.showLatest);
  const escalation = part(() => escalationCard(() => current, staff, change));
  const summary = part(() => current.summary && h("section.card", h("h2", "Summary"), h("p.typed", current.summary)));
  // On a phone the notes are below the whole conversation, where nobody would look before replying.
  const showNotes = () => notes.element.scrollIntoView();
  const noted = part(() => current.notes.length > 0 && button(".noted", `Read ${count(current.notes.length, "private note")}`, showNotes));
  const history = part(() => historyCard(current));
  const alerts = part(
    () => current.alerts.length > 0 && h("section.card", h("h2", "Alerts"), current.alerts.map(alertEntry)),
  );
  const notes = notesCard(id, change);
  const evidence = h(".part");
  // On a phone it opens at its latest message, so this stands in for the card that has scrolled away.
  const pinned = part(() => button(".pinned", gist(current), () => scrollTo(0, 0)));
  const pin = () => (pinned.element.hidden = escalation.element.getBoundingClientRect().top >= 0);

  function draw() {
    thread.update(current);
    reply.update();
    escalation.update([current.escalations[0], current.urgent_at]);
    notes.update(current.notes);
    summary.update(current.summary);
    pinned.update([current.escalations[0], current.urgent_at, current.notes.length]);
    noted.update(current.notes.length);
    history.update(current.events);
    alerts.update(current.alerts);
  }

  const { member } = current;
  const left = member.guest && current.reply_address && `Unread replies are e-mailed to ${current.reply_address}`;
  const about = [planOf(member), whereFrom(current.whatsapp), desk.languages[current.language], member.name && member.email];
  const top = heading(nameOf(member), { back: previous.address, note: about.filter(Boolean).join(" · ") });
  top.append(pinned.element);
  draw();
  fill(
    element,
    top,
    h(
      ".case",
      h(".case-state.stack", escalation.element, left ? h("p.small", left) : null, summary.element, noted.element),
      h("section.case-thread", { "aria-label": "Conversation" }, thread.element, reply.element),
      h(
        ".case-details.stack",
        notes.element,
        evidence,
        alerts.element,
        history.element,
        h("a.button", { href: `#/conversations?member=${member.id}` }, "All their conversations"),
      ),
    ),
  );
  if (!signal.aborted) thread.showLatest();
  pin();
  addEventListener("scroll", pin, { signal });
  thread.element.scrollTop = thread.element.scrollHeight;
  every(REFRESH_EVERY, refresh, signal);
  refreshEvidence().catch(() => fill(evidence, h("p.callout", "Any photos or letter could not be loaded.")));
}

/** Its words must not stay on the screen, in a dialog either. */
function showGone(element) {
  if (element.querySelector(".gone")) return;
  for (const dialog of document.querySelectorAll("dialog.sheet")) dialog.close();
  fill(
    element,
    heading("Conversation", { back: previous.address }),
    h(
      "p.callout.gone",
      h("span", "This conversation has been deleted. If the member still needed help, ", h("a", { href: "#/inbox" }, "the inbox"), " says who it was."),
    ),
  );
  recount();
}

/** A piece that is drawn again only when its data changes, so that a refresh disturbs nobody's tap or selection. */
function part(draw) {
  const element = h(".part");
  let drawn;
  function update(data) {
    if (drawn === (drawn = JSON.stringify(data))) return;
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(element, draw());
    if (focused) (element.querySelector(`[name="${focused.name}"]`) ?? element.querySelector("h2"))?.focus();
  }
  return { element, update };
}
