import { api } from "../lib/api.js";
import { desk, loadDesk } from "../lib/desk.js";
import { button, fill, h } from "../lib/dom.js";
import { framed, onHost, tellHost } from "../lib/host.js";
import { owner, session, signIn } from "../lib/session.js";
import { keep, recall } from "../lib/stored.js";
import { composer, focusComposer, tools, tray } from "./composer.js";
import { begin, ensureConversation } from "./conversation.js";
import { banner, header } from "./header.js";
import { openArticle, sourceList } from "./message.js";
import { send } from "./sending.js";
import { emit, load, menuItems, on, refreshMember, state, toasts } from "./state.js";
import { thread } from "./thread.js";
import { expectsStaff } from "./updates.js";

const linked = new URLSearchParams(location.search);
const linkedLanguage = linked.get("language");

async function start() {
  document.title = desk.name;
  // The address will soon name a conversation instead.
  if (linkedLanguage && !framed) keep("language", desk.language);
  const { evidence, letters, map, search } = desk.features;
  const civic =
    (evidence || letters || map || search || Object.keys(desk.regions)[0]) && import("../civic/chat.js");
  await signIn({ guests: true });
  const earlier = recall(`guest.${owner()}`);
  if (earlier) await (await import("./guest.js")).bringAlong(earlier);
  if (framed && linked.get("open") === "false") await (await import("./unread.js")).untilOpened();

  fill(document.body, h(framed ? "main.framed" : "main", header, banner, thread, toasts, composer));
  emit("language");
  addEventListener("helpdesk:language", () => emit("language"));
  refreshMember();
  // They may be back from upgrading, or it may be a new day.
  document.addEventListener("visibilitychange", () => document.hidden || refreshMember());
  const opening = begin();
  if (civic) extend(civic).catch(console.warn);
  await opening;
  focusComposer();

  if (framed) {
    onHost("shown", focusComposer);
    onHost("ask", send);
    on("hidden", () => import("./unread.js").catch(() => {}));
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !document.querySelector("dialog")) tellHost("close");
    });
  }
  tellHost("ready");
  loadWhenNeeded();
}

/** The widget holds back until there is something to show. */
async function loadWhenNeeded() {
  const handover = () => load(() => import("./handover.js"));
  const check = () => expectsStaff(state.conversation) && handover();
  on("changed", check);
  check();
  if (!framed) {
    load(() => import("./offline.js"));
    load(() => import("./list.js")).then((list) => list.dockWhenWide());
  }
  if (!session.token) return;
  const { answers = [] } = await api.get("/chat/answers").catch(() => ({}));
  if (answers.length || !framed) (await load(() => import("./news.js"))).showNews(answers);
}

async function extend(loading) {
  (await loading).default(extension);
  const { conversation } = state;
  if (conversation.id && !conversation.loading) emit("opened", conversation);
}

/** What the optional features may use. */
const extension = {
  get conversationId() {
    return state.conversation.id;
  },
  addMenuItem: (item) => menuItems.push(item),
  ensureConversation,
  load,
  on,
  openArticle,
  send,
  sourceList,
  tools,
  tray,
};

loadDesk(recall("language") ?? linkedLanguage, framed).then(start, () => {
  // With no wording to be had, English will have to do.
  const again = button(".primary", "Try again", () => location.reload());
  fill(document.body, h("main.splash.stack", h("p", "The help desk could not be reached."), again));
  if (framed) again.after(button("", "Close", () => tellHost("close")));
});
