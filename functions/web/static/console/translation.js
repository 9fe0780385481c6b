import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action } from "./ui.js";

// The desk takes a language that it does not know for its first, so the script counts too.
const OTHER_SCRIPT = /(?!\p{Script=Latin})\p{Letter}/u;

/** A button that gives way to the message in English, or nothing if it is in English. */
export function translation({ id, content, language }) {
  if (language === "en" && !OTHER_SCRIPT.test(content)) return null;
  async function translate() {
    const { translation, unconfirmed } = await api.post(`/admin/messages/${id}/translation`);
    fill(
      element,
      h("p.small", "Machine translation"),
      h("p.typed", translation),
      unconfirmed.length > 0 && h("p.small.problem", `Not found in the original: ${unconfirmed.join(", ")}`),
    );
  }
  const element = h(".translation", { "aria-live": "polite" }, action(".quiet", "Translate", translate));
  return element;
}
