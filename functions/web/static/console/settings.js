// The desk's name, look and website: one part at a time for a new desk, and from a list afterwards.
import { loadStyles } from "../lib/dialog.js";
import { fill, h, icon } from "../lib/dom.js";
import { keep, recall } from "../lib/stored.js";
import { handoverPart } from "./settings/handover.js";
import { lookPart } from "./settings/look.js";
import { namePart } from "./settings/name.js";
import { load, save, saved } from "./settings/saved.js";
import { contactsPart, questionPart, sourcePart } from "./settings/steps.js";
import { snippetCard, websitePart } from "./settings/website.js";
import { action, heading, toast } from "./ui.js";

await Promise.all(
  ["settings/settings.css", "articles/articles.css"].map((name) => loadStyles(new URL(name, import.meta.url))),
);

/** `draw({ signal, label, done })` gives the part's content, whose last button says `label` and calls `done`. */
const PARTS = {
  name: { title: "Name", note: "What the desk is called, and how it speaks.", draw: namePart },
  look: { title: "Logo and colour", note: "For the chat, the widget, this console and e-mails.", draw: lookPart },
  contacts: { title: "Contacts", note: "Whom members turn to in an emergency, or when the desk cannot answer.", draw: contactsPart },
  source: { title: "Something to answer from", note: "The desk says only what your documents say.", draw: sourcePart },
  question: { title: "Questions", note: "Ask one as a member would, and suggest a few to start with.", draw: questionPart },
  website: { title: "On your website", note: "The chat button for your pages, and who may use it.", draw: websitePart },
};
const STEPS = Object.keys(PARTS);
// A new desk can start without this one.
PARTS.person = { title: "Talking to a person", note: "Who may ask for one, and when you are in.", draw: handoverPart };
const SCREENS_OF_THEIR_OWN = { contacts: "#/contacts", source: "#/sources" };

export default async function show({ element, parts, signal }) {
  await load();
  const guided = parts[0] === "steps";
  const name = guided ? (parts[1] ?? recall("step") ?? STEPS[0]) : parts[0];
  const known = guided ? STEPS.includes(name) : Object.hasOwn(PARTS, name);
  const content = known ? await (guided ? step : part)(name, signal) : guided ? finished() : list();
  fill(element, h(".stack.desk-settings", content));
}

function list() {
  const row = ([name, { title, note }]) =>
    h("li", h("a.row", { href: SCREENS_OF_THEIR_OWN[name] ?? `#/settings/${name}` }, h("strong", title), h(".row-meta", note)));
  return [
    heading("Settings"),
    h("ul.rows", Object.entries(PARTS).map(row)),
    h("a.button.quiet", { href: `#/settings/steps/${STEPS[0]}` }, "Go through them step by step"),
  ];
}

async function part(name, signal) {
  const { title, note, draw } = PARTS[name];
  return [heading(title, { back: "#/settings", note }), await draw({ signal, label: "Save", done: () => toast("Saved.") })];
}

async function step(name, signal) {
  const { title, note, draw } = PARTS[name];
  const place = STEPS.indexOf(name);
  const next = STEPS[place + 1];
  async function leave(address) {
    await save({ first_run: false });
    keep("step", null);
    location.hash = address;
  }
  const done = () => (next ? (location.hash = `#/settings/steps/${next}`) : leave("#/settings/steps/done"));
  keep("step", name);
  const progress = `Step ${place + 1} of ${STEPS.length}`;
  return [
    h(".spread", h("p.muted", place ? progress : `Welcome! ${progress}`), action(".quiet", "Skip the rest", () => leave("#/settings"))),
    h(".step-bar", { "aria-hidden": true }, STEPS.map((_, index) => h(index <= place ? "i.reached" : "i"))),
    heading(title, { note, back: place > 0 && `#/settings/steps/${STEPS[place - 1]}` }),
    await draw({ signal, label: next ? "Next" : "Finish", done }),
  ];
}

const finished = () =>
  h(
    ".stack.finished",
    icon("M5 13l4 4 10-10"),
    h("h1", `${saved.name} is set up`),
    h("p.muted", "You can change any of this under Settings."),
    saved.allowed_origins.length > 0 && snippetCard(),
    h("a.button.primary", { href: "/" }, "Open the chat"),
    h("a.button", { href: "#/staff" }, "Add staff, to hear from members"),
    h("a.button", { href: "#/inbox" }, "Go to the inbox"),
  );
