import { api } from "../lib/api.js";
import { say } from "../lib/desk.js";
import { field, form, openDialog } from "../lib/dialog.js";
import { fill, h, prose } from "../lib/dom.js";
import { session } from "../lib/session.js";
import "./styles.js";

/** List the documents that match. With `choose`, each can be picked for the conversation's letter. */
export default function openSearch(chat, { words = "", choose } = {}) {
  const status = h("p.small", { role: "status" });
  const results = h("ul.matches");
  const input = h("input", { name: "query", type: "search", required: true, maxlength: 500, value: words });
  const search = form(field(say("documents.words"), input), h("button.primary", say("documents.go")), submit);
  const dialog = openDialog(say("documents.search"), search, status, results);
  input.focus();
  if (words) search.requestSubmit();

  async function submit({ query }) {
    if (!session.token) await chat.ensureConversation(); // That is how a guest gets a token.
    const conversation_id = choose && chat.conversationId;
    const { matches, sure } = await api.post("/chat/search", { query, conversation_id });
    const outcome = matches.length ? (sure ? "found" : "unsure") : "none";
    status.textContent = say(`documents.${outcome}`);
    fill(results, matches.map(match));
  }

  function match(source) {
    const pick = async () => {
      await choose(source.id);
      dialog.close();
    };
    return h(
      "li",
      chat.sourceList([source]),
      h("p.match-text", { lang: source.language }, prose(source.html).textContent.trim().replace(/\n+/g, "\n")),
      choose && form(null, h("button", say("letter.use_rule")), pick),
    );
  }
}
