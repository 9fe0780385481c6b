// Choices that members took, as phrasings to accept or decline.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { quoted } from "../articles/quote.js";
import { pagedList } from "../list.js";
import { action, articleLink, count, toast } from "../ui.js";
import { askedNote, phrasingBox, startingPhrasing } from "./asked.js";

/** `counted` hears how many are waiting. */
export function proposalList(counted) {
  const list = pagedList({
    path: "/admin/proposals",
    key: "proposals",
    row,
    loaded: ({ total }) => counted(total),
    empty: "Nothing is proposed. When the desk offers choices and a member takes one, their question appears here.",
  });

  const recount = async () => counted((await api.get("/admin/proposals", { limit: 1 })).total);

  function row(proposal) {
    const { id, article_id, title, passage, passage_language } = proposal;
    const path = `/admin/proposals/${id}`;
    const element = h(".row.proposal");
    const text = phrasingBox(proposal, { value: startingPhrasing(proposal), "aria-label": "Phrasing" });
    const article = () => h("a", { href: articleLink(article_id) }, title);

    async function decided(...content) {
      fill(element, h(".spread", { role: "status" }, content));
      element.querySelector("a, button").focus({ preventScroll: true });
      await recount();
    }
    const accept = action(".primary", "Accept", async () => {
      if (!text.value.trim()) return toast("Write it as a whole question first.", ".bad");
      await api.post(`${path}/accept`, { phrasing: text.value });
      await decided(h("p.typed", `“${text.value.trim()}” now leads to `, article(), "."));
    });
    const undo = action(".quiet", "Undo", async () => {
      await api.delete(`${path}/decline`);
      undecided();
      accept.focus();
      await recount();
    });
    const decline = action("", "Decline", async () => {
      await api.post(`${path}/decline`);
      await decided(h("p.typed.muted", `Declined “${proposal.text}”`), undo);
    });
    const undecided = () =>
      fill(
        element,
        text,
        askedNote(proposal, `${count(proposal.people, "person", "people")} chose this, from `, article()),
        quoted(passage.html, passage_language),
        h(".actions", decline, accept),
      );
    return undecided();
  }

  const note = "An accepted question gets this passage at once, and is kept. Take out anything personal first.";
  return { ...list, element: h(".stack", h("p.small", note), list.element) };
}
