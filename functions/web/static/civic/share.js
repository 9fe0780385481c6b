import { api } from "../lib/api.js";
import { say } from "../lib/desk.js";
import { field, form, openDialog } from "../lib/dialog.js";
import { button, h } from "../lib/dom.js";
import { keepDraft, recallDraft } from "../lib/session.js";
import { formatPosition, streetMap } from "./street-map.js";

const DENIED = 1;

/** Location, then preview, editing and consent. Nothing is stored before the last of them. */
export function shareOnMap(conversationId, summary, onShared) {
  const cancel = () => button("", say("cancel"), () => dialog.close());
  const locate = h("button.primary", say("share.locate"));
  const first = form(h("p", say("share.explain")), [cancel(), locate], async () => {
    const position = await findPosition();
    const next = position ? review(position) : h("p", { role: "alert", tabindex: -1 }, say("share.denied"));
    first.replaceWith(next);
    (next.querySelector("textarea") ?? next).focus({ preventScroll: true });
  });
  const dialog = openDialog(say("share.share"), first);

  function review(position) {
    const text = h("textarea", { name: "summary", rows: 2, required: true, maxlength: 300 });
    const draft = `report ${conversationId}`;
    text.value = recallDraft(draft) ?? summary;
    text.addEventListener("input", () => keepDraft(draft, text.value));
    const content = [
      streetMap([position]).element,
      h("p.small", say("share.position", { position: formatPosition(position) })),
      field(say("share.summary"), text),
      h("p.small", say("share.summary_hint")),
      h("label.consent", h("input", { type: "checkbox", name: "consent", required: true }), say("share.consent")),
    ];
    return form(content, [cancel(), h("button.primary", say("share.confirm"))], async (fields) => {
      const [longitude, latitude] = position;
      const body = { summary: fields.summary, consent: fields.consent === "on", longitude, latitude };
      const report = await api.put(`/chat/conversations/${conversationId}/report`, body);
      keepDraft(draft, null);
      dialog.close();
      onShared(report);
    });
  }
}

/** Longitude and latitude, rounded before they leave the device; or null if the member says no. */
function findPosition() {
  return new Promise((resolve, reject) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve([coords.longitude, coords.latitude].map((degrees) => Number(degrees.toFixed(3)))),
      ({ code }) => (code === DENIED ? resolve(null) : reject(new Error(say("share.not_located")))),
      { enableHighAccuracy: true, timeout: 20_000 },
    ),
  );
}
