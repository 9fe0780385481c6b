// "Try a question": what search finds, and how sure it is.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field, form } from "../../lib/dialog.js";
import { fill, h } from "../../lib/dom.js";
import { articleLink, badge, heading, languageName, select } from "../ui.js";
import { passage } from "./common.js";

export function showTrial({ element }) {
  const findings = h(".stack", { "aria-live": "polite" });
  const regions = Object.entries(desk.regions);
  const options = [
    field("The question before it", h("input", { name: "before", maxlength: 2000 })),
    field("Language", select({ name: "language" }, [["", "Detect it"], ...Object.entries(desk.languages)])),
    desk.features.guests && field("Asked by", select({ name: "audience" }, { members: "A member", guests: "A guest" })),
    regions.length > 0 && field("Region", select({ name: "region" }, [["", "None"], ...regions])),
  ];
  async function submit({ question, before, language, audience, region }) {
    const history = before.trim() ? [before] : [];
    const asked = { question, history, audience, language: language || null, region: region || null };
    fill(findings, shown(await api.post("/admin/search", asked)));
  }
  const question = h("input", { name: "question", required: true, maxlength: 2000, autocomplete: "off" });
  fill(
    element,
    heading("Try a question", {
      back: "#/articles",
      note: "The chat’s own search. It costs no quota and is not recorded.",
    }),
    h(
      ".card",
      form(
        [field("Question", question), h("details", h("summary", "More options"), h(".columns", options))],
        h("button.primary", "Search"),
        submit,
      ),
    ),
    findings,
  );
  question.focus();
}

function shown({ answerable, confidence, language, results }) {
  const percent = Math.round(confidence * 100);
  const bar = h("span");
  bar.style.width = `${percent}%`;
  const verdict = answerable
    ? "Without the AI, members get a quotation from the first article."
    : "Without the AI, members are told that the desk does not know. With it, the AI decides.";
  return [
    h(
      ".card",
      h(
        ".spread",
        h("h2", answerable ? "Search found an answer" : "Search is unsure"),
        badge(`${percent}% sure`, answerable ? "good" : "warn"),
      ),
      h(`.meter${answerable ? "" : ".second"}`, bar),
      h("p.muted", `Read as ${languageName(language)}. ${verdict}`),
    ),
    results.length ? h("ol.rows", results.map(hit)) : h("p.empty", "There are no articles that this reader may see."),
  ];
}

const hit = ({ id, title, language, text }, place) =>
  h(
    "li",
    h(
      "a.row",
      { href: articleLink(id) },
      h(".row-top", h("strong", `${place + 1}. ${title}`), h("span.small", languageName(language))),
      passage(text, language),
    ),
  );
