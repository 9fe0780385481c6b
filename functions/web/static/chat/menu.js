import { api } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { NEW_TAB, button, h, icon } from "../lib/dom.js";
import { framed } from "../lib/host.js";
import { keepDraft, session, signOut, switchTo } from "../lib/session.js";
import { focusComposer } from "./composer.js";
import { openConversation } from "./conversation.js";
import { exportConversation } from "./export.js";
import { PLUS } from "./list.js";
import { openDialog, openForm } from "./more.js";
import * as outbox from "./outbox.js";
import { titleOf } from "./row.js";
import { load, menuItems, state, toast } from "./state.js";
import { languageSwitch } from "./thread.js";
import { expectsStaff } from "./updates.js";

const BUBBLE = "M4 20l1.5-4.5A8 8 0 1 1 8.5 18.5z";
const DOWN = "M12 4v11M7 11l5 5 5-5M5 20h14";
const BIN = "M5 7h14M10 4h4M7 7l1 13h8l1-13";
const DOOR = "M10 4H5v16h5M15 8l4 4-4 4M19 12H9";
const TRAY = "M4 13l2-8h12l2 8v6H4zM4 13h5l1 2h4l1-2h5";

export function openMenu() {
  const item = (path, label, action) =>
    button(".item", [icon(path), label], () => {
      dialog.close();
      action();
    });
  const link = (path, label, href) => h("a.button.item", { href, ...NEW_TAB }, icon(path), label);
  const begun = state.conversation.messages.length > 0;
  const { demo, email, supabase } = desk.sign_in;
  const languages = languageSwitch();
  const dialog = openDialog(
    say("menu"),
    languages,
    h(
      ".items",
      begun && item(PLUS, say("list.new"), () => openConversation().then(focusComposer)),
      menuItems
        .filter(({ when }) => when?.() ?? true)
        .map((each) => item(each.icon, each.label(), each.onclick)),
      desk.whatsapp && session.kind !== "guest" && item(BUBBLE, say("whatsapp.title"), askOnWhatsApp),
      begun && item(DOWN, say("menu.export"), () => exportConversation(state.conversation)),
      begun && item(BIN, say("menu.delete"), askToDelete),
      state.me?.role && link(TRAY, say("menu.console"), "/admin"),
      session.kind === "guest" &&
        // Where Supabase is the way in, signing in to the widget is the host page's business.
        (email || (!framed && (demo || supabase))) &&
        item(DOOR, say("sign_in.sign_in"), signInAsMember),
      ["own", "email", "demo"].includes(session.kind) && item(DOOR, say("menu.sign_out"), signOut),
      session.kind === "own" && item(DOOR, say("sign_in.everywhere"), signOutEverywhere),
    ),
  );
  if (languages) languages.addEventListener("click", () => dialog.close());
}

async function askOnWhatsApp() {
  await (await load(() => import("./whatsapp.js"))).openWhatsApp().catch((error) => toast(error.message));
}

function askToDelete() {
  const { conversation } = state;
  const warning = [
    h("p", say("menu.delete_warning", { title: titleOf(conversation) })),
    expectsStaff(conversation) && h("p", say("menu.delete_leaves_trace")),
  ];
  openForm(say("menu.delete"), warning, {
    label: say("menu.delete_now"),
    kind: ".danger",
    async submit() {
      await api.delete(`/chat/conversations/${conversation.id}`).catch((error) => {
        if (error.status !== 404) throw error;
      });
      for (const kind of ["", "letter ", "report "]) keepDraft(kind + conversation.id, "");
      outbox.of(conversation.id).forEach(outbox.drop);
      await openConversation(null, "replaceState");
      toast(say("menu.deleted"));
    },
  });
}

async function signOutEverywhere() {
  await api.post("/auth/sign-out", { everywhere: true }).then(signOut, (error) => toast(error.message));
}

async function signInAsMember() {
  const member = await (await load(() => import("../lib/sign-in.js"))).askToSignIn({ optional: true });
  if (member) switchTo(member);
}
