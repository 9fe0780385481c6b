import { field } from "../../lib/dialog.js";
import { button, h } from "../../lib/dom.js";
import { select } from "../ui.js";
import { saved, settingsForm } from "./saved.js";

export function namePart(step) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([saved.time_zone, own, ...Intl.supportedValuesOf("timeZone")])].sort();
  const zone = select({ name: "time_zone", value: saved.time_zone }, zones.map((each) => [each, each.replaceAll("_", " ")]));
  const clock = (timeZone) => new Date().toLocaleString("en", { timeZone, dateStyle: "short", timeStyle: "short" });
  const useOwn = button(".quiet", `Use this device's: ${own.replaceAll("_", " ")}`, () => {
    zone.value = own;
    useOwn.remove();
  });
  return settingsForm(
    h(
      ".card",
      field("Name of the desk", h("input", { name: "name", value: saved.name, required: true, maxlength: 80, autocomplete: "off" })),
      field("How it should speak", h("textarea", { name: "persona", value: saved.persona, required: true, rows: 4, maxlength: 4000 })),
      h("p.small", "The AI is told this, and the name, before every answer."),
      field("Time zone", zone),
      clock(own) !== clock(saved.time_zone) && useOwn,
    ),
    step,
    (fields) => fields,
  );
}
