import { preview } from "../civic/preview.js";
import { formatPosition, streetMap } from "../civic/street-map.js";
import "../civic/styles.js";
import { photoAddress } from "../civic/upload.js";
import { api } from "../lib/api.js";
import { field, openDialog, openForm } from "../lib/dialog.js";
import { NEW_TAB, button, fill, h } from "../lib/dom.js";
import { pagedList } from "./list.js";
import { afterTaps } from "./taps.js";
import { action, ago, badge, chips, chosenOf, heading, remember, toast } from "./ui.js";

const STATUSES = { pending: "Waiting", approved: "On the map", rejected: "Not shown" };
const TONES = { pending: "warn", approved: "good", rejected: "plain" };

export default async function show({ element, query }) {
  const status = () => chosenOf(query, "status", STATUSES, "pending");
  const list = pagedList({
    path: "/admin/reports",
    key: "reports",
    filter: () => ({ status: status() }),
    row,
    empty: () => (status() === "pending" ? "Nothing is waiting for approval." : "There are no such reports."),
  });

  function row(report) {
    const position = [report.longitude, report.latitude];
    const decide = (verb, done) => async () => {
      await api
        .post(`/admin/reports/${report.id}/${verb}`)
        .then(() => toast(done))
        .finally(() => afterTaps().then(list.refresh));
    };
    const reword = () => {
      const text = h("textarea", { name: "summary", rows: 4, required: true, maxlength: 300, value: report.summary });
      openForm("Edit the summary", field("Public summary", text), {
        label: "Save",
        submit: (fields) => api.patch(`/admin/reports/${report.id}`, fields).finally(list.refresh),
      });
    };
    const refusal = report.status === "approved" ? "Take off the map" : "Reject";
    return h(
      ".row",
      h(".row-top", badge(STATUSES[report.status], TONES[report.status]), ago(report.consented_at)),
      h("p.typed", report.summary),
      h(
        ".toolbar",
        report.status !== "approved" && action(".primary", "Approve", decide("approve", "It is on the map.")),
        report.status !== "rejected" && action("", refusal, decide("reject", "It is not shown on the map.")),
        button(".quiet", "Edit", reword),
        button(".quiet", formatPosition(position), () => openDialog("Position", streetMap([position]).element)),
        h("a.button.quiet", { href: `#/conversations/${report.conversation_id}` }, "Conversation"),
      ),
    );
  }

  await list.reload();
  fill(
    element,
    heading("Reports", {
      note: "An approved summary is public. Check that it identifies nobody.",
      actions: h("a.button", { href: "/map", ...NEW_TAB }, "Open the map"),
    }),
    chips("Show", STATUSES, status(), (value) => {
      remember(query, "status", value);
      list.reload();
    }),
    list.element,
  );
}

/** Show a conversation's photos and letter, if it has any. */
export async function showEvidence(element, conversationId) {
  const { photos, draft, report } = await api.get(`/admin/conversations/${conversationId}/attachments`);
  const tiles = await Promise.all(photos.map(photoTile));
  const state = draft?.missing.length ? badge("Unfinished", "warn") : badge("Finished", "good");
  fill(
    element,
    (tiles.length > 0 || draft) &&
      h(
        "section.card.stack",
        h("h2", "Attached"),
        tiles.length > 0 && h(".photo-row", tiles),
        draft && button("", ["Read the letter ", state], () => openDialog("Letter", readable(preview(draft)))),
        report && h("p", badge(`Map: ${STATUSES[report.status]}`, TONES[report.status]), " ", report.summary),
      ),
  );
}

/** A long letter has nothing else to take the focus, which scrolling by keyboard needs. */
const readable = (paper) => Object.assign(paper, { tabIndex: 0 });

async function photoTile({ id }, index) {
  const [src, alt] = [await photoAddress(id), `Photo ${index + 1}`];
  return button(".photo", h("img", { src, alt }), () => openDialog(alt, h("img.photo-whole", { src, alt })));
}
