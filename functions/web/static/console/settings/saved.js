// The settings as the server last gave them.
import { api, request } from "../../lib/api.js";
import { loadDesk } from "../../lib/desk.js";
import { form } from "../../lib/dialog.js";
import { h } from "../../lib/dom.js";
import { recount } from "../ui.js";

const PATH = "/admin/settings";
const LABELS = {
  name: "The name",
  persona: "How it speaks",
  time_zone: "The time zone",
  colour: "The colour",
  logo: "The logo",
  starters: "The suggested questions",
  guests: "Who may ask",
  open_to: "Who may ask for a person",
  office_hours: "The office hours",
  allowed_origins: "Your websites",
};
const theme = new CSSStyleSheet();
document.adoptedStyleSheets = [theme];

export const saved = {};

export const load = async () => Object.assign(saved, await api.get(PATH));

export const shadesOf = (colour) => api.get(`${PATH}/shades`, { colour });

/** The browser would keep showing the picture that it has for an address. */
export const logoAddress = () => `/logo?${saved.logo ?? saved.colour.slice(1)}`;

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Save those of `values` that differ from `seen`, which is what the admin was shown. */
export async function save(values, seen = saved) {
  const changed = Object.entries(values).filter(([name, value]) => !same(value, seen[name]));
  if (!changed.length) return;
  const was = Object.fromEntries(changed.map(([name]) => [name, seen[name]]));
  await adopt(api.patch(PATH, { set: Object.fromEntries(changed), was }), was);
}

export async function saveLogo(picture) {
  const body = new FormData();
  body.append("file", picture, "logo.png");
  const sent = request("POST", `${PATH}/logo`, { body, query: { was: saved.logo } });
  await adopt(sent.then((response) => response.json()), { logo: saved.logo });
}

async function adopt(reply, was) {
  try {
    Object.assign(saved, await reply);
  } catch (error) {
    if (error.status !== 409) throw error;
    await load();
    const theirs = Object.keys(was).filter((name) => !same(was[name], saved[name]));
    error.message = [error.message, ...theirs.map(standing), "Save again to replace it with yours."].join(" ");
    error.theirs = Object.fromEntries(theirs.map((name) => [name, saved[name]]));
    throw error;
  }
  const [{ css }] = await Promise.all([shadesOf(saved.colour), loadDesk("en")]);
  theme.replaceSync(css);
  document.querySelector("link[rel=icon]").href = document.querySelector(".brand img").src = logoAddress();
  document.querySelector(".brand strong").textContent = saved.name;
  recount();
}

function standing(name) {
  if (["logo", "guests"].includes(name)) return `${LABELS[name]} has changed.`;
  const value = name === "starters" ? Object.values(saved.starters) : [saved[name]];
  return `${LABELS[name]}: now “${value.flat().join(", ")}”.`;
}

/** A form that saves `read(fields)`. A field left as it was shown is never sent, so it undoes nobody's change. */
export function settingsForm(content, { label, done }, read) {
  const shown = { ...saved };
  const known = { ...saved };
  const element = form(content, h("button.primary", label), async (fields) => {
    const values = read(fields);
    const touched = Object.entries(values).filter(([name, value]) => !same(value, shown[name]));
    try {
      await save(Object.fromEntries(touched), known);
    } catch (error) {
      Object.assign(known, error.theirs);
      throw error;
    }
    for (const [name, value] of touched) [shown[name], known[name]] = [value, saved[name]];
    await done();
  });
  // The button stays in view, while the place for an error may not.
  const problem = element.querySelector(":scope > .problem");
  new MutationObserver(() => problem.textContent && problem.scrollIntoView({ block: "center" })).observe(problem, { childList: true });
  return element;
}
