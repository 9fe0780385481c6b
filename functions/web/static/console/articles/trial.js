// "Try a question": the reply that a member would get, and what search found for it.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field, form } from "../../lib/dialog.js";
import { button, fill, h, prose } from "../../lib/dom.js";
import { articleLink, badge, check, heading, languageName, select } from "../ui.js";
import { passage } from "./common.js";

export function showTrial({ element }) {
  const findings = h(".stack", { "aria-live": "polite" });
  const regions = Object.entries(desk.regions);
  const options = [
    field("The question before it", h("input", { name: "before", maxlength: 2000 })),
    field("Language", select({ name: "language" }, [["", "Detect it"], ...Object.entries(desk.languages)])),
    desk.features.guests && field("Asked by", select({ name: "audience" }, { members: "A member", guests: "A guest" })),
    regions.length > 0 && field("Region", select({ name: "region" }, [["", "None"], ...regions])),
    check("Without the AI, as when it is down", { name: "quoted" }),
  ];
  async function submit({ question, before, language, audience, region, quoted }) {
    const found = await api.post("/admin/search", {
      question,
      audience,
      history: before.trim() ? [before] : [],
      language: language || null,
      region: region || null,
      reply: quoted ? "quoted" : "written",
    });
    fill(findings, replyCard(found.reply, found.language), searchCard(found));
  }
  const question = h("input", { name: "question", required: true, maxlength: 2000, autocomplete: "off" });
  fill(
    element,
    heading("Try a question", {
      back: "#/articles",
      note: "See what a member would get. It costs no quota, alerts nobody and is not recorded.",
    }),
    h(
      ".card",
      form(
        [field("Question", question), h("details", h("summary", "More options"), h(".columns", options))],
        h("button.primary", "Ask"),
        submit,
      ),
    ),
    findings,
  );
  question.focus();
}

function outcome({ urgent, answered, approved, quoted, choices }) {
  if (urgent) return badge("Urgent", "bad");
  if (answered) return badge(approved ? "Approved wording" : quoted ? "Quoted" : "Written by the AI", "good");
  if (answered === null) return badge("Small talk");
  return badge(choices.length ? "Choices" : "No answer", "warn");
}

export function replyCard(reply, lang) {
  const shown = said(reply, lang);
  const taken = h("div");
  const buttons = reply.choices.map((choice) => {
    const element = button(".row", [h("strong", choice.label), h("span.passage", choice.preview)], () => {
      for (const each of buttons) each.ariaPressed = each === element;
      fill(taken, said(choice.reply, lang)).scrollIntoView({ block: "nearest" });
    });
    element.ariaPressed = false;
    return element;
  });
  // As in the chat, buttons stand in for the numbered list and the line after it.
  if (buttons.length) {
    const list = shown.querySelector(".prose > ol");
    list.nextElementSibling.remove();
    list.replaceWith(
      h(
        "ul.rows.offered",
        buttons.map((each) => h("li", each)),
      ),
    );
  }
  return h(
    "section.card",
    { "aria-label": "Reply" },
    h(".spread", h("h2", "The reply"), outcome(reply)),
    shown,
    buttons.length > 0 && taken,
    reply.suggestions.length > 0 && h("p.small", `Suggested next: ${reply.suggestions.join(" · ")}`),
  );
}

const said = ({ html, sources }, lang) =>
  h(
    ".said",
    h("div", { lang }, prose(html)),
    sources.map(({ id, title }) => h("p.small", "Source: ", h("a", { href: articleLink(id) }, title))),
  );

function searchCard({ answerable, confidence, language, results }) {
  const percent = Math.round(confidence * 100);
  const bar = h("span");
  bar.style.width = `${percent}%`;
  return h(
    ".card",
    h(".spread", h("h2", "What search found"), badge(`${percent}% sure`, answerable ? "good" : "warn")),
    h(`.meter${answerable ? "" : ".second"}`, bar),
    h("p.muted", `Read as ${languageName(language)}. To teach the desk, open an article and add the question to it.`),
    results.length ? h("ol.rows", results.map(hit)) : h("p.empty", "There are no articles that this reader may see."),
  );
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
