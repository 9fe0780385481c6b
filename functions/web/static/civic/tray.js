// What the open conversation has attached, shown above the composer.
import { api } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { form, openDialog } from "../lib/dialog.js";
import { CROSS, button, fill, h, icon, iconButton } from "../lib/dom.js";
import { letterView } from "./letter.js";
import { Photos } from "./photos.js";
import "./styles.js";

const PAGE = "M6 3h8l4 4v14H6zM9 12h6M9 16h6";
const wide = matchMedia("(min-width: 1100px)");
let current;

export function of(chat) {
  if (current) return current;
  chat.on("opened", () => {
    current.leave();
    current = new Tray(chat);
  });
  chat.on("language", () => current.translate());
  chat.on("sending", () => current.photos.settled());
  return (current = new Tray(chat));
}

class Tray {
  draft = null;
  report = null;
  #panel = null;
  #chip = button(".letter-chip", null, () => this.openLetter());
  #status = h("p.unseen", { role: "status" });

  constructor(chat) {
    Object.assign(this, { chat, id: chat.conversationId });
    // The letter says how many photos it encloses.
    this.photos = new Photos(() => this.#conversation(), () => this.draft && this.#reload());
    fill(chat.tray, h(".attached", this.photos.element, this.#chip, this.#status));
    this.update({});
  }

  get path() {
    return `/chat/conversations/${this.id}`;
  }

  async #conversation() {
    return (this.id ??= await this.chat.ensureConversation());
  }

  async #reload() {
    await api.get(`${this.path}/attachments`).then((found) => this.show(this.id, found), () => {});
  }

  /** Take in what the server holds. It may arrive after the member has moved to another conversation. */
  show(id, { photos, draft, report }) {
    if (id !== this.chat.conversationId || this !== current) return;
    const first = draft && !this.draft;
    const changed = JSON.stringify(draft?.letter) !== JSON.stringify(this.draft?.letter);
    this.id = id;
    this.photos.show(photos);
    this.update({ draft, report });
    if (first && wide.matches) this.openLetter(false);
    if (draft && changed && !first) this.#status.textContent = `${say("letter.updated")} ${this.#progress()}`;
  }

  update(changes) {
    Object.assign(this, changes);
    this.#chip.hidden = !this.draft;
    if (!this.draft) return this.#panel?.close();
    const badge = h(this.draft.missing.length ? "span.badge" : "span.badge.done", this.#progress());
    fill(this.#chip, icon(PAGE), say("letter.title"), " ", badge);
    this.#panel?.view.draw();
  }

  #progress() {
    const count = this.draft.missing.length;
    return count ? say("letter.to_fill", { count }) : say("letter.finished");
  }

  /** Beside the conversation where there is room, so that the member sees it being written. */
  openLetter(focus = true) {
    if (!this.draft) return this.#askToStart();
    if (this.report) this.#reload(); // Staff may have decided on it since.
    this.#panel?.close();
    const view = letterView(this);
    const title = say("letter.title");
    let element;
    const close = () => {
      if (element.contains(document.activeElement) && !element.open) this.#chip.focus();
      if (element.open) element.close();
      else element.remove();
      this.#panel = null;
    };
    if (wide.matches) {
      const head = h(".sheet-head", h("h2", title), iconButton(CROSS, say("close"), close));
      element = h("aside.letter-dock", { "aria-label": title, tabindex: -1 }, head, h(".sheet-body", view.element));
      document.body.append(element);
      if (focus) element.focus();
    } else element = openDialog(title, view.element);
    this.#panel = { view, close, element };
  }

  #askToStart() {
    const choices = [
      h(desk.drafts_letters ? "button" : "button.primary", { value: "hand" }, say("letter.by_hand")),
      desk.drafts_letters && h("button.primary", { value: "assistant" }, say("letter.with_assistant")),
    ];
    const start = async (_, { value }) => {
      await this.#conversation();
      this.update({ draft: await api.post(`${this.path}/letter`, { agreed: true }) });
      dialog.close();
      if (value === "hand" || wide.matches) this.openLetter(false);
      if (value === "hand") this.#panel.view.edit();
      else this.chat.send(say("letter.request"));
    };
    const explanation = h("p", say(desk.drafts_letters ? "letter.explain" : "letter.explain_by_hand"));
    const dialog = openDialog(say("letter.write"), form(explanation, choices, start));
  }

  translate() {
    this.photos.draw();
    this.update({});
    if (this.#panel?.element.isConnected) this.openLetter(false);
  }

  leave() {
    this.#panel?.close();
    this.photos.release();
  }
}
