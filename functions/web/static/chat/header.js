import { contactList } from "../lib/contacts.js";
import { desk, say } from "../lib/desk.js";
import { CROSS, fill, h, iconButton } from "../lib/dom.js";
import { framed, tellHost } from "../lib/host.js";
import { load, on, openHelp, state } from "./state.js";

const LIST = "M4 7h16M4 12h16M4 17h10";
const MORE = "M12 5v1M12 11.5v1M12 18v1";
const HEADSET = "M5 13v-1a7 7 0 0 1 14 0v1M4 13h3v5H4zM17 13h3v5h-3zM19 18c0 2-2 3-6 3";

export const header = h("header");
export const banner = h(".banner", { role: "status" });
const subtitle = h("p.small");

function draw() {
  fill(
    header,
    iconButton(LIST, say("conversations"), async () => (await load(() => import("./list.js"))).openList()),
    h(".titles", h("h1", desk.name), subtitle),
    iconButton(HEADSET, say("talk_to_person"), openHelp),
    iconButton(MORE, say("menu"), async () => (await load(() => import("./menu.js"))).openMenu()),
    framed && iconButton(CROSS, say("close_widget"), () => tellHost("close")),
  );
  drawSubtitle();
  drawBanner();
}

function drawSubtitle() {
  const { with_staff, title } = state.conversation;
  subtitle.textContent = with_staff ? say("with_staff") : (title ?? say("assistant"));
}

function drawBanner() {
  const emergency = desk.contacts.filter((contact) => contact.emergency);
  fill(banner, !navigator.onLine && [h("p", h("b", say("offline"))), contactList(emergency)]);
}

on("help", async () => (await load(() => import("./help.js"))).openHelp());
on("language", draw);
on("changed", drawSubtitle);
addEventListener("online", drawBanner);
addEventListener("offline", drawBanner);
