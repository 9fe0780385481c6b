import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { pagedList } from "./list.js";
import { afterTaps } from "./taps.js";
import { verdict } from "./transcript.js";
import { action, ago, articleLink, badge, chips, chosenOf, heading, recount, remember, toast } from "./ui.js";

const SHOWN = {
  to_review: "To review",
  corrections: "Corrections",
  unhelpful: "Not helpful",
  helpful: "Helpful",
  all: "All",
};

export default async function show({ element, query }) {
  const shown = () => chosenOf(query, "show", SHOWN, "to_review");
  const list = pagedList({
    path: "/admin/feedback",
    key: "feedback",
    filter: () => ({ show: shown() }),
    row,
    empty: () => (shown() === "to_review" ? "Nothing is waiting for review." : "There is no such feedback yet."),
  });

  function row(feedback) {
    const { id, question, answer, correction, sources, reviewed_at, helpful } = feedback;
    async function review() {
      try {
        await api.post(`/admin/feedback/${id}/review`, { created_at: feedback.created_at });
        toast("Marked as reviewed.");
      } finally {
        await afterTaps();
        await list.refresh();
        recount();
      }
    }
    const articles = [...new Map(sources.map((source) => [source.id, source.title]))].map(([article, title]) =>
      h("a.button.quiet", { href: articleLink(article) }, `Edit “${title}”`),
    );
    return h(
      ".row",
      h(".row-top", h(".row-meta", verdict(feedback), reviewed_at && badge("Reviewed")), ago(feedback.created_at)),
      question && h("strong.row-text", question),
      answer && h("p.row-text.muted", answer),
      correction && h("blockquote.reason.typed", correction),
      h(
        ".toolbar.row-actions",
        !reviewed_at && (correction || !helpful) && action(".quiet", "Mark as reviewed", review),
        h("a.button.quiet", { href: `#/conversations/${feedback.conversation_id}` }, "Conversation"),
        articles,
      ),
    );
  }

  await list.reload();
  fill(
    element,
    heading("Feedback", { note: "What members said of the answers." }),
    chips("Show", SHOWN, shown(), (value) => {
      remember(query, "show", value);
      list.reload();
    }),
    list.element,
  );
}
