import { api } from "../lib/api.js";
import { desk, say } from "../lib/desk.js";
import { NEW_TAB, h } from "../lib/dom.js";
import { openDialog, openForm } from "./more.js";
import { toast } from "./state.js";

/** Link the member's phone with a code, or show the one that is linked. */
export async function openWhatsApp() {
  const title = say("whatsapp.title");
  const open = (href, kind = "") => h(`a.button${kind}`, { href, ...NEW_TAB }, say("whatsapp.open"));
  const { number } = await api.get("/chat/whatsapp");
  if (!number) {
    const { code, url, minutes } = await api.post("/chat/whatsapp");
    const steps = [h("p", say("whatsapp.send_code", { minutes })), h("p", h("strong", code)), open(url, ".primary")];
    return openDialog(title, h(".stack", steps));
  }
  const linked = h("p", say("whatsapp.linked", { number: number.replace(/^\d/, "+$&") }));
  openForm(title, [linked, open(`https://wa.me/${desk.whatsapp}`, ".primary")], {
    label: say("whatsapp.unlink"),
    kind: ".danger",
    async submit() {
      await api.delete("/chat/whatsapp");
      toast(say("whatsapp.unlinked"));
    },
  });
}
