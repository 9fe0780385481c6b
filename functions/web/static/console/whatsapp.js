import { request } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { badge } from "./ui.js";

const STATES = {
  queued: ["Not sent yet", "warn"],
  held: ["Waiting for them to write", "warn"],
  sent: ["Sent on WhatsApp", "plain"],
  delivered: ["Delivered", "plain"],
  read: ["Read", "good"],
  failed: ["Failed on WhatsApp", "bad"],
};

/** What a conversation's `whatsapp` says of one message. */
export const onWhatsApp = (whatsapp, { id }) => ({ delivery: whatsapp?.deliveries[id], media: whatsapp?.media[id] });

export const whereFrom = (whatsapp) => whatsapp && (whatsapp.number ? `WhatsApp +${whatsapp.number}` : "WhatsApp");

export const deliveryBadge = ({ status }) => badge(...STATES[status]);

/** A voice note or photo. It needs the staff's token, so it is fetched on a tap. */
export function attachment(id, type) {
  const voice = type.startsWith("audio/");
  const element = h(".attachment", button("", voice ? "Play the voice note" : "Show the photo", open));
  async function open() {
    try {
      const src = URL.createObjectURL(await (await request("GET", `/admin/messages/${id}/media`)).blob());
      const shown = voice
        ? h("audio", { src, controls: true, autoplay: true })
        : h("img", { src, alt: "The member's photo" });
      shown.style.maxWidth = "100%";
      fill(element, shown);
    } catch (error) {
      fill(element, h("p.problem", error.message), button("", "Try again", open));
    }
  }
  return element;
}
