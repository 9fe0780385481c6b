import { api } from "../lib/api.js";
import { ApiError, say } from "../lib/desk.js";
import { openForm } from "../lib/dialog.js";
import { CROSS, button, fill, h, iconButton } from "../lib/dom.js";
import { shrink } from "../lib/shrink.js";
import { photoAddress, upload } from "./upload.js";

const MAX_PHOTOS = 5;
const MAX_MEGABYTES = 5;
const TYPES = ["image/jpeg", "image/png", "image/webp"];

/** One conversation's photos: those that are stored, those on their way, and those that failed. */
export class Photos {
  element = h(".photos");
  #status = h("p.unseen", { role: "status" });
  #saved = new Map(); // Id to address, which is null until the photo has been fetched.
  #uploads = new Set();
  #queue = Promise.resolve();

  constructor(conversation, onChange) {
    Object.assign(this, { conversation, onChange });
  }

  show(photos) {
    for (const { id } of photos.filter(({ id }) => !this.#saved.has(id))) {
      this.#saved.set(id, null);
      photoAddress(id).then(
        (address) => this.#saved.has(id) && this.#saved.set(id, address) && this.draw(),
        () => {}, // Its tile still lets the member remove it.
      );
    }
    this.draw();
  }

  add(files) {
    for (const item of this.#uploads) if (item.problem && !item.retry) this.#uploads.delete(item);
    for (const file of files) {
      const item = { file, problem: this.#refusal(file) };
      this.#uploads.add(item);
      if (!item.problem) this.#enqueue(item);
    }
    this.draw();
  }

  /** Resolves when nothing is on its way, so that a question never overtakes its photos. */
  async settled() {
    for (let awaited; awaited !== this.#queue; ) await (awaited = this.#queue);
  }

  #refusal(file) {
    const waiting = [...this.#uploads].filter((item) => !item.problem).length;
    if (file.type && !TYPES.includes(file.type)) return say("photos.wrong_format");
    if (this.#saved.size + waiting >= MAX_PHOTOS) return say("photos.too_many", { limit: MAX_PHOTOS });
    return null;
  }

  #enqueue(item) {
    const bar = h("progress", { "aria-label": say("photos.sending", { name: item.file.name }) });
    Object.assign(item, { problem: null, retry: false, bar });
    this.#queue = this.#queue.then(() => this.#send(item));
  }

  async #send(item) {
    try {
      // What the browser cannot open goes as it is, and the server says what is wrong with it.
      item.blob ??= (await shrink(item.file).catch(() => null)) ?? item.file;
      if (item.blob.size > MAX_MEGABYTES * 2 ** 20)
        throw new ApiError(413, { error: { message: say("photos.too_large", { megabytes: MAX_MEGABYTES }) } });
      const { id } = await upload(await this.conversation(), item.blob, (done) => (item.bar.value = done));
      this.#uploads.delete(item);
      if (!this.#saved.has(id)) this.#saved.set(id, URL.createObjectURL(item.blob));
      this.#status.textContent = say("photos.saved", { name: item.file.name });
      this.onChange();
    } catch ({ message, status }) {
      Object.assign(item, { problem: message, retry: !status || status === 429 || status >= 500 });
    }
    this.draw();
  }

  draw() {
    const tiles = [...this.#saved].map(([id, address], index) => {
      const name = say("photos.photo", { number: index + 1 });
      const onclick = () => this.#open(id, name, address);
      const picture = address && h("img", { src: address, alt: "" });
      return h("button.photo", { type: "button", "aria-label": name, onclick }, picture);
    });
    fill(
      this.element,
      [...this.#uploads].map((item) => this.#row(item)),
      tiles.length > 0 && h(".photo-row", { role: "group", "aria-label": say("photos.title") }, tiles),
      this.#status,
    );
  }

  #row(item) {
    const act = (action) => () => {
      action();
      this.draw();
    };
    const state = item.problem ? h("span.problem", { role: "alert" }, item.problem) : item.bar;
    return h(
      ".upload",
      h(".upload-text", h("span.upload-name", item.file.name), state),
      item.retry && button(".quiet", say("try_again"), act(() => this.#enqueue(item))),
      item.problem && iconButton(CROSS, say("photos.remove"), act(() => this.#uploads.delete(item))),
    );
  }

  #open(id, name, address) {
    openForm(name, address && h("img.photo-whole", { src: address, alt: name }), {
      label: say("photos.remove"),
      kind: ".danger",
      submit: async () => {
        await api.delete(`/chat/photos/${id}`).catch((error) => {
          if (error.status !== 404) throw error;
        });
        this.#saved.delete(id);
        this.draw();
        this.onChange();
      },
    });
  }

  release() {
    for (const address of this.#saved.values()) URL.revokeObjectURL(address);
  }
}
