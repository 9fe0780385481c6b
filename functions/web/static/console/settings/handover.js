// Who may ask for a person, and the office hours.
import { field } from "../../lib/dialog.js";
import { button, h } from "../../lib/dom.js";
import { select } from "../ui.js";
import { saved, settingsForm } from "./saved.js";

const WHO = { everybody: "Everybody, visitors too", members: "All members", paid: "Paid members" };
const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"].map((day) => [day.slice(0, 3), day]);

function hoursRow(text) {
  const [[first, last = first], [opens, closes]] = text.split(" ").map((part) => part.split("-"));
  const row = h(
    ".hours",
    field("From", select({ value: first }, DAYS)),
    field("To", select({ value: last }, DAYS)),
    field("Opens", h("input", { type: "time", value: opens, required: true })),
    field("Closes", h("input", { type: "time", value: closes, required: true })),
    button(".quiet", "Remove", () => row.remove()),
  );
  return row;
}

function hoursOf(row) {
  const [first, last, opens, closes] = [...row.querySelectorAll("select, input")].map(({ value }) => value);
  return `${first === last ? first : `${first}-${last}`} ${opens}-${closes}`;
}

export function handoverPart(step) {
  const rows = h(".stack", saved.office_hours.map(hoursRow));
  const add = () => rows.append(hoursRow(rows.firstChild ? "Sat 10:00-13:00" : "Mon-Fri 09:00-17:00"));
  return settingsForm(
    [
      h(
        ".card",
        field("Who may ask for a person", select({ name: "open_to", value: saved.open_to }, WHO)),
        h("p.small", "An urgent message reaches you whoever sends it."),
      ),
      h(
        ".card",
        h("h2", "Office hours"),
        h("p.small", `Whoever asks outside these is told when you are back. The time zone is ${saved.time_zone}.`),
        rows,
        button("", "Add hours", add),
      ),
    ],
    step,
    ({ open_to }) => ({ open_to, office_hours: [...rows.children].map(hoursOf) }),
  );
}
