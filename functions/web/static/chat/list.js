// Earlier conversations: a column beside the chat on a wide screen, a drawer on a narrow one.
import { api } from "../lib/api.js";
import { desk, formatDate, say } from "../lib/desk.js";
import { CROSS, button, fill, h, icon, iconButton } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { focusComposer } from "./composer.js";
import { openConversation } from "./conversation.js";
import "./more.js";
import { conversationRow, daysAgo } from "./row.js";
import { emit, on, state, typing } from "./state.js";

export const PLUS = "M12 5v14M5 12h14";

const wide = matchMedia("(min-width: 900px)");
const heading = h("h2");
const head = h(".sheet-head", heading);
const rows = h(".rows");
const foot = h("p.small.account");
const list = h("nav.list", head, rows, foot);
const drawer = h("dialog.drawer", {
  onclick: ({ target }) => target === drawer && drawer.close(),
  onclose: () => drawer.remove(),
});
let page, failure;

export function openList() {
  fill(
    head,
    heading,
    iconButton(CROSS, say("close"), () => drawer.close()),
  );
  draw();
  document.body.appendChild(fill(drawer, list)).showModal();
  refresh();
}

export function dockWhenWide() {
  wide.onchange = dockWhenWide;
  // The member may have opened it while the page was still loading.
  if (drawer.open && !wide.matches) return;
  drawer.close();
  fill(head, heading);
  if (wide.matches) document.body.prepend(list);
  else list.remove();
  draw();
  refresh();
}

async function refresh(offset = 0) {
  try {
    const next = session.token ? await api.get("/chat/conversations", { offset }) : { conversations: [] };
    // One that was started but never written in has nothing to show.
    const all = [
      ...(offset ? page.conversations : []),
      ...next.conversations.filter(({ preview }) => preview),
    ];
    page = { ...next, conversations: [...new Map(all.map((each) => [each.id, each])).values()] };
    failure = null;
    state.listed = page.conversations;
    emit("listed");
  } catch (error) {
    failure = error;
  }
  draw();
}

function group({ updated_at }) {
  const days = daysAgo(updated_at);
  if (days < 1) return say("today");
  return days <= 7 ? say("list.last_week") : formatDate(updated_at, { month: "long", year: "numeric" });
}

function draw() {
  const close = () => drawer.close();
  const begin = () => (close(), openConversation().then(focusComposer));
  for (const element of [list, drawer]) element.setAttribute("aria-label", say("conversations"));
  heading.textContent = say("conversations");
  const focused = [...rows.children].indexOf(document.activeElement);
  fill(
    rows,
    button(".primary", [icon(PLUS), say("list.new")], begin),
    page?.conversations.map((conversation, index, all) => [
      (!index || group(conversation) !== group(all[index - 1])) && h("h3.small", group(conversation)),
      conversationRow(conversation, close),
    ]),
    page?.conversations.length === 0 && h("p.small.empty", say("list.empty")),
    page?.next_offset && button(".quiet", say("list.older"), () => refresh(page.next_offset)),
    failure &&
      h(
        ".note",
        h("p", failure.message),
        button("", say("try_again"), () => refresh()),
      ),
    !page && !failure && typing("loading"),
  );
  rows.children[focused]?.focus();
  drawAccount();
}

function drawAccount() {
  const { me } = state;
  if (!me) return fill(foot);
  const plan = say(me.guest ? "list.guest" : me.paid ? "list.paid" : "list.free");
  const facts = [plan, desk.features.points && say("list.points", me)].filter(Boolean);
  fill(foot, h("b", me.name ?? me.email), facts.join(" · "));
}

on("language", draw);
on("changed", drawAccount);
on("sent", () => list.isConnected && refresh());
on("opened", (opened) => {
  const listed = page?.conversations.find(({ id }) => id === opened?.id);
  if (listed) listed.unread = false;
  draw();
  // The first screen offers the latest conversation.
  if (!opened) refresh();
});
