// Every chat with photos, letters or regions loads this, so all but the ways in come on demand.
import { api } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { fill, h, iconButton } from "../lib/dom.js";

const CAMERA = "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 .01 0";

export default function extend(chat) {
  const { evidence, letters, map, search } = desk.features;
  const load = (name) => chat.load(() => import(`./${name}.js`));
  const withTray = async (use) => use((await load("tray")).of(chat));
  const offer = (on, label, icon, onclick) => on && chat.addMenuItem({ icon, label: () => say(label), onclick });
  const open = (name) => async () => (await load(name)).default(chat);

  offer(letters, "letter.write", "M6 3h8l4 4v14H6zM9 12h6M9 16h6", () => withTray((it) => it.openLetter()));
  offer(search, "documents.search", "M11 4a7 7 0 1 0 .01 0M16 16l5 5", open("search"));
  offer(Object.keys(desk.regions).length, "region.title", "M12 21 6 12a7 7 0 1 1 12 0zM12 8v1", open("region"));
  offer(map, "map.title", "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14", () =>
    window.open(`/map?language=${desk.language}`, "_blank", "noopener"),
  );

  if (evidence) {
    const accept = "image/jpeg,image/png,image/webp";
    const picker = h("input", { type: "file", accept, multiple: true, hidden: true });
    picker.onchange = () => {
      const files = [...picker.files];
      picker.value = "";
      withTray((it) => it.photos.add(files));
    };
    const draw = () => fill(chat.tools, picker, iconButton(CAMERA, say("add_photos"), () => picker.click()));
    chat.on("language", draw);
    draw();
  }

  async function refresh() {
    const id = chat.conversationId;
    const found = id && (await api.get(`/chat/conversations/${id}/attachments`).catch(() => null));
    if (found?.draft || found?.photos.length) withTray((it) => it.show(id, found));
  }
  if (evidence || letters) chat.on("opened", refresh);
  chat.on("reply", ({ has_letter, sources }, element) => {
    if (has_letter) refresh();
    if (sources.some((source) => source.region)) load("region").then((it) => it.remind(chat, element));
  });
}
