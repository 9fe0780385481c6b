import { api } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { field, openDialog, openForm } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";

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
      submit: (fields) => api.put("/chat/region", { region: fields.region || null }),
    });
  } catch (error) {
    openDialog(title, h("p.problem", error.message));
  }
}
