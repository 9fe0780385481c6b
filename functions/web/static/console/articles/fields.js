// The editor's inputs. Each writes to the draft as it is typed in.
import { api } from "../../lib/api.js";
import { desk } from "../../lib/desk.js";
import { field } from "../../lib/dialog.js";
import { fill, h, iconButton, prose } from "../../lib/dom.js";
import { check, chips, failure, select } from "../ui.js";
import { card, mainText } from "./common.js";

export const LABELS = {
  title: "Title",
  content: "Text",
  tags: "Tags",
  url: "Link to the original",
  details: "Details shown with a citation",
  category: "Category",
  region: "Region",
  valid_from: "Holds from",
  valid_until: "Holds until",
};

const MARKUP = [
  ["Bold", "M7 5h6a3.5 3.5 0 0 1 0 7H7zM7 12h7a3.5 3.5 0 0 1 0 7H7z", (text) => `**${text || "bold"}**`],
  ["Heading", "M6 5v14M18 5v14M6 12h12", (text) => `## ${text || "Heading"}`, true],
  ["List", "M9 6h11M9 12h11M9 18h11M4 6v.01M4 12v.01M4 18v.01", (text) => text.replace(/^/gm, "- "), true],
  [
    "Link",
    "M10 14l4-4M8 11l-2 2a3.5 3.5 0 0 0 5 5l2-2M16 13l2-2a3.5 3.5 0 0 0-5-5l-2 2",
    (text) => `[${text || "link"}](https://)`,
  ],
];

const asTags = (typed) =>
  typed
    .split(",")
    .map((tag) => tag.trim())
    .filter(Boolean);

const asDetails = (typed) =>
  Object.fromEntries(
    typed
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => line.split(/:(.*)/, 2))
      .map(([name, value = ""]) => [name.trim(), value.trim()]),
  );

export function textFields(draft, language) {
  const text = draft.texts[language];
  const bound = (tag, name, properties, read = (typed) => typed) =>
    h(tag, {
      value: text[name],
      oninput: ({ target }) => draft.set(language, name, read(target.value)),
      ...properties,
    });
  const details = Object.entries(text.details).map((pair) => pair.join(": "));
  return [
    field(LABELS.title, bound("input", "title", { name: `title-${language}`, lang: language, maxlength: 500 })),
    markdownBox(
      bound("textarea", "content", { name: `content-${language}`, lang: language, "aria-label": LABELS.content }),
    ),
    h(
      "details",
      h("summary", "Tags, link and details"),
      h(
        ".stack",
        field(
          LABELS.tags,
          bound("input", "tags", { value: text.tags.join(", "), placeholder: "Separated by commas" }, asTags),
        ),
        field(
          LABELS.url,
          bound("input", "url", { inputmode: "url", placeholder: "https://" }, (url) => url.trim() || null),
        ),
        field(
          LABELS.details,
          bound("textarea", "details", { value: details.join("\n"), placeholder: "name: value" }, asDetails),
        ),
      ),
    ),
  ];
}

function markdownBox(area) {
  const preview = h(".preview", { hidden: true, lang: area.lang });
  const tools = h(
    ".tools",
    MARKUP.map(([label, path, ...how]) => iconButton(path, label, () => mark(area, ...how))),
  );
  async function show(mode) {
    area.hidden = tools.hidden = mode === "preview";
    fill(preview).hidden = !area.hidden;
    if (preview.hidden) return;
    try {
      const { html } = await api.post("/admin/preview", { content: area.value });
      fill(preview, html ? prose(html) : h("p.muted", "There is nothing to show yet."));
    } catch (error) {
      fill(
        preview,
        failure(error, () => show(mode)),
      );
    }
  }
  return h(
    ".markdown",
    h(".spread", chips("View", { write: "Write", preview: "Preview" }, "write", show), tools),
    area,
    preview,
  );
}

function mark(area, wrap, wholeLines) {
  area.focus();
  if (wholeLines) area.selectionStart = area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;
  // Unlike setting the value, this can be undone.
  document.execCommand("insertText", false, wrap(area.value.slice(area.selectionStart, area.selectionEnd)));
}

export function settings(draft) {
  const texts = draft.written.length ? draft.written : Object.values(draft.texts);
  const shown = mainText(texts);
  const properties = (name) => ({
    value: shown[name] ?? "",
    oninput: ({ target }) => draft.set(null, name, target.value || null),
  });
  // An imported article may name a category or region that the desk does not list.
  const choice = (name, known) =>
    field(
      LABELS[name],
      select(properties(name), { "": "None", ...(shown[name] && { [shown[name]]: shown[name] }), ...known }),
    );
  const tick = (name, label) =>
    check(label, {
      checked: texts.some((text) => text[name]),
      oninput: ({ target }) => draft.set(null, name, target.checked),
    });
  return card(
    "Settings",
    "For every language. Outside its dates the article is not used.",
    h(
      ".columns",
      choice("category", desk.categories),
      (shown.region || Object.keys(desk.regions).length > 0) && choice("region", desk.regions),
      ["valid_from", "valid_until"].map((name) =>
        field(LABELS[name], h("input", { type: "date", max: "9999-12-31", ...properties(name) })),
      ),
    ),
    h(
      "div",
      tick("active", "Use it in answers"),
      (desk.features.guests || shown.public) && tick("public", "Guests may read it"),
      texts.some((text) => text.sample || draft.base[text.language].sample) && tick("sample", "Label it as a sample"),
    ),
  );
}
