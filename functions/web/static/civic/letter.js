import { api, request } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { field, form, openDialog, openForm } from "../lib/dialog.js";
import { NEW_TAB, button, fill, h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { keepDraft, recallDraft } from "../lib/session.js";
import { preview } from "./preview.js";

const MAX_RULES = 5;
// Rows on the screen, and the most characters.
const FIELDS = {
  sender: [2, 400], recipient: [2, 400], subject: [1, 200], place: [1, 200], facts: [6, 4000], action: [3, 4000],
};

/** The letter of a tray's conversation, and all that can be done with it. */
export function letterView(tray) {
  const { chat } = tray;
  const change = async (fields) => tray.update({ draft: await api.patch(`${tray.path}/letter`, fields) });
  const unsaved = () => recallDraft(`letter ${tray.id}`);
  const keepUnsaved = (fields) => keepDraft(`letter ${tray.id}`, Object.keys(fields).length && fields);
  const cite = (ids) => change({ rules: ids });
  const cited = () => tray.draft.letter.rules.map((rule) => rule.id);
  // A form of one button shows that it is busy, and says why it failed.
  const action = (kind, label, run) => form(null, h(`button${kind}`, say(label)), run);

  const status = h("p.letter-status", { role: "status" });
  const [paper, rules, report] = [h("div"), h("ul.rules"), h("div")];
  const pdf = action(".primary", "letter.pdf", downloadPdf);
  const whatsapp = button("", say("letter.copy"), copy);
  const addRule = button(".quiet", say("letter.add_rule"), () => findRule((id) => cite([...cited(), id])));
  const element = h(
    ".letter-view.stack",
    h(".letter-actions", pdf, button("", say("edit"), edit), whatsapp),
    status,
    paper,
    h("section.letter-part", h("h3", say("letter.rules")), rules, addRule),
    report,
    button(".quiet.discard", say("letter.discard"), discard),
  );
  let drawn;

  function draw() {
    const { draft } = tray;
    const fields = draft.missing.map((name) => say(`letter.${name}`)).join(", ");
    pdf.hidden = whatsapp.hidden = Boolean(fields);
    addRule.hidden = draft.letter.rules.length >= MAX_RULES;
    fill(status, unsaved() ? say("letter.unsaved") : fields && say("letter.missing", { fields }));
    fill(paper, preview(draft, drawn));
    fill(rules, draft.letter.rules.length ? draft.letter.rules.map(ruleRow) : h("li.small", say("letter.no_rules")));
    fill(report, desk.features.map && reportPart());
    drawn = draft;
  }

  function ruleRow({ id, title }) {
    const swap = () => findRule((other) => cite(cited().map((each) => (each === id ? other : each))));
    const remove = async () => {
      await cite(cited().filter((each) => each !== id));
      addRule.focus();
    };
    return h(
      "li",
      h("span", title),
      button(".quiet", [say("letter.swap_rule"), h("span.unseen", ` ${title}`)], swap),
      form(null, h("button.quiet", say("letter.remove_rule"), h("span.unseen", ` ${title}`)), remove),
    );
  }

  async function findRule(choose) {
    (await chat.load(() => import("./search.js"))).default(chat, { words: tray.draft.letter.subject, choose });
  }

  function reportPart() {
    const settle = (changed) => {
      tray.update({ report: changed });
      report.querySelector("button")?.focus();
    };
    const share = async () => {
      const { shareOnMap } = await chat.load(() => import("./share.js"));
      shareOnMap(tray.id, tray.draft.letter.subject, settle);
    };
    const withdraw = async () => {
      await api.delete(`${tray.path}/report`);
      settle(null);
      fill(status, say("share.withdrawn"));
    };
    if (!tray.report) return !tray.draft.missing.length && h(".letter-part", button("", say("share.share"), share));
    return h(
      "section.letter-part",
      h("h3", say(`share.${tray.report.status}`)),
      h("p", tray.report.summary),
      action("", "share.withdraw", withdraw),
    );
  }

  function edit() {
    const { letter } = tray.draft;
    const shown = { ...letter, ...unsaved() };
    const texts = Object.entries(FIELDS).map(([name, [rows, maxlength]]) => {
      const control = h(rows > 1 ? "textarea" : "input", { name, maxlength, value: shown[name] });
      if (rows > 1) control.rows = rows;
      return field(say(`letter.${name}`), control);
    });
    const languages = Object.entries(desk.languages).map(([value, name]) => h("option", { value }, name));
    const others = [
      field(say("letter.date"), h("input", { name: "date", type: "date", required: true, value: shown.date })),
      field(say("letter.language"), h("select", { name: "language", value: shown.language }, languages)),
    ];
    // Only what was changed is sent, which leaves the other fields to the assistant.
    const changed = ([name, value]) => value.replaceAll("\r\n", "\n") !== letter[name];
    const changes = (fields) => Object.fromEntries(Object.entries(fields).filter(changed));
    const cancel = button("", say("cancel"), () => {
      keepUnsaved({});
      dialog.close();
    });
    const editor = form([texts, others], [cancel, h("button.primary", say("letter.save"))], async (fields) => {
      await change(changes(fields));
      keepUnsaved({});
      dialog.close();
    });
    // Only Save and Cancel end the typing. Esc, Back and a reload leave it for next time.
    editor.addEventListener("input", () => keepUnsaved(changes(Object.fromEntries(new FormData(editor)))));
    const dialog = openDialog(say("edit"), editor);
    dialog.addEventListener("close", () => tray.update({}));
  }

  async function downloadPdf() {
    const response = await request("GET", `${tray.path}/letter/pdf`);
    download(`${say("letter.file_name")}-${tray.draft.letter.date}.pdf`, await response.blob());
  }

  async function copy() {
    const text = tray.draft.whatsapp;
    const href = `https://wa.me/?text=${encodeURIComponent(text)}`;
    let outcome = "letter.copied";
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      outcome = "letter.not_copied";
    }
    fill(status, say(outcome), " ", h("a.button", { href, ...NEW_TAB }, say("letter.open_whatsapp")));
  }

  function discard() {
    openForm(say("letter.discard"), h("p", say("letter.discard_warning")), {
      label: say("letter.discard"),
      kind: ".danger",
      submit: async () => {
        await api.delete(`${tray.path}/letter`);
        keepUnsaved({});
        tray.update({ draft: null, report: null });
      },
    });
  }

  draw();
  return { element, draw, edit };
}
