// A side bar on a wide screen. On a phone it is a bar of the first few screens, and a sheet of all of them.
import { api } from "../lib/api.js";
import { desk } from "../lib/desk.js";
import { openDialog } from "../lib/dialog.js";
import { button, h, icon } from "../lib/dom.js";
import { signOut } from "../lib/session.js";
import { SCREENS } from "./screens.js";
import { every, me, startAgain } from "./ui.js";

const COUNT_EVERY = 30_000;
const IN_BAR = 3;

let counts, current;

export const allowed = () =>
  Object.keys(SCREENS).filter((name) => {
    const { volunteers, when } = SCREENS[name];
    return (volunteers || me.role === "admin") && (when?.() ?? true);
  });

export function navigation() {
  // The count in the title is of most use when the tab is behind another.
  every(COUNT_EVERY, recount, undefined, { whileHidden: true });
  addEventListener("helpdesk:recount", () => recount().catch(() => {}));
  recount().catch(() => {});
  const more = h("button.place.more", { type: "button", onclick: openMenu }, icon("M4 7h16M4 12h16M4 17h16"), "More");
  return h(
    "nav.navigation",
    { "aria-label": "Console" },
    h(".brand", h("img", { src: "/logo", alt: "", width: 32, height: 32 }), h("strong", desk.name)),
    allowed().map((name, index) => link(name, index < IN_BAR ? "" : ".wide-only")),
    more,
    account(),
  );
}

export function markCurrent(name) {
  current = name;
  redraw();
}

function openMenu() {
  const menu = h("nav.menu", { "aria-label": "All screens", onclick: () => dialog.close() });
  menu.append(...allowed().map((name) => link(name)));
  const dialog = openDialog(desk.name, menu, account());
  redraw();
}

const link = (name, kind = "") =>
  h(
    `a.place${kind}`,
    { href: `#/${name}`, "data-screen": name },
    icon(SCREENS[name].icon),
    SCREENS[name].label,
    h("span.count", { hidden: true }),
  );

const account = () =>
  h(
    ".account",
    h("p", h("strong", me.name ?? me.email), h("span.small", me.role === "admin" ? "Admin" : "Volunteer")),
    h(".toolbar", h("a.button.quiet", { href: "/" }, "Chat"), button(".quiet", "Sign out", signOut)),
  );

async function recount() {
  counts = await api.get("/admin/inbox");
  if (me.role === "admin" && counts.role !== "admin") startAgain();
  redraw();
}

function redraw() {
  const waiting = (name) => (counts && SCREENS[name].count?.(counts)) || 0;
  for (const place of document.querySelectorAll("a.place")) {
    const name = place.dataset.screen;
    place.ariaCurrent = name === current ? "page" : null;
    Object.assign(place.querySelector(".count"), {
      textContent: waiting(name) > 99 ? "99+" : waiting(name),
      hidden: !waiting(name),
    });
  }
  document.querySelector(".more")?.classList.toggle("here", allowed().indexOf(current) >= IN_BAR);
  const title = `${SCREENS[current]?.label ?? "Staff console"} · ${desk.name}`;
  document.title = waiting("inbox") ? `(${waiting("inbox")}) ${title}` : title;
}
