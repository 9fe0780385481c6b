import { api } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { field, openDialog, openForm } from "../lib/dialog.js";
import { button, h } from "../lib/dom.js";
import { session } from "../lib/session.js";

let reminded;

/** Without a region, an answer may rest on any region's rule. Say so once, under the first such answer. */
export async function remind(chat, answer) {
  if (reminded) return;
  reminded = true;
  const own = await api.get("/chat/region").catch(() => null);
  if (!own?.changeable || own.region) return;
  const reminder = button(".quiet.region-reminder", say("region.choose"), () => chooseRegion(chat));
  answer.querySelector(".bubble").append(reminder);
}

export default async function chooseRegion(chat) {
  const title = say("region.title");
  try {
    if (!session.token) await chat.ensureConversation(); // That is how a guest gets a token.
    const { region, changeable } = await api.get("/chat/region");
    if (!changeable) {
      return openDialog(title, h("p", desk.regions[region] ?? say("region.none")), h("p.small", say("region.fixed")));
    }
    const options = Object.entries({ "": say("region.none"), ...desk.regions });
    const choice = h(
      "select",
      { name: "region", value: region ?? "" },
      options.map(([value, name]) => h("option", { value }, name)),
    );
    openForm(title, [h("p", say("region.explain")), field(say("region.choose"), choice)], {
      label: say("region.save"),
      async submit(fields) {
        await api.put("/chat/region", { region: fields.region || null });
        document.querySelector(".region-reminder")?.remove();
      },
    });
  } catch (error) {
    openDialog(title, h("p.problem", error.message));
  }
}
